#pragma once

#include "Core/BlockIO/MemoryTier.h"
#include "Core/Storage/ScratchFile.h"

#include <functional>
#include <map>
#include <mutex>

namespace sluice {

/// Keeps inflated chunks that hold several steps, so that each is inflated once in whatever order
/// its steps are read. When it is full, it starts anew. Thread-safe.
class ChunkSpool {
public:
  using Key = MemoryTier::Key;
  struct Place {
    std::shared_ptr<const ScratchFile> In;
    Index Offset;
  };

  explicit ChunkSpool(std::function<std::shared_ptr<ScratchFile>()> open) : Open(std::move(open)) {}

  /// Hold it from Find to Keep, so that no other thread inflates the same chunk.
  std::mutex& LockOf(const Key& key) { return Claims[key.second % Claims.size()]; }

  std::optional<Place> Find(const Key& key) {
    const std::lock_guard lock(Lock);
    const auto found = Places.find(key);
    return found == Places.end() ? std::nullopt : std::optional(found->second);
  }

  void Keep(const Key& key, const std::byte* chunk, Index size) {
    std::unique_lock lock(Lock);
    if (!Current || Current->IsFull()) {
      Places.clear();
      Current.reset();
      Current = Open();
    }
    const std::shared_ptr<ScratchFile> file = Current;
    lock.unlock();
    const std::optional<Index> offset = file->Append(chunk, size);
    lock.lock();
    if (offset && file == Current)
      Places.emplace(key, Place{file, *offset});
  }

private:
  const std::function<std::shared_ptr<ScratchFile>()> Open;
  std::array<std::mutex, 61> Claims;
  std::mutex Lock;
  std::shared_ptr<ScratchFile> Current;
  std::map<Key, Place> Places;
};

} // namespace sluice
