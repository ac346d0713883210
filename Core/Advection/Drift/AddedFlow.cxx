#include "Core/Advection/Drift/AddedFlow.h"

namespace sluice {
namespace {

TraceSettings WithZeroOnLand() {
  TraceSettings settings;
  settings.Invalid = InvalidRule::Zero;
  return settings;
}

} // namespace

AddedFlow::AddedFlow(const IntegrationContext& first)
    : First(first.Domain), Window(*first.Window.Added),
      Trace(Window.Domain, WithZeroOnLand(), Window.Blocks.GetPrecision(), {Window.Times}),
      Search(Window.Domain.Grid->MakeSearch(Window.Domain)) {
  Numbers->Prepare(Window.Domain);
  if (Window.Domain.Layers)
    Layers.emplace(Trace, *Numbers);
}

double AddedFlow::StepAfter(double time) const {
  const auto next =
      std::upper_bound(Window.Times.begin(), Window.Times.end(), time * (1 + HorizonTolerance));
  return next == Window.Times.end() ? INFINITY : *next;
}

void AddedFlow::Ask(int lane, const Vector3& place, double start, double time) {
  const FlowDomain& own = Window.Domain;
  const auto scaled = [&](int a) {
    return own.Axes[a].IsFlat() ? 0 : place[a] * First.Axes[a].UnitLength / own.Axes[a].UnitLength;
  };
  Vector3 there = own.Geographic ? First.LonLatOf(place) : Vector3{scaled(0), scaled(1), 0};
  // Pressures have no length, and are in the same units.
  there[2] = own.Axes[2].UnitLength == 0 ? place[2] * own.Vertical.Scale / First.Vertical.Scale
                                         : scaled(2);
  there[2] = std::clamp(there[2], own.Axes[2].Points.front(), own.Axes[2].Points.back());
  there = own.Admit(there);
  Batch& batch = *Numbers;
  for (int a = 0; a < 3; ++a)
    batch.Position[a][lane] = there[a];
  const std::vector<double>& times = Window.Times;
  const Index leg =
      std::upper_bound(times.begin() + 1, times.end() - 1, start * (1 + HorizonTolerance)) -
      times.begin() - 1;
  if (std::exchange(batch.Leg[lane], leg) != leg)
    batch.KnownCell[0][lane] = -1;
  batch.LegStart[lane] = times[leg];
  batch.LegEnd[lane] = times[leg + 1];
  batch.Time[lane] = std::max(time, times[leg]);
}

Lanes AddedFlow::Locate(Lanes lanes) {
  Batch& batch = *Numbers;
  Lanes outside = Run.Locate(Trace, batch, 0, lanes) & lanes;
  if (!Search)
    return outside;
  outside |= Search->Locate(batch, 0, lanes & ~outside);
  // A search starts where the lane's last particle was. On an edge, that must not choose the cell.
  Lanes onEdges = 0;
  ForEachLane(lanes & ~outside, [&](int lane) {
    for (int a = 0; a < Window.Domain.Grid->SearchedAxes; ++a)
      if (std::abs(batch.Fraction[a][lane] - 0.5) > 0.5 - 1e-8) {
        onEdges |= Bit(lane);
        batch.Home[lane] = NoCell;
      }
  });
  return outside | Search->Locate(batch, 0, onEdges);
}

void AddedFlow::Hold(int lane, BlockId id, BlockRef& block) {
  id += Numbers->Leg[lane] * Window.Blocks.GetBlocking().Count();
  if (!block || block->Id != id) {
    block.reset();
    block = Window.Blocks.Find(id);
  }
  if (!block)
    block = Window.Blocks.Fetch(id, [](BlockId) { return 0; }).front();
  Numbers->Blocks[lane].Take(*block, {});
}

Lanes AddedFlow::SampleInLayers(Lanes lanes) {
  Batch& batch = *Numbers;
  Run.Locate(Trace, batch, 0, lanes);
  Lanes outside = 0;
  BlockRef block;
  ForEachLane(lanes, [&](int lane) {
    batch.Home[lane] = NoCell;
    if (!Layers->Start(lane)) {
      outside |= Bit(lane);
      return;
    }
    Hold(lane, Layers->PatchOf(lane), block);
    Layers->Locate(lane, 0, false);
    for (int c = 0, failed = Layers->Sample(lane, 0, true, false).has_value(); c < 3 && failed; ++c)
      batch.Samples[0][c][lane] = 0;
  });
  return outside;
}

Lanes AddedFlow::Sample(Lanes lanes, int count) {
  Batch& batch = *Numbers;
  batch.Count = count;
  if (Layers)
    return SampleInLayers(lanes);
  const Lanes outside = Locate(lanes);
  const Blocking& blocking = Window.Blocks.GetBlocking();
  BlockRef block;
  ForEachLane(Run.FindMoved(batch) & lanes & ~outside, [&](int lane) {
    Hold(lane, blocking.BlockOfCell(batch.CellOf(lane)), block);
    batch.Know(lane);
    Run.Gather(Trace, batch, Bit(lane));
  });
  Run.Interpolate(Trace, batch, 0, lanes & ~outside);
  return outside;
}

Vector3 AddedFlow::VelocityOf(int lane) const {
  Vector3 velocity{};
  for (int a = 0; a < 3; ++a)
    if (const DomainAxis& axis = Window.Domain.Axes[a]; axis.Rate != 0)
      velocity[a] = Numbers->Samples[0][axis.Component][lane] * axis.Rate * axis.UnitLength;
  return velocity;
}

} // namespace sluice
