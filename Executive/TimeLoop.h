#pragma once

#include "Core/Base/EventLog.h"
#include "Core/Base/Report.h"
#include "Core/Parallel/StepScheduler.h"
#include "Executive/Borrowing.h"
#include "Executive/LoopJob.h"

namespace sluice {

/// Runs a LoopJob: splits the ranks into groups (compartments), each of which updates the upstream
/// pipeline for time steps of its own.
class TimeLoop {
public:
  /// The piece of each step that `ranks` are to make together.
  struct Share {
    int Piece = 0;
    int Pieces = 1;
  };

  /// What it did on this rank, and the warnings from upstream, go to `report`.
  TimeLoop(vtkAlgorithm* owner, Communicator ranks, Share share, const LoopJob& job,
           Report& report);
  TimeLoop(const TimeLoop&) = delete;
  ~TimeLoop();

  /// Collective. Throws the same Error on all ranks.
  void Run();

private:
  Forecast Plan(const std::vector<int>& nodes) const;
  void WorkSteps(const Compartments& teams);
  void WorkLots(const Compartments& teams);

  vtkDataObject* Update(const Compartments& teams, const StepScheduler::Assignment& assignment);
  /// Counts and logs a range of the job's times, done since `clock` started. Throws Aborted.
  void FinishSteps(const Compartments& teams, Index begin, Index end, const Stopwatch& clock);
  /// `part` of the step in hand is done. Throws Aborted.
  void ShowLoopProgress(double part);
  Figures ReadSoFar() const;

  vtkAlgorithm* Owner;
  const Communicator Ranks;
  const Share Asked;
  const LoopJob& Job;
  Report& Counts;
  const Upstream Pipeline;
  const Stopwatch Clock;
  /// The loop that is waiting for this one's result, or null.
  TimeLoop* Outer;
  std::optional<StepScheduler> Steps;
  /// Of the loops that this one has waited for.
  double InnerSeconds = 0;
  int InnerSize = 0;
};

} // namespace sluice
