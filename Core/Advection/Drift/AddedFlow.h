#pragma once

#include "Core/Advection/Layers/LayerSampler.h"

namespace sluice {

/// Samples a second flow for one thread's particles, linearly on its own grid and between its own
/// steps. Invalid values count as 0, and z is kept within its levels.
///
/// The thread waits for a block that is not in memory, and holds none afterwards. So this never
/// waits for the room that the first flow's blocks take.
class AddedFlow {
public:
  explicit AddedFlow(const IntegrationContext& first);

  /// The first of its steps after a time; infinite if there is none.
  double StepAfter(double time) const;

  /// `place` is in the first flow's domain. `start` is when the lane's step starts, and `time` its
  /// stage's.
  void Ask(int lane, const Vector3& place, double start, double time);
  /// Gives those of the `lanes` that are outside its grid.
  Lanes Sample(Lanes lanes, int count);
  /// In m/s east, north and up, or along x, y and z.
  Vector3 VelocityOf(int lane) const;

private:
  Lanes Locate(Lanes lanes);
  Lanes SampleInLayers(Lanes lanes);
  /// Makes `block` that of a lane's leg, unless it is so.
  void Hold(int lane, BlockId id, BlockRef& block);

  const FlowDomain& First;
  const AddedWindow& Window;
  const IntegrationContext Trace;
  const Kernels Run = Kernels::ForThisCpu();
  const std::unique_ptr<CellSearch> Search;
  const std::unique_ptr<Batch> Numbers = std::make_unique<Batch>();
  std::optional<LayerSampler> Layers;
};

} // namespace sluice
