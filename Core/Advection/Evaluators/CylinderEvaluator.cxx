// A grid in R, phi and Z. Particles move in x, y and z, which has no trouble at the axis. The
// vector is interpolated by its own components, and only then turned, so a field that does not
// change with the angle is exact along it however few points the grid has there.

#include "Core/Advection/Evaluators/Domains.h"
#include "Core/Advection/Evaluators/Evaluator.h"
#include "Core/Base/Error.h"
#include "Core/Model/Units.h"

namespace sluice {
namespace {

class CylinderEvaluator : public Evaluator {
public:
  /// `around` converts the second component to the units of the first.
  CylinderEvaluator(const FlowDomain& stored, double radians, double around)
      : Evaluator(2, true), Radius(stored.Axes[0]), Angle(stored.Axes[1]), Radians(radians),
        Around(around) {
    // A pipe's innermost points lie half a cell from its axis.
    if (Radius.Points[0] < Radius.Points[1] - Radius.Points[0])
      Radius.Reach[0] = 0;
  }

  std::unique_ptr<CellSearch> MakeSearch(const FlowDomain&) const override {
    return std::make_unique<Search>(*this);
  }
  Flags3 Wraps() const override { return {false, Angle.Closed, false}; }
  Index3 HomeOf(const FlowDomain&, const Vector3& point) const override {
    const std::optional<ColumnMap::Spot> spot = Find(point[0], point[1]);
    return spot ? spot->Cell : NoCell;
  }

  std::array<Vector3, 3> IndexGradients(const FlowDomain& domain, const Batch& batch,
                                        int lane) const override {
    std::array<Vector3, 3> gradients = Evaluator::IndexGradients(domain, batch, lane);
    const Vector3 out =
        domain.Axes[0].UnitLength * Vector3{batch.Probe[0][lane], batch.Probe[1][lane], 0};
    const auto [radial, angular] = WidthsOf(batch.CellOf(lane));
    gradients[0] = 1 / (radial * domain.Axes[0].UnitLength) * Unit(out);
    gradients[1] =
        Angle.IsFlat() ? Vector3() : 1 / (angular * Dot(out, out)) * Cross({0, 0, 1}, out);
    return gradients;
  }
  double SpinOfBasis(const FlowDomain& domain, const Vector3& point,
                     const Vector3& velocity) const override {
    const Vector3 out = domain.Axes[0].UnitLength * Vector3{point[0], point[1], 0};
    return Cross(out, velocity)[2] / Dot(out, out);
  }

private:
  struct Search : CellSearch {
    explicit Search(const CylinderEvaluator& grid) : Grid(grid) {}

    Lanes Locate(Batch& batch, int stage, Lanes lanes) override {
      Lanes outside = 0;
      ForEachLane(lanes,
                  [&](int lane) { outside |= Grid.Place(batch, stage, lane) ? 0 : Bit(lane); });
      return outside;
    }

    const CylinderEvaluator& Grid;
  };

  /// The second is in radians.
  std::array<double, 2> WidthsOf(const Index3& cell) const {
    return {Radius.Points[cell[0] + 1] - Radius.Points[cell[0]],
            Angle.IsFlat() ? 0 : (Angle.Points[cell[1] + 1] - Angle.Points[cell[1]]) * Radians};
  }

  std::optional<ColumnMap::Spot> Find(double x, double y) const {
    Vector3 place{std::sqrt(x * x + y * y), 0, 0};
    if (!Angle.IsFlat()) {
      const double middle = (Angle.Points.front() + Angle.Points.back()) / 2;
      const double period = Angle.Period > 0 ? Angle.Period : 2 * M_PI / Radians;
      place[1] = std::atan2(y, x) / Radians;
      place[1] -= period * std::round((place[1] - middle) / period);
    }
    ColumnMap::Spot spot{};
    for (int a = 0; a < (Angle.IsFlat() ? 1 : 2); ++a) {
      const DomainAxis& axis = a == 0 ? Radius : Angle;
      const std::vector<double>& points = axis.Points;
      // Seed sources give single precision.
      const double slack = 1e-6 * (points.back() - points.front());
      if (axis.Period == 0 &&
          !(place[a] >= axis.Reach[0] - slack && place[a] <= axis.Reach[1] + slack))
        return std::nullopt;
      const Index i =
          std::upper_bound(points.begin() + 1, points.end() - 1, place[a]) - points.begin() - 1;
      spot.Cell[a] = i;
      spot.Fraction[a] = (place[a] - points[i]) / (points[i + 1] - points[i]);
    }
    return spot;
  }

  bool Place(Batch& batch, int stage, int lane) const {
    const double x = batch.Probe[0][lane];
    const double y = batch.Probe[1][lane];
    const std::optional<ColumnMap::Spot> spot = Find(x, y);
    if (!spot)
      return false;
    SetPlace(batch, lane, spot->Cell, spot->Fraction, 2);
    const double radius = std::sqrt(x * x + y * y);
    const double cosine = radius > 0 ? x / radius : 1;
    const double sine = radius > 0 ? y / radius : 0;
    std::fill_n(batch.Transforms[lane], 4,
                BasisTransform{cosine, sine, -sine * Around, cosine * Around});
    if (stage > 0)
      return true;
    batch.Home[lane] = spot->Cell;
    const auto [radial, angular] = WidthsOf(spot->Cell);
    for (const int a : {0, 1})
      SetWidth(batch, a, lane, std::clamp(radius * angular, radial, 4 * radial));
    return true;
  }

  DomainAxis Radius;
  const DomainAxis Angle;
  /// In a unit of the angle.
  const double Radians;
  const double Around;
};

} // namespace

FlowDomain DomainInCylinder(const Geometry& grid, const FlowDomain& stored,
                            const Velocity& velocity, Report& report) {
  if (!velocity[0] || !velocity[1])
    throw InputError("On a cylindrical grid, the vector needs its components along the radius and "
                     "the angle. Set the reader's VectorComponents, or its CoordinateSystem to "
                     "Cartesian.");
  const Quantity& radial = *velocity[0];
  const Quantity& around = *velocity[1];
  const std::optional<double> factor = around.Units == radial.Units || around.Units.empty()
                                           ? 1
                                           : UnitFactor(around.Units, radial.Units);
  if (!factor)
    throw InputError(around.Name, " has units \"", around.Units, "\" and ", radial.Name, " \"",
                     radial.Units,
                     "\". The component along the angle must be a length per time too.");
  Geometry box{{grid.Axes[0], grid.Axes[0], grid.Axes[2]}};
  const double reach = grid.Axes[0].Points.back() * (1 + 1e-6);
  for (const int a : {0, 1})
    box.Axes[a].SetPoints({-reach, reach}, 0);
  FlowDomain domain(box, {&radial, &radial, velocity[2]}, report);
  if (stored.Axes[2].Period > 0)
    domain.MakePeriodic(2, stored.Axes[2].Period);
  domain.Shape = stored.Shape;
  domain.Grid =
      std::make_shared<const CylinderEvaluator>(stored, grid.Axes[1].RadiansPerUnit(), *factor);
  return domain;
}

} // namespace sluice
