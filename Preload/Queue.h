#pragma once

#include "Preload/RingBuffer.h"

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>

namespace sluice::preload {

/// The background thread that does deferred writes in order, and the bounded memory that holds
/// their bytes until then.
class Queue {
public:
  using Ticket = std::uint64_t;

  struct Room {
    /// Null if the bytes would not fit even into an empty queue.
    std::byte* Data = nullptr;
    RingBuffer* In = nullptr;
    bool OnDisk = false;
    bool Waited = false;
  };

  Queue(Offset ramBytes, Offset diskBytes, const std::string& folder)
      : Ram(ramBytes, ""), Disk(diskBytes, folder) {}

  /// To be held from Reserve until Submit.
  std::mutex Mutex;

  /// Starts the thread, unless it is running. False if the system refuses one.
  bool Start();
  /// Fresh pages would hold the first checkpoint up several times as long as the copy does. So a
  /// thread makes as much RAM ready as the program has, while that computes.
  void Prefault();
  /// In RAM, else on disk, else after a wait.
  Room Reserve(Offset bytes);
  /// Frees `room` once `work` is done. `group` is for NextIs.
  Ticket Submit(std::function<void()> work, const Room& room, const void* group = nullptr);
  Ticket Submit(std::function<void()> work) { return Submit(std::move(work), Room()); }
  void WaitFor(Ticket ticket);
  Ticket Last() const { return Submitted; }
  bool IsDone(Ticket ticket) const { return Finished >= ticket; }
  /// For the work that is being done: whether the next is of `group`.
  bool NextIs(const void* group);
  /// For long work: waits while the program is still handing more over, and waits for none of it.
  /// The copies then have the cores to themselves, and the program's own calls on the file do not
  /// queue behind a long write for the file's lock.
  void Linger();

private:
  struct Item {
    std::function<void()> Work;
    RingBuffer* In;
    const void* Group;
    std::chrono::steady_clock::time_point Came;
  };

  [[noreturn]] void Serve();
  void WaitUntil(std::unique_lock<std::mutex>& lock, const std::function<bool()>& done);

  std::mutex Lock;
  std::condition_variable Changed;
  RingBuffer Ram;
  RingBuffer Disk;
  std::deque<Item> Items;

  /// How many of the program's threads wait.
  int Waiting = 0;
  bool Running = false;
  std::atomic<Ticket> Submitted = 0;
  std::atomic<Ticket> Finished = 0;
};

/// Starts a thread that the program's signals and our hooks pass by. False if the system refuses.
[[nodiscard]] bool StartThread(std::function<void()> work);

/// Both sleep between tries, since MPI's own waiting would take a core from the program.
void PollUntil(const std::function<bool()>& done);
void SleepOn(MPI_Request& request);

} // namespace sluice::preload
