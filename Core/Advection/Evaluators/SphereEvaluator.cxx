// A curvilinear grid whose columns have longitudes and latitudes. Particles move in those, and the
// domain's x and y span the whole sphere.

#include "Core/Advection/Evaluators/Domains.h"
#include "Core/Advection/Evaluators/Evaluator.h"
#include "Core/Advection/Evaluators/Poles.h"
#include "Core/Base/Error.h"

#include <utility>

namespace sluice {
namespace {

class SphereSearch : public CellSearch {
public:
  explicit SphereSearch(const SphereGrid& columns) : Columns(columns) {}

  Lanes Locate(Batch& batch, int stage, Lanes lanes) override {
    Lanes outside = 0;
    ForEachLane(lanes, [&](int lane) { outside |= Find(batch, stage, lane) ? 0 : Bit(lane); });
    return outside;
  }

private:
  /// The directions of the components at a cell's corners. A particle stays long in one cell.
  struct Frame {
    Index3 Cell = NoCell;
    std::array<std::array<Vector3, 2>, 4> Basis;
    /// In degrees.
    double Size;
  };

  const Frame& FrameOf(int lane, const Index3& cell) {
    Frame& frame = Frames[lane];
    if (std::exchange(frame.Cell, cell) == cell)
      return frame;
    for (int corner = 0; corner < 4; ++corner)
      frame.Basis[corner] = Columns.BasisAt(cell[0] + corner % 2, cell[1] + corner / 2);
    const CurvilinearCellLocator& mesh = Columns.Cells();
    const auto side = [&](int from, int to) {
      return Norm(mesh.Corner(cell, to) - mesh.Corner(cell, from));
    };
    const double width = (side(0, 1) + side(2, 3)) / 2;
    const double height = (side(0, 2) + side(1, 3)) / 2;
    // The slivers around a pole of the grid hold no finer flow than their length allows.
    frame.Size = std::max(std::min(width, height), std::max(width, height) / 4) / RadiansPerDegree;
    return frame;
  }

  bool Find(Batch& batch, int stage, int lane) {
    const Target target = TargetAt(batch.Probe[0][lane], batch.Probe[1][lane]);
    // Every stage starts from the step's first cell, so that a step that is taken up again after a
    // wait finds the same cells.
    Index3 cell = batch.Home[lane];
    std::optional<Vector3> fraction = Columns.Cells().Find(target, cell);
    if (!fraction)
      return false;
    if (stage == 0)
      batch.Home[lane] = cell;
    Columns.ToStored(cell, *fraction);
    SetPlace(batch, lane, cell, *fraction, 2);
    const Frame& frame = FrameOf(lane, cell);
    for (int corner = 0; corner < 4; ++corner) {
      const auto& [first, second] = frame.Basis[corner];
      batch.Transforms[lane][corner] = {Dot(first, target.East), Dot(first, target.North),
                                        Dot(second, target.East), Dot(second, target.North)};
    }
    if (stage == 0) {
      SetWidth(batch, 0, lane, frame.Size / std::max(target.North[2], PolarCosine));
      SetWidth(batch, 1, lane, frame.Size);
    }
    return true;
  }

  const SphereGrid& Columns;
  std::array<Frame, LaneCount> Frames{};
};

class SphereEvaluator : public Evaluator {
public:
  explicit SphereEvaluator(std::shared_ptr<const SphereGrid> columns)
      : Evaluator(2, true), Columns(std::move(columns)) {}

  std::unique_ptr<CellSearch> MakeSearch(const FlowDomain&) const override {
    return std::make_unique<SphereSearch>(*Columns);
  }
  const CurvilinearCellLocator* Cells() const override { return &Columns->Cells(); }
  Target TargetFor(const FlowDomain&, const Vector3& point) const override {
    return TargetAt(point[0], point[1]);
  }

  Vector3 PointIn(const FlowDomain& domain, const Index3& cell,
                  const Vector3& fraction) const override {
    Vector3 sum{};
    for (int corner = 0; corner < 4; ++corner)
      sum = sum + (corner % 2 == 0 ? 1 - fraction[0] : fraction[0]) *
                      (corner < 2 ? 1 - fraction[1] : fraction[1]) *
                      Cells()->Corner({cell[0], cell[1], 0}, corner);
    const Vector3 column = Globe().Locate(sum);
    return {column[0], column[1], Evaluator::PointIn(domain, cell, fraction)[2]};
  }

private:
  Vector3 TrueOffsetOf(const FlowDomain& domain, const Vector3& node,
                       const Target& target) const override {
    return domain.Radius * Vector3{Dot(node, target.East), Dot(node, target.North), 0};
  }

  const std::shared_ptr<const SphereGrid> Columns;
};

/// The start of the 360 degrees that the reader draws these longitudes in.
double WestOf(const Range& longitudes) {
  const auto [least, most] = longitudes;
  if (most - least < 180)
    return (least + most) / 2 - 180;
  return least >= 0 && most <= 360 ? 0 : least >= -180 && most <= 180 ? -180 : least;
}

} // namespace

FlowDomain DomainOnColumns(Geometry grid, const ColumnLonLat& lonLat, const Velocity& velocity,
                           VectorBasis basis, Report& report) {
  const std::shared_ptr<const SphereGrid> columns =
      SphereGridOf(grid, lonLat, velocity, basis, report);
  const Index3 shape = grid.Shape();
  std::array<Range, 2> limits{{{NAN, NAN}, {NAN, NAN}}};
  for (std::size_t at = 0; at < lonLat[0].size(); ++at)
    for (const int which : {0, 1})
      if (std::abs(lonLat[1][at]) < 90.01)
        Widen(limits[which], lonLat[which][at]);
  if (!(limits[0][0] < limits[0][1] && limits[1][0] < limits[1][1]))
    throw InputError("The grid's longitudes and latitudes are invalid, or all the same.");

  const double west = WestOf(limits[0]);
  grid.Axes[0] = {"longitude", "", AxisKind::Longitude, {west, west + 360}};
  grid.Axes[1] = {"latitude", "", AxisKind::Latitude, {-90, 90}};
  FlowDomain domain(grid, velocity, report);
  if (!domain.Converges)
    throw InputError(velocity[0]->Name, " has units \"", velocity[0]->Units,
                     "\". On a curvilinear grid the vector must be a speed.");
  domain.MakePeriodic(0, 360);
  domain.Shape = shape;
  domain.Grid = std::make_shared<const SphereEvaluator>(columns);
  domain.GoesRound = limits[0][1] - limits[0][0] > 180;
  domain.ReachesPole = std::max(-limits[1][0], limits[1][1]) > PolarLatitude;
  std::copy(limits.begin(), limits.end(), domain.Bounds.begin());
  return domain;
}

} // namespace sluice
