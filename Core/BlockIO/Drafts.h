#pragma once

#include <map>
#include <string>

namespace sluice {

/// A name beside `name` for a file that is to replace it.
std::string DraftNameFor(const std::string& name);

/// The files that this rank makes, under other names until they are whole.
class Drafts {
public:
  Drafts() = default;
  Drafts(const Drafts&) = delete;
  /// Removes those that are not committed.
  ~Drafts();

  /// Gives the other name.
  const std::string& Begin(const std::string& name) { return Paths[name] = DraftNameFor(name); }
  /// Throws IoError.
  void Commit();

private:
  std::map<std::string, std::string> Paths;
};

} // namespace sluice
