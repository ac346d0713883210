#pragma once

#include "Core/Jobs/SpatialStatistics.h"

class vtkDataObject;

namespace sluice {

/// Adds steps of any VTK data to statistics through space.
///
/// A grid that is where a Sluice reader put it has the true sizes of that reader's cells. Other
/// meshes are measured as they are drawn, unless that is in such a reader's longitudes and
/// latitudes.
struct SpatialInput {
  /// Collective over the `ranks` that hold the step. For a table, `step` is the slot too. Throws
  /// the same Error on all.
  void Add(const Communicator& ranks, vtkDataObject* data, Index step, SpatialSums& sums);

  const SpatialReduction& Reduction;
  const bool IsTable;
  const Provenance& Steps;
  /// That of the provenance's source, or null.
  BlockCache* Cache;
  Report& Counts;
  /// Unless it is a table: the mesh of the result, once a step is added.
  Piece Mesh;

private:
  bool AddGrid(const Communicator& ranks, const Piece& grid, Index step, SpatialSums& sums);
  bool IsOnSource(const Piece& grid, Index step) const;
  std::vector<WeightedStep> SourceStepsOf(Index step) const;
};

} // namespace sluice
