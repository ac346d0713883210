#include "Core/Advection/Evaluators/ColumnMap.h"

#include "Core/Advection/Evaluators/FlowDomain.h"
#include "Core/Base/Prefetch.h"

namespace sluice {
namespace {

/// From here on, lines of longitude converge too fast to interpolate between.
constexpr double CurvedLatitude = 80;

bool IsPlace(const Vector3& place) {
  return std::isfinite(place[0] + place[1]);
}

template <std::size_t Count>
bool NeedsSphere(const std::array<Vector3, Count>& places, const Surface& surface) {
  return surface.Geographic && (surface.GreatCircles || AnyOf(places, [](const Vector3& place) {
                                  return std::abs(place[1]) > CurvedLatitude;
                                }));
}

double NearestTurn(double longitude, double to) {
  return std::abs(longitude - to) <= 180 ? longitude
                                         : longitude - 360 * std::round((longitude - to) / 360);
}

template <std::size_t Count>
Vector3 SumOnSphere(const std::array<Vector3, Count>& places,
                    const std::array<double, Count>& weights) {
  Vector3 sum{};
  for (std::size_t i = 0; i < Count; ++i)
    sum = sum + weights[i] * Globe::Up(places[i][0], places[i][1]);
  return sum;
}

/// `weights` add up to 1.
template <std::size_t Count>
Vector3 BlendPlaces(const std::array<Vector3, Count>& places,
                    const std::array<double, Count>& weights, const Surface& surface, bool curved) {
  if (curved) {
    const Vector3 place = Globe().Locate(SumOnSphere(places, weights));
    return {NearestTurn(place[0], places[0][0]), place[1], 0};
  }
  Vector3 offset{};
  for (std::size_t i = 1; i < Count; ++i) {
    const double x = surface.Geographic ? NearestTurn(places[i][0], places[0][0]) : places[i][0];
    offset = offset + weights[i] * Vector3{x - places[0][0], places[i][1] - places[0][1], 0};
  }
  return places[0] + offset;
}

std::array<double, 4> BilinearWeights(const Vector3& fraction) {
  const double x = fraction[0];
  const double y = fraction[1];
  return {(1 - x) * (1 - y), x * (1 - y), (1 - x) * y, x * y};
}

std::vector<double> AxisWithRim(std::vector<double> points) {
  points.insert(points.begin(), 2 * points[0] - points[1]);
  points.push_back(2 * points.back() - points[points.size() - 2]);
  return points;
}

Table<Vector3> Extrapolated(const ColumnGrid& points, const Box& extent, const Surface& surface,
                            const Index3& period) {
  ColumnGrid grown = ColumnGrid::Of(extent, [&](Index3 at) {
    for (const int a : {0, 1})
      at[a] += at[a] < points.Extent.Lo[a]    ? period[a]
               : at[a] >= points.Extent.Hi[a] ? -period[a]
                                              : 0;
    return points.Extent.Holds(at) ? points.At(at[0], at[1]) : Vector3{NAN, NAN, 0};
  });
  for (const int axis : {0, 1}) {
    const ColumnGrid known{extent, std::vector(grown.Places.begin(), grown.Places.end())};
    ForEachIndex(grown.Extent, [&](const Index3& at) {
      Vector3& place = grown.Places[grown.Extent.PlaceOf(at)];
      for (const Index way : {-1, 1}) {
        Index3 step{};
        step[axis] = way;
        const Index3 near = at + step;
        const Index3 far = near + step;
        if (IsPlace(place) || !known.Extent.Holds(far))
          continue;
        const std::array pair{known.At(near[0], near[1]), known.At(far[0], far[1])};
        place = BlendPlaces(pair, {2, -1}, surface, NeedsSphere(pair, surface));
      }
    });
  }
  return grown.Places;
}

} // namespace

ColumnGrid WithRim(const ColumnGrid& points, const Surface& surface, const Index3& period) {
  const Index3 rim{1, 1, 0};
  ColumnGrid grown{{points.Extent.Lo - rim, points.Extent.Hi + rim}, {}};
  Tabulate(
      "rim", [&] { grown.Places = Extrapolated(points, grown.Extent, surface, period); },
      grown.Places);
  return grown;
}

ColumnGrid CornersBetween(const ColumnGrid& points, const Surface& surface) {
  return ColumnGrid::Of(CellsOf(points.Extent), [&](const Index3& at) {
    const std::array four{points.At(at[0], at[1]), points.At(at[0] + 1, at[1]),
                          points.At(at[0], at[1] + 1), points.At(at[0] + 1, at[1] + 1)};
    return BlendPlaces(four, BilinearWeights({0.5, 0.5, 0}), surface, NeedsSphere(four, surface));
  });
}

ColumnMap::ColumnMap(std::array<std::vector<double>, 2> axes, const Surface& surface)
    : On(surface), Shape{static_cast<Index>(axes[0].size()) - 1,
                         static_cast<Index>(axes[1].size()) - 1, 1},
      Axes(std::move(axes)) {}

ColumnMap::ColumnMap(ColumnGrid corners, const Surface& surface)
    : On(surface), Shape(CellsOf(corners.Extent).Shape()), Nodes{{{}, corners.Extent.Shape()},
                                                                 std::move(corners.Places)} {
  const ColumnGrid nodes = ColumnGrid::Of(Nodes.Extent, [&](const Index3& at) {
    const Vector3& node = Nodes.At(at[0], at[1]);
    return On.Geographic ? Globe::Up(node[0], node[1]) : Vector3{node[0], node[1], 0};
  });
  Locator = std::make_shared<const CurvilinearCellLocator>(Nodes.Extent, nodes.Places, Flags3(),
                                                           On.Geographic);
}

ColumnMap::Quad ColumnMap::CornersOf(const Index3& cell) const {
  const auto at = [&](Index i, Index j) {
    return Locator ? Nodes.At(i, j) : Vector3{Axes[0][i], Axes[1][j], 0};
  };
  const auto [i, j, level] = cell;
  Quad corners{at(i, j), at(i + 1, j), at(i, j + 1), at(i + 1, j + 1)};
  for (int corner = 1; corner < 4 && On.Geographic && Locator; ++corner)
    corners[corner][0] = NearestTurn(corners[corner][0], corners[0][0]);
  return corners;
}

void ColumnMap::PrefetchCorners(const Index3& cell) const {
  for (int corner = 0; corner < 4 && Locator; ++corner)
    PrefetchLine(&Nodes.At(cell[0] + corner % 2, cell[1] + corner / 2));
}

bool ColumnMap::IsCurved(const Quad& corners) const {
  return Locator && NeedsSphere(corners, On);
}

Vector3 ColumnMap::PlaceOf(const Spot& spot) const {
  const Quad corners = CornersOf(spot.Cell);
  return BlendPlaces(corners, BilinearWeights(spot.Fraction), On, IsCurved(corners));
}

Vector3 ColumnMap::MetresAt(const Vector3& place) const {
  if (!On.Geographic)
    return On.UnitLength;
  // The radii of curvature along the parallel and the meridian.
  const auto [major, minor] = On.Figure;
  const double cosine = std::cos(place[1] * RadiansPerDegree);
  const double root = std::sqrt(minor * minor + (major * major - minor * minor) * cosine * cosine);
  const double normal = RadiansPerDegree * major * major / root;
  return {normal * cosine, normal * minor * minor / (root * root), 0};
}

std::array<Vector3, 2> ColumnMap::TangentsAt(const Spot& spot) const {
  const Quad corners = CornersOf(spot.Cell);
  const bool curved = IsCurved(corners);
  const Vector3 place = BlendPlaces(corners, BilinearWeights(spot.Fraction), On, curved);
  const Vector3 metres = MetresAt(place);
  const double x = spot.Fraction[0];
  const double y = spot.Fraction[1];
  const std::array<std::array<double, 4>, 2> slopes{{{y - 1, 1 - y, -y, y}, {x - 1, -x, 1 - x, x}}};
  std::array<Vector3, 2> tangents{};
  for (const int a : {0, 1}) {
    Vector3 degrees{};
    if (curved) {
      const Target here = TargetAt(place[0], place[1]);
      const Vector3 chord = 1 / RadiansPerDegree * SumOnSphere(corners, slopes[a]);
      degrees = {Dot(chord, here.East) / here.North[2], Dot(chord, here.North), 0};
    }
    for (int corner = 1; corner < 4 && !curved; ++corner)
      degrees = degrees + slopes[a][corner] * (corners[corner] - corners[0]);
    tangents[a] = {degrees[0] * metres[0], degrees[1] * metres[1], 0};
  }
  return tangents;
}

ColumnMap::Spot ColumnMap::Nearest(const Vector3& place) const {
  Spot spot{};
  for (const int a : {0, 1}) {
    const std::vector<double>& points = Axes[a];
    const double x =
        a == 0 && On.Geographic && (place[0] < points.front() || place[0] > points.back())
            ? NearestTurn(place[0], (points.front() + points.back()) / 2)
            : place[a];
    const Index i = std::upper_bound(points.begin() + 1, points.end() - 1, x) - points.begin() - 1;
    spot.Cell[a] = i;
    spot.Fraction[a] = (x - points[i]) / (points[i + 1] - points[i]);
  }
  return spot;
}

Vector3 ColumnMap::FractionsOf(const Vector3& place, const Index3& cell) const {
  const bool curved = IsCurved(CornersOf(cell));
  Spot spot{cell, {0.5, 0.5, 0}};
  for (int tries = 0; tries < 12; ++tries) {
    const Vector3 here = PlaceOf(spot);
    const Vector3 metres = MetresAt(here);
    Vector3 miss{(On.Geographic ? NearestTurn(place[0], here[0]) : place[0]) - here[0],
                 place[1] - here[1], 0};
    if (curved) {
      const Target from = TargetAt(here[0], here[1]);
      const Vector3 to = 1 / RadiansPerDegree * Globe::Up(place[0], place[1]);
      miss = {Dot(to, from.East) / from.North[2], Dot(to, from.North), 0};
    }
    const Vector3 change =
        Decompose({miss[0] * metres[0], miss[1] * metres[1], 0}, TangentsAt(spot));
    spot.Fraction = spot.Fraction + change;
    if (!(Dot(change, change) > 1e-16))
      break;
  }
  return spot.Fraction;
}

std::optional<ColumnMap::Spot> ColumnMap::Find(const Vector3& place) const {
  constexpr double slack = 1e-9;
  Spot spot{NoCell, {}};
  if (!IsPlace(place))
    return std::nullopt;
  if (!Locator)
    spot = Nearest(place);
  else if (!Locator->Find(On.Geographic ? TargetAt(place[0], place[1])
                                        : Target{{place[0], place[1], 0}, {1, 0, 0}, {0, 1, 0}},
                          spot.Cell))
    return std::nullopt;
  // The locator's edges are great circles, so it may be off by a cell.
  for (int tries = 0; Locator; ++tries) {
    spot.Fraction = FractionsOf(place, spot.Cell);
    Index3 next = spot.Cell;
    for (const int a : {0, 1})
      next[a] += spot.Fraction[a] < -slack ? -1 : spot.Fraction[a] > 1 + slack ? 1 : 0;
    if (next == spot.Cell || !Box{{}, Shape}.Holds(next) || tries == 3)
      break;
    spot.Cell = next;
  }
  for (const int a : {0, 1}) {
    // Seed sources give single precision.
    if (!(std::abs(spot.Fraction[a] - 0.5) < 0.501))
      return std::nullopt;
    spot.Fraction[a] = std::clamp(spot.Fraction[a], 0.0, 1.0);
  }
  return spot;
}

Georeference::Georeference(std::array<std::vector<double>, 2> axes, const Surface& chart,
                           const ColumnGrid& lonLat, const Ellipsoid& figure)
    : Chart({AxisWithRim(std::move(axes[0])), AxisWithRim(std::move(axes[1]))}, chart),
      Ground(WithRim(lonLat, {true, figure, {}, true}), {true, figure, {}, true}) {}

Vector3 Georeference::PlaceOf(const Vector3& lonLat) const {
  const std::optional<ColumnMap::Spot> spot = Ground.Find(lonLat);
  return spot ? Chart.PlaceOf(*spot) : Vector3{NAN, NAN, 0};
}

Vector3 Georeference::ToMap(const Vector3& place, const Vector3& metres) const {
  const ColumnMap::Spot spot = Chart.Nearest(place);
  const ColumnMap::Quad corners = Chart.CornersOf(spot.Cell);
  const Vector3 fractions = Decompose(metres, Ground.TangentsAt(spot));
  return {fractions[0] * (corners[3][0] - corners[0][0]),
          fractions[1] * (corners[3][1] - corners[0][1]), 0};
}

} // namespace sluice
