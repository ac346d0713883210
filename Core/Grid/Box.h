#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

namespace sluice {

using Index = std::int64_t;
/// In the order x, y, z.
using Index3 = std::array<Index, 3>;
using Vector3 = std::array<double, 3>;
using Flags3 = std::array<bool, 3>;

constexpr Index CeilDiv(Index a, Index b) {
  return (a + b - 1) / b;
}

inline Index Dot(const Index3& a, const Index3& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

inline Index3 operator-(const Index3& a, const Index3& b) {
  return {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
}

inline Vector3 operator+(const Vector3& a, const Vector3& b) {
  return {a[0] + b[0], a[1] + b[1], a[2] + b[2]};
}

inline Vector3 operator*(double factor, const Vector3& a) {
  return {factor * a[0], factor * a[1], factor * a[2]};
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

} // namespace sluice
