#pragma once

#include "Core/Advection/Layers/Triangulation.h"

namespace sluice {

/// A mesh of upright columns, as particles move through it. A block has the columns of the vertices
/// of one patch, one after the other. A column has `Rows` from its floor up to its top, of `Width`
/// numbers each: z; the vector; and from `FirstExtra` on, what else is sampled.
///
/// On the sphere the horizontal vector is in three Cartesian components, and the vertical follows.
/// Levels under the floor repeat the lowest that is valid, at the floor's height.
struct LayeredMesh : Triangulation {
  using Triangulation::Triangulation;

  int FirstExtra() const { return OnSphere ? 5 : 4; }

  /// 1 if it has no levels.
  int Rows = 1;
  int Width = 4;
  /// Nothing but settling takes a particle through that end of a column.
  bool FloorHolds = false;
  bool TopHolds = false;
  /// The levels follow the terrain and there is no vertical velocity, so particles follow them.
  bool KeepsLevel = false;
};

/// What a lane's Holding points to.
struct PatchView {
  const std::byte* Columns;
  /// Per face of the whole mesh; null if all are wet.
  const std::uint8_t* Wet;
};

} // namespace sluice
