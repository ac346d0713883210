#pragma once

#include "Preload/Runs.h"

#include <deque>
#include <string>

namespace sluice::preload {

/// Holds the bytes of deferred writes, in RAM or in a file on local disk. Allocations are freed in
/// the order in which they were made.
class RingBuffer {
public:
  /// With a `folder`, it is an unlinked temporary file there.
  RingBuffer(Offset capacity, std::string folder) : Capacity(capacity), Folder(std::move(folder)) {}

  /// Null if there is no room now.
  std::byte* Allocate(Offset bytes);
  void FreeOldest();
  /// For one in RAM: has the system hand over some more pages below `limit` that were never used.
  /// It may take them back while they still are not. False if there are none.
  bool Prefault(Offset limit);
  /// Of the pages that are used, or ready.
  Offset Touched() const { return End; }

private:
  bool Map();

  Offset Capacity;
  const std::string Folder;
  int File = -1;
  std::byte* Memory = nullptr;
  Offset End = 0;
  std::deque<Run> Allocations;
};

} // namespace sluice::preload
