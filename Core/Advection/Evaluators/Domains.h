#pragma once

// Chooses the evaluator for a grid, and makes the domain that particles move in.

#include "Core/Advection/Evaluators/FlowDomain.h"
#include "Core/Advection/Evaluators/SphereGrid.h"

namespace sluice {

/// What is known of the directions of a vector's first two components.
struct VectorBasis {
  /// Or else along the grid's axes.
  bool EastNorth = false;
  /// Neither the file nor the user has said so.
  bool Guessed = false;
};

/// `lonLat` are those of a curvilinear grid, where particles move in longitude and latitude; or of
/// a map projection or a rotated pole, where they move in the grid's own coordinates; or empty.
/// `mapFactor`: allow for a map's distortion. For a cylinder it is that of the stored axes. Throws
/// InputError.
FlowDomain DomainOf(const Geometry& grid, const ColumnLonLat& lonLat, const Velocity& velocity,
                    VectorBasis basis, bool mapFactor, Report& report);

/// Its first two cases, each in the file of its evaluator.
FlowDomain DomainOnColumns(Geometry grid, const ColumnLonLat& lonLat, const Velocity& velocity,
                           VectorBasis basis, Report& report);
FlowDomain DomainOnMap(const Geometry& grid, const ColumnLonLat& lonLat, const Velocity& velocity,
                       VectorBasis basis, bool mapFactor, Report& report);
/// What both need: the columns on the unit sphere. Warns if the vector's basis is a guess.
std::shared_ptr<const SphereGrid> SphereGridOf(const Geometry& grid, const ColumnLonLat& lonLat,
                                               const Velocity& velocity, VectorBasis basis,
                                               Report& report);

/// The same longitudes and latitudes, with those that are none as NaN.
ColumnGrid ColumnGridOf(const Index3& shape, const ColumnLonLat& lonLat);

/// For Cartesian points on `shape`, x fastest. `units` has the axes' names and units. An axis of
/// the grid that is `periodic` is closed if one cell is missing. If the points are one layer, and
/// `units` has levels, they are the columns of those. Throws InputError.
FlowDomain DomainOfPoints(const Index3& shape, Table<Vector3> points, const Velocity& velocity,
                          const Flags3& periodic, Report& report, const Geometry& units = {});

/// For a cylindrical grid, of which `stored` is the domain along R, the angle and z, with their
/// periods. Particles move in Cartesian space, and the vector is interpolated along those axes.
/// Throws InputError.
FlowDomain DomainInCylinder(const Geometry& grid, const FlowDomain& stored,
                            const Velocity& velocity, Report& report);

/// If the points of a structured grid lie along rising axes, gives `grid` those, and is true. It is
/// traced much faster as that.
bool TakeRectilinearAxes(const Index3& shape, const Table<Vector3>& points, Geometry& grid);

/// Likewise for the axes themselves.
bool TakeAxes(const std::array<std::vector<double>, 3>& axes, Geometry& grid);

} // namespace sluice
