#include "Core/Advection/Drift/Drift.h"

#include "Core/Advection/Evaluators/LinearColumn.h"
#include "Core/Advection/Evaluators/Poles.h"

namespace sluice {

Drift::Drift(const IntegrationContext& context, Batch& batch, FluxMotion* fluxes,
             const LayerSampler* layers)
    : Trace(context), Domain(context.Domain), Settings(context.Window.Drift), Numbers(batch),
      Fluxes(fluxes), Layers(layers) {
  if (context.Window.Added)
    Added.emplace(context);
}

Lanes Drift::AddToSlopes(int stage, Lanes lanes) {
  Batch& batch = Numbers;
  auto& slopes = batch.Slope[stage];
  // The kernels of fluxes have the settling.
  ForEachLane(Trace.Settling != 0 && !Fluxes ? lanes : 0,
              [&](int lane) { slopes[2][lane] -= Trace.Settling * batch.Sign[lane]; });
  if (!Added)
    return 0;
  const auto spotOf = [&](int lane) {
    return ColumnMap::Spot{batch.Home[lane], {batch.Fraction[0][lane], batch.Fraction[1][lane], 0}};
  };
  ForEachLane(lanes, [&](int lane) {
    Vector3 place =
        Fluxes ? Domain.Fluxes->Chart.PlaceOf(spotOf(lane)) : ProbeOf(Domain, batch, lane);
    place[2] = Fluxes ? batch.Position[2][lane] : place[2];
    const double start = batch.Time[lane];
    Added->Ask(lane, place, start,
               stage == 0 ? start : start + batch.Step[lane] * Trace.ToStage[stage].Sum);
  });
  const Lanes outside = Added->Sample(lanes, batch.Count);
  ForEachLane(lanes & ~outside, [&](int lane) {
    const Vector3 velocity = Settings.AddedFlowFactor * batch.Sign[lane] * Added->VelocityOf(lane);
    Vector3 slope = Fluxes ? Decompose(velocity, Domain.Fluxes->Compass().TangentsAt(spotOf(lane)))
                           : Domain.MoveOf(ProbeOf(Domain, batch, lane), velocity);
    if (velocity[2] != 0 && Domain.Axes[2].UnitLength > 0) {
      slope[2] = velocity[2] / Domain.Axes[2].UnitLength;
      if (Fluxes && Domain.Fluxes->Vertical != FluxGrid::Motion::Upward)
        slope[2] /= batch.Fluxes->Heights[0][1][4][lane] - batch.Fluxes->Heights[0][0][4][lane];
    }
    for (int a = 0; a < 3; ++a)
      slopes[a][lane] += slope[a] * (Fluxes ? batch.Fluxes->Free[a][lane] : 1);
  });
  return outside;
}

double Drift::WidthAt(int lane) const {
  std::array<double, 2> widths{INFINITY, INFINITY};
  for (const int a : {0, 1})
    if (Fluxes)
      widths[a] = Numbers.Fluxes->Area[lane] / std::hypot(Numbers.Fluxes->Tangents[a][0][lane],
                                                          Numbers.Fluxes->Tangents[a][1][lane]);
    else if (!Domain.Axes[a].IsFlat())
      widths[a] = Domain.Axes[a].UnitLength / Numbers.InverseWidth[a][lane];
  if (Domain.Geographic && !Fluxes)
    widths[0] *= std::max(std::cos(Numbers.Position[1][lane] * RadiansPerDegree), PolarCosine);
  return std::min(widths[0], widths[1]);
}

void Drift::SetHorizon(int lane, const Particle& particle) {
  const double time = Numbers.Time[lane];
  double horizon = Added ? Added->StepAfter(time) : INFINITY;
  if (Settings.MaximumAge > 0)
    horizon = std::min(horizon, particle.Born + Settings.MaximumAge);
  if (Settings.RecordInterval > 0)
    horizon = std::min(horizon, NextRecordOf(particle));
  if (Settings.HorizontalDiffusivity > 0) {
    // No jump may pass over land. The next cell may be narrower than this one.
    const double longest = WidthAt(lane) * (Fluxes ? 0.45 : 0.9);
    horizon =
        std::min(horizon, time + std::max(longest * longest / (6 * Settings.HorizontalDiffusivity),
                                          time * 1e-9));
  }
  Numbers.Horizon[lane] = horizon;
}

bool Drift::Age(int lane, Particle& particle) const {
  const double time = Numbers.Time[lane] * (1 + HorizonTolerance);
  if (Settings.Diffuses())
    particle.Undiffused += Numbers.Step[lane];
  if (Settings.MaximumAge > 0 && time >= particle.Born + Settings.MaximumAge &&
      particle.Fate == Reason())
    particle.Fate = Reason::OutOfAge;
  if (Settings.RecordInterval == 0 || time < NextRecordOf(particle))
    return false;
  ++particle.Intervals;
  return particle.Keeps = true;
}

void Drift::AddLevel(double height, double diffusivity) {
  const double metres = Domain.Axes[2].UnitLength;
  diffusivity = Settings.HasMixingArray ? std::fmax(0, diffusivity * Domain.MixingFactor)
                                        : Settings.VerticalDiffusivity;
  Column.Heights.push_back(height);
  Column.Diffusivities.push_back(diffusivity / (metres * metres));
}

void Drift::MixInCell(int lane, double duration, RandomDraws& draws) {
  const FluxColumn column = Fluxes->ColumnOf(lane);
  const auto [first, end] = column.WetLevels();
  Vector3 inner = Fluxes->InnerOf(lane);
  const double floor = column.FaceAt(first, inner);
  const double surface = column.FaceAt(end, inner);
  const double settling = Settings.SettlingVelocity / Domain.Axes[2].UnitLength;
  if (!Settings.HasMixingArray) {
    AddLevel(floor, 0);
    AddLevel(surface, 0);
    const double z = Column.Walk(Numbers.Position[2][lane], duration, settling, draws);
    const Index level = column.Find(z, {first, end}, inner);
    return Fluxes->Lift(lane, level, std::clamp(inner[2], 0.0, 1.0));
  }
  // The cell's own column, stretched to the depth where the particle is.
  const auto faceOf = [&](Index k) { return column.Now(FluxGrid::Z, {0, 0, k}); };
  const double base = faceOf(first);
  const double stretch = (surface - floor) / (faceOf(end) - base);
  for (Index k = first; k <= end; ++k)
    AddLevel(floor + stretch * (faceOf(k) - base), column.Now(Domain.MixingComponent, {0, 0, k}));
  const double* faces = &Column.Heights[column.Level - first];
  const double z =
      Column.Walk(faces[0] + inner[2] * (faces[1] - faces[0]), duration, settling, draws);
  const std::size_t interval = Column.IntervalOf(z);
  faces = &Column.Heights[interval];
  Fluxes->Lift(lane, first + static_cast<Index>(interval),
               std::fmin(std::fmax((z - faces[0]) / (faces[1] - faces[0]), 0), 1));
}

void Drift::MixOnLevels(int lane, const Particle& particle, double duration, RandomDraws& draws) {
  const LinearColumn column(Trace, Numbers, lane);
  const bool inAll = Trace.Settings.Invalid == InvalidRule::Stop && !particle.Inshore;
  Index first = column.Level + (column.Fraction[2] < 0.5 ? 0 : 1);
  Index last = first;
  while (first > 0 && column.IsValid(first - 1, inAll))
    --first;
  while (last + 1 < Domain.Shape[2] && column.IsValid(last + 1, inAll))
    ++last;
  const bool descends = Domain.Heights && Domain.Heights->Descend;
  for (Index i = 0; i <= last - first; ++i)
    if (const Index k = descends ? last - i : first + i; Settings.HasMixingArray)
      AddLevel(column.HeightOf(k), column.OnLevel(Domain.MixingComponent, k));
    else if (k == first || k == last)
      AddLevel(column.HeightOf(k), 0);
  double& z = Numbers.Position[2][lane];
  // The water goes on above the highest level. A seed may have started below the lowest.
  const bool toSurface =
      last + 1 == Domain.Shape[2] && Domain.Vertical.NearsSurface() && !Domain.Heights;
  if (const double top = toSurface ? 0 : z;
      top > Column.Heights.back() || Column.Heights.size() == 1) {
    Column.Heights.push_back(std::max(top, Column.Heights.back()));
    Column.Diffusivities.push_back(Column.Diffusivities.back());
  }
  Column.Heights[0] = std::min(Column.Heights[0], z);
  z = Column.Walk(z, duration, Settings.SettlingVelocity / Domain.Axes[2].UnitLength, draws);
  // On a level itself, the cell beyond may count, and that may be land.
  const double margin = 1e-9 * (Column.Heights.back() - Column.Heights[0]);
  z = std::clamp(z, Column.Heights[0] + margin, Column.Heights.back() - margin);
}

void Drift::MixInLayers(int lane, double duration, RandomDraws& draws) {
  Layers->ForEachRow(lane, Domain.MixingComponent, [&](double height, double diffusivity) {
    if (Column.Heights.empty() || height > Column.Heights.back())
      AddLevel(height, diffusivity);
  });
  if (double& z = Numbers.Position[2][lane]; Column.Heights.size() > 1)
    z = Column.Walk(std::clamp(z, Column.Heights[0], Column.Heights.back()), duration,
                    Settings.SettlingVelocity / Domain.Axes[2].UnitLength, draws);
}

void Drift::Jump(int lane, const Vector3& metres) {
  const Vector3 from = Numbers.PositionOf(lane);
  Vector3 to = from + Domain.MoveOf(from, metres);
  if (Domain.Geographic && std::abs(from[1]) > PolarLatitude) {
    const Target here = TargetAt(from[0], from[1]);
    to =
        Globe().Locate(Domain.Radius * here.Point + metres[0] * here.East + metres[1] * here.North);
    to[0] = from[0] + std::remainder(to[0] - from[0], 360);
  }
  for (const int a : {0, 1})
    Numbers.Position[a][lane] = to[a];
}

void Drift::Diffuse(int lane, Particle& particle) {
  const double duration = std::exchange(particle.Undiffused, 0);
  RandomDraws draws(Settings.RandomSeed, particle.Id, Numbers.Time[lane]);
  const Vector3 metres =
      JumpFor(Settings.HorizontalDiffusivity, duration) * Vector3{draws.Next(), draws.Next(), 0};
  // It waits on a flat that has fallen dry, or was put on land.
  if (Fluxes   ? !Fluxes->ColumnOf(lane).IsWet({0, 0, Numbers.Home[lane][2]})
      : Layers ? (Layers->Stranded() & Bit(lane)) != 0
               : !Domain.Mesh && !LinearColumn(Trace, Numbers, lane).IsAtSea())
    return;
  Column.Heights.clear();
  Column.Diffusivities.clear();
  if (Settings.MixesVertically() && Fluxes)
    MixInCell(lane, duration, draws);
  else if (Settings.MixesVertically() && Layers)
    MixInLayers(lane, duration, draws);
  else if (Settings.MixesVertically())
    MixOnLevels(lane, particle, duration, draws);
  if (Settings.HorizontalDiffusivity == 0)
    return;
  if (Fluxes) {
    particle.Fate = Fluxes->Jump(lane, metres).value_or(particle.Fate);
  } else {
    particle.Before = {Numbers.Position[0][lane], Numbers.Position[1][lane]};
    Jump(lane, metres);
  }
}

} // namespace sluice
