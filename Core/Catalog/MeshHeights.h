#pragma once

// The true heights of a mesh's levels. Beside CF's formulas, a convention may mark variables with
// these values of MeasureAttribute:
//
// - "height": z of the layers, or of the interfaces between them.
// - "level height": z of levels of which the outer ones are the floor and the surface.
// - "sigma", which may differ from column to column, with "surface" and "floor depth".
// - "layer thickness", with "floor depth".

#include "Core/Catalog/Catalog.h"

namespace sluice {

/// As AddHeights. The data set's `Nearby` must be there.
void AddMeshHeights(const Catalog& catalog, const ArrayGrid& grid, DataSet& data);

} // namespace sluice
