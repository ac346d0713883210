#include "Core/Advection/Integration/Stepper.h"

#include "Core/Advection/Evaluators/LinearColumn.h"
#include "Core/Advection/Evaluators/Poles.h"
#include "Core/Advection/Integration/Termination.h"

namespace sluice {

Stepper::Stepper(const IntegrationContext& context, const RecordLayout& layout, BlockSource& source,
                 Arena& arena)
    : Trace(context), Source(source), Blocks(source.GetBlocking()), Records(context, layout, arena),
      Search(context.Domain.Grid->MakeSearch(context.Domain)) {
  if (context.Settings.Record == Recording::Punctures || context.Settings.MaximumPunctures > 0)
    Plane.emplace(context);
  Numbers->Prepare(context.Domain);
  if (context.Domain.Fluxes)
    Fluxes.emplace(context, *Numbers);
  if (context.Domain.Mesh)
    Mesh.emplace(context, *Numbers);
  if (context.Domain.Layers)
    Layers.emplace(context, *Numbers);
  if (context.Window.Drift.IsActive())
    Drifting.emplace(context, *Numbers, Fluxes ? &*Fluxes : nullptr, Layers ? &*Layers : nullptr);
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
  Assign(Doomed, lane, particle->Fate != Reason());
  Assign(Inshore, lane, particle->Inshore || (!particle->Begun && Trace.Settings.StartsInshore));
  if (Fluxes)
    Fluxes->Load(lane, *particle);
  else if (Layers)
    Layers->Load(lane, *particle);
  else if (Trace.Domain.Heights)
    SetWidth(batch, 2, lane, particle->Thickness);
  for (int a = 0; a < 3 && Mesh; ++a)
    SetWidth(batch, a, lane, particle->Thickness);
  if (Mesh)
    Mesh->SetLastPlace(lane, particle->Inner);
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
  particle.Inshore = (Inshore & Bit(lane)) != 0;
  particle.Thickness = batch.CellHi[2][lane];
  if (Fluxes)
    Fluxes->Unload(lane, particle);
  else if (Layers)
    Layers->Unload(lane, particle);
  else if (Mesh)
    particle.Inner = Mesh->LastPlaceOf(lane);
  // One that has not been swept since it came still has the stages that it brought.
  if ((Kept[0] & Bit(lane)) == 0)
    particle.Stage = 0;
  Active &= ~Bit(lane);
  Held[lane].reset();
  return std::move(Particles[lane]);
}

void Stepper::Stop(int lane, Reason why) {
  const ParticlePtr particle = Unload(lane);
  Finished.push_back({particle->Id, why, particle->Begun, Numbers->SquareSpeed[lane] == 0,
                      particle->Path, particle->Born});
}

/// An adaptive line closes in on a boundary or a coast, down to its smallest step.
void Stepper::Shorten(int lane, int stage, Reason why) {
  // A jump onto land, or out of a mesh, is not taken, which keeps a cloud even up to the coast.
  if (auto& before = Particles[lane]->Before; before && (why != Reason::OutOfDomain || Mesh)) {
    for (const int a : {0, 1})
      Numbers->Position[a][lane] = (*before)[a];
    before.reset();
    Active &= ~Bit(lane);
    Reverted |= Bit(lane);
    return;
  }
  double& size = Numbers->StepSize[lane];
  if (stage == 0 || !Trace.Adaptive || size <= Trace.SmallestStep || (Landing & Bit(lane)) != 0)
    return Stop(lane, why);
  size = std::max(size / 4, Trace.SmallestStep);
  Active &= ~Bit(lane);
  Retrying |= Bit(lane);
}

void Stepper::Doom(int lane, std::optional<Reason> why) {
  if (Reason& fate = Particles[lane]->Fate; why && fate == Reason())
    fate = *why;
  if (Particles[lane]->Fate == Reason())
    return;
  Doomed |= Bit(lane);
  Fresh |= Trace.Settings.Record == Recording::Punctures ? 0 : Bit(lane);
}

void Stepper::Begin() {
  Batch& batch = *Numbers;
  for (Lanes moved = Active; moved != 0; moved |= std::exchange(Reverted, 0), Active |= moved) {
    Sample(0);
    moved = 0;
    ForEachLane(Trace.Window.Drift.Diffuses() ? Active & ~Kept[0] : 0, [&](int lane) {
      Particle& particle = *Particles[lane];
      if (particle.Before && !batch.Mesh && !LinearColumn(Trace, batch, lane).IsAtSea())
        return Shorten(lane, 0, Reason::InvalidValue);
      particle.Before.reset();
      if (particle.Undiffused == 0)
        return;
      particle.Inshore = (Inshore & Bit(lane)) != 0;
      const Index3 home = batch.Home[lane];
      Drifting->Diffuse(lane, particle);
      Doom(lane, std::nullopt);
      moved |= Bit(lane);
      Unread |= home != batch.Home[lane] ? Bit(lane) : 0;
    });
  }
  ForEachLane(Drifting ? Active : 0,
              [&](int lane) { Drifting->SetHorizon(lane, *Particles[lane]); });
  ForEachLane(Layers && !Trace.IsSteady() ? Active : 0, [&](int lane) {
    batch.Horizon[lane] =
        std::min(Drifting ? batch.Horizon[lane] : INFINITY, Layers->TurnOfTide(lane));
  });
  Planned = Trace.IsSteady() ? LegSteps{0, ~Lanes{0}} : Run.BeginLegStep(Trace, batch);
  if (Fluxes)
    Run.BeginFluxStep(Trace, batch, Planned);
  if (Trace.Domain.ReachesPole)
    TurnToPolarMap(batch, 0, batch.Polar & Active);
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
  const StepOutcome outcome =
      Fluxes ? Run.EndFluxStep(Trace, batch, Active, Planned) : Run.EndStep(Trace, batch);
  // A tick that is cut short by the section is still to be finished.
  const Lanes whole = Planned.Whole & ~(Trace.IsSteady() ? 0 : Landing);
  Lanes accepted = Active & (~outcome.Inaccurate | Landing);
  const Lanes punctured = Plane ? Puncture(accepted, outcome.Overshot) : 0;
  ForEachLane(accepted & (outcome.Overshot | Landing), [&](int lane) {
    const bool landed = Land(Trace, batch, lane, *Particles[lane]);
    Assign(accepted, lane, landed);
    Assign(Landing, lane, !landed);
  });
  // A flow into a closed face slows down for ever.
  ForEachLane(Fluxes && Trace.IsSteady() ? accepted & ~Fluxes->Unsettled() & ~outcome.Overshot : 0,
              [&](int lane) {
                if (batch.NextLength[lane] == batch.Length[lane])
                  Doom(lane, Reason::Stagnation);
              });
  Run.Commit(Trace, batch, Active & ~Landing, accepted, accepted & whole);
  Fresh = accepted &
          (Trace.Settings.Record == Recording::Punctures ? punctured : whole | outcome.Overshot);
  Steps += __builtin_popcountll(accepted);
  Arrive(accepted, accepted & punctured);
  ForEachLane(accepted & Planned.Last, [&](int lane) {
    if (batch.Time[lane] >= batch.LegEnd[lane] && batch.Time[lane] < Trace.TimeLimit)
      EndLeg(lane);
  });
}

void Stepper::Arrive(Lanes accepted, Lanes punctured) {
  if (Layers)
    Layers->NoteMoves(accepted);
  ForEachLane(Fluxes ? accepted & Fluxes->Unsettled() : 0, [&](int lane) {
    Doom(lane, Fluxes->Arrive(lane, *Particles[lane]));
    Unread |= Bit(lane);
  });
  ForEachLane(Drifting ? accepted : 0, [&](int lane) {
    if (Drifting->Age(lane, *Particles[lane]) && Trace.Settings.Record != Recording::Punctures)
      Fresh |= Bit(lane);
    Doom(lane, std::nullopt);
  });
  ForEachLane(punctured, [&](int lane) {
    if (++Particles[lane]->Punctures == Trace.Settings.MaximumPunctures)
      Doom(lane, Reason::OutOfPunctures);
    if (Trace.Settings.StepsPerPuncture)
      Numbers->Steps[lane] = 0;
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
  Begin();
  Begun |= Active;
  Records.Record(batch, Particles.data(), Active & Fresh);
  Fresh = 0;
  ForEachLane(Doomed & Active, [&](int lane) { Stop(lane, Particles[lane]->Fate); });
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
  if (!Trace.IsSteady() || Trace.Domain.Grid->SearchedAxes > 0 || Fluxes)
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
    Index3 cell = batch.CellOf(lane);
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
