#pragma once

#include "Core/Advection/Evaluators/CurvilinearCellLocator.h"

namespace sluice {

/// The longitude and latitude of each column of a grid, in degrees, x fastest.
using ColumnLonLat = std::array<Table<double>, 2>;

/// The columns of a curvilinear grid, on the unit sphere.
///
/// A global grid may stop short of its own poles, or of the fold of a tripolar grid. Rows are added
/// there, as row -1 and as one past the last, and values are extrapolated into the new cells.
class SphereGrid {
public:
  /// `eastNorth`: the vector's components point that way, and not along the grid.
  SphereGrid(Index columns, Index rows, const ColumnLonLat& lonLat, bool eastNorth);

  const CurvilinearCellLocator& Cells() const { return *Finder; }

  /// The unit vectors along the grid's two axes at a column.
  std::array<Vector3, 2> AxesAt(Index i, Index j) const;
  /// Those that the vector's first two components lie along.
  std::array<Vector3, 2> BasisAt(Index i, Index j) const;
  /// Whether the grid's axes point anywhere else than east and north.
  bool IsTurned() const;

  /// Makes a place in an added cell one beyond the stored cell next to it.
  void ToStored(Index3& cell, Vector3& fraction) const;

private:
  /// With the added rows. Sets `Global`, and what the locator needs.
  std::vector<Vector3> NodesOf(const ColumnLonLat& lonLat, Box& extent, Flags3& closed);
  /// The row that closes the grid beyond `rim`, whose neighbour is `inner`; or none.
  std::vector<Vector3> RowBeyond(const Vector3* rim, const Vector3* inner) const;

  Index Columns;
  Index Rows;
  bool EastNorth;
  bool Global = false;
  std::optional<CurvilinearCellLocator> Finder;
};

} // namespace sluice
