#pragma once

#include "Core/Advection/Integration/Batch.h"

namespace sluice {

/// What a MeshSampler knows of its lanes, one array per quantity. A lane takes several stages to
/// cross a tetrahedron, and vector instructions sample those.
struct alignas(64) TetraBatch {
  // Of all lanes.
  /// The ends of the bin, which meet if it has none.
  Batch::Column Bin[2][3];
  /// Where it was last sampled; and that in its cell's own coordinates, at each end of the leg.
  Batch::Column LastPlace[3];
  Batch::Column At[2][3];
  /// That of an even cell with the same diagonal, and its inverse.
  Batch::Column Width[2];

  // Of the `Ready` ones, as in MeshCell.
  Batch::Column Origin[3];
  Batch::Column ToOwn[3][3];
  /// At each end of the leg, at each corner.
  Batch::Column Vectors[2][4][3];

  /// The lanes that are in a tetrahedron which no finer cell covers, at both ends of the leg.
  Lanes Ready;
};

} // namespace sluice
