#pragma once

// A data set's steps as pieces: the points of a box of its grid, with the selected arrays.

#include "Core/Jobs/ColumnPlaces.h"

namespace sluice {

/// The kind of mesh that holds a grid exactly.
MeshKind MeshKindOf(const Geometry& grid);
/// That mesh, on all the grid's points.
MeshDescriptor MeshOf(const Geometry& grid);

/// Adds the step's `Date`, the `Indices` and the `VectorComponents`, where there are such.
void AddFieldData(const DataSet& data, Index step, Piece& piece);

/// Collective, with a box for each rank. `columns` keeps the longitudes and latitudes from step to
/// step. `places`, if given, is told where each field's values are. Throws the same Error on all
/// ranks.
Piece ReadPiece(BlockCache& cache, Index step, const Box& box, const Communicator& ranks,
                ColumnPlaces& columns, std::vector<FieldView>* places = nullptr);

/// The same with no arrays, on this rank alone. `heights`, if given, stand in for the step's.
Piece ReadMesh(BlockCache& cache, Index step, const Box& box,
               const std::optional<DataArray>& heights = {});

/// The twelve edges of the box around the grid at a step.
Piece OutlineOf(BlockCache& cache, Index step);

} // namespace sluice
