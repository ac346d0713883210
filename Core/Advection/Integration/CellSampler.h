#pragma once

#include "Core/Base/Box.h"

namespace sluice {

/// The true velocity along x, y and z, and its curl.
using Curl = std::array<Vector3, 2>;

/// What recording asks of those that sample a mesh in place of the kernels, about the place where a
/// lane's first stage has just been sampled.
class CellSampler {
public:
  virtual ~CellSampler() = default;

  /// Components count as those of a grid's block.
  virtual double ValueOf(int lane, int component) const = 0;
  virtual Curl CurlOf(int lane) const = 0;
};

} // namespace sluice
