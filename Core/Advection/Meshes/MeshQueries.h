#pragma once

#include "Core/Advection/Meshes/MeshCell.h"

namespace sluice {

/// A point this far outside a cell, in its own coordinates, is on its face.
constexpr double FaceTolerance = 1e-9;

/// Loads the cell of a block that has a point, and sets the point's coordinates in it. Of several,
/// it is the finest; on a curved surface, the nearest. False if there is none. The search starts
/// beside the cell that the point has just `left`, if one is given.
bool FindMeshCell(const MeshBlock& block, const MeshLayout& layout, const Vector3& point,
                  MeshCell& cell, Vector3& at, int left = -1);

/// Whether the straight way from a point in the cell numbered `from` to one in the cell `to` passes
/// through a solid, such as a thin plate. `known` is the box within which the block has all cells.
bool PassesSolid(const MeshBlock& block, const MeshLayout& layout, const Bounds3& known, int from,
                 const MeshCell& to, const std::array<Vector3, 2>& way);

/// Whether a finer cell may cover a part of this one.
bool MayBeCovered(const MeshBlock& block, const MeshCell& cell);

/// The gradients of three values on cells, from `first` on, by least squares over the cells that
/// share a corner with this one. They are exact for a linear field, also at a boundary.
std::array<Vector3, 3> CellGradients(const MeshBlock& block, const MeshCell& cell, int first,
                                     int count);

} // namespace sluice
