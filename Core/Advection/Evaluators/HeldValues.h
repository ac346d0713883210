#pragma once

#include "Core/Advection/Integration/Batch.h"
#include "Core/Model/View.h"

namespace sluice {

/// The values around a lane's cell in the block that it holds, one at a time. For what is too rare
/// or too irregular for the kernels.
class HeldValues {
public:
  HeldValues(const Batch& batch, int lane, Precision type)
      : Held(batch.Blocks[lane]), Type(type), Level(static_cast<Index>(batch.KnownCell[2][lane])),
        Blend(Held.Data[1] ? batch.Blend[lane] : 0) {}

  /// `at` is an offset from the cell along x and y, and a level.
  double At(int component, const Index3& at, int end) const {
    const std::byte* value = Held.Data[Held.Data[1] ? end : 0] + Held.Offset +
                             Dot({at[0], at[1], at[2] - Level}, Held.Strides) +
                             component * SizeOf(Type);
    return Type == Precision::Single ? *reinterpret_cast<const float*>(value)
                                     : *reinterpret_cast<const double*>(value);
  }

  /// At the lane's time. At a step of the data, what is invalid at the next does not count yet.
  double Now(int component, const Index3& at) const {
    const double first = At(component, at, Blend == 1 ? 1 : 0);
    return Blend == 0 || Blend == 1 ? first : first + (At(component, at, 1) - first) * Blend;
  }

  /// Bilinear on a level, between the valid ones of four columns: the cell's, and those `toward` it
  /// along x and y, which have `shares` of the result.
  double Between(int component, Index level, const Index3& toward, const Vector3& shares) const {
    double sum = 0;
    double total = 0;
    for (int corner = 0; corner < 4; ++corner) {
      const double weight =
          (corner % 2 == 0 ? 1 - shares[0] : shares[0]) * (corner < 2 ? 1 - shares[1] : shares[1]);
      const double value = Now(component, {corner % 2 * toward[0], corner / 2 * toward[1], level});
      sum += std::isnan(value) ? 0 : weight * value;
      total += std::isnan(value) ? 0 : weight;
    }
    return sum / total;
  }

  const Holding& Held;
  const Precision Type;
  const Index Level;
  double Blend;
};

} // namespace sluice
