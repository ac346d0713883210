#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <thread>

namespace sluice {

/// Throws BudgetError if the system refuses another thread.
std::thread NewThread(std::function<void()> work);

/// Calls `work(begin, end)` on parts of [0, count), on up to `threads` threads. For computing.
void ParallelFor(int threads, std::size_t count,
                 const std::function<void(std::size_t, std::size_t)>& work);
/// The same with `work(i)` for each.
template <typename Work>
void ParallelForEach(int threads, std::size_t count, Work work) {
  ParallelFor(threads, count, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i)
      work(i);
  });
}

/// Threads for work that waits on storage. It makes do with as many as the system grants.
class IoPool {
public:
  explicit IoPool(int threads);
  ~IoPool();

  /// Calls `work(i)` for each i below `count`, in rising order, on the caller and on any free pool
  /// threads. Throws the first error, once all calls have ended. May be nested.
  void ForEach(std::size_t count, const std::function<void(std::size_t)>& work);

private:
  struct Threads;
  std::unique_ptr<Threads> Pool;
};

} // namespace sluice
