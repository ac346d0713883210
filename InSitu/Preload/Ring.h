#pragma once

#include "InSitu/Preload/Runs.h"

#include <deque>
#include <string>

namespace sluice::preload {

/// Memory that is given back in the order in which it is taken: RAM, or a file on local disk. It
/// takes none until it is used.
class Ring {
public:
  /// With a `folder`, it is a file there that has no name.
  Ring(Offset capacity, std::string folder) : Capacity(capacity), Folder(std::move(folder)) {}

  /// Null if there is no room now.
  std::byte* Take(Offset bytes);
  void FreeOldest();

private:
  bool Map();

  Offset Capacity;
  const std::string Folder;
  int File = -1;
  std::byte* Memory = nullptr;
  std::deque<Run> Taken;
};

} // namespace sluice::preload
