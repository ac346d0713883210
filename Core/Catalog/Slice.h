#pragma once

#include "Core/Formats/Decoding.h"

namespace sluice {

/// The part of a stored variable that gives the values on a box of grid points at one time step.
struct Slice {
  HeaderRef File;
  /// One of `File`'s.
  const Variable* Source = nullptr;
  Decoding Decode;
  Box Extent;
  /// The stored index of the point `Extent.Lo`, per dimension.
  std::vector<Index> Start;
  /// Per axis: the dimension along it or -1, and how the stored index moves from point to point.
  std::array<int, 3> Dimension{-1, -1, -1};
  Index3 Step{1, 1, 1};
  /// The dimension along which other steps lie, or -1.
  int TimeDimension = -1;

  /// Tells the variable from all others of the data set's files, in 56 bits. Its address does not,
  /// since headers come and go.
  Index SourceId() const {
    return (static_cast<Index>(File->Number) << 28) + (Source - File->Variables.data());
  }

  std::vector<Index> StoredIndex(const Index3& point) const {
    std::vector<Index> index = Start;
    for (int axis = 0; axis < 3; ++axis)
      if (Dimension[axis] >= 0)
        index[Dimension[axis]] += Step[axis] * (point[axis] - Extent.Lo[axis]);
    return index;
  }

  /// The axes, from the one that the file runs through fastest.
  std::array<int, 3> AxesByStride() const {
    std::array<int, 3> axes{0, 1, 2};
    std::stable_sort(axes.begin(), axes.end(),
                     [&](int a, int b) { return Dimension[a] > Dimension[b]; });
    return axes;
  }
};

} // namespace sluice
