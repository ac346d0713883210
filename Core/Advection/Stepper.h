#pragma once

#include "Core/Advection/Recorder.h"
#include "Core/Grid/BlockSource.h"

namespace sluice {

/// One thread's particles in flight. All go through the stages of a step together; one that
/// stops, or needs a block that is not in memory, leaves at that stage.
class Stepper {
public:
  Stepper(const Problem& problem, const RecordLayout& layout, BlockSource& source, Arena& arena);

  int Count() const { return Numbers->Count; }
  /// `block` is the one that the particle waited for, or null. There must be a free lane.
  void Add(ParticlePtr particle, BlockRef block);
  ParticlePtr RemoveLast();

  /// Tries one step for every particle.
  void Sweep();
  /// The blocks that particles are heading for, that are not in memory nor were named before.
  std::vector<BlockId> LookAhead();

  /// Those that left during sweeps, for the caller to take away.
  std::vector<Line> Finished;
  std::vector<std::pair<BlockId, ParticlePtr>> Blocked;
  /// Steps accepted.
  Index Steps = 0;

private:
  void Load(int lane, ParticlePtr particle, BlockRef block);
  ParticlePtr Unload(int lane);
  void Hold(int lane, BlockRef block);
  BlockRef Find(BlockId id);
  Index3 CellOf(int lane) const;

  void Sample(int stage);
  void ChangeBlock(int lane, int stage);
  void Stop(int lane, Reason why);
  void Shorten(int lane, int stage, Reason why);
  void Conclude();
  void CloseGaps();

  const Problem& Trace;
  BlockSource& Source;
  const Blocking Blocks;
  const Kernels Run = Kernels::ForThisCpu();
  Recorder Records;
  const std::unique_ptr<Batch> Numbers = std::make_unique<Batch>();

  std::array<ParticlePtr, LaneCount> Particles;
  std::array<BlockRef, LaneCount> Held;
  std::array<BlockId, LaneCount> Foreseen{};
  /// Blocks that other lanes may still hold; finding them here takes no lock.
  std::array<std::pair<BlockId, std::weak_ptr<const Block>>, 251> Recent;

  Lanes Active = 0;
  Lanes Fresh = 0;
  Lanes Landing = 0;
  /// Those that sit out the rest of this sweep, and try a shorter step in the next.
  Lanes Retrying = 0;
  /// Per stage, the lanes that brought its sample with them.
  std::array<Lanes, MostStages> Kept{};
};

} // namespace sluice
