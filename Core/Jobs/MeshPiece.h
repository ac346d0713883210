#pragma once

#include "Core/Jobs/GridSource.h"

namespace sluice {

/// One of `Parts` runs of a mesh's faces, and the layers of ghost cells around it.
struct MeshShare {
  Index Part = 0;
  Index Parts = 1;
  int GhostLevels = 0;
};

/// A source on a mesh as an unstructured grid: polygons, or prisms between its levels. It is
/// collective if the source IsStored. Throws Error.
Piece ReadMeshPiece(
    GridSource& source, Index step, const MeshShare& share, const Communicator& ranks = {},
    const ProgressHook& progress = [](double) {});

/// For a mesh on a globe: turns a vector from east, north and up to the Cartesian axes. It has the
/// columns of `count` places, which `placeOf` names.
void TurnOnGlobe(const DataSet& data, const DataArray& vector, Index count,
                 const std::function<Index(Index)>& placeOf);

} // namespace sluice
