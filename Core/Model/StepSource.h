#pragma once

#include "Core/Model/BlockSource.h"
#include "Core/Parallel/Communicator.h"

namespace sluice {

/// Where an analysis gets the blocks of some variables through time. For the main thread.
class StepSource {
public:
  /// Some blocks of an open step.
  struct Order {
    BlockSource* Step;
    std::vector<BlockId> Blocks;
  };

  virtual ~StepSource() = default;

  /// Collective. All steps have the same blocking and precision. Throws the same Error on all
  /// ranks.
  virtual std::shared_ptr<BlockSource> Open(const Communicator& ranks, Index step) = 0;

  /// Whether many steps can be open at once, and Load works. If not, two can.
  virtual bool IsStored() const { return false; }
  /// Whether two steps share stored chunks, so that they are much cheaper to read together.
  virtual bool AreJoined(Index /*step*/, Index /*other*/) const { return false; }
  /// How many blocks of `step` may be held while others are still fetched.
  virtual Index Room(const BlockSource& step) const { return step.Capacity(); }

  /// Tells that a run has no more use for a step, so that its memory may serve the next ones.
  virtual void Pass(BlockSource& /*step*/) {}
  /// Collective: reads blocks in one go, and gives for each order those that found room. All ranks
  /// name the same steps. Throws the same Error on all.
  virtual std::vector<std::vector<BlockRef>> Load(const Communicator& /*ranks*/,
                                                  const std::vector<Order>& orders) {
    return std::vector<std::vector<BlockRef>>(orders.size());
  }
};

} // namespace sluice
