#pragma once

#include "Core/Catalog/Catalog.h"

namespace sluice {

/// For data on `grid` whose axes are cut: sets what other grids add to it, which is `Nearby`,
/// `Faces` and `IsOnCorners`.
void AddNearby(const Catalog& catalog, const ArrayGrid& grid, DataSet& data);

} // namespace sluice
