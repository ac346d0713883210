#pragma once

#include "Core/Base/Box.h"
#include "Core/Base/Report.h"
#include "Core/Parallel/Compartments.h"

#include <atomic>
#include <cstdint>
#include <deque>
#include <numeric>
#include <optional>

namespace sluice {

/// Assigns time steps to compartments (groups of ranks), in lots of consecutive steps: statically
/// between nodes, and within a node to whichever compartment is free.
///
/// A node's counter is in shared memory, and other nodes are only told to stop, by two-sided
/// messages: one-sided MPI stalls between nodes.
class StepScheduler {
public:
  /// Collective. Steps go in lots: `starts` has the first step of each, and then the number of
  /// steps. `groups` must outlive this.
  StepScheduler(const Compartments& groups, std::vector<std::int64_t> starts);
  StepScheduler(const StepScheduler&) = delete;

  struct Assignment {
    std::int64_t Step;
    /// Claimed early, so that it can be read during this one's work.
    std::optional<std::int64_t> Next;
    SLUICE_SERIALIZE(Step, Next);
  };
  /// Collective: does all steps, and closes. `begin` is called on all ranks, with the first
  /// assignment if there is one, and `work` in a compartment for each. After a failure all stop.
  /// The wait for other compartments goes to `report`. Throws the same Error on all ranks.
  void Run(const std::function<void(const std::optional<Assignment>&)>& begin,
           const std::function<void(const Assignment&)>& work, Report& report);

  /// Collective in a compartment. Nothing once its steps are done, or any compartment has stopped.
  std::optional<Assignment> Claim();

  /// The finished share of this node's steps, if those in hand here are `part` done. On a leader.
  double Progress(double part) const;

  /// Collective in a compartment: ends the others' work after their present steps.
  void Stop();
  /// Collective. Must be called even after a failure.
  void Close();

private:
  struct Counters {
    std::atomic<std::int64_t> NextLot{0};
    std::atomic<std::int64_t> Finished{0};
  };
  void ShareCounters(const Communicator& neighbours);
  std::optional<Assignment> NextAssignment();
  void Take(std::int64_t lot);

  const Compartments& Groups;
  const std::vector<std::int64_t> Starts;
  /// This node's lots.
  std::int64_t FirstLot = 0;
  std::int64_t EndLot = 0;
  std::deque<std::int64_t> ClaimedSteps;
  bool Begun = false;
  Counters Own;
  Counters* Shared = &Own;
  MPI_Win Window = MPI_WIN_NULL;
  std::vector<MPI_Request> Sent;
  int Stopped = 0;
};

/// The `starts` of lots that end before each step for which `breaks` is true, and are no longer
/// than one compartment's share.
std::vector<std::int64_t> CutLots(std::int64_t steps, int compartments,
                                  const std::function<bool(std::int64_t)>& breaks);

/// The `starts` of `count` lots of one step each.
inline std::vector<std::int64_t> OneLotEach(std::int64_t count) {
  std::vector<std::int64_t> starts(count + 1);
  std::iota(starts.begin(), starts.end(), 0);
  return starts;
}

} // namespace sluice
