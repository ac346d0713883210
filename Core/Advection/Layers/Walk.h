#pragma once

#include "Core/Advection/Layers/Triangulation.h"

namespace sluice {

/// Where a walk through a Triangulation has ended.
struct WalkEnd {
  enum class Way { Straight, AlongCoast, Out };

  Triangulation::Id Triangle;
  /// Of its corners.
  Vector3 Weights;
  Way Came = Way::Straight;
};

/// As SidesOf gives them, for a point that is in the triangle but for rounding.
inline Vector3 WeightsFor(const Vector3& sides) {
  const Vector3 within{std::max(sides[0], 0.0), std::max(sides[1], 0.0), std::max(sides[2], 0.0)};
  const double sum = within[0] + within[1] + within[2];
  return sum > 0 ? 1 / sum * within : Vector3{1, 0, 0};
}

/// Goes straight from a point in the triangle `start` towards another. At a coast, or at a face
/// that `wet` has as dry, it slides along that for the rest of the way. It always ends.
WalkEnd Walk(const Triangulation& mesh, Triangulation::Id start, Vector3 from, Vector3 to,
             const std::uint8_t* wet);

} // namespace sluice
