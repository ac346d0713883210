#pragma once

// The box-counting dimension of level sets, as Vishwanath et al. measure it in situ in "Toward
// Simulation-Time Data Analysis and I/O Acceleration on Leadership-Class Systems".

#include "Core/Parallel/Patches.h"

namespace sluice {

struct BoxCountSettings {
  std::vector<double> Isovalues;
  /// How many parts the domain is cut into along each axis.
  Index3 Regions{1, 1, 1};
};

/// Of one level set in one region.
struct BoxCount {
  double Isovalue;
  Index3 Region;
  /// The coarsest level of refinement that it crosses. Smaller boxes than its cells would be
  /// guesses.
  int Level;
  /// The boxes that it crosses, of 1, 2, 4... cells.
  std::vector<Index> Counts;
  /// NaN if it crosses none, or only one size fits the region.
  double Dimension = NAN;
  double RSquared = NAN;
};

/// Is given a level, some of its cells by their first corners, and the values around them.
using CellTaker = std::function<void(int, const Box&, const std::vector<Samples>&)>;

/// Collective: a count for each isovalue and region, x fastest, on all ranks. `cells` hands this
/// rank's to its argument; each cell must come once. Throws the same Error on all ranks.
std::vector<BoxCount> CountBoxes(const Communicator& ranks, const Hierarchy& grid,
                                 const std::function<void(const CellTaker&)>& cells,
                                 const BoxCountSettings& settings);

/// The same for the patches `mine`, which stay where they are. Values on cells count as points at
/// their centres.
std::vector<BoxCount> CountBoxes(const Communicator& ranks, const Hierarchy& grid,
                                 const std::vector<Samples>& mine,
                                 const BoxCountSettings& settings);

} // namespace sluice
