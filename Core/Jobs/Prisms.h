#pragma once

#include "Core/Cache/ColumnReads.h"
#include "Core/Model/Piece.h"

namespace sluice {

/// Makes an unstructured grid of some faces of a mesh, with its levels if it has any.
struct Prisms {
  /// `arrays` have the columns of the `Places`, level by level. `wet` has a value for each of those
  /// faces, which is NaN if it is dry; or none.
  Piece Build(std::vector<DataArray> arrays, const std::vector<float>& wet) const;

  const DataSet& Data;
  /// The faces that are no ghosts.
  Index First;
  Index End;
  bool HasGhosts;
  PlaceList Faces;
  /// The nodes of those; and at least those faces.
  std::array<PlaceList, 2> Places;
};

} // namespace sluice
