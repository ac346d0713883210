#include "Core/Advection/Recording/Recorder.h"

#include "Core/Advection/Evaluators/FluxColumn.h"
#include "Core/Advection/Recording/Corners.h"
#include "Core/Advection/Recording/Vorticity.h"

#include <cstring>
#include <limits>

namespace sluice {
namespace {

/// With the vector. A function of its own, so that all but the values stays in registers.
template <typename Stored>
[[gnu::noinline]] void StoreHeads(const Batch& batch, Lanes lanes, std::byte* const* records,
                                  bool hasThird) {
  for (; lanes != 0; lanes &= lanes - 1) {
    const int lane = __builtin_ctzll(lanes);
    const auto [x, y, z] = batch.PositionOf(lane);
    const double time = 0.0 + batch.Time[lane] * batch.Sign[lane];
    const auto along = [&](int c) { return static_cast<Stored>(batch.Samples[0][c][lane]); };
    const Stored third = along(2);
    auto store = [at = records[lane]](auto... values) mutable {
      (std::memcpy(std::exchange(at, at + sizeof values), &values, sizeof values), ...);
    };
    store(x, y, z, time, along(0), along(1));
    if (hasThird)
      store(third);
  }
}

} // namespace

void Recorder::Record(const Batch& batch, const ParticlePtr* particles, Lanes lanes) {
  if (Layout.Type == Precision::Single)
    RecordAs<float>(batch, particles, lanes);
  else
    RecordAs<double>(batch, particles, lanes);
}

template <typename Stored>
void Recorder::RecordAs(const Batch& batch, const ParticlePtr* particles, Lanes lanes) {
  const RecordLayout layout = Layout;
  const std::size_t size = layout.Size();
  const bool endsOnly = Trace.Settings.Record == Recording::EndPoints ||
                        Trace.Settings.Record == Recording::Particles;
  const bool byIntervals =
      Trace.Window.Drift.RecordInterval > 0 && Trace.Settings.Record == Recording::Lines;
  const Index between =
      byIntervals ? std::numeric_limits<Index>::max() : Trace.Settings.RecordEvery - 1;
  const Index afterFirst = endsOnly ? std::numeric_limits<Index>::max() : 0;
  // All places first: a store to a place that is still being looked up holds up what follows.
  std::array<std::byte*, LaneCount> records{};
  std::array<const std::byte*, LaneCount> before{};
  ForEachLane(lanes, [&](int lane) {
    Particle& particle = *particles[lane];
    before[lane] = records[lane] = particle.Path.Last();
    if (particle.Skip-- == 0) {
      records[lane] = particle.Path.Extend(Memory, particle.Id, size);
      particle.Skip = before[lane] ? between : afterFirst;
      // The hardware does not follow this many streams of writes.
      __builtin_prefetch(records[lane] + 192, 1, 2);
    }
  });
  ForEachLane(byIntervals ? lanes : 0, [&](int lane) {
    if (Particle& particle = *particles[lane]; std::exchange(particle.Keeps, false))
      particle.Skip = 0;
  });
  const auto put = [&](int lane, int component, double value) {
    const auto stored = static_cast<Stored>(value);
    std::memcpy(records[lane] + sizeof(RecordHead) + component * sizeof stored, &stored,
                sizeof stored);
  };
  // Before the head, since it reads the record that may be overwritten.
  ForEachLane(layout.HasSpin ? lanes : 0, [&](int lane) {
    const Spin spin = SpinAt(batch, lane, before[lane]);
    std::memcpy(records[lane] + layout.SpinOffset(), &spin, sizeof spin);
  });
  StoreHeads<Stored>(batch, lanes, records.data(), layout.VectorComponents == 3);
  ForEachLane(Trace.Domain.Grid->HasMapFactors() && !Trace.Domain.Fluxes ? lanes : 0,
              [&](int lane) {
                Corners first(batch, lane, layout.Type, 0, Trace.Settings.Invalid);
                Corners second(batch, lane, layout.Type, 1, Trace.Settings.Invalid);
                TransformCorners(Trace.Domain, batch, lane, first, second);
                put(lane, 0, first.EvaluateValid());
                put(lane, 1, second.EvaluateValid());
              });
  for (int component = layout.VectorComponents; component < layout.Components; ++component)
    ForEachLane(lanes, [&](int lane) {
      const FlowDomain& domain = Trace.Domain;
      const int stored = domain.FirstSample + component - layout.VectorComponents;
      put(lane, component,
          batch.Mesh ? batch.Mesh->ValueOf(lane, stored)
          : domain.Fluxes
              ? FluxColumn(*domain.Fluxes, batch, lane, layout.Type)
                    .Sample(stored, batch.Home[lane][2], batch.FractionsOf(lane))
              : Corners(batch, lane, layout.Type, stored, InvalidRule::Stop).EvaluateValid());
    });
}

Spin Recorder::SpinAt(const Batch& batch, int lane, const std::byte* before) const {
  const auto [velocity, curl] = CurlAt(Trace, batch, lane);
  Spin spin{curl, 0, 0};
  if (const double speed = std::hypot(velocity[0], velocity[1], velocity[2]); speed > 0)
    for (int a = 0; a < 3; ++a)
      spin.AngularVelocity += spin.Vorticity[a] * velocity[a] / speed;
  if (before) {
    RecordHead head{};
    Spin earlier{};
    std::memcpy(&head, before, sizeof head);
    std::memcpy(&earlier, before + Layout.SpinOffset(), sizeof earlier);
    const double elapsed = batch.Time[lane] * batch.Sign[lane] - head.Time;
    spin.Rotation =
        earlier.Rotation + (earlier.AngularVelocity + spin.AngularVelocity) / 2 * elapsed;
  }
  return spin;
}

} // namespace sluice
