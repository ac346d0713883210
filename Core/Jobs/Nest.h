#pragma once

#include "Core/Advection/Evaluators/SphereGrid.h"
#include "Core/Cache/BlockCache.h"

namespace sluice {

/// The columns that a grid covers through some steps. A nest that follows a storm moves by whole
/// cells, so it is a window on a larger grid that stands still.
struct Nest {
  /// Collective. Throws the same InputError on all ranks if a curvilinear grid moves in another
  /// way.
  Nest(BlockCache& cache, const std::vector<Index>& steps, const Communicator& ranks);

  bool Moves() const { return !Origins.empty(); }

  Index3 Shape;
  /// NaN where the grid never is. Empty if it has none.
  ColumnLonLat LonLat;
  /// By step, where its first column is.
  std::map<Index, Index3> Origins;
};

} // namespace sluice
