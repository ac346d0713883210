#pragma once

#include <string>
#include <vector>

namespace sluice {

struct ListedFile {
  /// Absolute, or a URL.
  std::string Path;
  /// It was only found in a folder or by a pattern, and its name does not promise data, so it is
  /// passed over if it has none.
  bool Optional = false;
};

/// The files that names, folders and glob patterns stand for: each once, in natural order. A path
/// that exists is never a pattern. Throws InputError if a folder or a pattern gives nothing.
std::vector<ListedFile> ListFiles(const std::vector<std::string>& names);

/// The last part of a path that names a member of an ensemble, as "mem03"; or nothing.
std::string MemberInPath(const std::string& path);

} // namespace sluice
