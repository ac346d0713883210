#pragma once

#include "Core/Parallel/Compartments.h"
#include "Core/Planning/CostModel.h"

class vtkDataObject;

namespace sluice {

/// The times at which an algorithm wants its input updated, and the callbacks that get the data.
struct LoopJob {
  /// NaN stands for the one step of an input that has no time.
  std::vector<double> Times;
  /// The time that will be wanted after all those, if that is known.
  std::optional<double> Afterwards;
  /// Ranks per compartment; 0 leaves it to the cost model.
  int Size = 0;
  Leftover Spare = Leftover::Join;
  int GhostLevels = 0;
  StepWorkload Work;

  /// The shares of a larger job that are done before and after this.
  double DoneBefore = 0;
  double DoneAfter = 1;

  /// These four throw the same Error on all the ranks that they are collective over.
  ///
  /// Optional. Over all ranks, with the compartment's first step or null, before any Step.
  std::function<void(const Compartments&, std::size_t, vtkDataObject*)> Begin;
  /// Over one compartment, with an index into `Times`.
  std::function<void(const Compartments&, std::size_t, vtkDataObject*)> Step;
  /// In place of Begin and Step, for a job that sweeps the reader's blocks itself: over one
  /// compartment, with a range of `Times`. The pipeline is then not run.
  std::function<void(const Compartments&, Index, Index)> Lot;
  /// Optional. Over all ranks, if all steps went well.
  std::function<void(const Compartments&)> End;

  /// Optional. On the first rank, with the finished share and the seconds left.
  std::function<void(double, double)> Progress;
};

} // namespace sluice
