#pragma once

#include "Core/Base/Buffer.h"

#include <condition_variable>
#include <memory>
#include <mutex>
#include <vector>

namespace sluice {

/// Lends buffers for I/O, and keeps their total within a capacity. Thread-safe.
class BufferPool {
public:
  explicit BufferPool(std::size_t capacity) : Capacity(capacity) {}

  /// The buffer returns to the pool with its last reference. Waits for room, so the caller must
  /// hold no other buffer of this pool. One larger than the capacity is lent when no other is.
  std::shared_ptr<const Buffer> Borrow(std::size_t size);
  /// Frees the buffers that are not on loan.
  void FreeIdle();

private:
  std::mutex Lock;
  std::condition_variable Returned;
  /// Kept because fresh pages cost more than reading into them does.
  std::vector<Buffer> Idle;
  const std::size_t Capacity;
  std::size_t Lent = 0;
};

} // namespace sluice
