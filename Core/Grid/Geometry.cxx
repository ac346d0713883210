#include "Core/Grid/Geometry.h"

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

bool Axis::IsGlobal() const {
  if (Kind != AxisKind::Longitude || Size() < 3)
    return false;
  const double widestEnd = std::max(Points[1] - Points[0], Points.back() - Points[Size() - 2]);
  return 360 - Length() < 1.5 * widestEnd;
}

} // namespace sluice
