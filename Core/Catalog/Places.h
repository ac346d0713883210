#pragma once

// Finds the 2-D longitudes and latitudes, or the 3-D points, of a grid that 1-D axes do not locate.

#include "Core/Catalog/Catalog.h"

namespace sluice {

/// Sets the longitudes and latitudes or the points of `data`, the figure of its planet, and what
/// kind of grid it has. Its axes must still be the stored ones. `timeSeries` gives the time steps.
void FindPlaces(const Catalog& catalog, const ArrayGrid& grid, const SeriesRef& timeSeries,
                bool spherical, DataSet& data);

/// The longitudes and the latitudes on a box of the stored columns, at the first step and through
/// the format's library; NaN where there are none. The axes of `data` must be the stored ones.
std::array<std::vector<double>, 2> ReadStoredLonLat(const DataSet& data, const Box& box);

/// From a few rows of a curvilinear grid: sets a valid column and, if it is a region that crosses
/// the seam of its longitudes, a central longitude that joins it.
void SurveyColumns(DataSet& data);

/// The longitude between the last column of a curvilinear grid and its first, if the two are
/// neighbours on the globe. The axes of `data` must be the stored ones.
std::optional<double> FindSeam(const DataSet& data);

/// To be called once the grid's axes are cut, if its `LonLat` may be computed from them.
void CutProjection(DataSet& data);

} // namespace sluice
