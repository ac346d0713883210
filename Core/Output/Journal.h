#pragma once

#include "Core/Base/File.h"

#include <vector>

namespace sluice {

/// Which steps of an output are finished: a file with one mark per step, which any rank may set. A
/// mark stands for all that the step was made from, so a step whose input has changed is not
/// taken for finished.
class Journal {
public:
  using Mark = std::uint64_t;

  explicit Journal(std::string path) : Path(std::move(path)) {}

  /// Keeps other jobs away for as long as this lives, and makes the file if there is none. Throws
  /// IoError that names `output`.
  void Lock(const std::string& output);

  /// The marks of `count` steps; 0 where there is none, or the file is of another version.
  /// Throws IoError if it cannot be read: to take that for no steps would drop finished ones.
  std::vector<Mark> Read(std::size_t count) const;
  /// What Begin was given for `layout`; 0 if nothing was.
  Mark Layout() const;

  /// Replaces all marks. These throw IoError.
  void Begin(Mark layout, const std::vector<Mark>& marks) const;
  /// To be called once the step is on storage.
  void Set(std::size_t step, Mark mark) const;

  void Remove() const;
  /// If nothing has been begun in it.
  void RemoveIfUnused() const;

private:
  std::vector<Mark> ReadWords(std::size_t count) const;

  std::string Path;
  File Held;
};

} // namespace sluice
