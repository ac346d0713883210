#pragma once

#include "Core/Advection/Evaluators/CurvilinearCellLocator.h"
#include "Core/Model/Globe.h"

#include <memory>

namespace sluice {

/// What the x and y of places are. Their z is not used.
struct Surface {
  /// Longitudes and latitudes, and not coordinates in a plane.
  bool Geographic = false;
  Ellipsoid Figure;
  /// In a plane, the metres in a unit of x and of y.
  Vector3 UnitLength{1, 1, 0};
  /// Places are joined by great circles everywhere. Else only near a pole, and they are linear in
  /// longitude and latitude elsewhere.
  bool GreatCircles = false;
};

/// Places on a horizontal grid, x fastest. Some may be NaN.
struct ColumnGrid {
  /// With `placeAt(index)` for each.
  template <typename PlaceAt>
  static ColumnGrid Of(const Box& extent, PlaceAt placeAt) {
    return {extent, Tabulated("columns", [&] {
              std::vector<Vector3> places;
              places.reserve(extent.Count());
              ForEachIndex(extent, [&](const Index3& at) { places.push_back(placeAt(at)); });
              return places;
            })};
  }

  Box Extent;
  Table<Vector3> Places;

  const Vector3& At(Index i, Index j) const { return Places[Extent.PlaceOf({i, j, 0})]; }
};

/// `points` with one more on each side, and at the edges of its holes, by extrapolation. Along an
/// axis that has a `period`, in points, they repeat instead.
ColumnGrid WithRim(const ColumnGrid& points, const Surface& surface, const Index3& period = {});

/// The means of each four neighbours. The first lies between the first two along each axis.
ColumnGrid CornersBetween(const ColumnGrid& points, const Surface& surface);

/// A horizontal grid of quadrilaterals: from a cell and the fractions of it to a place, and back.
class ColumnMap {
public:
  using Quad = std::array<Vector3, 4>;
  struct Spot {
    Index3 Cell;
    Vector3 Fraction;
  };

  /// For cells whose corners lie along two rising axes, or anywhere. They are numbered from 0.
  ColumnMap(std::array<std::vector<double>, 2> axes, const Surface& surface);
  ColumnMap(ColumnGrid corners, const Surface& surface);

  const Surface& GetSurface() const { return On; }
  Index3 Cells() const { return Shape; }
  /// x runs fastest. Longitudes are those nearest to the first corner's.
  Quad CornersOf(const Index3& cell) const;
  void PrefetchCorners(const Index3& cell) const;
  /// Whether places in a cell are not simply bilinear between these.
  bool IsCurved(const Quad& corners) const;

  /// Fractions may lie outside the cell.
  Vector3 PlaceOf(const Spot& spot) const;
  /// How a place moves as each of its two fractions grows, in metres east and north, or along x and
  /// y.
  std::array<Vector3, 2> TangentsAt(const Spot& spot) const;

  /// Nothing if the place is in no cell.
  std::optional<Spot> Find(const Vector3& place) const;
  /// On axes: the same, but a place outside is in the nearest cell, with fractions beyond it.
  Spot Nearest(const Vector3& place) const;
  /// Where a place is in a cell that is near it.
  Vector3 FractionsOf(const Vector3& place, const Index3& cell) const;

private:
  /// The metres in a unit of x and of y at a place.
  Vector3 MetresAt(const Vector3& place) const;

  Surface On;
  Index3 Shape;
  /// Either these, or the next two.
  std::array<std::vector<double>, 2> Axes;
  ColumnGrid Nodes;
  std::shared_ptr<const CurvilinearCellLocator> Locator;
};

/// The two numbers that make `move` of `tangents`.
inline Vector3 Decompose(const Vector3& move, const std::array<Vector3, 2>& tangents) {
  const double area = Cross(tangents[0], tangents[1])[2];
  return {Cross(move, tangents[1])[2] / area, Cross(tangents[0], move)[2] / area, 0};
}

/// Ties the x and y of a map projection or a rotated pole to true longitudes and latitudes.
class Georeference {
public:
  /// `lonLat` are those of the points of the `axes`. It reaches one cell past those.
  Georeference(std::array<std::vector<double>, 2> axes, const Surface& chart,
               const ColumnGrid& lonLat, const Ellipsoid& figure);

  Vector3 LonLatOf(const Vector3& place) const { return Ground.PlaceOf(Chart.Nearest(place)); }
  /// NaN if it is not on the map.
  Vector3 PlaceOf(const Vector3& lonLat) const;
  /// The change of x and y at a place for a move in metres east and north.
  Vector3 ToMap(const Vector3& place, const Vector3& metres) const;

private:
  ColumnMap Chart;
  ColumnMap Ground;
};

} // namespace sluice
