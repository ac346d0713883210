#pragma once

#include "Core/Parallel/Communicator.h"

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

namespace sluice {

/// One rank's part of a job made of tasks, which other threads are working on.
class SharedWork {
public:
  virtual ~SharedWork() = default;

  /// Tasks finished on this rank, stolen ones included.
  virtual std::int64_t Finished() = 0;
  /// This rank has no task left.
  virtual bool IsIdle() = 0;
  /// It is idle, and other ranks may have some for it.
  virtual bool WantsMore() { return IsIdle(); }
  /// Gives up about half of the tasks. Empty if there are none to spare; nothing if some can be
  /// spared but not just now.
  virtual std::optional<std::string> Give() = 0;
  /// Takes on what another rank gave.
  virtual void Take(const std::string& tasks) = 0;
  /// Sleeps for at most `time`, or until the rank runs out of tasks. Throws if the work has failed.
  virtual void Wait(std::chrono::microseconds time) = 0;
};

/// Collective. Returns when all `total` tasks are finished; meanwhile idle ranks steal from busy
/// ones. Uses two-sided messages only, because one-sided MPI stalls between nodes.
/// `progress` is told the finished share. If it or `work` throws on any rank, all ranks throw.
void ShareWork(const Communicator& ranks, SharedWork& work, std::int64_t total,
               const std::function<void(double)>& progress);

} // namespace sluice
