#pragma once

#include "Core/Grid/Box.h"

#include <cstddef>

namespace sluice {

/// The type of decoded values; each is its size in bytes.
enum class Precision { Single = 4, Double = 8 };

constexpr Index SizeOf(Precision precision) {
  return static_cast<Index>(precision);
}

/// One variable's values on a box of grid points, in memory that someone else owns.
struct View {
  Box Extent;
  /// The value at `Extent.Lo`.
  std::byte* Data = nullptr;
  Precision Type = Precision::Single;
  /// In bytes.
  Index3 Strides{};

  /// One of `components` interleaved variables, x fastest.
  static View Dense(const Box& extent, void* data, Precision type, Index components = 1,
                    Index component = 0);

  std::byte* At(const Index3& point) const { return Data + Dot(point - Extent.Lo, Strides); }
  double ValueAt(const Index3& point) const;
  /// The part inside `box`, which must overlap the view.
  View Cut(const Box& box) const;
};

/// Copies the values where the two overlap.
void Copy(const View& from, const View& to);

void Fill(const View& view, double value);

} // namespace sluice
