#pragma once

#include "Core/Catalog/DataSet.h"

namespace sluice {

/// The boxes of points in which one of `pieces` ranks goes through its share of a grid's cells.
/// They have whole rows, so that runs stay long. With `margin` more points on each side, one takes
/// half of `budget` at `pointBytes` a point. Throws BudgetError.
std::vector<Box> CutSlabs(const DataSet& data, Index pointBytes, std::size_t budget, Index margin,
                          int piece, int pieces);

} // namespace sluice
