#pragma once

#include "Core/Advection/Kernels.h"

namespace sluice {

/// What Kernels::Locate cannot do by arithmetic: finds the cells of a curvilinear grid, and how to
/// turn the vectors at their corners. For one thread.
class Locator {
public:
  explicit Locator(const Space& space) : Where(space) {}

  /// For `lanes`, whose probes are set. Gives those that are outside the grid.
  Lanes Locate(Batch& batch, int stage, Lanes lanes);

private:
  /// The directions of the components at a cell's corners. A particle stays long in one cell.
  struct Frame {
    Index3 Cell = NoCell;
    std::array<std::array<Vector3, 2>, 4> Basis;
    /// In degrees.
    double Size;
  };

  bool OnSphere(Batch& batch, int stage, int lane);
  bool InSpace(Batch& batch, int stage, int lane) const;
  void OnMap(Batch& batch, int lane) const;
  const Frame& FrameOf(int lane, const Index3& cell);

  const Space& Where;
  std::array<Frame, LaneCount> Frames{};
};

/// Of a sampled lane: per axis of the grid, how fast its index grows with the true distance along
/// x, y and z.
std::array<Vector3, 3> IndexGradients(const Space& space, const Batch& batch, int lane);

} // namespace sluice
