#pragma once

#include "Core/Base/Ranges.h"

#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

/// Lists the members of a struct that ToBytes and FromBytes take.
#define SLUICE_SERIALIZE(...)                                                                      \
  template <typename Archive>                                                                      \
  void serialize(Archive& archive) {                                                               \
    archive(__VA_ARGS__);                                                                          \
  }

namespace sluice {

using Index = std::int64_t;
/// In the order x, y, z.
using Index3 = std::array<Index, 3>;
using Vector3 = std::array<double, 3>;
using Flags3 = std::array<bool, 3>;
/// The least value and the greatest.
using Range = std::array<double, 2>;

/// Widens a range, which starts as NaN, to take in `value`.
inline void Widen(Range& range, double value) {
  range = {std::fmin(range[0], value), std::fmax(range[1], value)};
}

constexpr Index CeilDiv(Index a, Index b) {
  return (a + b - 1) / b;
}

constexpr Index FloorDiv(Index a, Index b) {
  return a / b - (a % b < 0 ? 1 : 0);
}

inline Index Dot(const Index3& a, const Index3& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

inline Index3 operator-(const Index3& a, const Index3& b) {
  return {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
}

inline Index3 operator+(const Index3& a, const Index3& b) {
  return {a[0] + b[0], a[1] + b[1], a[2] + b[2]};
}

inline Vector3 operator+(const Vector3& a, const Vector3& b) {
  return {a[0] + b[0], a[1] + b[1], a[2] + b[2]};
}

inline Vector3 operator*(double factor, const Vector3& a) {
  return {factor * a[0], factor * a[1], factor * a[2]};
}

inline Vector3 operator-(const Vector3& a, const Vector3& b) {
  return {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
}

inline double Dot(const Vector3& a, const Vector3& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

inline Vector3 Cross(const Vector3& a, const Vector3& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

inline double Norm(const Vector3& a) {
  return std::sqrt(Dot(a, a));
}

/// NaN for the zero vector.
inline Vector3 Unit(const Vector3& a) {
  const double length = Norm(a);
  return {a[0] / length, a[1] / length, a[2] / length};
}

/// The indices from `Lo` up to, and not including, `Hi`.
struct Box {
  Index3 Lo{};
  Index3 Hi{};

  Index Size(int axis) const { return std::max<Index>(0, Hi[axis] - Lo[axis]); }
  Index3 Shape() const { return {Size(0), Size(1), Size(2)}; }
  Index Count() const { return Size(0) * Size(1) * Size(2); }
  bool Empty() const { return Count() == 0; }
  bool operator==(const Box& other) const { return Lo == other.Lo && Hi == other.Hi; }
  /// The axes along which it has more than one index; 0 if it is empty.
  int Dimensions() const { return Empty() ? 0 : (Size(0) > 1) + (Size(1) > 1) + (Size(2) > 1); }
  /// In a dense array on the box, x fastest: the distances between neighbours, and an index's
  /// place.
  Index3 Strides() const { return {1, Size(0), Size(0) * Size(1)}; }
  Index PlaceOf(const Index3& index) const { return Dot(index - Lo, Strides()); }
  Index3 IndexAt(Index place) const {
    return {Lo[0] + place % Size(0), Lo[1] + place / Size(0) % Size(1),
            Lo[2] + place / Size(0) / Size(1)};
  }
  bool Holds(const Index3& index) const {
    const auto along = [&](int axis) { return index[axis] >= Lo[axis] && index[axis] < Hi[axis]; };
    return along(0) && along(1) && along(2);
  }
  SLUICE_SERIALIZE(Lo, Hi);
};

inline Box Intersect(Box a, const Box& b) {
  for (int axis = 0; axis < 3; ++axis) {
    a.Lo[axis] = std::max(a.Lo[axis], b.Lo[axis]);
    a.Hi[axis] = std::min(a.Hi[axis], b.Hi[axis]);
  }
  return a;
}

/// The smallest box that holds both.
inline Box Enclose(Box a, const Box& b) {
  if (a.Empty() || b.Empty())
    return a.Empty() ? b : a;
  for (int axis = 0; axis < 3; ++axis) {
    a.Lo[axis] = std::min(a.Lo[axis], b.Lo[axis]);
    a.Hi[axis] = std::max(a.Hi[axis], b.Hi[axis]);
  }
  return a;
}

/// Boxes that cover, with no overlap, what `a` has and `b` lacks.
inline std::vector<Box> Subtract(Box a, const Box& b) {
  const Box shared = Intersect(a, b);
  if (shared.Empty())
    return {a};
  std::vector<Box> rest;
  for (int axis = 2; axis >= 0; --axis) {
    Box below = a;
    Box above = a;
    below.Hi[axis] = a.Lo[axis] = shared.Lo[axis];
    above.Lo[axis] = a.Hi[axis] = shared.Hi[axis];
    for (const Box& side : {below, above})
      if (!side.Empty())
        rest.push_back(side);
  }
  return rest;
}

/// Calls `visit` with each index of `box`, x fastest.
template <typename Visit>
void ForEachIndex(const Box& box, Visit visit) {
  for (Index k = box.Lo[2]; k < box.Hi[2]; ++k)
    for (Index j = box.Lo[1]; j < box.Hi[1]; ++j)
      for (Index i = box.Lo[0]; i < box.Hi[0]; ++i)
        visit(Index3{i, j, k});
}

/// Calls `visit` with the first index of each row along x.
template <typename Visit>
void ForEachRow(const Box& box, Visit visit) {
  ForEachIndex({box.Lo, {std::min(box.Hi[0], box.Lo[0] + 1), box.Hi[1], box.Hi[2]}}, visit);
}

/// Boxes of at most `edge` indices along each axis that cover `box`, x fastest.
inline std::vector<Box> Tile(const Box& box, const Index3& edge) {
  std::vector<Box> tiles;
  for (Index k = box.Lo[2]; k < box.Hi[2]; k += edge[2])
    for (Index j = box.Lo[1]; j < box.Hi[1]; j += edge[1])
      for (Index i = box.Lo[0]; i < box.Hi[0]; i += edge[0])
        tiles.push_back(Intersect({{i, j, k}, {i + edge[0], j + edge[1], k + edge[2]}}, box));
  return tiles;
}

/// As VTK has it: the first and the last index along each axis.
inline std::array<int, 6> ExtentOf(const Box& box) {
  std::array<int, 6> extent{0, -1, 0, -1, 0, -1};
  for (std::size_t axis = 0; axis < 3 && !box.Empty(); ++axis) {
    extent[2 * axis] = static_cast<int>(box.Lo[axis]);
    extent[2 * axis + 1] = static_cast<int>(box.Hi[axis] - 1);
  }
  return extent;
}

/// The cells between some points, each named by its first corner. A flat axis has one.
inline Box CellsOf(Box points) {
  for (int axis = 0; axis < 3; ++axis)
    points.Hi[axis] -= points.Size(axis) > 1 ? 1 : 0;
  return points;
}

/// The first layer of a box, moved to z = 0.
inline Box ColumnsOf(const Box& box) {
  return box.Empty() ? Box() : Box{{box.Lo[0], box.Lo[1], 0}, {box.Hi[0], box.Hi[1], 1}};
}

/// `box` with `layers` more indices on each side, as far as `whole` has them.
inline Box Grow(const Box& box, Index layers, const Box& whole) {
  const Index3 reach{layers, layers, layers};
  return box.Empty() ? box : Intersect({box.Lo - reach, box.Hi + reach}, whole);
}

} // namespace sluice
