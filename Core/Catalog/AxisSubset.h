#pragma once

#include "Core/Catalog/Series.h"

namespace sluice {

/// The stored points along one axis that are read: the i-th is `First + i * Stride`, less `Period`
/// once it gets there.
struct AxisSubset {
  Index First = 0;
  Index Count = 1;
  Index Stride = 1;
  /// The points of one turn if the subset crosses the seam, else 0.
  Index Period = 0;
  /// Added to the longitudes before the seam.
  double Degrees = 0;
  /// A whole turn, in the axis's units.
  double Turn = 360;

  /// All points of `axis` within `range`. A global longitude is shifted by multiples of 360 to fit.
  /// `Count` is 0 if there are none.
  static AxisSubset Over(const Axis& axis, const std::optional<Range>& range);
  /// For a range of one value, the point nearest to it. Else as Over.
  static AxisSubset Around(const Axis& axis, const std::optional<Range>& range);
  /// Keeps the first point and each `stride`-th after it.
  AxisSubset Thinned(Index stride) const;
  Axis Apply(const Axis& axis) const;
};

/// The smallest subsets along x and y of a curvilinear grid that hold all its columns within the
/// ranges. Where the grid closes round the globe, x may cross its seam.
std::array<AxisSubset, 2> SubsetsByLonLat(const Index3& shape,
                                          const std::array<std::vector<double>, 2>& lonLat,
                                          const std::optional<Range>& x,
                                          const std::optional<Range>& y);

} // namespace sluice
