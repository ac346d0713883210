#pragma once

#include "Core/Advection/Integration/Stepper.h"
#include "Core/Advection/Recording/Polylines.h"
#include "Core/Advection/Scheduling/WaitingRoom.h"
#include "Core/Parallel/WorkSharing.h"

#include <atomic>
#include <condition_variable>
#include <deque>
#include <thread>

namespace sluice {

/// How a Scheduler goes about its particles.
struct SchedulingRules {
  /// Idle ranks take particles from busy ones.
  bool Shares = false;
  /// Set only on a lone rank that has all blocks in memory. It gets each shelf as soon as that and
  /// all before it are finished.
  LineWriter* Writer = nullptr;
  /// Many particles share each load of a block, but their memory must stay small.
  Index MostLive = 65536;
};

/// Runs one rank's particles. Workers step those whose blocks are in memory, while fetchers load
/// the blocks that most particles wait for. Workers never wait while they hold a block, so a
/// budget of one block is enough.
class Scheduler : public SharedWork {
public:
  /// Starts the threads on the particles `mine`, and adds them to `result` as they stop.
  Scheduler(const IntegrationContext& context, const RecordLayout& layout, BlockSource& source,
            ParticleList mine, const SchedulingRules& rules, AdvectionResult& result,
            Report& report);
  ~Scheduler() override { Stop(); }

  std::int64_t Finished() override;
  bool IsIdle() override;
  bool WantsMore() override { return Rules.Shares && IsIdle(); }
  std::optional<std::string> Give() override;
  void Take(const std::string& tasks) override;
  void Wait(std::chrono::microseconds time) override;

private:
  /// Particles that can move now, and the block that they waited for, if any.
  struct Runnable {
    BlockRef Block;
    std::vector<ParticlePtr> Particles;
  };
  struct Worker {
    Stepper Lanes;
    /// The last request to shed particles that it has followed.
    Index Request = 0;
    double IdleSeconds = 0;
  };

  void Launch(const std::function<void()>& body);
  void Stop();
  void Work(Arena& arena);
  void Fetch();
  /// Hands in what left the worker, and refills it, waiting if it is empty. False at the end.
  bool Exchange(Worker& worker);
  void WriteFinishedShelves();

  // These need the lock.
  void HandIn(Stepper& stepper);
  void Shed(Stepper& stepper, int count);
  void Refill(Stepper& stepper);
  void MakeRunnable(BlockRef block, std::vector<ParticlePtr> particles);
  ParticlePtr TakeRunnable();
  bool CanStart() const;
  bool HasFinishedShelf() const;
  Index Unfinished() const { return Live + static_cast<Index>(Unstarted.Size()); }
  void Publish();

  const IntegrationContext& Trace;
  const RecordLayout Layout;
  BlockSource& Source;
  const SchedulingRules Rules;
  const int WorkerCount;
  Report& Counts;
  std::vector<std::thread> Threads;

  std::mutex Lock;
  std::condition_variable WorkArrived;
  std::condition_variable DemandArrived;
  std::condition_variable RanDry;
  ParticleList Unstarted;
  std::deque<Runnable> Ready;
  WaitingRoom Waiting;
  std::deque<BlockId> Guesses;
  AdvectionResult& Result;
  std::exception_ptr Failure;
  /// Particles that are started and not finished, and how many of them are in `Ready`.
  Index Live = 0;
  Index ReadyCount = 0;
  /// Per shelf, the particles on this rank that have not stopped; and the first shelf not written.
  std::array<Index, Arena::ShelfCount> Pending{};
  int NextShelf = 0;
  int IdleWorkers = 0;
  /// Numbers the requests of other ranks for particles that are in flight; 0 if there is none.
  Index Request = 0;
  Index Requests = 0;
  /// The particles that have stopped or paused, and how many had when Wait was last called.
  Index Done = 0;
  Index SeenFinished = 0;
  bool Stopping = false;

  // Summaries of the above, so that a busy worker need not take the lock after each sweep.
  std::atomic<bool> HasWork{false};
  std::atomic<bool> HasIdleWorker{false};
  std::atomic<bool> IsUrgent{false};
};

} // namespace sluice
