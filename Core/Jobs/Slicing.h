#pragma once

// The job that cuts a grid with a plane.

#include "Core/Jobs/GridSource.h"

namespace sluice {

struct SlicePlane {
  Vector3 Origin{};
  Vector3 Normal{0, 0, 1};
};

/// The cut through the `Own` points of `grid`, which is a part of `whole`, with its point arrays.
/// It has triangles, or lines if the grid is flat. `cells` is as for Contour. Throws Error.
Piece CutWithPlane(const Piece& grid, const Box& whole, const SlicePlane& plane,
                   std::vector<Index>* cells = nullptr);

/// The same for one of `parts` of a step. It reads only the cells that the plane meets, and near
/// ones.
Piece CutWithPlane(GridSource& source, Index step, int part, int parts, const SlicePlane& plane,
                   const ProgressHook& progress, const PartOutlet& outlet = {});

} // namespace sluice
