#pragma once

#include "Core/Base/Buffer.h"

#include <condition_variable>
#include <mutex>
#include <vector>

namespace sluice {

/// Lends buffers for I/O, and keeps their total within a capacity. Thread-safe.
class BufferPool {
public:
  explicit BufferPool(std::size_t capacity) : Capacity(capacity) {}

  class Loan {
  public:
    Loan(BufferPool& pool, Buffer buffer) : Pool(pool), Bytes(std::move(buffer)) {}
    Loan(const Loan&) = delete;
    Loan& operator=(const Loan&) = delete;
    ~Loan() { Pool.Return(std::move(Bytes)); }
    std::byte* Data() const { return Bytes.Data(); }

  private:
    BufferPool& Pool;
    Buffer Bytes;
  };

  /// Waits for room, so the caller must hold no other loan from this pool. A loan larger than the
  /// capacity is made when it is the only one.
  Loan Borrow(std::size_t size);

  /// Frees the buffers that are not on loan, and sets the capacity.
  void Reset(std::size_t capacity);

private:
  void Return(Buffer buffer);

  std::mutex Lock;
  std::condition_variable Returned;
  /// Kept because fresh pages cost more than reading into them does.
  std::vector<Buffer> Idle;
  std::size_t Capacity;
  std::size_t Lent = 0;
};

} // namespace sluice
