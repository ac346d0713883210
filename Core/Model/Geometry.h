#pragma once

#include "Core/Model/FaceMesh.h"

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace sluice {

constexpr Index LongestAxis = Index{1} << 26;

enum class AxisKind { Plain, Longitude, Latitude, Pressure };

/// One axis of a grid, as the reader puts it out.
struct Axis {
  /// The dimension's name; empty for an axis that the data lacks.
  std::string Name;
  std::string Units;
  AxisKind Kind = AxisKind::Plain;
  /// Ascending. A depth or a pressure is negated.
  std::vector<double> Points{0.0};
  /// `Points` are evenly spaced.
  bool Uniform = true;
  /// Coordinate units per one of `Units`: the vertical scale.
  double Scale = 1;
  /// `Points` come from the file, and do not just count.
  bool Measured = false;
  /// Its levels follow the terrain or the surface, so `Points` are no true heights.
  bool Parametric = false;
  /// The file says that it is vertical: a height, a depth, a pressure or a model's levels.
  bool IsVertical = false;
  /// Its first and its last point lie on the edge of the domain, as VTK's points do.
  bool EndsOnEdges = false;

  /// On a mesh, x lists this many of its nodes or faces, and y has 1. `Points` are then only the
  /// ends of the mesh.
  Index Listed = 0;

  Index Size() const { return Listed > 0 ? Listed : static_cast<Index>(Points.size()); }
  double Length() const { return Points.back() - Points.front(); }
  double MeanSpacing() const { return Size() > 1 ? Length() / static_cast<double>(Size() - 1) : 1; }

  /// Sets the points, and evens them out if they are uniform but for rounding to `epsilon`.
  void SetPoints(std::vector<double> points, double epsilon);
  /// How far off a point may be and still be the same, as when another file rounds it.
  double Tolerance() const;
  bool HasPointsOf(const Axis& other) const;
  /// The index of each of `points`; none unless all are there, in order.
  std::vector<Index> IndicesOf(const std::vector<double>& points) const;
  /// A longitude that goes all the way round.
  bool IsGlobal() const;
  /// Depths, of which the first is no further from the surface than from the next.
  bool NearsSurface() const;
  /// As of cylindrical or spherical coordinates, by its name or its units.
  bool IsRadius() const;
  bool IsAngle() const;
  /// For an angle. With no units it is in degrees if it spans more than a turn of radians.
  double RadiansPerUnit() const;

  SLUICE_SERIALIZE(Name, Units, Kind, Points, Uniform, Scale, Measured, Parametric, IsVertical,
                   EndsOnEdges, Listed);
};

/// What is known of levels whose points each have a height or a pressure of their own.
struct TrueHeights {
  /// Of z, before it is scaled. A pressure is negated.
  std::string Units = "m";
  bool Pressure = false;
  /// They change with time.
  bool Move = false;
  /// The lowest level lies on the sea floor or the ground; the highest under the sea surface.
  bool OnFloor = false;
  bool AtSurface = false;
  /// Each cell is level, so the floor is a flight of steps.
  bool Stepped = false;
  /// They are heights in the atmosphere, where a flow does not keep its volume.
  bool InAir = false;
  /// The first level is the highest.
  bool Descend = false;
  /// The outer levels of each column are its floor and its surface, and not the middles of layers.
  bool AreInterfaces = false;
};

struct Geometry {
  std::array<Axis, 3> Axes;
  /// x and y only count: each column has a longitude and a latitude of its own.
  bool Curvilinear = false;
  /// Set if it is drawn on a globe.
  std::optional<Globe> Sphere;
  /// The axes only count: each point has a place of its own in Cartesian space.
  bool Structured = false;
  Ellipsoid Figure;
  /// Set if z is not put out as the axis has it.
  std::optional<TrueHeights> Heights;
  /// Why levels that follow the terrain have none; or empty.
  std::string HeightsProblem;
  /// The axes are a radius, an angle and a length, and are put out in Cartesian space.
  bool Cylindrical = false;
  /// The angle has all that the files have, so it may be a sector that repeats.
  bool WholeAngle = false;
  /// Set if the columns are the nodes or the faces of a mesh. An array that is `OnCells` is on its
  /// faces, and is invalid past the last of those, as any other is past the last node.
  std::shared_ptr<const FaceMesh> Mesh;

  Index3 Shape() const { return {Axes[0].Size(), Axes[1].Size(), Axes[2].Size()}; }
  /// The same; or for a mesh, that of an even grid around it with as many cells.
  Index3 EvenShape() const;
  Box Extent() const { return {{}, Shape()}; }
  /// Whether the axes alone do not say where a point is drawn.
  bool HasExplicitPoints() const {
    return Curvilinear || Sphere || Structured || Heights || Cylindrical || Mesh;
  }
  /// The axis that has the units of z as it is put out. Its points are those of the levels.
  Axis Vertical() const;
  /// For the end of a sentence about levels.
  std::string WhyNoHeights() const {
    return HeightsProblem.empty() ? "" : "; they have no true heights, since " + HeightsProblem;
  }
  /// Where a point with these coordinates is drawn.
  Vector3 Place(const Vector3& point) const;
  /// The Cartesian directions that a vector's components lie along at such a point.
  std::array<Vector3, 3> BasisAt(const Vector3& point) const;
  bool IsUniform() const { return Axes[0].Uniform && Axes[1].Uniform && Axes[2].Uniform; }
  bool IsGeographic() const {
    return Axes[0].Kind == AxisKind::Longitude && Axes[1].Kind == AxisKind::Latitude;
  }
};

/// Whether bounds with no units are likely those of a global map.
inline bool LooksGeographic(const std::array<Range, 3>& bounds) {
  const auto& [x, y, z] = bounds;
  return x[1] - x[0] > 300 && x[0] >= -360 && x[1] <= 361 && y[1] - y[0] > 90 && y[0] >= -90 &&
         y[1] <= 90;
}

} // namespace sluice
