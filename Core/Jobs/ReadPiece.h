#pragma once

// A data set's steps as pieces: the points of a box of its grid, with the selected arrays.

#include "Core/Jobs/ColumnPlaces.h"

namespace sluice {

/// The kind of mesh that holds a grid exactly.
MeshKind MeshKindOf(const Geometry& grid);
/// That mesh, on all the grid's points.
MeshDescriptor MeshOf(const Geometry& grid);

/// Adds the selected arrays to `piece`, and gives the places that await each field's values. `box`
/// has as many indices as the piece has points.
std::vector<FieldView> AddArrays(const DataSet& data, const Box& box, Piece& piece);

/// Adds the step's `Date`, the `Indices` and the `VectorComponents`, where there are such.
void AddFieldData(const DataSet& data, Index step, Piece& piece);

/// Collective, with a box for each rank. `columns` keeps the longitudes and latitudes from step to
/// step. `places`, if given, is told where each field's values are. Throws the same Error on all
/// ranks.
Piece ReadPiece(BlockCache& cache, Index step, const Box& box, const Communicator& ranks,
                ColumnPlaces& columns, std::vector<FieldView>* places = nullptr);

/// The same on this rank alone, and with nothing read ahead.
Piece ReadBox(BlockCache& cache, Index step, const Box& box);

/// What a reader that loads on demand puts out in place of a step: the twelve edges of the box
/// around its grid, with the selected arrays all NaN. Unless `withEdges`, it has no points.
Piece OutlineOf(BlockCache& cache, Index step, bool withEdges);

} // namespace sluice
