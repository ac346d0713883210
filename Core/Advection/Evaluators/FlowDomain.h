#pragma once

#include "Core/Advection/Evaluators/FluxGrid.h"
#include "Core/Base/Report.h"
#include "Core/Model/Geometry.h"
#include "Core/Model/Quantity.h"

#include <cmath>
#include <memory>

namespace sluice {

/// The components along x, y and z; null where there is none.
using Velocity = std::array<const Quantity*, 3>;

/// What a unit of the vector's first component adds along x and y, and then one of its second.
using BasisTransform = std::array<double, 4>;

inline void ApplyTransform(const BasisTransform& turn, double& first, double& second) {
  const double x = first * turn[0] + second * turn[2];
  second = first * turn[1] + second * turn[3];
  first = x;
}

class Evaluator;
class MeshLayout;
struct LayeredMesh;

/// One axis as particles see it.
struct DomainAxis {
  /// Those of the grid, and on a periodic axis that lacks it, the closing one.
  std::vector<double> Points;
  bool Uniform = true;
  /// How far particles may go. Past the last parallel, values are extrapolated up to the pole.
  Range Reach{};
  /// 0 unless the axis is periodic.
  double Period = 0;
  /// `Points` ends with a closing point that the grid does not have.
  bool Closed = false;
  /// The place in a block of the velocity along this axis; -1 if there is none.
  int Component = -1;
  /// Coordinate units per unit of time, for a velocity of 1; 0 if particles do not move this way.
  /// On a sphere, longitude's holds at the equator.
  double Rate = 0;
  /// The true length of a coordinate unit, for vorticity; 0 if it has none.
  double UnitLength = 0;

  bool IsFlat() const { return Points.size() == 1; }
  Index Cells() const { return static_cast<Index>(Points.size()) - 1; }
  /// How many periods `x` lies past the first one.
  double Laps(double x) const { return Period > 0 ? std::floor((x - Points.front()) / Period) : 0; }
  /// The whole periods to add to `x` that bring it nearest to `other`.
  double LapsBetween(double x, double other) const {
    return Period > 0 && std::abs(other - x) > Period / 2
               ? Period * std::round((other - x) / Period)
               : 0;
  }
};

/// Where particles move, and how the stored vector moves them.
struct FlowDomain {
  std::array<DomainAxis, 3> Axes;
  /// x and y are longitude and latitude.
  bool Geographic = false;
  /// They are those of a rotated pole that the files do not tell.
  bool Unreferenced = false;
  /// The velocity along x is a true speed, so its rate grows as meridians converge.
  bool Converges = false;
  /// The axes are in different units, so a cell's diagonal means nothing.
  bool MixedUnits = false;

  /// The longitude goes all the way round.
  bool GoesRound = false;
  /// Particles may come so near a pole that they need the polar map.
  bool ReachesPole = false;
  /// Durations are in seconds, and not just in the units of the data's times.
  bool InSeconds = false;

  /// Of the stored grid, and of its points.
  Index3 Shape{};
  std::array<Range, 3> Bounds{};
  /// What is particular to the kind of grid. Never null.
  std::shared_ptr<const Evaluator> Grid;
  /// If set, particles move by this, and `Grid` only says how their places are put out.
  std::shared_ptr<const FluxGrid> Fluxes;
  /// If set, the vector is on a mesh of any cells. The axes then only enclose that.
  std::shared_ptr<const MeshLayout> Mesh;
  /// If set, it is on the columns of a mesh of faces, which the axes enclose.
  std::shared_ptr<const LayeredMesh> Layers;
  /// Set on a map projection or a rotated pole that has longitudes and latitudes.
  std::shared_ptr<const Georeference> Map;

  /// Those of x.
  std::string HorizontalUnits;
  /// What z is. With true heights, its points are only their ends.
  Axis Vertical;
  std::optional<TrueHeights> Heights;

  /// The components of a block that have the first sampled array, z where there are true heights
  /// and no `Fluxes`, and the vertical diffusivity; -1 if there is none.
  int FirstSample = -1;
  int HeightComponent = -1;
  int MixingComponent = -1;
  /// From the last to m²/s.
  double MixingFactor = 1;

  /// Set if seeds, lines and lengths are on a globe.
  std::optional<Globe> Sphere;
  /// Of the planet, in metres.
  double Radius = EarthRadius;
  /// Converts the vertical component to an upward speed in the units of the other two. Used only on
  /// the globe.
  double Upward = 0;

  /// For a rectilinear grid. If it has true heights, its z axis has their ends. Warns of what it
  /// has to assume.
  FlowDomain(const Geometry& grid, const Velocity& velocity, Report& report);

  /// `period` is the axis's length, or more by a closing cell. Throws InputError if it is less.
  void MakePeriodic(int index, double period);

  Flags3 Wraps() const;
  /// Whether the ends of an axis of the stored grid meet, with or without a closing cell.
  bool IsRound(int axis) const;
  int Components() const;

  /// Whether places have true longitudes and latitudes, and those of a place.
  bool IsOnEarth() const { return Map || (Geographic && !Unreferenced); }
  Vector3 LonLatOf(const Vector3& place) const { return Map ? Map->LonLatOf(place) : place; }
  /// The change of x and y at a place for a move in metres: east and north if it IsOnEarth.
  Vector3 MoveOf(const Vector3& place, const Vector3& metres) const;

  /// The stored cell that holds a point, or is nearest. Along the evaluator's
  /// `SearchedAxes`, that is `home`. On a `Mesh`, its bin stands along x, and on `Layers` its
  /// triangle.
  Index3 CellOf(const Vector3& point, const Index3& home) const;

  /// Where a seed starts: on the plane of a 2-D grid, at the grid's own longitude, and on the
  /// boundary if only rounding puts it outside. It must not be on the globe.
  Vector3 Admit(Vector3 seed) const;
};

/// Whether the units of the grid or of the vector make durations seconds.
bool MovesInSeconds(const Geometry& grid, const Velocity& velocity);

/// On the unit sphere.
Target TargetAt(double longitude, double latitude);

} // namespace sluice
