#pragma once

#include "Core/Base/File.h"

#include <atomic>
#include <optional>

namespace sluice {

/// A file with no name, for what took long to get and is needed again. It is gone with the
/// process. Thread-safe.
class ScratchFile {
public:
  /// In memory.
  explicit ScratchFile(Index capacity);
  /// On the disk of the store in `directory`, with its default for a `capacity` of 0. If that disk
  /// cannot be used, it is in memory, and holds `capacityInMemory`.
  ScratchFile(const std::string& directory, Index capacity, Index capacityInMemory);

  bool IsFull() const { return Full; }
  /// Where the bytes are, or nothing if there is no room.
  std::optional<Index> Append(const void* data, Index size);
  /// Throws IoError.
  void Read(Index offset, void* data, Index size) const { Bytes.Read(offset, data, size); }

private:
  File Bytes;
  Index Capacity;
  std::atomic<Index> End{0};
  std::atomic<bool> Full{false};
};

} // namespace sluice
