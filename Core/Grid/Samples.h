#pragma once

#include "Core/Base/NumberType.h"
#include "Core/Grid/Box.h"

namespace sluice {

/// Numbers of any type on a box, in memory that someone else owns and has laid out.
struct Samples {
  Box Extent;
  /// The number at `Extent.Lo`.
  std::byte* Data = nullptr;
  NumberType Type = NumberType::Float64;
  /// In bytes.
  Index3 Strides{};

  /// One of `components` interleaved variables, x fastest.
  static Samples Dense(const Box& extent, void* data, NumberType type, Index components = 1,
                       Index component = 0);

  std::byte* At(const Index3& index) const { return Data + Dot(index - Extent.Lo, Strides); }
  Samples Cut(const Box& box) const;
  /// Whether it is laid out as Dense gives it.
  bool IsDense(Index components = 1) const;
  /// `count` numbers along x.
  void ReadRow(const Index3& first, Index count, double* to) const;
};

/// Copies the numbers where the two overlap. If the types differ, that of `to` must be real.
void Copy(const Samples& from, const Samples& to);

/// Sets all to NaN; integers to 0.
void Invalidate(const Samples& samples);

} // namespace sluice
