#include "Core/Advection/Recording/Recorder.h"

#include <cstring>
#include <limits>

namespace sluice {
namespace {

/// One component at the corners of a lane's cell.
class Corners {
public:
  Corners(const Batch& batch, int lane, Precision type, int component, InvalidRule invalid)
      : Fraction{batch.Fraction[0][lane], batch.Fraction[1][lane], batch.Fraction[2][lane]} {
    const double blend = batch.Blend[lane];
    const Holding& block = batch.Blocks[lane];
    for (int corner = 0; corner < 8; ++corner) {
      const Index offset = block.OffsetOf(corner) + component * SizeOf(type);
      const auto valueIn = [&](const std::byte* data) {
        const double value = type == Precision::Single
                                 ? *reinterpret_cast<const float*>(data + offset)
                                 : *reinterpret_cast<const double*>(data + offset);
        return invalid == InvalidRule::Zero && !std::isfinite(value) ? 0 : value;
      };
      Values[corner] = valueIn(block.Data[blend == 1 ? 1 : 0]);
      if (blend != 0 && blend != 1)
        Values[corner] += (valueIn(block.Data[1]) - Values[corner]) * blend;
    }
  }

  /// The trilinear value, or its change across the cell along the axis `derivative`.
  double Evaluate(int derivative = -1) const {
    std::array<double, 8> left = Values;
    for (std::size_t axis = 0, count = 4; axis < 3; ++axis, count /= 2)
      for (std::size_t i = 0; i < count; ++i) {
        const double change = left[2 * i + 1] - left[2 * i];
        left[i] =
            static_cast<int>(axis) == derivative ? change : left[2 * i] + Fraction[axis] * change;
      }
    return left[0];
  }

  std::array<double, 8> Values{};

private:
  Vector3 Fraction;
};

/// Turns the vector's first two components as the particles' are, but leaves them true speeds.
/// Gives the map factors along x and y.
std::array<Corners, 2> TransformCorners(const FlowDomain& domain, const Batch& batch, int lane,
                                        Corners& first, Corners& second) {
  std::array factors{first, second};
  for (int corner = 0; corner < 8; ++corner) {
    const std::array<double, 2> here = domain.Grid->MapFactorsAt(batch, lane, corner % 4);
    ApplyTransform(batch.Transforms[lane][corner % 4], first.Values[corner], second.Values[corner]);
    for (const int a : {0, 1})
      (a == 0 ? first : second).Values[corner] /= factors[a].Values[corner] = here[a];
  }
  return factors;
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
  const Index between = Trace.Settings.RecordEvery - 1;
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
      __builtin_prefetch(records[lane] + 192, 1);
    }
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
  ForEachLane(lanes, [&](int lane) {
    std::byte* record = records[lane];
    for (int a = 0; a < 3; ++a)
      std::memcpy(record + a * sizeof(double), &batch.Position[a][lane], sizeof(double));
    const double time = 0.0 + batch.Time[lane] * batch.Sign[lane];
    std::memcpy(record + offsetof(RecordHead, Time), &time, sizeof time);
    put(lane, 0, batch.Samples[0][0][lane]);
    put(lane, 1, batch.Samples[0][1][lane]);
    if (layout.VectorComponents == 3)
      put(lane, 2, batch.Samples[0][2][lane]);
  });
  ForEachLane(Trace.Domain.Grid->HasMapFactors() ? lanes : 0, [&](int lane) {
    Corners first(batch, lane, layout.Type, 0, Trace.Settings.Invalid);
    Corners second(batch, lane, layout.Type, 1, Trace.Settings.Invalid);
    TransformCorners(Trace.Domain, batch, lane, first, second);
    put(lane, 0, first.Evaluate());
    put(lane, 1, second.Evaluate());
  });
  for (int component = layout.VectorComponents; component < layout.Components; ++component)
    ForEachLane(lanes, [&](int lane) {
      put(lane, component,
          Corners(batch, lane, layout.Type, component, InvalidRule::Stop).Evaluate());
    });
}

Spin Recorder::SpinAt(const Batch& batch, int lane, const std::byte* before) const {
  const FlowDomain& domain = Trace.Domain;
  const double latitude = domain.Geographic ? batch.Position[1][lane] * RadiansPerDegree : 0;
  std::array<std::optional<Corners>, 3> corners;
  for (int a = 0; a < 3; ++a)
    if (domain.Axes[a].Rate != 0)
      corners[a].emplace(batch, lane, Layout.Type, domain.Axes[a].Component,
                         Trace.Settings.Invalid);
  std::optional<std::array<Corners, 2>> factors;
  if (domain.Grid->TransformsVectors && corners[0] && corners[1])
    factors = TransformCorners(domain, batch, lane, *corners[0], *corners[1]);

  // The true velocity, and gradient[a][b], its a-th component's derivative along axis b.
  Vector3 velocity{};
  std::array<Vector3, 3> gradient{};
  std::array<Vector3, 3> indices = domain.Grid->IndexGradients(domain, batch, lane);
  for (int a = 0; a < 2 && domain.Grid->HasMapFactors(); ++a)
    indices[a] = (*factors)[a].Evaluate() * indices[a];
  for (int a = 0; a < 3; ++a)
    if (const std::optional<Corners>& values = corners[a]) {
      const DomainAxis& axis = domain.Axes[a];
      const double toTrue =
          axis.Rate * axis.UnitLength * (a == 0 && !domain.Converges ? std::cos(latitude) : 1);
      velocity[a] = values->Evaluate() * toTrue;
      for (int b = 0; b < 3; ++b)
        gradient[a] = gradient[a] + values->Evaluate(b) * toTrue * indices[b];
    }
  // An angular rate holds a second factor of cos(latitude), which adds the same term again. Vectors
  // that are turned to one basis have none.
  double curvature = (domain.Grid->SearchedAxes > 0 ? 0
                      : domain.Converges            ? 1
                                                    : 2) *
                     velocity[0] * std::tan(latitude) / domain.Radius;
  // A map's own lines are curved as its factors change across them.
  for (int a = 0; a < 2 && domain.Grid->HasMapFactors(); ++a)
    curvature += (a == 0 ? 1 : -1) * velocity[a] * (*factors)[a].Evaluate(1 - a) *
                 indices[1 - a][1 - a] / (*factors)[a].Evaluate();
  Spin spin{{gradient[2][1] - gradient[1][2], gradient[0][2] - gradient[2][0],
             gradient[1][0] - gradient[0][1] + curvature},
            0,
            0};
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
