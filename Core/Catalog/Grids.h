#pragma once

#include "Core/Catalog/Stagger.h"

namespace sluice {

/// One component of one series.
struct Component {
  SeriesRef Of;
  Index Number = 0;

  /// "u", or "velocity[0]".
  std::string Name() const;
};

/// The arrays that share their points.
struct ArrayGrid {
  /// As "(depth, lat, lon)".
  std::string Name;
  std::array<Axis, 3> Axes;
  /// Tells apart curvilinear grids of one shape, as those of T and U points are.
  std::string Tag;
  /// None on a grid that is only the centres of a staggered vector.
  std::vector<SeriesRef> Arrays;

  /// The likeliest vector that can be brought here; null along an axis that it lacks.
  std::array<Component, 3> Vector;
  /// Higher for a likelier vector, then for a better place to have it; 0 if there is none.
  std::pair<int, int> VectorMerit;

  bool Has(const std::string& name) const;
  /// The first array that is a result, else the first that is no longitude or latitude, or null.
  SeriesRef Lead() const;
  /// Where its points lie in the model's cells, as `Variable::HalfCells` says.
  std::array<int, 2> HalfCells() const {
    return Arrays.empty() ? std::array<int, 2>{} : Arrays[0]->First.Source->HalfCells;
  }
};

/// Sorts arrays into grids, the main one first, and finds their vectors. `components` names the
/// vector's, or is empty. Throws InputError if those make none.
std::vector<ArrayGrid> FindGrids(const std::vector<SeriesRef>& arrays,
                                 const std::vector<std::string>& components);

/// The Tag of the grid that an array is on.
std::string TagOf(const Series& series);

/// Whether an array is a 2-D longitude or latitude.
bool IsLonLat(const Series& series);

} // namespace sluice
