#include "Core/Advection/Integration/Stepper.h"

#include "Core/Advection/Evaluators/Poles.h"
#include "Core/Advection/Integration/Termination.h"

namespace sluice {
namespace {

void Assign(Lanes& lanes, int lane, bool value) {
  lanes = value ? lanes | Bit(lane) : lanes & ~Bit(lane);
}

} // namespace

Stepper::Stepper(const IntegrationContext& context, const RecordLayout& layout, BlockSource& source,
                 Arena& arena)
    : Trace(context), Source(source), Blocks(source.GetBlocking()), Records(context, layout, arena),
      Search(context.Domain.Grid->MakeSearch(context.Domain)) {
  if (context.Settings.Record == Recording::Punctures)
    Plane.emplace(context);
  const auto& axes = context.Domain.Axes;
  for (int a = 0; a < 3; ++a)
    if (const std::vector<double>& points = axes[a].Points; !axes[a].IsFlat()) {
      std::fill_n(Numbers->CellLo[a], LaneCount, points[0]);
      std::fill_n(Numbers->CellHi[a], LaneCount, points[1]);
      std::fill_n(Numbers->InverseWidth[a], LaneCount, 1 / (points[1] - points[0]));
    }
}

void Stepper::Add(ParticlePtr particle, BlockRef block) {
  Load(Numbers->Count++, std::move(particle), std::move(block));
}

ParticlePtr Stepper::RemoveLast() {
  return Unload(--Numbers->Count);
}

void Stepper::Load(int lane, ParticlePtr particle, BlockRef block) {
  Batch& batch = *Numbers;
  for (int a = 0; a < 3; ++a)
    batch.Position[a][lane] = particle->Position[a];
  batch.Time[lane] = particle->Time;
  batch.Length[lane] = particle->Length;
  batch.Steps[lane] = particle->Steps;
  batch.StepSize[lane] = particle->StepSize;
  batch.LandingStep[lane] = particle->LandingStep;
  batch.Sign[lane] = particle->IsBackward() ? -1 : 1;
  batch.Home[lane] = particle->Home;
  if (const std::vector<double>& times = Trace.Window.Times; !times.empty())
    SetLeg(lane, std::upper_bound(times.begin() + 1, times.end() - 1, particle->Time) -
                     times.begin() - 1);
  for (int stage = 0; stage < MostStages; ++stage)
    Assign(Kept[stage], lane, stage < particle->Stage);
  for (int stage = 0; stage < particle->Stage; ++stage)
    for (int c = 0; c < 3; ++c)
      batch.Samples[stage][c][lane] = particle->Samples[stage][c];
  Assign(Begun, lane, particle->Begun);
  Assign(Fresh, lane, particle->Fresh);
  Assign(Landing, lane, particle->LandingStep > 0);
  Active |= Bit(lane);
  Particles[lane] = std::move(particle);
  Foreseen[lane] = -1;
  Hold(lane, std::move(block));
}

ParticlePtr Stepper::Unload(int lane) {
  const Batch& batch = *Numbers;
  Particle& particle = *Particles[lane];
  for (int a = 0; a < 3; ++a)
    particle.Position[a] = batch.Position[a][lane];
  particle.Time = batch.Time[lane];
  particle.Length = batch.Length[lane];
  particle.Steps = batch.Steps[lane];
  particle.StepSize = batch.StepSize[lane];
  particle.LandingStep = batch.LandingStep[lane];
  particle.Home = batch.Home[lane];
  particle.Begun = (Begun & Bit(lane)) != 0;
  particle.Fresh = (Fresh & Bit(lane)) != 0;
  // One that has not been swept since it came still has the stages that it brought.
  if ((Kept[0] & Bit(lane)) == 0)
    particle.Stage = 0;
  Active &= ~Bit(lane);
  Held[lane].reset();
  return std::move(Particles[lane]);
}

void Stepper::Hold(int lane, BlockRef block) {
  Holding& holding = Numbers->Blocks[lane];
  holding.Cells = {};
  Numbers->KnownCell[0][lane] = -1;
  if (block) {
    const View view = block->Component(0);
    holding.Cells = CellsOf(view.Extent);
    for (int a = 0; a < 3; ++a)
      holding.Strides[a] = view.Extent.Size(a) > 1 ? view.Strides[a] : 0;
    holding.Data = {view.Data, block->Later};
  }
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

Index3 Stepper::CellOf(int lane) const {
  const auto along = [&](int a) { return static_cast<Index>(Numbers->Cell[a][lane]); };
  return {along(0), along(1), along(2)};
}

void Stepper::Enter(int lane, int stage) {
  Batch& batch = *Numbers;
  Holding& holding = batch.Blocks[lane];
  const Index3 cell = CellOf(lane);
  if (!holding.Cells.Holds(cell)) {
    const BlockId id = Blocks.BlockOfCell(cell) + batch.Leg[lane] * Blocks.Count();
    BlockRef block = Find(id);
    if (!block)
      return WaitFor(id, lane, stage);
    Hold(lane, std::move(block));
  }
  holding.Offset = Dot(cell - holding.Cells.Lo, holding.Strides);
  for (int a = 0; a < 3; ++a)
    batch.KnownCell[a][lane] = batch.Cell[a][lane];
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

void Stepper::Stop(int lane, Reason why) {
  const ParticlePtr particle = Unload(lane);
  Finished.push_back(
      {particle->Id, why, particle->Begun, Numbers->SquareSpeed[lane] == 0, particle->Path});
}

/// An adaptive line closes in on a boundary or a coast, down to its smallest step.
void Stepper::Shorten(int lane, int stage, Reason why) {
  double& size = Numbers->StepSize[lane];
  if (stage == 0 || !Trace.Adaptive || size <= Trace.SmallestStep || (Landing & Bit(lane)) != 0)
    return Stop(lane, why);
  size = std::max(size / 4, Trace.SmallestStep);
  Active &= ~Bit(lane);
  Retrying |= Bit(lane);
}

void Stepper::Sample(int stage) {
  Batch& batch = *Numbers;
  const FlowDomain& domain = Trace.Domain;
  if (domain.ReachesPole && stage == 0)
    FindPolar(batch, Active);
  else if (domain.ReachesPole)
    MoveOnPolarMap(batch, Trace.Scheme.A[stage], stage, batch.Polar & Active);
  Lanes outside = Run.Locate(Trace, batch, stage, Active) & Active;
  if (Search)
    outside |= Search->Locate(batch, stage, Active & ~outside);
  ForEachLane(outside, [&](int lane) { Shorten(lane, stage, Reason::OutOfDomain); });
  const Lanes moved = Run.FindMoved(batch) & Active & ~Kept[stage];
  ForEachLane(moved, [&](int lane) { Enter(lane, stage); });
  Run.Gather(Trace, batch, moved & Active);
  Run.Interpolate(Trace, batch, stage, Active & ~Kept[stage]);
  if (stage == 0 && Trace.IsSteady())
    Run.BeginStep(Trace, batch);
  ForEachLane(Run.Differentiate(Trace, batch, stage) & Active,
              [&](int lane) { Shorten(lane, stage, Reason::InvalidValue); });
  if (stage == 0 && !Trace.IsSteady())
    Planned = Run.BeginLegStep(Trace, batch);
  if (domain.ReachesPole)
    TurnToPolarMap(batch, stage, batch.Polar & Active);
}

Lanes Stepper::Puncture(Lanes& accepted, Lanes overshot) {
  Lanes punctured = 0;
  ForEachLane(accepted, [&](int lane) {
    const Section::Finding finding = Plane->Examine(*Numbers, lane, *Particles[lane]);
    if (finding == Section::Finding::TryAgain) {
      accepted &= ~Bit(lane);
      Landing |= Bit(lane);
    } else if (finding == Section::Finding::Puncture) {
      punctured |= Bit(lane);
      // A limit that comes sooner is still to be landed on.
      if ((overshot & Bit(lane)) == 0) {
        Numbers->LandingStep[lane] = 0;
        Landing &= ~Bit(lane);
      }
    }
  });
  return punctured;
}

void Stepper::Conclude() {
  Batch& batch = *Numbers;
  if (Trace.Domain.ReachesPole)
    MoveOnPolarMap(batch, Trace.Scheme.B, Trace.Scheme.Stages, batch.Polar & Active);
  const StepOutcome outcome = Run.EndStep(Trace, batch);
  // A tick that is cut short by the section is still to be finished.
  const Lanes whole = Planned.Whole & ~(Trace.IsSteady() ? 0 : Landing);
  Lanes accepted = Active & (~outcome.Inaccurate | Landing);
  const Lanes punctured = Plane ? Puncture(accepted, outcome.Overshot) : 0;
  ForEachLane(accepted & (outcome.Overshot | Landing), [&](int lane) {
    const bool landed = Land(Trace, batch, lane, *Particles[lane]);
    Assign(accepted, lane, landed);
    Assign(Landing, lane, !landed);
  });
  Run.Commit(Trace, batch, Active & ~Landing, accepted, accepted & whole);
  Fresh = accepted & (Plane ? punctured : whole | outcome.Overshot);
  Steps += __builtin_popcountll(accepted);
  ForEachLane(accepted & Planned.Last, [&](int lane) {
    if (batch.Time[lane] >= batch.LegEnd[lane] && batch.Time[lane] < Trace.TimeLimit)
      EndLeg(lane);
  });
}

void Stepper::SetLeg(int lane, Index leg) {
  Numbers->Leg[lane] = leg;
  Numbers->LegStart[lane] = Trace.Window.Times[leg];
  Numbers->LegEnd[lane] = Trace.Window.Times[leg + 1];
}

void Stepper::EndLeg(int lane) {
  const Batch& batch = *Numbers;
  if (batch.LegEnd[lane] < Trace.Window.Times.back()) {
    SetLeg(lane, batch.Leg[lane] + 1);
    return Hold(lane, nullptr);
  }
  ParticleState& state = Paused.emplace_back(*Unload(lane));
  for (int a = 0; a < 3; ++a)
    state.Pace[a] =
        static_cast<float>(std::abs(batch.Slope[0][a][lane] * batch.InverseWidth[a][lane]));
}

void Stepper::Sweep() {
  Batch& batch = *Numbers;
  Sample(0);
  Begun |= Active;
  Records.Record(batch, Particles.data(), Active & Fresh);
  Fresh = 0;
  ForEachLane(Run.FindStopped(Trace, batch) & Active,
              [&](int lane) { Stop(lane, WhyStopped(Trace, batch, lane)); });
  for (int stage = 1; stage < Trace.Scheme.Stages && Active != 0; ++stage)
    Sample(stage);
  Conclude();
  Active |= std::exchange(Retrying, 0);
  Kept = {};
  CloseGaps();
}

void Stepper::CloseGaps() {
  const int count = __builtin_popcountll(Active);
  for (int last = Numbers->Count - 1; last >= count; --last)
    if ((Active & Bit(last)) != 0) {
      const int gap = __builtin_ctzll(~Active);
      BlockRef block = Held[last];
      Load(gap, Unload(last), std::move(block));
      for (int a = 0; a < 3; ++a)
        Numbers->Slope[0][a][gap] = 0;
    }
  Numbers->Count = count;
}

void Stepper::LookAhead() {
  if (!Trace.IsSteady() || Trace.Domain.Grid->Cells())
    return;
  const Batch& batch = *Numbers;
  ForEachLane(Active & ~batch.Polar, [&](int lane) {
    Vector3 heading{};
    double fastest = 0;
    for (int a = 0; a < 3; ++a) {
      heading[a] = batch.Slope[0][a][lane] * batch.InverseWidth[a][lane];
      fastest = std::max(fastest, std::abs(heading[a]));
    }
    if (!(fastest > 0))
      return;
    // A quarter of a block on: further, and curved paths make the guess wrong too often.
    Index3 cell = CellOf(lane);
    for (int a = 0; a < 3; ++a) {
      const Index cells = Blocks.Cells(a);
      cell[a] += static_cast<Index>(heading[a] / fastest * static_cast<double>(Blocks.Edge[a]) / 4);
      cell[a] = Trace.Domain.Axes[a].Period > 0 ? (cell[a] % cells + cells) % cells
                                                : std::clamp<Index>(cell[a], 0, cells - 1);
    }
    const BlockId id = Blocks.BlockOfCell(cell);
    if (id != Held[lane]->Id && id != std::exchange(Foreseen[lane], id) && !Source.IsResident(id))
      Guesses.push_back(id);
  });
}

} // namespace sluice
