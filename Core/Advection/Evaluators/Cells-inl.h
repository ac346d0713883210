// Finds cells. Included by Kernels.cxx alone, once per CPU
// type.

#include "Core/Advection/Integration/Simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sluice::HWY_NAMESPACE {

/// A particle seldom leaves its cell, and then mostly for the next one.
HWY_INLINE void FindCell(const DomainAxis& axis, int a, Batch& batch, int lane) {
  const double x = batch.Probe[a][lane];
  const double* points = axis.Points.data();
  const Index last = axis.Cells() - 1;
  Index cell = std::clamp<Index>(
      static_cast<Index>(batch.Cell[a][lane]) + (x < batch.CellLo[a][lane] ? -1 : 1), 0, last);
  if (x < points[cell] || x >= points[cell + 1])
    cell = std::upper_bound(points + 1, points + last + 1, x) - points - 1;
  batch.Cell[a][lane] = static_cast<double>(cell);
  batch.CellLo[a][lane] = points[cell];
  batch.CellHi[a][lane] = points[cell + 1];
  batch.InverseWidth[a][lane] = 1 / (points[cell + 1] - points[cell]);
}

/// `Plain` promises that the stage follows from one slope, and that nothing wraps or is polar.
template <bool Uniform, bool Plain>
HWY_INLINE Lanes LocateAlong(const IntegrationContext& context, int a, Batch& batch, int stage,
                             Lanes active) {
  const DomainAxis& axis = context.Domain.Axes[a];
  const Doubles first = All(axis.Points.front());
  const Doubles last = All(axis.Points.back());
  const Doubles lastCell = All(static_cast<double>(axis.Cells() - 1));
  const Doubles perCell = All(context.CellsPerUnit[a]);
  const double period = Plain ? 0 : axis.Period;
  const Weights& weights = context.ToStage[stage];
  const Doubles weight = All(weights.Values[0]);
  const double* slope = batch.Slope[weights.Stages[0]][a];
  // Where the top and the bottom reflect, a stage may lie a little beyond them.
  const bool unbounded = a == 2 && context.Window.Drift.MixesVertically() && stage > 0;
  const Doubles least = All(unbounded ? -INFINITY : axis.Reach[0]);
  const Doubles most = All(unbounded ? INFINITY : axis.Reach[1]);
  const Lanes polar = !Plain && a < 2 && stage > 0 ? batch.Polar : 0;
  const int count = batch.Count;
  Lanes inside = 0;
  Lanes settled = 0;
  for (int i = 0; i < count; i += Width()) {
    Doubles x = Get(batch.Position[a], i);
    if (stage > 0)
      x = hn::MulAdd(Get(batch.Step, i),
                     Plain ? weight * Get(slope, i) : Combine(weights, batch, a, i), x);
    if (polar != 0)
      x = hn::IfThenElse(FromLanes(polar, i), Get(batch.PolarPoint[a], i), x);
    if (period > 0) {
      x = hn::NegMulAdd(hn::Floor((x - first) / All(period)), All(period), x);
      x = hn::IfThenElse(x < first, first, hn::IfThenElse(x > last, last, x));
    }
    Put(x, batch.Probe[a], i);
    inside |= ToLanes(hn::And(x >= least, x <= most), i);
    if constexpr (Uniform) {
      const Doubles place = (x - first) * perCell;
      const Doubles cell = hn::Max(hn::Min(hn::Floor(place), lastCell), All(0));
      Put(cell, batch.Cell[a], i);
      Put(place - cell, batch.Fraction[a], i);
    } else {
      settled |= ToLanes(hn::And(x >= Get(batch.CellLo[a], i), x < Get(batch.CellHi[a], i)), i);
    }
  }
  if constexpr (!Uniform) {
    ForEachLane(active & inside & ~settled,
                [&](int lane) HWY_ATTR { FindCell(axis, a, batch, lane); });
    for (int i = 0; i < count; i += Width())
      Put((Get(batch.Probe[a], i) - Get(batch.CellLo[a], i)) * Get(batch.InverseWidth[a], i),
          batch.Fraction[a], i);
  }
  return ~inside;
}

Lanes Locate(const IntegrationContext& context, Batch& batch, int stage, Lanes active) {
  Lanes outside = 0;
  const bool simple = context.ToStage[stage].Count <= 1 && batch.Polar == 0;
  for (int a = 0; a < 3; ++a) {
    const DomainAxis& axis = context.Domain.Axes[a];
    if (axis.IsFlat())
      continue;
    if (simple && axis.Period == 0)
      outside |= axis.Uniform ? LocateAlong<true, true>(context, a, batch, stage, active)
                              : LocateAlong<false, true>(context, a, batch, stage, active);
    else
      outside |= axis.Uniform ? LocateAlong<true, false>(context, a, batch, stage, active)
                              : LocateAlong<false, false>(context, a, batch, stage, active);
  }
  const Doubles share = All(context.ToStage[stage].Sum);
  for (int i = 0; i < batch.Count && !context.IsSteady(); i += Width()) {
    const Doubles start = Get(batch.LegStart, i);
    const Doubles time =
        stage == 0 ? Get(batch.Time, i) : hn::MulAdd(Get(batch.Step, i), share, Get(batch.Time, i));
    Put(hn::Min((time - start) / (Get(batch.LegEnd, i) - start), All(1)), batch.Blend, i);
  }
  return outside;
}

Lanes FindMoved(const Batch& batch) {
  Lanes stayed = 0;
  for (int i = 0; i < batch.Count; i += Width()) {
    const auto same = [&](int a)
                          HWY_ATTR { return Get(batch.Cell[a], i) == Get(batch.KnownCell[a], i); };
    stayed |= ToLanes(hn::And(same(0), hn::And(same(1), same(2))), i);
  }
  return ~stayed;
}

} // namespace sluice::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
