// A structured grid whose points lie anywhere in Cartesian space.

#include "Core/Advection/Evaluators/Domains.h"
#include "Core/Advection/Evaluators/Evaluator.h"
#include "Core/Base/Error.h"

namespace sluice {
namespace {

class CurvilinearSearch : public CellSearch {
public:
  explicit CurvilinearSearch(const FlowDomain& domain)
      : Domain(domain), Cells(*domain.Grid->Cells()) {}

  Lanes Locate(Batch& batch, int stage, Lanes lanes) override {
    Lanes outside = 0;
    ForEachLane(lanes, [&](int lane) { outside |= Find(batch, stage, lane) ? 0 : Bit(lane); });
    return outside;
  }

private:
  bool Find(Batch& batch, int stage, int lane) const {
    Index3 cell = batch.Home[lane];
    const std::optional<Vector3> fraction =
        Cells.Find(Domain.Grid->TargetFor(Domain, ProbeOf(Domain, batch, lane)), cell);
    if (!fraction)
      return false;
    SetPlace(batch, lane, cell, *fraction, Domain.Grid->SearchedAxes);
    if (stage > 0)
      return true;
    batch.Home[lane] = cell;
    for (int a = 0; a < Domain.Grid->SearchedAxes; ++a) {
      std::array<double, 8> along{};
      for (int corner = 0; corner < 8; ++corner)
        along[corner] = Cells.Corner(cell, corner)[a];
      const auto [least, most] = std::minmax_element(along.begin(), along.end());
      if (!Domain.Axes[a].IsFlat())
        SetWidth(batch, a, lane, *most - *least);
    }
    return true;
  }

  const FlowDomain& Domain;
  const CurvilinearCellLocator& Cells;
};

class CurvilinearEvaluator : public Evaluator {
public:
  CurvilinearEvaluator(const Box& extent, Table<Vector3> points, const Flags3& closed, int axes)
      : Evaluator(axes, false), Locator(extent, std::move(points), closed, false) {}

  std::unique_ptr<CellSearch> MakeSearch(const FlowDomain& domain) const override {
    return std::make_unique<CurvilinearSearch>(domain);
  }
  const CurvilinearCellLocator* Cells() const override { return &Locator; }
  Target TargetFor(const FlowDomain& domain, const Vector3& point) const override {
    return SearchedAxes == 3 ? Evaluator::TargetFor(domain, point)
                             : Target{{point[0], point[1], 0}, {1, 0, 0}, {0, 1, 0}};
  }

  Vector3 PointIn(const FlowDomain&, const Index3& cell, const Vector3& fraction) const override {
    Vector3 point{};
    for (int corner = 0; corner < 8; ++corner) {
      double weight = 1;
      for (int a = 0; a < 3; ++a)
        weight *= (corner >> a & 1) != 0 ? fraction[a] : 1 - fraction[a];
      point = point + weight * Locator.Corner(cell, corner);
    }
    return point;
  }

private:
  const CurvilinearCellLocator Locator;
};

} // namespace

FlowDomain DomainOfPoints(const Index3& shape, Table<Vector3> points, const Velocity& velocity,
                          const Flags3& periodic, Report& report, const Geometry& units) {
  const bool columns = shape[2] == 1 && units.Axes[2].Size() > 1;
  const Box extent{{}, shape};
  std::array<Range, 3> limits{{{NAN, NAN}, {NAN, NAN}, {NAN, NAN}}};
  for (const Vector3& point : points)
    for (int a = 0; a < 3; ++a)
      Widen(limits[a], point[a]);
  const double size =
      Norm({limits[0][1] - limits[0][0], limits[1][1] - limits[1][0], limits[2][1] - limits[2][0]});
  Geometry grid{units.Axes};
  Flags3 closed{};
  for (int a = 0; a < 3; ++a) {
    const auto [least, most] = limits[a];
    if (extent.Dimensions() < 3 && most - least <= 1e-6 * size)
      grid.Axes[a].Points = {least};
    else
      grid.Axes[a].Points = {least, most};
    closed[a] = periodic[a] && CurvilinearCellLocator::HasGap(extent, points.data(), a);
    if (periodic[a] && shape[a] > 1 && !closed[a])
      report.Warn(Text("Periodic does nothing along ", "ijk"[a],
                       ": on a curvilinear grid it closes a ring that lacks its last cell."));
  }
  if (extent.Dimensions() < 2 || grid.Extent().Dimensions() != extent.Dimensions())
    throw InputError("The grid is a curve, or a surface that is not parallel to two of the axes. "
                     "Tracing needs a volume or such a plane; Resample To Image makes one.");
  if (columns) {
    grid.Axes[2] = units.Axes[2];
    grid.Heights = units.Heights;
    points = ColumnGrid::Of(extent, [&](const Index3& at) {
               const Vector3& point = points[extent.PlaceOf(at)];
               return Vector3{point[0], point[1], 0};
             }).Places;
  }
  grid.HeightsProblem = units.HeightsProblem;
  FlowDomain domain(grid, velocity, report);
  domain.Shape = {shape[0], shape[1], columns ? grid.Axes[2].Size() : shape[2]};
  domain.Grid = std::make_shared<const CurvilinearEvaluator>(extent, std::move(points), closed,
                                                             columns ? 2 : 3);
  return domain;
}

} // namespace sluice
