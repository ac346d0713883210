// The part of a Stepper that samples one stage: it finds each lane's block and cell, for each kind
// of grid, and takes out the lanes whose block is not in memory.

#include "Core/Advection/Evaluators/LinearColumn.h"
#include "Core/Advection/Evaluators/Poles.h"
#include "Core/Advection/Integration/Stepper.h"

namespace sluice {

void Stepper::Hold(int lane, BlockRef block) {
  Holding& holding = Numbers->Blocks[lane];
  holding.Cells = {};
  Numbers->KnownCell[0][lane] = -1;
  if (block)
    holding.Take(*block, Blocks.Halo);
  Unread |= Bit(lane);
  if (Mesh)
    Mesh->Forget(lane);
  Held[lane] = std::move(block);
}

BlockRef Stepper::Find(BlockId id) {
  auto& [known, weak] = Recent[id % static_cast<Index>(Recent.size())];
  BlockRef block = known == id ? weak.lock() : nullptr;
  if (!block) {
    block = Source.Find(id);
    known = id;
    weak = block;
  }
  return block;
}

void Stepper::Enter(int lane, int stage) {
  Batch& batch = *Numbers;
  const Index3 cell = batch.CellOf(lane);
  if (!batch.Blocks[lane].Cells.Holds(cell)) {
    const BlockId id = Blocks.BlockOfCell(cell) + batch.Leg[lane] * Blocks.Count();
    BlockRef block = Find(id);
    if (!block)
      return WaitFor(id, lane, stage);
    Hold(lane, std::move(block));
  }
  batch.Know(lane);
}

void Stepper::WaitFor(BlockId id, int lane, int stage) {
  ParticlePtr particle = Unload(lane);
  particle->Stage = stage;
  for (int earlier = 0; earlier < stage; ++earlier)
    for (int c = 0; c < 3; ++c)
      particle->Samples[earlier][c] = Numbers->Samples[earlier][c][lane];
  Blocked.emplace_back(id, std::move(particle));
  // A pathline mostly stays in a block for some legs. The last guess is fetched first.
  const Index legsLeft = static_cast<Index>(Trace.Window.Times.size()) - 2 - Numbers->Leg[lane];
  for (Index ahead = std::min<Index>(legsLeft, 3); ahead > 0; --ahead)
    Guesses.push_back(id + ahead * Blocks.Count());
}

Lanes Stepper::Probe(int stage) {
  Batch& batch = *Numbers;
  if (Trace.Domain.ReachesPole && stage == 0)
    FindPolar(batch, Active);
  else if (Trace.Domain.ReachesPole)
    MoveOnPolarMap(batch, Trace.Scheme.A[stage], stage, batch.Polar & Active);
  return Run.Locate(Trace, batch, stage, Active) & Active;
}

Lanes Stepper::Locate(int stage) {
  Batch& batch = *Numbers;
  const FlowDomain& domain = Trace.Domain;
  Lanes outside = Probe(stage);
  if (Search)
    outside |= Search->Locate(batch, stage, Active & ~outside);
  ForEachLane(outside, [&](int lane) {
    const auto [least, most] = domain.Axes[2].Reach;
    const double z = ProbeOf(domain, batch, lane)[2];
    Shorten(lane, stage,
            (z < least || z > most) && (Begun & Bit(lane)) != 0 ? Trace.LeavingVertically
                                                                : Reason::OutOfDomain);
  });
  // Only a block tells the level, and it has whole columns.
  if (domain.Heights)
    std::copy_n(batch.KnownCell[2], LaneCount, batch.Cell[2]);
  const Lanes moved = Run.FindMoved(batch) & Active & ~Kept[stage];
  ForEachLane(moved, [&](int lane) { Enter(lane, stage); });
  if (!domain.Heights)
    return moved;
  ForEachLane(Active & ~Kept[stage], [&](int lane) {
    if (const auto why = FindLevel(Trace, batch, lane, stage, (Begun & Bit(lane)) != 0))
      Shorten(lane, stage, *why);
  });
  const Lanes lifted = Run.FindMoved(batch) & Active & ~Kept[stage];
  ForEachLane(lifted, [&](int lane) { batch.Know(lane); });
  return moved | lifted;
}

void Stepper::SampleLinearly(int stage) {
  Batch& batch = *Numbers;
  const Lanes moved = Locate(stage);
  Run.Gather(Trace, batch, moved & Active);
  Run.Interpolate(Trace, batch, stage, Active & ~Kept[stage]);
  ForEachLane(Inshore & Active & ~Kept[stage], [&](int lane) {
    const auto& samples = batch.Samples[stage];
    if (!std::isfinite(samples[0][lane] + samples[1][lane] + samples[2][lane]))
      SampleInshore(Trace, batch, lane, stage);
    else if (stage == 0)
      Inshore &= ~Bit(lane);
  });
  if (stage == 0 && Trace.IsSteady())
    Run.BeginStep(Trace, batch);
  ForEachLane(Run.Differentiate(Trace, batch, stage) & Active, [&](int lane) {
    // On levels of one depth, invalid values below are the floor.
    const std::vector<double>& levels = Trace.Domain.Axes[2].Points;
    const bool sank = Trace.Settling > 0 && !Trace.Domain.Heights && stage > 0 &&
                      batch.Position[2][lane] >= levels[batch.CellOf(lane)[2] + 1];
    Shorten(lane, stage, sank ? Reason::OutOfColumn : Reason::InvalidValue);
  });
}

bool Stepper::HoldOrWait(int lane, int stage, BlockId id) {
  id += Numbers->Leg[lane] * BlocksPerLeg;
  if (Held[lane] && Held[lane]->Id == id)
    return true;
  BlockRef block = Find(id);
  if (!block) {
    WaitFor(id, lane, stage);
    return false;
  }
  Hold(lane, std::move(block));
  return true;
}

void Stepper::Differentiate(int stage) {
  if (stage == 0 && Trace.IsSteady())
    Run.BeginStep(Trace, *Numbers);
  ForEachLane(Run.Differentiate(Trace, *Numbers, stage) & Active,
              [&](int lane) { Shorten(lane, stage, Reason::InvalidValue); });
}

void Stepper::SampleInMesh(int stage) {
  Probe(stage);
  const MeshSampler::Misses first = Mesh->Sample(stage, Active & ~Kept[stage]);
  ForEachLane(first.Elsewhere, [&](int lane) {
    if (const Index bin = Trace.Domain.Mesh->BinAt(Mesh->ProbeOf(lane));
        HoldOrWait(lane, stage, bin))
      Mesh->EnterBin(lane, bin);
  });
  // A place that is not finite lies in no bin.
  const MeshSampler::Misses second = Mesh->Sample(stage, first.Elsewhere & Active);
  ForEachLane(first.Outside | second.Outside | second.Elsewhere,
              [&](int lane) { Shorten(lane, stage, Reason::OutOfDomain); });
  Differentiate(stage);
}

void Stepper::SampleInLayers(int stage) {
  Probe(stage);
  const auto hasJumped = [&](int lane) {
    return stage == 0 && Drifting && Particles[lane]->Before;
  };
  ForEachLane(Active, [&](int lane) {
    if ((Begun & Bit(lane)) == 0 && !Layers->Start(lane))
      return Stop(lane, Reason::OutOfDomain);
    if (!Held[lane] && !HoldOrWait(lane, stage, Layers->PatchOf(lane)))
      return;
    if (const std::optional<Reason> why = Layers->Locate(lane, stage, hasJumped(lane)))
      Shorten(lane, stage, *why);
    else if ((Kept[stage] & Bit(lane)) == 0)
      HoldOrWait(lane, stage, Layers->PatchOf(lane));
  });
  ForEachLane(Active & ~Kept[stage], [&](int lane) {
    if (const auto why = Layers->Sample(lane, stage, (Begun & Bit(lane)) != 0, hasJumped(lane)))
      Shorten(lane, stage, *why);
  });
  Differentiate(stage);
}

void Stepper::EnterCells() {
  Batch& batch = *Numbers;
  const auto enter = [&](int lane) {
    for (int a = 0; a < 3; ++a)
      batch.Cell[a][lane] = static_cast<double>(batch.Home[lane][a]);
    Enter(lane, 0);
    return (Active & Bit(lane)) != 0;
  };
  ForEachLane(Active & ~Begun, [&](int lane) {
    if (batch.Home[lane] == NoCell)
      return Stop(lane, Reason::OutOfDomain);
    if (const std::optional<Reason> why = enter(lane) ? Fluxes->FindLevel(lane) : std::nullopt)
      Stop(lane, *why);
    Unread |= Bit(lane);
  });
  Begun |= Active;
  ForEachLane(Active & Unread, [&](int lane) {
    if (enter(lane))
      Fluxes->Prefetch(lane);
  });
  ForEachLane(Active & Unread, [&](int lane) { Doom(lane, Fluxes->Gather(lane)); });
  Unread = 0;
}

void Stepper::Sample(int stage) {
  if (Fluxes && stage == 0)
    EnterCells();
  if (Fluxes)
    Run.FluxSlopes(Trace, *Numbers, stage);
  else if (Mesh)
    SampleInMesh(stage);
  else if (Layers)
    SampleInLayers(stage);
  else
    SampleLinearly(stage);
  ForEachLane(Drifting ? Drifting->AddToSlopes(stage, Active & ~(Layers ? Layers->Stranded() : 0))
                       : 0,
              [&](int lane) {
                if (stage == 0)
                  Doom(lane, Reason::OutOfDomain);
                else
                  Shorten(lane, stage, Reason::OutOfDomain);
              });
  if (Trace.Domain.ReachesPole && stage > 0)
    TurnToPolarMap(*Numbers, stage, Numbers->Polar & Active);
}

} // namespace sluice
