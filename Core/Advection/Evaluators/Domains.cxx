#include "Core/Advection/Evaluators/Domains.h"

#include "Core/Base/Error.h"
#include "Core/Model/Units.h"

#include <cfloat>
#include <functional>

namespace sluice {
namespace {

void RequireNoPolarAxes(const Geometry& grid, const Velocity& velocity) {
  const bool radius = AnyOf(grid.Axes, std::mem_fn(&Axis::IsRadius));
  for (int a = 0; a < 3; ++a)
    if (const Axis& axis = grid.Axes[a];
        axis.IsAngle() && axis.Size() > 1 &&
        (radius || (velocity[a] && UnitFactor(velocity[a]->Units, "m/s"))))
      throw InputError("Axis ", axis.Name,
                       " is an angle, and particles can be traced only along lengths, or along "
                       "longitude and latitude. If the grid is cylindrical, set the reader's "
                       "CoordinateSystem to that; else resample it to a Cartesian grid.");
}

} // namespace

std::shared_ptr<const SphereGrid> SphereGridOf(const Geometry& grid, const ColumnLonLat& lonLat,
                                               const Velocity& velocity, VectorBasis basis,
                                               Report& report) {
  const Index3 shape = grid.Shape();
  if (shape[0] < 2 || shape[1] < 2 || !velocity[0] || !velocity[1])
    throw InputError("The grid has ", shape[0], " by ", shape[1],
                     " columns. Tracing on it takes two or more each way, and both horizontal "
                     "components of the vector.");
  auto columns = std::make_shared<const SphereGrid>(shape[0], shape[1], lonLat, basis.EastNorth);
  if (basis.Guessed && columns->IsTurned())
    report.Warn(Text("The file does not settle which way ", velocity[0]->Name, " and ",
                     velocity[1]->Name, " point. Taking them to ",
                     basis.EastNorth ? "point east and north" : "lie along the grid's axes",
                     "; the reader's VectorBasis overrides that."));
  return columns;
}

ColumnGrid ColumnGridOf(const Index3& shape, const ColumnLonLat& lonLat) {
  return ColumnGrid::Of({{}, {shape[0], shape[1], 1}}, [&](const Index3& column) {
    const Index at = column[0] + shape[0] * column[1];
    return Vector3{lonLat[0][at], std::abs(lonLat[1][at]) < 90.01 ? lonLat[1][at] : NAN, 0};
  });
}

FlowDomain DomainOf(const Geometry& grid, const ColumnLonLat& lonLat, const Velocity& velocity,
                    VectorBasis basis, bool mapFactor, Report& report) {
  if (grid.Curvilinear)
    return DomainOnColumns(grid, lonLat, velocity, basis, report);
  if (grid.Cylindrical) {
    Report unheard;
    return {grid, velocity, unheard};
  }
  if (!lonLat[0].empty())
    return DomainOnMap(grid, lonLat, velocity, basis, mapFactor, report);
  RequireNoPolarAxes(grid, velocity);
  if (basis.EastNorth)
    throw InputError(
        "The vector points east and north, and the grid's axes do not, and the files have no "
        "longitudes and latitudes to turn it by. If it does lie along the axes, set the reader's "
        "VectorBasis to Grid.");
  return {grid, velocity, report};
}

bool TakeAxes(const std::array<std::vector<double>, 3>& axes, Geometry& grid) {
  const auto isOutOfOrder = [](double first, double second) { return !(first < second); };
  for (const std::vector<double>& points : axes)
    if (points.empty() ||
        std::adjacent_find(points.begin(), points.end(), isOutOfOrder) != points.end())
      return false;
  for (int a = 0; a < 3; ++a) {
    const bool single =
        AllOf(axes[a], [](double point) { return point == static_cast<float>(point); });
    grid.Axes[a].SetPoints(axes[a], single ? FLT_EPSILON : DBL_EPSILON);
    grid.Axes[a].Measured = true;
  }
  return true;
}

bool TakeRectilinearAxes(const Index3& shape, const Table<Vector3>& points, Geometry& grid) {
  const Box box{{}, shape};
  std::array<std::vector<double>, 3> axes;
  for (int a = 0; a < 3; ++a)
    for (Index i = 0; i < shape[a]; ++i)
      axes[a].push_back(points[i * box.Strides()[a]][a]);
  bool rectilinear = true;
  ForEachIndex(box, [&](const Index3& at) {
    rectilinear = rectilinear && points[box.PlaceOf(at)] ==
                                     Vector3{axes[0][at[0]], axes[1][at[1]], axes[2][at[2]]};
  });
  return rectilinear && TakeAxes(axes, grid);
}

} // namespace sluice
