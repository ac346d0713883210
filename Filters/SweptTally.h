#pragma once

#include "Core/Cache/Sweep.h"
#include "Filters/Tally.h"

namespace sluice {

/// Adds steps to a tally straight from a reader's blocks, with no pipeline in between.
class SweptTally {
public:
  /// `tally` has `firstStep` already, on this rank's piece of the reader's output.
  SweptTally(BlockCache& cache, Index firstStep, const TallyRule& rule, Tally& tally)
      : Cache(cache), FirstStep(firstStep), Rule(rule), Whole(tally) {}

  /// Throws Error.
  void Add(const Compartments& teams, std::vector<Index> steps, std::vector<double> weights);
  /// Collective: brings what all ranks have added into their tallies.
  void Merge(const Compartments& teams);

private:
  BlockCache& Cache;
  const Index FirstStep;
  const TallyRule& Rule;
  Tally& Whole;
  std::optional<Sweep> Blocks;
  /// On the sweep's share of the grid, where that is not the tally's piece.
  std::vector<Tally::Sums> Own;
};

} // namespace sluice
