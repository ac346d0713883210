#pragma once

// The job of statistics through space, weighted by true lengths, areas or volumes.

#include "Core/Analysis/SpatialSums.h"
#include "Core/Jobs/GridSource.h"

namespace sluice {

/// The axes of a grid along which statistics are taken.
struct SpatialReduction {
  /// Whether no axis of a grid of `shape` is left, so that the result is a table.
  bool IsTotal(const Index3& shape) const;
  /// `source` may be null. Throws InputError.
  void Validate(const GridSource* source) const;
  /// The points that are left, and the strides of SpatialSums::Add that lead to them.
  Box Kept(const Box& whole) const;
  Index3 StridesIn(const Box& whole) const;
  /// Those points, with no arrays. `cache` has `data`, and may be null if that is rectilinear.
  Piece MeshOf(const DataSet& data, BlockCache* cache, Index step) const;
  MeshKind KindFor(const Geometry& grid) const;
  /// Of the results for a series. A table has one step.
  Provenance Describe(Provenance input, bool isTable) const;

  Flags3 Axes{true, true, true};
};

/// A row for each of the `times`, or one if there are none. `dates` may be empty.
Piece TableOf(const std::vector<double>& times, const std::vector<std::string>& dates,
              const std::vector<DataArray>& results);

/// Collective, with the same result on all ranks: the table of all steps, or the grid of one. Throw
/// the same Error on all.
Piece ReduceToTable(const Communicator& ranks, GridSource& source, const ProgressHook& progress);
Piece ReduceToGrid(const Communicator& ranks, GridSource& source, Index step,
                   const SpatialReduction& reduction, const ProgressHook& progress);

struct FileJob;
void SaveSpatialStatistics(const FileJob& job, GridSource& source,
                           const SpatialReduction& reduction);

} // namespace sluice
