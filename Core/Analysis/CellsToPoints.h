#pragma once

#include "Core/Model/Piece.h"

namespace sluice {

/// A cell array of a grid on its points: linear between the cells' centres, and beyond the outer
/// ones. So a linear field stays exact on straight axes, and blocks meet. A point of a cell that is
/// invalid or hidden is NaN; a cell that a finer one covers still counts.
DataArray CellsToPoints(const Piece& grid, const DataArray& cells);

} // namespace sluice
