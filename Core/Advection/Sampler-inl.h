// Finds cells and interpolates in them. Included by Kernels.cxx alone, once per CPU type.

#include "Core/Advection/Simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sluice::HWY_NAMESPACE {

/// A particle seldom leaves its cell, and then mostly for the next one.
HWY_INLINE void FindCell(const SpaceAxis& axis, int a, Batch& batch, int lane) {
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

template <bool Uniform>
HWY_INLINE Lanes LocateAlong(const Problem& problem, int a, Batch& batch, int stage, Lanes active) {
  const SpaceAxis& axis = problem.Where.Axes[a];
  const Doubles first = All(axis.Points.front());
  const Doubles last = All(axis.Points.back());
  const Doubles lastCell = All(static_cast<double>(axis.Cells() - 1));
  const Doubles perCell =
      All(static_cast<double>(axis.Cells()) / (axis.Points.back() - axis.Points.front()));
  const double period = axis.Period;
  const Tableau::Row weights = problem.Scheme.A[stage];
  const int count = batch.Count;
  Lanes inside = 0;
  Lanes settled = 0;
  for (int i = 0; i < count; i += Width()) {
    Doubles x = Get(batch.Position[a], i);
    if (stage > 0)
      x = hn::MulAdd(Get(batch.Step, i), Combine(weights, stage, batch, a, i), x);
    if (period > 0) {
      x = hn::NegMulAdd(hn::Floor((x - first) / All(period)), All(period), x);
      x = hn::IfThenElse(x < first, first, hn::IfThenElse(x > last, last, x));
    }
    Put(x, batch.Probe[a], i);
    inside |= ToLanes(hn::And(x >= first, x <= last), i);
    if constexpr (Uniform) {
      const Doubles place = (x - first) * perCell;
      const Doubles cell = hn::Min(hn::Floor(place), lastCell);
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

Lanes Locate(const Problem& problem, Batch& batch, int stage, Lanes active) {
  Lanes outside = 0;
  for (int a = 0; a < 3; ++a)
    if (const SpaceAxis& axis = problem.Where.Axes[a]; !axis.IsFlat())
      outside |= axis.Uniform ? LocateAlong<true>(problem, a, batch, stage, active)
                              : LocateAlong<false>(problem, a, batch, stage, active);
  return outside;
}

Lanes Address(const Problem& /*problem*/, Batch& batch) {
  const hn::RebindToSigned<Tag> integers;
  // Added to a whole number, this leaves it in the low bits: AVX2 has no such conversion.
  const Doubles shift = All(0x1p52);
  const int count = batch.Count;
  Lanes held = 0;
  for (int i = 0; i < count; i += Width()) {
    Doubles offset = shift;
    Truths within = shift == shift;
    for (int a = 0; a < 3; ++a) {
      const Doubles cell = Get(batch.Cell[a], i);
      const Doubles lo = Get(batch.BlockLo[a], i);
      within = hn::And(within, hn::And(cell >= lo, cell < Get(batch.BlockHi[a], i)));
      offset = hn::MulAdd(cell - lo, Get(batch.BlockStride[a], i), offset);
    }
    hn::Store(hn::BitCast(integers, offset) - hn::BitCast(integers, shift), integers,
              batch.Offset + i);
    held |= ToLanes(within, i);
  }
  return ~held;
}

/// Here a vector holds one point's components, not one number of many particles: a corner is
/// then one load, where gathering would take one per component.
template <typename Stored, bool ZeroInvalid>
HWY_INLINE void InterpolateAs(Batch& batch, int stage, Lanes lanes) {
  const hn::CappedTag<double, 4> d;
  using Point = hn::Vec<decltype(d)>;
  const auto load = [d](const std::byte* at) HWY_ATTR {
    Point point;
    if constexpr (std::is_same_v<Stored, float>)
      point = hn::PromoteTo(
          d, hn::LoadU(hn::Rebind<float, decltype(d)>(), reinterpret_cast<const float*>(at)));
    else
      point = hn::LoadU(d, reinterpret_cast<const double*>(at));
    return ZeroInvalid ? hn::IfThenElseZero(hn::IsFinite(point), point) : point;
  };
  const auto mix = [](Point a, Point b, Point share)
                       HWY_ATTR { return hn::MulAdd(b - a, share, a); };
  const Index next = batch.PointBytes;
  for (; lanes != 0; lanes &= lanes - 1) {
    const int lane = __builtin_ctzll(lanes);
    const Index row = batch.RowBytes[lane];
    const Index layer = batch.LayerBytes[lane];
    const Point x = hn::Set(d, batch.Fraction[0][lane]);
    const Point y = hn::Set(d, batch.Fraction[1][lane]);
    const Point z = hn::Set(d, batch.Fraction[2][lane]);
    const auto edge = [&](const std::byte* at)
                          HWY_ATTR { return mix(load(at), load(at + next), x); };
    const auto face = [&](const std::byte* at)
                          HWY_ATTR { return mix(edge(at), edge(at + row), y); };
    for (std::size_t component = 0; component < 3; component += hn::Lanes(d)) {
      const std::byte* corner =
          batch.BlockData[lane] + batch.Offset[lane] + component * sizeof(Stored);
      hn::Store(mix(face(corner), face(corner + layer), z), d,
                batch.Samples[stage][lane] + component);
    }
  }
}

void Interpolate(const Problem& problem, Batch& batch, int stage, Lanes lanes) {
  const bool zero = problem.Settings.Invalid == InvalidRule::Zero;
  if (problem.Type == Precision::Single)
    return zero ? InterpolateAs<float, true>(batch, stage, lanes)
                : InterpolateAs<float, false>(batch, stage, lanes);
  return zero ? InterpolateAs<double, true>(batch, stage, lanes)
              : InterpolateAs<double, false>(batch, stage, lanes);
}

} // namespace sluice::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
