#pragma once

#include "Core/Base/Box.h"
#include "Core/Base/NumberType.h"

namespace sluice {

/// The two number types that values are decoded to and computed in. Each is its size in bytes.
enum class Precision { Single = 4, Double = 8 };

constexpr Index SizeOf(Precision precision) {
  return static_cast<Index>(precision);
}

constexpr NumberType NumberTypeOf(Precision precision) {
  return precision == Precision::Single ? NumberType::Float32 : NumberType::Float64;
}

/// The precision in which to compute with numbers of a type.
constexpr Precision PrecisionFor(NumberType type) {
  return type == NumberType::Float32 ? Precision::Single : Precision::Double;
}

/// One component of an array on a box of grid indices, in memory that someone else owns.
struct View {
  Box Extent;
  /// The number at `Extent.Lo`.
  std::byte* Data = nullptr;
  NumberType Type = NumberType::Float32;
  /// In bytes.
  Index3 Strides{};

  /// One of `components` interleaved components, x fastest.
  static View Dense(const Box& extent, void* data, NumberType type, Index components = 1,
                    Index component = 0);
  static View Dense(const Box& extent, void* data, Precision type, Index components = 1,
                    Index component = 0) {
    return Dense(extent, data, NumberTypeOf(type), components, component);
  }

  std::byte* At(const Index3& index) const { return Data + Dot(index - Extent.Lo, Strides); }
  /// Only for real numbers.
  double ValueAt(const Index3& index) const;
  /// For any type.
  double NumberAt(const Index3& index) const {
    double number = 0;
    ReadRow(index, 1, &number);
    return number;
  }
  /// The part inside `box`.
  View Cut(const Box& box) const;
  /// Whether it is laid out as Dense gives it.
  bool IsDense(Index components = 1) const;
  /// Converts `count` numbers along x.
  void ReadRow(const Index3& first, Index count, double* to) const;
};

/// Copies the numbers where the two overlap. If the types differ, that of `to` must be real or
/// int32.
void Copy(const View& from, const View& to);

void Fill(const View& view, double value);

/// Sets all numbers to NaN; integers to 0.
void Invalidate(const View& view);

} // namespace sluice
