#pragma once

#include "Core/Parallel/Compartments.h"

#include <atomic>
#include <cstdint>
#include <deque>
#include <optional>

namespace sluice {

/// Deals steps to compartments: statically between nodes, and within one to whichever is free.
///
/// A node's counter is in shared memory, and other nodes are only told to stop, by two-sided
/// messages: one-sided MPI stalls between nodes.
class Dealer {
public:
  /// Collective. Steps go in lots: `starts` has the first step of each, and then the number of
  /// steps. `teams` must outlive this.
  Dealer(const Compartments& teams, std::vector<std::int64_t> starts);
  Dealer(const Dealer&) = delete;
  Dealer& operator=(const Dealer&) = delete;

  struct Turn {
    std::int64_t Step;
    /// Claimed early, so that it can be read during this one's work.
    std::optional<std::int64_t> Next;
  };
  /// Collective in a compartment. Nothing once its steps are done, or any compartment has stopped.
  std::optional<Turn> Claim();

  /// The finished share of this node's steps, if those in hand here are `part` done. On a leader.
  double Progress(double part) const;

  /// Collective in a compartment: ends the others' work after their present steps.
  void Stop();
  /// Collective, and due even after a failure.
  void Close();

private:
  struct Counters {
    std::atomic<std::int64_t> NextLot{0};
    std::atomic<std::int64_t> Finished{0};
  };
  void ShareCounters(const Communicator& neighbours);
  std::optional<Turn> Decide();
  void Take(std::int64_t lot);

  const Compartments& Teams;
  const std::vector<std::int64_t> Starts;
  /// This node's lots.
  std::int64_t FirstLot = 0;
  std::int64_t EndLot = 0;
  std::deque<std::int64_t> InHand;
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

} // namespace sluice
