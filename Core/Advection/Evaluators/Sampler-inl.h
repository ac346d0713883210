// Interpolates in cells. Included by Kernels.cxx alone, once per CPU type.

#include "Core/Advection/Integration/Simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sluice::HWY_NAMESPACE {

/// Asks for the rows that a lane will need next if it keeps its heading along y or z.
HWY_INLINE void PrefetchAhead(const Batch& batch, int lane, int end) {
  const Holding& block = batch.Blocks[lane];
  const Index last = Dot(block.Cells.Shape(), block.Strides);
  for (const int a : {1, 2}) {
    const Index ahead = block.Offset + (batch.Slope[0][a][lane] > 0 ? 2 : -1) * block.Strides[a];
    for (const Index across : {Index{0}, block.Strides[3 - a]})
      __builtin_prefetch(block.Data[end] + std::clamp<Index>(ahead + across, 0, last), 0, 2);
  }
}

template <typename Stored, bool ZeroInvalid>
HWY_NOINLINE void GatherAs(Batch& batch, Lanes lanes, int ends) {
  // All rows are asked for first, since the stores of a few lanes fill the processor's queues.
  ForEachLane(lanes, [&](int lane) HWY_ATTR {
    const Holding& block = batch.Blocks[lane];
    for (int end = 0; end < ends; ++end)
      for (const int corner : {0, 2, 4, 6})
        PrefetchLine(block.Data[end] + block.OffsetOf(corner));
  });
  ForEachLane(lanes, [&](int lane) HWY_ATTR {
    const Holding block = batch.Blocks[lane];
    for (int end = 0; end < ends; ++end) {
      PrefetchAhead(batch, lane, end);
      for (int corner = 0; corner < 8; ++corner) {
        // A block's padding lets a third component be read where there are two. It is junk.
        const auto* point =
            reinterpret_cast<const Stored*>(block.Data[end] + block.OffsetOf(corner));
        for (int c = 0; c < 3; ++c)
          batch.Corners[end][c][corner][lane] =
              ZeroInvalid && !std::isfinite(point[c]) ? 0 : point[c];
      }
    }
  });
}

void Gather(const IntegrationContext& context, Batch& batch, Lanes lanes) {
  const bool zero = context.Settings.Invalid == InvalidRule::Zero;
  const auto gather = context.Type == Precision::Single
                          ? (zero ? GatherAs<float, true> : GatherAs<float, false>)
                          : (zero ? GatherAs<double, true> : GatherAs<double, false>);
  gather(batch, lanes, context.IsSteady() ? 1 : 2);
}

HWY_INLINE Doubles Mix(Doubles a, Doubles b, Doubles share) {
  return hn::MulAdd(b - a, share, a);
}

/// `over` gives the value from the corners at one end of the leg.
template <bool Steady, typename Over>
HWY_INLINE Doubles MixInTime(const Batch& batch, int component, int i, const Over& over) {
  const Doubles first = over(batch.Corners[0][component]);
  if constexpr (Steady)
    return first;
  const Doubles second = over(batch.Corners[1][component]);
  const Doubles blend = Get(batch.Blend, i);
  // At a step of the data, what is invalid at the next does not count yet.
  return hn::IfThenElse(blend == All(0), first,
                        hn::IfThenElse(blend == All(1), second, Mix(first, second, blend)));
}

template <bool Steady, bool Flat>
HWY_NOINLINE void MixCorners(Batch& batch, int components, int stage, Lanes lanes) {
  const int count = batch.Count;
  for (int i = 0; i < count; i += Width()) {
    const Doubles x = Get(batch.Fraction[0], i);
    const Doubles y = Get(batch.Fraction[1], i);
    const Doubles z = Get(batch.Fraction[2], i);
    const auto face = [&](const Batch::Column* at) HWY_ATTR {
      return Mix(Mix(Get(at[0], i), Get(at[1], i), x), Mix(Get(at[2], i), Get(at[3], i), x), y);
    };
    const auto cube = [&](const Batch::Column* at)
                          HWY_ATTR { return Flat ? face(at) : Mix(face(at), face(at + 4), z); };
    const Truths wanted = FromLanes(lanes, i);
    for (int c = 0; c < components; ++c) {
      double* samples = batch.Samples[stage][c];
      Put(hn::IfThenElse(wanted, MixInTime<Steady>(batch, c, i, cube), Get(samples, i)), samples,
          i);
    }
  }
}

/// Each column has a basis of its own, and near a pole they differ by any angle.
template <bool Steady>
HWY_NOINLINE void MixTransformed(Batch& batch, int components, int stage, Lanes lanes) {
  alignas(64) Batch::Column columns[3][4];
  for (int i = 0; i < batch.Count; i += Width())
    for (int c = 0; c < components; ++c)
      for (int corner = 0; corner < 4; ++corner) {
        const auto column = [&](const Batch::Column* at) HWY_ATTR {
          return Mix(Get(at[corner], i), Get(at[corner + 4], i), Get(batch.Fraction[2], i));
        };
        Put(MixInTime<Steady>(batch, c, i, column), columns[c][corner], i);
      }
  const auto mix = [](double a, double b, double share) { return a + (b - a) * share; };
  ForEachLane(lanes, [&](int lane) HWY_ATTR {
    for (int corner = 0; corner < 4; ++corner)
      ApplyTransform(batch.Transforms[lane][corner], columns[0][corner][lane],
                     columns[1][corner][lane]);
    const double x = batch.Fraction[0][lane];
    for (int c = 0; c < components; ++c)
      batch.Samples[stage][c][lane] =
          mix(mix(columns[c][0][lane], columns[c][1][lane], x),
              mix(columns[c][2][lane], columns[c][3][lane], x), batch.Fraction[1][lane]);
  });
}

template <bool Steady>
HWY_INLINE void MixIn(const FlowDomain& domain, Batch& batch, int stage, Lanes lanes) {
  if (domain.Grid->TransformsVectors)
    MixTransformed<Steady>(batch, domain.Components(), stage, lanes);
  else if (domain.Shape[2] == 1)
    MixCorners<Steady, true>(batch, domain.Components(), stage, lanes);
  else
    MixCorners<Steady, false>(batch, domain.Components(), stage, lanes);
}

void Interpolate(const IntegrationContext& context, Batch& batch, int stage, Lanes lanes) {
  if (context.IsSteady())
    MixIn<true>(context.Domain, batch, stage, lanes);
  else
    MixIn<false>(context.Domain, batch, stage, lanes);
}

} // namespace sluice::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
