#pragma once

#include "Core/Cache/GridMotion.h"
#include "Core/Model/StepSource.h"

namespace sluice {

/// The blocks of some fields through time, out of a BlockCache, which must outlive it.
class CachedSteps : public StepSource {
public:
  /// If it `isFixed`, the grid must be where it is at `firstStep` at all steps that are opened.
  /// `loaded` are values of that step, as for BlockCache::Open, and `progress` is for Stage.
  CachedSteps(BlockCache& cache, std::vector<const Field*> fields, const Blocking& blocks,
              Index firstStep, bool isFixed, std::vector<FieldView> loaded,
              std::function<void(double)> progress);

  std::shared_ptr<BlockSource> Open(const Communicator& ranks, Index step) override;
  bool IsStored() const override { return true; }
  bool AreJoined(Index step, Index other) const override;
  Index Room(const BlockSource& step) const override;
  void Pass(BlockSource& step) override;
  std::vector<std::vector<BlockRef>> Load(const Communicator& ranks,
                                          const std::vector<Order>& orders) override;

private:
  BlockCache& Cache;
  const std::vector<const Field*> Fields;
  const Blocking Blocks;
  const Index FirstStep;
  const std::vector<FieldView> Loaded;
  const std::function<void(double)> Progress;
  GridMotion Motion;
};

} // namespace sluice
