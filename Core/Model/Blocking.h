#pragma once

#include "Core/Base/Box.h"

namespace sluice {

using BlockId = Index;

/// A grid cut into blocks of cells. Neighbours share one layer of points, so that each cell has
/// all its corners in one block.
struct Blocking {
  Index3 GridShape{1, 1, 1};
  /// Cells per block edge.
  Index3 Edge{1, 1, 1};
  /// An axis that wraps has one more cell, closed by a copy of its first layer of points.
  Flags3 Wraps{};
  /// The layers of points that a block has before its first cell, also outside the grid.
  Index3 Halo{};

  /// An axis of one point counts as one flat cell.
  Index Cells(int axis) const { return std::max<Index>(1, Points(axis) - 1); }
  Index Points(int axis) const { return GridShape[axis] + (Wraps[axis] ? 1 : 0); }
  Index3 Counts() const {
    return {CeilDiv(Cells(0), Edge[0]), CeilDiv(Cells(1), Edge[1]), CeilDiv(Cells(2), Edge[2])};
  }

  Index Count() const { return Box{{}, Counts()}.Count(); }

  BlockId IdAt(const Index3& place) const {
    const Index3 counts = Counts();
    return place[0] + counts[0] * (place[1] + counts[1] * place[2]);
  }
  Index3 PlaceOf(BlockId id) const {
    const Index3 counts = Counts();
    return {id % counts[0], id / counts[0] % counts[1], id / counts[0] / counts[1]};
  }
  BlockId BlockOfCell(const Index3& cell) const {
    return IdAt({cell[0] / Edge[0], cell[1] / Edge[1], cell[2] / Edge[2]});
  }
  /// The block's points; on an axis that wraps they may end one past the grid.
  Box PointsOf(BlockId id) const {
    const Index3 place = PlaceOf(id);
    Box box;
    for (int axis = 0; axis < 3; ++axis) {
      box.Lo[axis] = place[axis] * Edge[axis] - Halo[axis];
      box.Hi[axis] = std::min((place[axis] + 1) * Edge[axis] + 1, Points(axis));
    }
    return box;
  }
  SLUICE_SERIALIZE(GridShape, Edge, Wraps);
};

} // namespace sluice
