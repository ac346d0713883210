// Samples lanes in their tetrahedra. Included by Kernels.cxx alone, once per CPU type. Its
// arithmetic is that of MeshCell and MeshSampler, operation for operation.

#include "Core/Advection/Integration/Simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sluice::HWY_NAMESPACE {

Lanes SampleTetrahedra(const IntegrationContext& context, Batch& batch, TetraBatch& cells,
                       int stage, Lanes lanes) {
  Lanes sampled = 0;
  for (int i = 0; i < batch.Count; i += Width()) {
    Truths inside = FromLanes(lanes, i);
    for (int a = 0; a < 3; ++a)
      inside = hn::And(inside, hn::And(Get(batch.Probe[a], i) >= Get(cells.Bin[0][a], i),
                                       Get(batch.Probe[a], i) < Get(cells.Bin[1][a], i)));
    const auto along = [&](int a) HWY_ATTR {
      const auto term = [&](int b) HWY_ATTR {
        return Get(cells.ToOwn[a][b], i) * (Get(batch.Probe[b], i) - Get(cells.Origin[b], i));
      };
      return term(0) + term(1) + term(2);
    };
    const Doubles r = along(0);
    const Doubles s = along(1);
    const Doubles t = along(2);
    const Doubles rest = All(1) - r - s - t;
    const Doubles least = All(-FaceTolerance);
    inside = hn::And(hn::And(hn::And(inside, rest < All(2)), hn::And(r >= least, s >= least)),
                     hn::And(t >= least, rest >= least));
    const auto put = [&](Doubles values, double* column) HWY_ATTR {
      Put(hn::IfThenElse(inside, values, Get(column, i)), column, i);
    };
    put(r, cells.At[0][0]);
    put(s, cells.At[0][1]);
    put(t, cells.At[0][2]);
    for (int a = 0; a < 3; ++a) {
      const auto atEnd = [&](int end) HWY_ATTR {
        const auto& corners = cells.Vectors[end];
        return (rest * Get(corners[0][a], i) + r * Get(corners[1][a], i)) +
               (s * Get(corners[2][a], i) + t * Get(corners[3][a], i));
      };
      const Doubles blend = Get(batch.Blend, i);
      put(context.IsSteady() ? atEnd(0) : (All(1) - blend) * atEnd(0) + blend * atEnd(1),
          batch.Samples[stage][a]);
      put(Get(batch.Probe[a], i), cells.LastPlace[a]);
      if (stage > 0)
        continue;
      put(All(0), batch.CellLo[a]);
      put(Get(cells.Width[0], i), batch.CellHi[a]);
      put(Get(cells.Width[1], i), batch.InverseWidth[a]);
    }
    sampled |= ToLanes(inside, i);
  }
  return sampled;
}

} // namespace sluice::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
