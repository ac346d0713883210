#pragma once

// What can be shown of a grid that is not loaded: its outline, its ranges of values, and a thinned
// copy. All that takes `ranks` is collective, has the same result on all, and throws the same
// Error.

#include "Core/Jobs/GridSource.h"

namespace sluice {

/// The field data of RangeFinder for all arrays at a step. It takes a pass through the step.
std::vector<DataArray> RangesOf(const Communicator& ranks, GridSource& source, Index step,
                                const ProgressHook& progress);

/// What is put out in place of a step: the edges of the box around the grid, unless `withEdges` is
/// false. Its arrays are NaN, but for the ends of the `ranges` at the first two points.
Piece OutlineOf(const GridSource& source, Index step, bool withEdges,
                const std::vector<DataArray>& ranges);

/// A grid of which every few points are kept.
struct Thinning {
  /// Keeps at most `mostPoints`, with as many along each axis as can be. Throws InputError.
  Thinning(const Geometry& grid, Index mostPoints);

  Index3 Stride{1, 1, 1};
  MeshDescriptor Mesh;
};

/// What an overview has of the ranges of all points.
enum class TrueRanges {
  /// Nothing, so only the layers that are kept need be read.
  None,
  AsFieldData,
  /// That, and each extreme value takes the place of the nearest one that is kept.
  InValues
};

Piece OverviewOf(const Communicator& ranks, GridSource& source, Index step,
                 const Thinning& thinning, TrueRanges ranges, const ProgressHook& progress);

} // namespace sluice
