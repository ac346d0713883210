#pragma once

#include "Core/Analysis/ArrayStatistics.h"
#include "Core/Cache/GridMotion.h"
#include "Core/Cache/Sweep.h"
#include "Core/Jobs/ColumnPlaces.h"
#include "Core/Parallel/Compartments.h"

namespace sluice {

/// Adds steps to statistics straight from a data set's files. Each rank of a compartment takes a
/// part of the grid, block by block where a Sweep suits the data.
class FileAccumulator {
public:
  /// `results` are those of the selected arrays on this rank's points `extent`, and have
  /// `firstStep` already. The references must outlive this.
  FileAccumulator(BlockCache& cache, Index firstStep, const AccumulationRule& rule,
                  std::vector<ArrayStatistics>& results, const Box& extent)
      : Cache(cache), FirstStep(firstStep), Rule(rule), Results(results), Extent(extent) {}

  /// Collective over a compartment. Throws Error.
  void Add(const Compartments& teams, std::vector<Index> steps, std::vector<double> weights);
  /// Collective: brings what all ranks have added into their results.
  void Merge(const Compartments& teams);

  /// At some step, this rank's points were not where they were at the first.
  bool Moved = false;

private:
  void AddBlocks(std::vector<ArrayStatistics>& arrays, std::vector<Index> steps,
                 std::vector<double> weights);
  void AddWholeSteps(const Communicator& ranks, std::vector<ArrayStatistics>& arrays,
                     const std::vector<Index>& steps, const std::vector<double>& weights);

  BlockCache& Cache;
  const Index FirstStep;
  const AccumulationRule& Rule;
  std::vector<ArrayStatistics>& Results;
  const Box Extent;

  /// The points that this rank adds to. They overlap no others' in its compartment.
  std::optional<Box> Share;
  /// On those, unless this rank is alone.
  std::vector<ArrayStatistics> Own;
  std::optional<Sweep> Blocks;
  ColumnPlaces Columns;
  std::optional<GridMotion> Motion;
};

} // namespace sluice
