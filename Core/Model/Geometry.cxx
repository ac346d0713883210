#include "Core/Model/Geometry.h"

#include "Core/Base/Strings.h"

#include <cmath>

namespace sluice {

void Axis::SetPoints(std::vector<double> points, double epsilon) {
  Points = std::move(points);
  const double first = Points.front();
  const double spacing = MeanSpacing();
  const double rounding = 2 * epsilon * std::max(std::abs(first), std::abs(Points.back()));
  // Far from the origin, rounding can be as large as a real stretching.
  const double tolerance = std::min(std::max(rounding, 1e-10 * spacing), 0.01 * spacing);
  const auto even = [&](Index i) { return first + static_cast<double>(i) * spacing; };
  Uniform = true;
  for (Index i = 0; i < Size(); ++i)
    Uniform = Uniform && std::abs(Points[i] - even(i)) <= tolerance;
  for (Index i = 1; Uniform && i + 1 < Size(); ++i)
    Points[i] = even(i);
}

double Axis::Tolerance() const {
  const double rounding = 1e-6 * std::max(std::abs(Points.front()), std::abs(Points.back()));
  if (Size() == 1 || Listed > 0)
    return rounding;
  double spacing = Length();
  for (Index i = 1; i < Size(); ++i)
    spacing = std::min(spacing, Points[i] - Points[i - 1]);
  return std::clamp(rounding, 1e-3 * spacing, 0.1 * spacing);
}

bool Axis::HasPointsOf(const Axis& other) const {
  if (Size() != other.Size() || Points == other.Points)
    return Size() == other.Size();
  const double tolerance = Tolerance();
  return std::equal(Points.begin(), Points.end(), other.Points.begin(),
                    [&](double a, double b) { return std::abs(a - b) <= tolerance; });
}

std::vector<Index> Axis::IndicesOf(const std::vector<double>& points) const {
  const double tolerance = Tolerance();
  std::vector<Index> indices;
  for (const double point : points) {
    const auto found = std::lower_bound(Points.begin(), Points.end(), point - tolerance);
    const Index index = found - Points.begin();
    if (found == Points.end() || !(*found <= point + tolerance) ||
        (!indices.empty() && index <= indices.back()))
      return {};
    indices.push_back(index);
  }
  return indices;
}

bool Axis::NearsSurface() const {
  return IsVertical && !Parametric && Kind == AxisKind::Plain && Size() > 1 && Points.back() <= 0 &&
         -Points.back() <= Points.back() - Points[Size() - 2];
}

bool Axis::IsRadius() const {
  return IsOneOf(Lower(WithoutGroups(Name)), {"r", "radius", "rho", "rmaj", "major_radius"});
}

bool Axis::IsAngle() const {
  const std::string units = Lower(Units);
  return Kind == AxisKind::Plain &&
         (IsOneOf(units, {"rad", "radian", "radians", "deg", "degree", "degrees"}) ||
          (units.empty() &&
           IsOneOf(Lower(WithoutGroups(Name)), {"phi", "varphi", "theta", "azimuth", "angle"})));
}

double Axis::RadiansPerUnit() const {
  return StartsWith(Lower(Units), "deg") || (Units.empty() && Length() > 7) ? RadiansPerDegree : 1;
}

bool Axis::IsGlobal() const {
  if (Kind != AxisKind::Longitude || Points.size() < 3)
    return false;
  const double widestEnd = std::max(Points[1] - Points[0], Points.back() - Points[Size() - 2]);
  return 360 - Length() < 1.5 * widestEnd;
}

Index3 Geometry::EvenShape() const {
  if (!Mesh)
    return Shape();
  const double spacing =
      std::sqrt(Axes[0].Length() * Axes[1].Length() / static_cast<double>(Mesh->FaceCount()));
  const auto along = [&](int a) { return static_cast<Index>(Axes[a].Length() / spacing) + 2; };
  return {along(0), along(1), Axes[2].Size()};
}

Axis Geometry::Vertical() const {
  Axis z = Axes[2];
  if (Heights) {
    z.Units = Heights->Units;
    z.Kind = Heights->Pressure ? AxisKind::Pressure : AxisKind::Plain;
    z.Measured = z.IsVertical = true;
    z.Parametric = false;
  }
  return z;
}

Vector3 Geometry::Place(const Vector3& point) const {
  if (!Cylindrical)
    return Sphere ? Sphere->Place(point) : point;
  return point[0] * BasisAt(point)[0] + Vector3{0, 0, point[2]};
}

std::array<Vector3, 3> Geometry::BasisAt(const Vector3& point) const {
  if (Sphere)
    return {Globe::East(point[0]), Globe::North(point[0], point[1]), Globe::Up(point[0], point[1])};
  const double angle = Cylindrical ? point[1] * Axes[1].RadiansPerUnit() : 0;
  return {
      {{std::cos(angle), std::sin(angle), 0}, {-std::sin(angle), std::cos(angle), 0}, {0, 0, 1}}};
}

} // namespace sluice
