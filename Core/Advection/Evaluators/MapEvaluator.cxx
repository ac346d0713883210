// A map projection or a rotated pole. Particles move along the grid's own rectilinear axes, and
// each column's vector is turned and scaled onto those.

#include "Core/Advection/Evaluators/Domains.h"
#include "Core/Advection/Evaluators/Evaluator.h"
#include "Core/Model/Units.h"

namespace sluice {
namespace {

class MapEvaluator : public Evaluator {
public:
  /// One of each per column; or no `factors`.
  MapEvaluator(const Index3& shape, Table<BasisTransform> transforms,
               Table<std::array<double, 2>> factors)
      : Evaluator(0, true), Shape(shape), Transforms(std::move(transforms)),
        Factors(std::move(factors)) {}

  std::unique_ptr<CellSearch> MakeSearch(const FlowDomain&) const override {
    return std::make_unique<Search>(*this);
  }
  bool HasMapFactors() const override { return !Factors.empty(); }
  std::array<double, 2> MapFactorsAt(const Batch& batch, int lane, int corner) const override {
    return HasMapFactors() ? Factors[ColumnAt(batch, lane, corner)] : std::array{1.0, 1.0};
  }

private:
  /// The cells are known already.
  struct Search : CellSearch {
    explicit Search(const MapEvaluator& map) : Map(map) {}

    Lanes Locate(Batch& batch, int /*stage*/, Lanes lanes) override {
      ForEachLane(lanes, [&](int lane) {
        for (int corner = 0; corner < 4; ++corner)
          batch.Transforms[lane][corner] = Map.Transforms[Map.ColumnAt(batch, lane, corner)];
      });
      return 0;
    }

    const MapEvaluator& Map;
  };

  Index ColumnAt(const Batch& batch, int lane, int corner) const {
    return (static_cast<Index>(batch.Cell[0][lane]) + corner % 2) % Shape[0] +
           Shape[0] * ((static_cast<Index>(batch.Cell[1][lane]) + corner / 2) % Shape[1]);
  }

  const Index3 Shape;
  const Table<BasisTransform> Transforms;
  const Table<std::array<double, 2>> Factors;
};

/// The length along an axis of the map that one true unit of length takes.
double MapFactor(const Geometry& grid, const SphereGrid& columns, double unit, const Index3& at,
                 int axis) {
  const std::vector<double>& points = grid.Axes[axis].Points;
  // Longitudes in single precision are only good to a metre.
  constexpr double shortest = 2000;
  const auto reach =
      static_cast<Index>(std::clamp(shortest / (grid.Axes[axis].MeanSpacing() * unit), 1.0,
                                    UnitFactor(grid.Axes[axis].Units, "m") ? 1e6 : 1));
  Index3 from = at;
  Index3 to = at;
  from[axis] = std::max<Index>(0, at[axis] - reach);
  to[axis] = std::min(grid.Axes[axis].Size() - 1, at[axis] + reach);
  const Vector3& a = columns.Cells().Node(from);
  const Vector3& b = columns.Cells().Node(to);
  const double half = Norm(b - a) / 2;
  const double length =
      Norm(grid.Figure.SurfaceAt(b) - grid.Figure.SurfaceAt(a)) * std::asin(half) / half;
  // Some files give a small domain one place for all its columns.
  return half > 0 ? (points[to[axis]] - points[from[axis]]) * unit / length : 1;
}

/// Each column's transform; and if it `scales`, its map factors.
auto MeasureMap(const Geometry& grid, const FlowDomain& domain, const SphereGrid& columns,
                VectorBasis basis, bool scales) {
  std::vector<BasisTransform> transforms;
  std::vector<std::array<double, 2>> factors;
  ForEachIndex({{}, {domain.Shape[0], domain.Shape[1], 1}}, [&](const Index3& at) {
    BasisTransform transform{1, 0, 0, 1};
    if (basis.EastNorth) {
      const auto [first, second] = columns.AxesAt(at[0], at[1]);
      const auto rows = Inverse({first, second, columns.Cells().Node(at)});
      const auto [east, north] = columns.BasisAt(at[0], at[1]);
      transform = {Dot(rows[0], east), Dot(rows[1], east), Dot(rows[0], north),
                   Dot(rows[1], north)};
    }
    if (scales)
      factors.emplace_back();
    for (int axis = 0; axis < 2 && scales; ++axis) {
      const double factor = factors.back()[axis] =
          MapFactor(grid, columns, domain.Axes[axis].UnitLength, at, axis);
      transform[axis] *= factor;
      transform[axis + 2] *= factor;
    }
    transforms.push_back(transform);
  });
  return std::pair(std::move(transforms), std::move(factors));
}

} // namespace

FlowDomain DomainOnMap(const Geometry& grid, const ColumnLonLat& lonLat, const Velocity& velocity,
                       VectorBasis basis, bool mapFactor, Report& report) {
  FlowDomain domain(grid, velocity, report);
  if (domain.Shape[0] > 1 && domain.Shape[1] > 1) {
    const Surface chart{domain.Geographic,
                        {domain.Radius, domain.Radius},
                        {domain.Axes[0].UnitLength, domain.Axes[1].UnitLength, 0}};
    const ColumnGrid places = ColumnGridOf(domain.Shape, lonLat);
    // Some files give a small domain one place for all its columns.
    if (places.At(0, 0) != places.At(1, 1))
      domain.Map = std::make_shared<const Georeference>(
          std::array{grid.Axes[0].Points, grid.Axes[1].Points}, chart, places, grid.Figure);
  }
  const bool section = domain.Axes[0].Rate == 0 || domain.Axes[1].Rate == 0;
  if (!basis.EastNorth && (section || (domain.Geographic && !basis.Guessed)))
    return domain;
  const std::shared_ptr<const SphereGrid> columns =
      SphereGridOf(grid, lonLat, velocity, basis, report);
  const bool scales = mapFactor && !domain.Geographic;
  if (!basis.EastNorth && !scales)
    return domain;
  Table<BasisTransform> transforms;
  Table<std::array<double, 2>> factors;
  Tabulate(
      "map",
      [&] { std::tie(transforms, factors) = MeasureMap(grid, domain, *columns, basis, scales); },
      transforms, factors);
  domain.Grid =
      std::make_shared<const MapEvaluator>(domain.Shape, std::move(transforms), std::move(factors));
  return domain;
}

} // namespace sluice
