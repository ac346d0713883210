#include "Core/Advection/Evaluators/FlowDomain.h"

#include "Core/Advection/Evaluators/Evaluator.h"
#include "Core/Advection/Evaluators/Poles.h"
#include "Core/Advection/Meshes/MeshLayout.h"
#include "Core/Base/Error.h"
#include "Core/Base/Strings.h"
#include "Core/Model/Units.h"

#include <limits>

namespace sluice {
namespace {

std::string Quoted(const std::string& units) {
  return units.empty() ? "no units" : "units \"" + units + "\"";
}

/// Axis units per second for a velocity of 1, if the units tell.
std::optional<double> RateByUnits(const Axis& axis, const Quantity& velocity) {
  if (axis.Kind == AxisKind::Pressure) {
    const auto pascals = UnitFactor(velocity.Units, "Pa/s");
    return pascals ? std::optional(*pascals / UnitFactor(axis.Units, "Pa").value_or(1))
                   : std::nullopt;
  }
  const auto speed = UnitFactor(velocity.Units, "m/s");
  const auto length = UnitFactor(axis.Units, "m");
  return speed && length ? std::optional(*speed / *length) : std::nullopt;
}

double PlainRate(const Axis& axis, const Quantity& velocity, Report& report) {
  if (const auto rate = RateByUnits(axis, velocity))
    return *rate;
  if (UnitFactor(velocity.Units, "m/s") || UnitFactor(axis.Units, "m").value_or(1) != 1) {
    // A bare axis under m/s is in metres as a rule, and needs no remark.
    if (!axis.Units.empty() || UnitFactor(velocity.Units, "m/s") != 1)
      report.Warn(Text(velocity.Name, " has ", Quoted(velocity.Units), " and axis ", axis.Name,
                       " has ", Quoted(axis.Units),
                       ". Taking the velocity to be in the axis's units per unit of time."));
  }
  return 1;
}

/// Degrees per second at the equator, and whether the velocity is a true speed.
std::pair<double, bool> SphereRate(const Quantity& velocity, double metresPerDegree,
                                   Report& report) {
  if (const auto speed = UnitFactor(velocity.Units, "m/s"))
    return {*speed / metresPerDegree, true};
  const std::string units = Lower(velocity.Units);
  if (const auto turn = UnitFactor(velocity.Units, "degree/s");
      turn && (Contains(units, "deg") || Contains(units, "rad")))
    return {*turn, false};
  report.Warn(Text(velocity.Name, " has ", Quoted(velocity.Units), ". Taking it to be in m/s."));
  return {1 / metresPerDegree, true};
}

double VerticalRate(const Geometry& grid, const Quantity& velocity, Report& report) {
  const Axis& axis = grid.Axes[2];
  const bool pressure = axis.Kind == AxisKind::Pressure;
  std::optional<double> rate = RateByUnits(axis, velocity);
  // Where the axis may be a level's number or a sigma, a guess could be wrong by any factor.
  const bool levels = axis.Parametric || grid.IsGeographic() || pressure ||
                      UnitFactor(velocity.Units, "Pa/s") ||
                      (UnitFactor(grid.Axes[0].Units, "m") &&
                       (!axis.Units.empty() || !axis.Measured) && !UnitFactor(axis.Units, "m"));
  if (!rate && levels) {
    report.Warn(Text("Particles keep their level: ", velocity.Name, " has ", Quoted(velocity.Units),
                     ", which do not fit axis ", axis.Name, " with ", Quoted(axis.Units),
                     grid.WhyNoHeights(),
                     ". Vertical motion needs m/s on depth or height, or Pa/s on pressure."));
    return 0;
  }
  const bool downward = pressure || velocity.IsDownward();
  return (downward ? -1 : 1) * axis.Scale * (rate ? *rate : PlainRate(axis, velocity, report));
}

} // namespace

bool MovesInSeconds(const Geometry& grid, const Velocity& velocity) {
  for (int a = 0; a < 3; ++a)
    if (const Axis& axis = grid.Axes[a];
        axis.Size() > 1 && velocity[a] &&
        (grid.Curvilinear || axis.Kind == AxisKind::Longitude || axis.Kind == AxisKind::Latitude ||
         UnitFactor(axis.Units, "m") || UnitFactor(velocity[a]->Units, "m/s")))
      return true;
  return false;
}

FlowDomain::FlowDomain(const Geometry& grid, const Velocity& velocity, Report& report)
    : Geographic(grid.IsGeographic()), GoesRound(grid.Axes[0].IsGlobal()),
      InSeconds(MovesInSeconds(grid, velocity)), Shape(grid.Shape()),
      HorizontalUnits(grid.Axes[0].Units), Vertical(grid.Axes[2]), Heights(grid.Heights),
      Sphere(grid.Sphere), Radius(grid.Figure.MeanRadius()) {
  Grid = std::make_shared<const Evaluator>();
  const double metresPerDegree = Radius * RadiansPerDegree;
  const auto metres = [&](int axis) { return UnitFactor(grid.Axes[axis].Units, "m"); };
  int components = 0;
  for (int a = 0; a < 3; ++a) {
    const Axis& given = grid.Axes[a];
    DomainAxis& axis = Axes[a];
    axis.Points = given.Points;
    axis.Uniform = given.Uniform;
    Bounds[a] = axis.Reach = {given.Points.front(), given.Points.back()};
    axis.Component = velocity[a] ? components++ : -1;
    if (axis.IsFlat())
      continue;
    const bool angle = given.Kind == AxisKind::Longitude || given.Kind == AxisKind::Latitude;
    const bool unknown = Geographic || given.Kind == AxisKind::Pressure;
    axis.UnitLength = angle ? metresPerDegree : metres(a).value_or(unknown ? 0 : 1) / given.Scale;
    MixedUnits = MixedUnits || angle || axis.UnitLength == 0;
    for (int other = 0; other < a; ++other)
      MixedUnits =
          MixedUnits || (!Axes[other].IsFlat() && Axes[other].UnitLength != axis.UnitLength);
    if (!velocity[a])
      continue;
    if (angle) {
      const auto [rate, isSpeed] = SphereRate(*velocity[a], metresPerDegree, report);
      axis.Rate = rate;
      Converges = Converges || (a == 0 && isSpeed && Geographic);
    } else {
      axis.Rate = a == 2 ? VerticalRate(grid, *velocity[a], report)
                         : PlainRate(given, *velocity[a], report);
    }
  }
  FirstSample = components;
  if (const Axis& z = grid.Axes[2];
      z.Parametric && z.Size() > 1 && (!velocity[2] || Axes[2].Rate != 0))
    report.Warn(Text("The levels of ", z.Name,
                     " follow the terrain, and are traced as if they were flat",
                     grid.WhyNoHeights(), ". Over slopes, lines are not at their true heights."));
  if (Heights)
    Axes[2].Reach = {-INFINITY, INFINITY};
  else if (Vertical.NearsSurface())
    Axes[2].Reach[1] = 0;

  // Two angles are no mixture; it takes a third axis.
  if (Geographic && Axes[2].IsFlat())
    MixedUnits = Sphere.has_value();
  if (GoesRound)
    MakePeriodic(0, 360);
  if (GoesRound && Geographic && Axes[0].Rate != 0 && Axes[1].Rate != 0) {
    const std::vector<double>& rows = Axes[1].Points;
    Range& reach = Axes[1].Reach;
    reach[0] = rows.front() + 90 < 1.1 * (rows[1] - rows[0]) ? -90 : reach[0];
    reach[1] = 90 - rows.back() < 1.1 * (rows.back() - rows[rows.size() - 2]) ? 90 : reach[1];
    ReachesPole = reach[0] <= -90 || reach[1] >= 90;
  }
}

void FlowDomain::MakePeriodic(int index, double period) {
  DomainAxis& axis = Axes[index];
  const double length = axis.Points.back() - axis.Points.front();
  const double spacing = length / static_cast<double>(axis.Cells());
  const double slack = 1e-3 * spacing;
  // Models often repeat a few columns of longitude, which then go unused.
  if (!std::isfinite(period) || (period < length - slack && !(Geographic && index == 0)))
    throw InputError("The period along ", "xyz"[index], " is ", period, ", and the grid is ",
                     length, " long. Make it at least that.");
  axis.Period = period;
  axis.Closed = period > length + slack;
  if (axis.Closed) {
    axis.Uniform = axis.Uniform && std::abs(period - length - spacing) < 1e-9 * spacing;
    axis.Points.push_back(axis.Points.front() + period);
    axis.Reach[1] = axis.Points.back();
  }
}

Flags3 FlowDomain::Wraps() const {
  if (Fluxes)
    return {};
  Flags3 wraps = Grid->Wraps();
  for (int a = 0; a < 3; ++a)
    wraps[a] = wraps[a] || Axes[a].Closed;
  return wraps;
}

Vector3 FlowDomain::MoveOf(const Vector3& place, const Vector3& metres) const {
  if (Map)
    return Map->ToMap(place, metres);
  const double narrowing =
      Geographic ? std::max(std::cos(place[1] * RadiansPerDegree), LeastCosine) : 1;
  Vector3 move{};
  for (const int a : {0, 1})
    move[a] = Axes[a].IsFlat() ? 0 : metres[a] / (Axes[a].UnitLength * (a == 0 ? narrowing : 1));
  return move;
}

bool FlowDomain::IsRound(int axis) const {
  if (Fluxes)
    return Fluxes->Period.Size(axis) > 0;
  return Wraps()[axis] || (Grid->SearchedAxes == 0 && Axes[axis].Period > 0);
}

Target TargetAt(double longitude, double latitude) {
  const double lon = longitude * RadiansPerDegree;
  const double lat = latitude * RadiansPerDegree;
  const Vector3 out{std::cos(lon), std::sin(lon), 0};
  const Vector3 axis{0, 0, 1};
  return {std::cos(lat) * out + std::sin(lat) * axis,
          {-out[1], out[0], 0},
          std::cos(lat) * axis - std::sin(lat) * out};
}

Index3 FlowDomain::CellOf(const Vector3& point, const Index3& home) const {
  if (Fluxes)
    return {std::max<Index>(0, home[0]), home[1], home[2]};
  if (Layers)
    return {std::max<Index>(0, home[0]), 0, 0};
  if (Vector3 wrapped = point; Mesh) {
    for (int a = 0; a < 3; ++a)
      wrapped[a] -= Axes[a].Laps(point[a]) * Axes[a].Period;
    return {Mesh->BinAt(wrapped), 0, 0};
  }
  const Flags3 wraps = Wraps();
  Index3 cell{};
  for (int a = 0; a < 3; ++a) {
    const std::vector<double>& points = Axes[a].Points;
    cell[a] = a < Grid->SearchedAxes
                  ? home[a]
                  : std::upper_bound(points.begin(), points.end(),
                                     point[a] - Axes[a].Laps(point[a]) * Axes[a].Period) -
                        points.begin() - 1;
    cell[a] = std::max<Index>(0, std::min(cell[a], Shape[a] - (wraps[a] ? 1 : 2)));
  }
  return cell;
}

int FlowDomain::Components() const {
  return 1 + std::max({Axes[0].Component, Axes[1].Component, Axes[2].Component});
}

Vector3 FlowDomain::Admit(Vector3 seed) const {
  for (int a = 0; a < 3; ++a) {
    const double first = Axes[a].Points.front();
    const double last = Axes[a].Points.back();
    // Seed sources give single precision.
    const double slack = 2 * std::numeric_limits<float>::epsilon() *
                         std::max({std::abs(first), std::abs(last),
                                   !Sphere  ? 0
                                   : a == 2 ? 1 / Sphere->PerZ
                                            : 90});
    double& x = seed[a];
    if (a < 2 && Fluxes && Axes[a].Period == 0)
      continue;
    if (a == 0 && Geographic && (x < first - slack || x > last + slack))
      x -= 360 * std::floor((x - first) / 360);
    if (a == 2 && (Heights || Fluxes) && !Axes[a].IsFlat())
      continue;
    if (Axes[a].IsFlat() || (x >= first - slack && x <= last + slack))
      x = Axes[a].IsFlat() ? first : std::clamp(x, first, last);
  }
  return seed;
}

} // namespace sluice
