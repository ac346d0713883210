#include "Preload/Queue.h"

#include "Preload/Real.h"

#include <unistd.h>

#include <csignal>
#include <fstream>
#include <thread>
#include <tuple>

namespace sluice::preload {
namespace {

/// That which is in RAM, and no file's.
Offset OwnMemory() {
  Offset size = 0;
  Offset resident = 0;
  Offset shared = 0;
  std::ifstream("/proc/self/statm") >> size >> resident >> shared;
  return (resident - shared) * sysconf(_SC_PAGESIZE);
}

} // namespace

bool Queue::Start() {
  const std::lock_guard lock(Lock);
  return Running = Running || StartThread([this] { Serve(); });
}

void Queue::Prefault() {
  using namespace std::chrono_literals;
  // Without the thread, the first checkpoint is only slower.
  std::ignore = StartThread([this] {
    // Programs allocate early, so it looks less and less often.
    for (auto pause = 100ms; pause < 1h; pause = pause * 5 / 4) {
      std::this_thread::sleep_for(pause);
      std::unique_lock lock(Lock);
      for (const Offset limit = OwnMemory() - Ram.Touched();
           Items.empty() && Ram.Prefault(limit);) {
        lock.unlock();
        std::this_thread::sleep_for(10us);
        lock.lock();
      }
    }
  });
}

Queue::Room Queue::Reserve(Offset bytes) {
  std::unique_lock lock(Lock);
  for (bool waited = false;; waited = true) {
    for (RingBuffer* ring : {&Ram, &Disk})
      if (std::byte* data = ring->Allocate(bytes))
        return {data, ring, ring == &Disk, waited};
    if (Items.empty())
      return {};
    WaitUntil(lock, [&, before = Finished.load()] { return Finished > before; });
  }
}

Queue::Ticket Queue::Submit(std::function<void()> work, const Room& room, const void* group) {
  const std::lock_guard lock(Lock);
  Items.push_back({std::move(work), room.In, group, std::chrono::steady_clock::now()});
  Changed.notify_all();
  return ++Submitted;
}

void Queue::WaitFor(Ticket ticket) {
  std::unique_lock lock(Lock);
  WaitUntil(lock, [&] { return IsDone(ticket); });
}

void Queue::WaitUntil(std::unique_lock<std::mutex>& lock, const std::function<bool()>& done) {
  ++Waiting;
  Changed.notify_all();
  Changed.wait(lock, done);
  --Waiting;
}

void Queue::Linger() {
  using namespace std::chrono_literals;
  std::unique_lock lock(Lock);
  // A program that writes all the time must not hold its queue up.
  const auto latest = Items.front().Came + 1s;
  for (auto end = latest; Waiting == 0 && std::chrono::steady_clock::now() <
                                              (end = std::min(latest, Items.back().Came + 100ms));)
    Changed.wait_until(lock, end);
}

bool Queue::NextIs(const void* group) {
  const std::lock_guard lock(Lock);
  return Items.size() > 1 && Items[1].Group == group;
}

void Queue::Serve() {
  std::unique_lock lock(Lock);
  while (true) {
    Changed.wait(lock, [&] { return !Items.empty(); });
    std::function<void()> work = std::move(Items.front().Work);
    lock.unlock();
    std::exchange(work, nullptr)();
    lock.lock();
    if (Items.front().In)
      Items.front().In->FreeOldest();
    Items.pop_front();
    ++Finished;
    Changed.notify_all();
  }
}

bool StartThread(std::function<void()> work) {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  bool started = true;
  try {
    std::thread([work = std::move(work)] {
      const Inside inside;
      work();
    }).detach();
  } catch (const std::system_error&) {
    started = false;
  }
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return started;
}

void PollUntil(const std::function<bool()>& done) {
  using namespace std::chrono_literals;
  for (auto pause = 10us; !done(); pause = std::min<decltype(pause)>(pause * 5 / 4, 1ms))
    std::this_thread::sleep_for(pause);
}

void SleepOn(MPI_Request& request) {
  PollUntil([&] {
    int done = 0;
    // Each try moves a long message on by only one piece.
    for (int tries = 0; tries < 16 && done == 0; ++tries)
      MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    return done != 0;
  });
}

} // namespace sluice::preload
