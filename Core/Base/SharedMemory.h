#pragma once

// Memory that the processes of a node share. It has no name, so nothing is left behind by a job
// that is killed, and the size of /dev/shm does not limit it.

#include "Core/Base/File.h"

namespace sluice {

/// Empty; or closed if the system refuses. `name` is for messages.
File NewSharedMemory(std::string name);

/// How another process finds such memory, while this one keeps it open.
struct MemoryAddress {
  static MemoryAddress Of(const File& memory);

  /// A closed file if this process cannot reach it.
  File Open() const;

  std::string Path;
  std::uint64_t Inode = 0;
  SLUICE_SERIALIZE(Path, Inode);
};

} // namespace sluice
