#pragma once

#include "Core/Advection/Integration/Kernels.h"

namespace sluice {

/// One component at the corners of a lane's cell.
class Corners {
public:
  Corners(const Batch& batch, int lane, Precision type, int component, InvalidRule invalid)
      : Fraction(batch.FractionsOf(lane)) {
    const double blend = batch.Blend[lane];
    const Holding& block = batch.Blocks[lane];
    for (int corner = 0; corner < 8; ++corner) {
      const Index offset = block.OffsetOf(corner) + component * SizeOf(type);
      const auto valueIn = [&](const std::byte* data) {
        const double value = type == Precision::Single
                                 ? *reinterpret_cast<const float*>(data + offset)
                                 : *reinterpret_cast<const double*>(data + offset);
        return invalid == InvalidRule::Zero && !std::isfinite(value) ? 0 : value;
      };
      Values[corner] = valueIn(block.Data[blend == 1 ? 1 : 0]);
      if (blend != 0 && blend != 1)
        Values[corner] += (valueIn(block.Data[1]) - Values[corner]) * blend;
    }
  }

  /// The trilinear value, or its change across the cell along the axis `derivative`.
  double Evaluate(int derivative = -1) const {
    std::array<double, 8> left = Values;
    for (std::size_t axis = 0, count = 4; axis < 3; ++axis, count /= 2)
      for (std::size_t i = 0; i < count; ++i) {
        const double change = left[2 * i + 1] - left[2 * i];
        left[i] =
            static_cast<int>(axis) == derivative ? change : left[2 * i] + Fraction[axis] * change;
      }
    return left[0];
  }

  /// The same between the valid corners only; NaN if the place is on none of those.
  double EvaluateValid() const {
    if (const double value = Evaluate(); !std::isnan(value))
      return value;
    Corners values = *this;
    Corners weights = *this;
    for (int corner = 0; corner < 8; ++corner) {
      weights.Values[corner] = std::isnan(Values[corner]) ? 0 : 1;
      values.Values[corner] = std::isnan(Values[corner]) ? 0 : Values[corner];
    }
    return values.Evaluate() / weights.Evaluate();
  }

  std::array<double, 8> Values{};

private:
  Vector3 Fraction;
};

/// Turns the vector's first two components as the particles' are, but leaves them true speeds.
/// Gives the map factors along x and y.
inline std::array<Corners, 2> TransformCorners(const FlowDomain& domain, const Batch& batch,
                                               int lane, Corners& first, Corners& second) {
  std::array factors{first, second};
  for (int corner = 0; corner < 8; ++corner) {
    const std::array<double, 2> here = domain.Grid->MapFactorsAt(batch, lane, corner % 4);
    ApplyTransform(batch.Transforms[lane][corner % 4], first.Values[corner], second.Values[corner]);
    for (const int a : {0, 1})
      (a == 0 ? first : second).Values[corner] /= factors[a].Values[corner] = here[a];
  }
  return factors;
}

} // namespace sluice
