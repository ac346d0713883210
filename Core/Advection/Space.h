#pragma once

#include "Core/Base/Report.h"
#include "Core/Grid/Geometry.h"
#include "Core/Grid/Quantity.h"

#include <cmath>

namespace sluice {

/// One axis as particles see it.
struct SpaceAxis {
  /// Those of the grid, and on a periodic axis that lacks it, the closing one.
  std::vector<double> Points;
  bool Uniform = true;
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
};

/// Where particles move, and how the stored vector moves them.
struct Space {
  std::array<SpaceAxis, 3> Axes;
  /// x and y are longitude and latitude.
  bool Geographic = false;
  /// The velocity along x is a true speed, so its rate grows as meridians converge.
  bool Converges = false;
  /// The axes are in different units, so a cell's diagonal means nothing.
  bool MixedUnits = false;

  /// Set if seeds, lines and lengths are on a globe.
  std::optional<Globe> Sphere;
  /// There, what makes the third component an upward speed like the other two.
  double Upward = 0;

  /// `velocity` is null along an axis that has no component. Warns of what it has to assume.
  Space(const Geometry& grid, const std::array<const Quantity*, 3>& velocity, Report& report);

  /// `period` is the axis's length, or more by a closing cell. Throws InputError if it is less.
  void MakePeriodic(int index, double period);

  Flags3 Wraps() const { return {Axes[0].Closed, Axes[1].Closed, Axes[2].Closed}; }
  int Components() const;

  /// Where a seed starts: on the plane of a 2-D grid, at the grid's own longitude, and on the
  /// boundary if only rounding puts it outside.
  Vector3 Admit(Vector3 seed) const;
};

} // namespace sluice
