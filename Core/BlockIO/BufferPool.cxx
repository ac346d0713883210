#include "Core/BlockIO/BufferPool.h"

#include "Core/Base/Ranges.h"

namespace sluice {

std::shared_ptr<const Buffer> BufferPool::Borrow(std::size_t size) {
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
  const auto loan = std::make_shared<Buffer>(std::move(buffer));
  Lent += loan->Size();
  lock.unlock();
  return {loan.get(), [this, loan](const Buffer*) {
            const std::lock_guard returning(Lock);
            Lent -= loan->Size();
            Idle.push_back(std::move(*loan));
            Returned.notify_all();
          }};
}

void BufferPool::FreeIdle() {
  const std::lock_guard lock(Lock);
  Idle.clear();
}

} // namespace sluice
