#pragma once

// Runs an analysis from files to an output, in time compartments and with no VTK pipeline.

#include "Core/Jobs/FileSource.h"
#include "Core/Jobs/SaveSeries.h"
#include "Core/Parallel/StepScheduler.h"
#include "Core/Planning/CostModel.h"

namespace sluice {

/// The `starts` of a StepScheduler for some of a data set's `steps`. Those that share stored chunks
/// go to one compartment, so that each chunk is inflated once.
std::vector<Index> LotsOfSteps(const DataSet& data, const std::vector<Index>& steps,
                               int compartments);

/// Its methods are collective, and throw the same Error on all ranks.
struct FileJob {
  const Communicator& Ranks;
  const FileSource& Files;
  /// Save fills in its `Steps` and `Inputs`.
  SaveSettings Output;
  /// Ranks per compartment; 0 leaves it to the cost model.
  int CompartmentSize = 0;
  /// Told the finished share; may throw.
  std::function<void(double)> Progress = [](double) {};

  BlockCache& Cache() const { return *Files.Cache(); }
  const DataSet& Data() const { return Cache().Data(); }

  /// For some `steps` of the data. Of `work` it takes what is done with each, and how it is read.
  Compartments Split(const std::vector<Index>& steps, Workload work) const;

  /// Saves a result for each of the data's steps. `compute` is collective over a compartment, and
  /// gives this rank's piece.
  void SaveEachStep(Provenance steps, const Workload& work,
                    const std::function<StepData(const Communicator&, Index step)>& compute) const;

  /// Saves `results` that each take all ranks, and may come from any of the data's steps. `compute`
  /// is given the number of one, what to tell its own finished share, and the sink's outlet.
  void SaveResults(Provenance results,
                   const std::function<Piece(Index, const std::function<void(double)>&,
                                             const LineOutlet&)>& compute) const;

  /// Saves all steps of a grid of any size.
  void SaveTiles(GridSource& source) const;
  /// Of the data's own steps. Only the first rank needs their origins.
  Provenance InputSteps() const { return ProvenanceOf(Cache().SharedData(), Ranks.Rank() == 0); }
  /// Of a result that has no time, and depends on all files.
  Provenance TimelessResult() const;

private:
  void Save(Provenance steps, const StepProducer& produce) const;
};

/// Saves the selected arrays as they are read.
void SaveCopy(const FileJob& job);

} // namespace sluice
