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
  const Doubles least = All(axis.Reach[0]);
  const Doubles most = All(axis.Reach[1]);
  const Lanes polar = a < 2 && stage > 0 ? batch.Polar : 0;
  const int count = batch.Count;
  Lanes inside = 0;
  Lanes settled = 0;
  for (int i = 0; i < count; i += Width()) {
    Doubles x = Get(batch.Position[a], i);
    if (stage > 0)
      x = hn::MulAdd(Get(batch.Step, i), Combine(weights, stage, batch, a, i), x);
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

Lanes Locate(const Problem& problem, Batch& batch, int stage, Lanes active) {
  Lanes outside = 0;
  for (int a = 0; a < 3; ++a)
    if (const SpaceAxis& axis = problem.Where.Axes[a]; !axis.IsFlat())
      outside |= axis.Uniform ? LocateAlong<true>(problem, a, batch, stage, active)
                              : LocateAlong<false>(problem, a, batch, stage, active);
  const Tableau::Row& weights = problem.Scheme.A[stage];
  const Doubles share = All(std::accumulate(weights.begin(), weights.end(), 0.0));
  for (int i = 0; i < batch.Count && !problem.IsSteady(); i += Width()) {
    const Doubles start = Get(batch.LegStart, i);
    const Doubles time =
        stage == 0 ? Get(batch.Time, i) : hn::MulAdd(Get(batch.Step, i), share, Get(batch.Time, i));
    Put(hn::Min((time - start) / (Get(batch.LegEnd, i) - start), All(1)), batch.Blend, i);
  }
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

/// Each column has a basis of its own, and near a pole they differ by any angle.
HWY_INLINE void MixTurned(const Batch& batch, int lane, double (&columns)[4][4], double* into) {
  for (int corner = 0; corner < 4; ++corner)
    ApplyTurn(batch.Turns[lane][corner], columns[corner][0], columns[corner][1]);
  const auto mix = [](double a, double b, double share) { return a + (b - a) * share; };
  const double x = batch.Fraction[0][lane];
  for (int c = 0; c < 3; ++c)
    into[c] = mix(mix(columns[0][c], columns[1][c], x), mix(columns[2][c], columns[3][c], x),
                  batch.Fraction[1][lane]);
}

/// Here a vector holds one point's components, not one number of many particles: a corner is
/// then one load, where gathering would take one per component.
template <typename Stored, bool ZeroInvalid, bool Steady, bool Turned>
HWY_NOINLINE void InterpolateAs(Batch& batch, int stage, Lanes lanes) {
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
    const auto cube = [&](const std::byte* at) HWY_ATTR {
      return layer == 0 ? face(at) : mix(face(at), face(at + layer), z);
    };
    const auto column = [&](const std::byte* at)
                            HWY_ATTR { return mix(load(at), load(at + layer), z); };
    const auto sample = [&](auto over, Index offset, double* into) HWY_ATTR {
      for (std::size_t component = 0; component < 3; component += hn::Lanes(d)) {
        const Index at = offset + static_cast<Index>(component * sizeof(Stored));
        // At a step of the data, what is invalid at the next does not count yet.
        const double blend = Steady ? 0 : batch.Blend[lane];
        Point value = over((blend == 1 ? batch.LaterData : batch.BlockData)[lane] + at);
        if (blend != 0 && blend != 1)
          value = mix(value, over(batch.LaterData[lane] + at), hn::Set(d, blend));
        hn::Store(value, d, into + component);
      }
    };
    if constexpr (Turned) {
      alignas(32) double columns[4][4];
      for (int corner = 0; corner < 4; ++corner)
        sample(column, batch.Offset[lane] + corner % 2 * next + corner / 2 * row, columns[corner]);
      MixTurned(batch, lane, columns, batch.Samples[stage][lane]);
    } else {
      sample(cube, batch.Offset[lane], batch.Samples[stage][lane]);
    }
  }
}

template <typename Stored, bool ZeroInvalid>
HWY_INLINE void InterpolateIn(const Problem& problem, Batch& batch, int stage, Lanes lanes) {
  if (problem.Where.Turns())
    return problem.IsSteady()
               ? InterpolateAs<Stored, ZeroInvalid, true, true>(batch, stage, lanes)
               : InterpolateAs<Stored, ZeroInvalid, false, true>(batch, stage, lanes);
  return problem.IsSteady() ? InterpolateAs<Stored, ZeroInvalid, true, false>(batch, stage, lanes)
                            : InterpolateAs<Stored, ZeroInvalid, false, false>(batch, stage, lanes);
}

void Interpolate(const Problem& problem, Batch& batch, int stage, Lanes lanes) {
  const bool zero = problem.Settings.Invalid == InvalidRule::Zero;
  if (problem.Type == Precision::Single)
    return zero ? InterpolateIn<float, true>(problem, batch, stage, lanes)
                : InterpolateIn<float, false>(problem, batch, stage, lanes);
  return zero ? InterpolateIn<double, true>(problem, batch, stage, lanes)
              : InterpolateIn<double, false>(problem, batch, stage, lanes);
}

} // namespace sluice::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
