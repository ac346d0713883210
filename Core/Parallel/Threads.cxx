#include "Core/Parallel/Threads.h"

#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <condition_variable>
#include <map>
#include <mutex>

namespace sluice {
namespace {

/// Shared with helpers that may start only after the loop is over.
struct Loop {
  const std::function<void(std::size_t)>* Work = nullptr;
  std::size_t Count = 0;
  std::size_t Next = 0;
  int Running = 0;
  std::exception_ptr Failure;
  std::size_t FailedItem = 0;
  std::mutex Lock;
  std::condition_variable Quiet;

  void Drain() {
    std::unique_lock lock(Lock);
    while (Next < Count && !Failure) {
      const std::size_t item = Next++;
      ++Running;
      lock.unlock();
      std::exception_ptr failure;
      try {
        (*Work)(item);
      } catch (...) {
        failure = std::current_exception();
      }
      lock.lock();
      --Running;
      // The lowest item's error, so that it does not depend on timing.
      if (failure && (!Failure || item < FailedItem)) {
        Failure = failure;
        FailedItem = item;
      }
    }
    Quiet.notify_all();
  }
};

} // namespace

void ParallelFor(int threads, std::size_t count,
                 const std::function<void(std::size_t, std::size_t)>& work) {
  if (threads <= 1 || count <= 1)
    return work(0, count);
#ifdef SLUICE_PLAIN_THREADS
  // The thread sanitizer cannot see how a oneTBB that was built without it hands work over.
  IoPool(threads).ForEach(threads, [&](std::size_t part) {
    work(count * part / threads, count * (part + 1) / threads);
  });
#else
  using Range = tbb::blocked_range<std::size_t>;
  // Kept, since on a busy node to make one and end it takes milliseconds.
  thread_local std::map<int, tbb::task_arena> arenas;
  // Asking for more than oneTBB has would print a warning.
  threads = std::min(threads, tbb::this_task_arena::max_concurrency());
  arenas.try_emplace(threads, threads).first->second.execute([&] {
    tbb::parallel_for(Range(0, count), [&](const Range& part) { work(part.begin(), part.end()); });
  });
#endif
}

struct IoPool::Threads : boost::asio::thread_pool {
  using thread_pool::thread_pool;
};

IoPool::IoPool(int threads) : Pool(std::make_unique<Threads>(threads - 1)), Helpers(threads - 1) {}

IoPool::~IoPool() = default;

void IoPool::ForEach(std::size_t count, const std::function<void(std::size_t)>& work) {
  const auto loop = std::make_shared<Loop>();
  loop->Work = &work;
  loop->Count = count;
  for (std::size_t helper = 0; helper < Helpers && helper + 1 < count; ++helper)
    boost::asio::post(Pool->get_executor(), [loop] { loop->Drain(); });
  loop->Drain();
  std::unique_lock lock(loop->Lock);
  loop->Quiet.wait(lock, [&] { return loop->Running == 0; });
  if (loop->Failure)
    std::rethrow_exception(loop->Failure);
}

} // namespace sluice
