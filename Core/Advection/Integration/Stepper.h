#pragma once

#include "Core/Advection/Drift/Drift.h"
#include "Core/Advection/Meshes/MeshSampler.h"
#include "Core/Advection/Recording/Recorder.h"
#include "Core/Advection/Recording/Section.h"
#include "Core/Model/BlockSource.h"

namespace sluice {

/// One thread's particles in flight. All go through the stages of a step together; one that
/// stops, or needs a block that is not in memory, leaves at that stage.
class Stepper {
public:
  Stepper(const IntegrationContext& context, const RecordLayout& layout, BlockSource& source,
          Arena& arena);

  int Count() const { return Numbers->Count; }
  /// `block` is the one that the particle waited for, or null. There must be a free lane.
  void Add(ParticlePtr particle, BlockRef block);
  ParticlePtr RemoveLast();

  /// Tries one step for every particle.
  void Sweep();
  /// Guesses the blocks that particles are heading for, that are not in memory nor were named
  /// before.
  void LookAhead();
  bool HasNews() const {
    return !Finished.empty() || !Paused.empty() || !Blocked.empty() || !Guesses.empty();
  }

  /// For the caller to take away: those that left during sweeps, and the guesses.
  std::vector<Line> Finished;
  std::vector<ParticleState> Paused;
  std::vector<std::pair<BlockId, ParticlePtr>> Blocked;
  std::vector<BlockId> Guesses;
  /// Steps accepted.
  Index Steps = 0;

private:
  void Load(int lane, ParticlePtr particle, BlockRef block);
  ParticlePtr Unload(int lane);
  void Hold(int lane, BlockRef block);
  BlockRef Find(BlockId id);

  /// Samples the first stage, once particles have diffused, and plans the step.
  void Begin();
  void Sample(int stage);
  /// Finds the lanes' cells. Gives those that have entered another.
  Lanes Locate(int stage);
  void SampleLinearly(int stage);
  void SampleInMesh(int stage);
  void SampleInLayers(int stage);
  /// Sets the stage's places, with no regard to cells. Gives the lanes outside the axes.
  Lanes Probe(int stage);
  /// On a mesh: makes a lane hold a block of its leg. False if it is taken out to wait for that.
  bool HoldOrWait(int lane, int stage, BlockId id);
  /// Turns the samples of a mesh into slopes.
  void Differentiate(int stage);
  /// On a FluxGrid: reads the cells that lanes have entered.
  void EnterCells();
  void Doom(int lane, std::optional<Reason> why);
  /// Takes a lane to the cell that it has moved into, or out to wait for that cell's block.
  void Enter(int lane, int stage);
  void WaitFor(BlockId id, int lane, int stage);
  void Stop(int lane, Reason why);
  void Shorten(int lane, int stage, Reason why);
  /// Gives the lanes of `accepted` that end on the section, and takes out those that crossed it.
  Lanes Puncture(Lanes& accepted, Lanes overshot);
  void Conclude();
  /// For the lanes whose step was accepted.
  void Arrive(Lanes accepted, Lanes punctured);
  void SetLeg(int lane, Index leg);
  void EndLeg(int lane);
  void CloseGaps();

  const IntegrationContext& Trace;
  BlockSource& Source;
  const Blocking Blocks;
  const Index BlocksPerLeg = Blocks.Count();
  const Kernels Run = Kernels::ForThisCpu();
  Recorder Records;
  /// Null on a rectilinear grid.
  std::unique_ptr<CellSearch> Search;
  std::optional<Section> Plane;
  const std::unique_ptr<Batch> Numbers = std::make_unique<Batch>();
  std::optional<FluxMotion> Fluxes;
  std::optional<MeshSampler> Mesh;
  std::optional<LayerSampler> Layers;
  std::optional<Drift> Drifting;

  std::array<ParticlePtr, LaneCount> Particles;
  std::array<BlockRef, LaneCount> Held;
  std::array<BlockId, LaneCount> Foreseen{};
  /// Blocks that other lanes may still hold; finding them here takes no lock.
  std::array<std::pair<BlockId, std::weak_ptr<const Block>>, 251> Recent;

  Lanes Active = 0;
  Lanes Begun = 0;
  Lanes Fresh = 0;
  Lanes Landing = 0;
  /// Those whose particle has a Fate, and those where it is Inshore.
  Lanes Doomed = 0;
  Lanes Inshore = 0;
  /// Those whose random jump is taken back, so that they must be sampled again.
  Lanes Reverted = 0;
  /// On a FluxGrid, those whose cell is still to be read.
  Lanes Unread = 0;
  /// Those that sit out the rest of this sweep, and try a shorter step in the next.
  Lanes Retrying = 0;
  /// Of this sweep.
  LegSteps Planned{0, ~Lanes{0}};
  /// Per stage, the lanes that brought its sample with them.
  std::array<Lanes, MostStages> Kept{};
};

} // namespace sluice
