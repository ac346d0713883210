#include "Core/BlockIO/BufferPool.h"

namespace sluice {

BufferPool::Loan BufferPool::Borrow(std::size_t size) {
  std::unique_lock lock(Lock);
  Returned.wait(lock, [&] { return Lent == 0 || Lent + size <= Capacity; });
  const auto fitting = FindIf(
      Idle, [&](const Buffer& idle) { return idle.Size() >= size && idle.Size() <= 2 * size; });
  Buffer buffer;
  if (fitting != Idle.end()) {
    buffer = std::move(*fitting);
    Idle.erase(fitting);
  } else {
    std::size_t held = Lent + size;
    for (const Buffer& idle : Idle)
      held += idle.Size();
    constexpr std::size_t mostIdle = 32;
    for (; !Idle.empty() && (held > Capacity || Idle.size() > mostIdle); Idle.erase(Idle.begin()))
      held -= Idle.front().Size();
    buffer = Buffer(size);
  }
  Lent += buffer.Size();
  return {*this, std::move(buffer)};
}

void BufferPool::Return(Buffer buffer) {
  const std::lock_guard lock(Lock);
  Lent -= buffer.Size();
  Idle.push_back(std::move(buffer));
  Returned.notify_all();
}

void BufferPool::Reset(std::size_t capacity) {
  const std::lock_guard lock(Lock);
  Idle.clear();
  Capacity = capacity;
}

} // namespace sluice
