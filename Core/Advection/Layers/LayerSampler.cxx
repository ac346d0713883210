#include "Core/Advection/Layers/LayerSampler.h"

#include "Core/Advection/Evaluators/Poles.h"

#include <cstring>

namespace sluice {
namespace {

template <typename Value>
struct Four {
  typedef Value Type __attribute__((vector_size(4 * sizeof(Value)))); // NOLINT(modernize-use-using)
};

constexpr Index HasMoved = 1;
constexpr Index IsDry = 2;

} // namespace

/// The columns of a triangle's corners at both ends of a leg, mixed.
template <typename Value>
class LayerSampler::Column {
public:
  /// z and the next three numbers.
  using Row = typename Four<Value>::Type;

  Column(const LayerSampler& sampler, int lane, const Vector3& weights, double blend)
      : Width(sampler.Mesh.Width), Last(sampler.Mesh.Rows - 1) {
    const Triangulation::Triangle& triangle =
        sampler.Mesh.Triangles[sampler.Spots[lane].Here.Triangle];
    const auto& ends = sampler.Numbers.Blocks[lane].Data;
    for (int end = 0; end < 2; ++end) {
      // At a step of the data, what is invalid at the other does not count.
      const std::byte* view = ends[blend == 0 ? 0 : blend == 1 ? 1 : end];
      const auto* first =
          reinterpret_cast<const Value*>(reinterpret_cast<const PatchView*>(view)->Columns);
      for (int i = 0; i < 3; ++i) {
        Corners[3 * end + i] = first + triangle.Local[i] * (Last + 1) * Width;
        Weights[3 * end + i] = static_cast<Value>(weights[i] * (end == 0 ? 1 - blend : blend));
      }
    }
  }

  [[gnu::always_inline]] void Read(Index row, Row& sum) const {
    std::array<Row, 6> values;
    for (int i = 0; i < 6; ++i)
      std::memcpy(&values[i], Corners[i] + row * Width, sizeof(Row));
    sum = (Weights[0] * values[0] + Weights[1] * values[1] + Weights[2] * values[2]) +
          (Weights[3] * values[3] + Weights[4] * values[4] + Weights[5] * values[5]);
  }

  /// Starts at a row.
  [[gnu::always_inline]] void Enter(Index row) {
    Below = std::min(row, std::max<Index>(0, Last - 1));
    Read(Below, Lower);
    if (Last > 0)
      Read(Below + 1, Upper);
    else
      Upper = Lower;
  }

  /// Goes on to the rows around `z`, and gives the nearest height that the column has.
  [[gnu::always_inline]] double Seek(double z) {
    while (z < Lower[0] && Below > 0) {
      Upper = Lower;
      Read(--Below, Lower);
    }
    while (z > Upper[0] && Below + 1 < Last) {
      Lower = Upper;
      Read(++Below + 1, Upper);
    }
    const double inside = z < Lower[0] ? Lower[0] : z > Upper[0] ? Upper[0] : z;
    Fraction = Upper[0] > Lower[0] ? (inside - Lower[0]) / (double{Upper[0]} - Lower[0]) : 0;
    return Last > 0 ? inside + 0 * (Lower[0] + Upper[0]) : z;
  }

  /// Between those rows.
  double At(int number) const {
    return Lower[number] + Fraction * (double{Upper[number]} - Lower[number]);
  }
  /// Any number of a row, between the corners where it is valid.
  double Valid(Index row, int number) const {
    double sum = 0;
    double total = 0;
    for (int i = 0; i < 6; ++i)
      if (const double value = Corners[i][row * Width + number]; !std::isnan(value)) {
        sum += Weights[i] * value;
        total += Weights[i];
      }
    return sum / total;
  }
  double ValidAt(int number) const {
    const double lower = Fraction == 1 ? 0 : Valid(Below, number);
    return Fraction == 0 ? lower : lower + Fraction * (Valid(Below + 1, number) - lower);
  }
  /// The numbers after z that make the vector.
  [[gnu::always_inline]] std::array<double, 4> Vector(bool onSphere) const {
    return {At(1), At(2), At(3), onSphere ? ValidAt(4) : 0};
  }

  const Index Width;
  const Index Last;
  Index Below = 0;
  double Fraction = 0;
  Row Lower{};
  Row Upper{};

private:
  std::array<const Value*, 6> Corners{};
  std::array<Value, 6> Weights{};
};

LayerSampler::LayerSampler(const IntegrationContext& context, Batch& batch)
    : Trace(context), Mesh(*context.Domain.Layers), Numbers(batch) {
  batch.Mesh = this;
}

void LayerSampler::Load(int lane, const Particle& particle) {
  Spots[lane] = {
      particle.Inner, particle.Home[1], {static_cast<Triangulation::Id>(particle.Home[0]), {}}};
  Assign(Moved, lane, (particle.Home[2] & HasMoved) != 0);
  Assign(Dry, lane, (particle.Home[2] & IsDry) != 0);
  // Only one that is in the middle of a step needs them before it is sampled.
  if (particle.Stage > 0)
    SetWidths(lane);
  if (Mesh.Rows > 1)
    SetWidth(Numbers, 2, lane, particle.Thickness);
}

void LayerSampler::Unload(int lane, ParticleState& particle) const {
  particle.Inner = Spots[lane].Start;
  particle.Home[1] = Spots[lane].Level;
  particle.Home[2] =
      ((Moved & Bit(lane)) != 0 ? HasMoved : 0) | ((Dry & Bit(lane)) != 0 ? IsDry : 0);
}

void LayerSampler::SetWidths(int lane) {
  const Triangulation::Triangle& triangle = Mesh.Triangles[Numbers.Home[lane][0]];
  const Vector3& corner = Mesh.Points[triangle.Corners[0]];
  const double longest = std::abs(Mesh.Points[triangle.Corners[1]][1] - corner[1]) +
                         std::abs(Mesh.Points[triangle.Corners[2]][1] - corner[1]);
  const double size =
      std::max({std::sqrt(std::abs(Mesh.SidesOf(triangle, corner)[0]) * Mesh.Narrowing),
                longest / 100, 1e-12}) /
      (Mesh.OnSphere ? RadiansPerDegree : 1);
  const double narrowing =
      Mesh.OnSphere ? std::max(std::cos(Numbers.Position[1][lane] * RadiansPerDegree), PolarCosine)
                    : Mesh.Narrowing;
  SetWidth(Numbers, 0, lane, size / narrowing);
  SetWidth(Numbers, 1, lane, size);
}

bool LayerSampler::IsLate(int lane) const {
  return !Trace.IsSteady() && 2 * Numbers.Time[lane] * (1 + HorizonTolerance) >=
                                  Numbers.LegStart[lane] + Numbers.LegEnd[lane];
}

const PatchView& LayerSampler::ViewOf(int lane, bool nearer) const {
  return *reinterpret_cast<const PatchView*>(
      Numbers.Blocks[lane].Data[!Trace.IsSteady() && IsLate(lane) == nearer]);
}

double LayerSampler::TurnOfTide(int lane) const {
  return !IsLate(lane) && ViewOf(lane).Wet != ViewOf(lane, false).Wet
             ? (Numbers.LegStart[lane] + Numbers.LegEnd[lane]) / 2
             : INFINITY;
}

bool LayerSampler::IsWet(int lane, bool nearer) const {
  const std::uint8_t* wet = ViewOf(lane, nearer).Wet;
  return !wet || wet[Mesh.Triangles[Spots[lane].Here.Triangle].Face] != 0;
}

bool LayerSampler::Start(int lane) {
  Index& home = Numbers.Home[lane][0];
  home = home >= 0 ? home
                   : Mesh.Find(Mesh.PointAt(Numbers.Position[0][lane], Numbers.Position[1][lane]));
  Spots[lane] = {Numbers.PositionOf(lane), 0, {static_cast<Triangulation::Id>(home), {}}};
  Moved &= ~Bit(lane);
  Dry &= ~Bit(lane);
  return home >= 0;
}

std::optional<Reason> LayerSampler::Locate(int lane, int stage, bool jumped) {
  Spot& spot = Spots[lane];
  const auto home = static_cast<Triangulation::Id>(Numbers.Home[lane][0]);
  double& x = Numbers.Probe[0][lane];
  double& y = Numbers.Probe[1][lane];
  if (stage > 0 && (Dry & Bit(lane)) != 0)
    std::tie(x, y) = std::pair(spot.Start[0], spot.Start[1]);
  const Vector3 point = Mesh.PointAt(x, y);
  const Vector3 sides = Mesh.SidesOf(Mesh.Triangles[home], point);
  const auto& [placeX, placeY, placeZ] = stage == 0 ? Numbers.Position : Numbers.Probe;
  if ((sides[0] >= 0 && sides[1] >= 0 && sides[2] >= 0) ||
      (placeX[lane] == spot.Start[0] && placeY[lane] == spot.Start[1])) {
    spot.Here = {home, WeightsFor(sides)};
    return std::nullopt;
  }
  if (!std::isfinite(x + y))
    return Reason::OutOfDomain;
  spot.Here = Walk(Mesh, home, Mesh.PointAt(spot.Start[0], spot.Start[1]), point, ViewOf(lane).Wet);
  if (spot.Here.Came == WalkEnd::Way::Straight)
    return std::nullopt;
  if (spot.Here.Came == WalkEnd::Way::Out || jumped)
    return spot.Here.Came == WalkEnd::Way::Out ? Reason::OutOfDomain : Reason::InvalidValue;
  const Triangulation::Triangle& triangle = Mesh.Triangles[spot.Here.Triangle];
  const Vector3& first = Mesh.Points[triangle.Corners[0]];
  Vector3 ashore = first;
  constexpr double hair = 1e-7;
  for (const int i : {1, 2})
    ashore = ashore + (hair + (1 - 3 * hair) * spot.Here.Weights[i]) *
                          (Mesh.Points[triangle.Corners[i]] - first);
  const Vector3 place = Mesh.PlaceOf(ashore);
  x = Mesh.OnSphere ? x + std::remainder(place[0] - x, 360) : place[0];
  y = place[1];
  // So that it makes no difference whether this place is sampled once or again.
  spot.Here.Weights = WeightsFor(Mesh.SidesOf(triangle, Mesh.PointAt(x, y)));
  return std::nullopt;
}

bool LayerSampler::IsHeld(double z, double end, int stage, bool begun, bool jumped) const {
  const bool above = z > end;
  if (std::abs(z - end) <= 1e-5 * std::abs(end))
    return true;
  if (!begun)
    return std::isinf(z) || (above && Mesh.TopHolds && z <= 0);
  if (jumped && !above && Mesh.FloorHolds)
    return false;
  const bool holds = Mesh.KeepsLevel || (above ? Mesh.TopHolds : Mesh.FloorHolds);
  return (holds && (above ? Trace.Settling >= 0 : Trace.Settling <= 0)) ||
         (Trace.Window.Drift.MixesVertically() && stage > 0);
}

Vector3 LayerSampler::VectorOf(int lane, const std::array<double, 4>& values) const {
  const Vector3 first{values[0], values[1], values[2]};
  if (!Mesh.OnSphere)
    return first;
  const Target here = TargetAt(Numbers.Probe[0][lane], Numbers.Probe[1][lane]);
  return {Dot(first, here.East), Dot(first, here.North), values[3]};
}

template <typename Value>
std::optional<Reason> LayerSampler::SampleAs(int lane, int stage, bool begun, bool jumped) {
  Spot& spot = Spots[lane];
  const bool dry = stage == 0 ? !IsWet(lane) : (Dry & Bit(lane)) != 0;
  if (dry && (!begun || jumped))
    return Reason::InvalidValue;
  const double given =
      stage == 0 || Mesh.Rows == 1 ? Numbers.Position[2][lane] : Numbers.Probe[2][lane];
  Column<Value> column(*this, lane, spot.Here.Weights, spot.Blend);
  column.Enter(spot.Level / PerRow);
  double z = given;
  if (Mesh.KeepsLevel && begun && (stage > 0 || (Moved & Bit(lane)) != 0)) {
    column.Fraction = static_cast<double>(spot.Level - column.Below * PerRow) / PerRow;
    z += column.At(0) - spot.Start[2];
  }
  double inside = column.Seek(z);
  // A flat may lie above the level of 0 that stands for the surface.
  if (!begun && z == 0 && inside > 0 && Mesh.TopHolds)
    inside = column.Seek(z = INFINITY);
  // A seed is sampled again where it was put, if another lane jumps, and must find the same rows.
  if (!begun && inside != z) {
    column.Enter(0);
    column.Seek(inside);
  }
  Vector3 vector = VectorOf(lane, column.Vector(Mesh.OnSphere));
  const bool valid = std::isfinite(inside + vector[0] + vector[1] + vector[2]);
  if (const double nearer = !valid && IsLate(lane) ? 1 : 0;
      !valid && !dry && spot.Blend != nearer && !IsWet(lane, false)) {
    // It is falling dry or is flooded, and only the nearer step has values.
    spot.Blend = nearer;
    return SampleAs<Value>(lane, stage, begun, jumped);
  }
  if (dry)
    std::tie(vector, inside) = std::pair(Vector3(), std::isnan(inside) ? given : inside);
  for (int c = 0; c < 3 && !valid && Trace.Settings.Invalid == InvalidRule::Zero; ++c)
    vector[c] = std::isnan(vector[c]) ? 0 : vector[c];
  if (std::isnan(inside))
    return Reason::InvalidValue;
  if (inside != z && !dry && !IsHeld(z, inside, stage, begun, jumped))
    return !begun                 ? Reason::OutOfDomain
           : jumped && z < inside ? Reason::InvalidValue
                                  : Trace.LeavingVertically;
  for (int c = 0; c < 3; ++c)
    Numbers.Samples[stage][c][lane] = vector[c];
  if (stage > 0)
    return std::nullopt;

  if (spot.Here.Came == WalkEnd::Way::AlongCoast) {
    double& x = Numbers.Position[0][lane];
    x = Numbers.Probe[0][lane] + Trace.Domain.Axes[0].LapsBetween(Numbers.Probe[0][lane], x);
    Numbers.Position[1][lane] = Numbers.Probe[1][lane];
  }
  Numbers.Position[2][lane] = Numbers.Probe[2][lane] = inside;
  Numbers.Home[lane][0] = spot.Here.Triangle;
  spot.Start = Numbers.PositionOf(lane);
  spot.Level =
      column.Below * PerRow + std::min(PerRow - 1, static_cast<Index>(column.Fraction * PerRow));
  Moved &= ~Bit(lane);
  Assign(Dry, lane, dry);
  SetWidths(lane);
  if (Mesh.Rows > 1) {
    // Thin layers, as on a flat or at the floor, must not hold up the steps.
    const DomainAxis& axis = Trace.Domain.Axes[2];
    SetWidth(Numbers, 2, lane,
             std::fmax(column.Upper[0] - column.Lower[0],
                       (axis.Points.back() - axis.Points[0]) / (20 * Mesh.Rows)));
  }
  return std::nullopt;
}

std::optional<Reason> LayerSampler::Sample(int lane, int stage, bool begun, bool jumped) {
  Spots[lane].Blend = Trace.IsSteady() ? 0 : Numbers.Blend[lane];
  return Trace.Type == Precision::Single ? SampleAs<float>(lane, stage, begun, jumped)
                                         : SampleAs<double>(lane, stage, begun, jumped);
}

template <typename Use>
auto LayerSampler::WithColumn(int lane, const Vector3& weights, Use use) const {
  const auto enter = [&](auto column) {
    column.Enter(Spots[lane].Level / PerRow);
    column.Seek(Numbers.Position[2][lane]);
    return use(column);
  };
  return Trace.Type == Precision::Single
             ? enter(Column<float>(*this, lane, weights, Spots[lane].Blend))
             : enter(Column<double>(*this, lane, weights, Spots[lane].Blend));
}

double LayerSampler::ValueOf(int lane, int component) const {
  return WithColumn(lane, Spots[lane].Here.Weights, [&](const auto& column) {
    return column.ValidAt(Mesh.FirstExtra() + component - Trace.Domain.FirstSample);
  });
}

void LayerSampler::ForEachRow(int lane, int component,
                              const std::function<void(double, double)>& add) const {
  WithColumn(lane, Spots[lane].Here.Weights, [&](const auto& column) {
    for (Index row = 0; row <= column.Last; row += component < 0 ? column.Last : 1)
      add(column.Valid(row, 0), component < 0 ? 0
                                              : column.Valid(row, Mesh.FirstExtra() + component -
                                                                      Trace.Domain.FirstSample));
  });
}

Curl LayerSampler::CurlOf(int lane) const {
  const FlowDomain& domain = Trace.Domain;
  const Target here =
      TargetAt(Numbers.Position[0][lane], domain.Geographic ? Numbers.Position[1][lane] : 0);
  const auto trueVectorOf = [&](const auto& column) {
    Vector3 vector = VectorOf(lane, column.Vector(Mesh.OnSphere));
    for (int a = 0; a < 3; ++a)
      vector[a] *= domain.Axes[a].Rate * domain.Axes[a].UnitLength;
    return vector;
  };
  // At the lane's height: the corners' vectors, and where they are in true lengths.
  std::array<Vector3, 3> vectors{};
  std::array<Vector3, 3> places{};
  for (int i = 0; i < 3; ++i) {
    Vector3 weights{};
    weights[i] = 1;
    vectors[i] = WithColumn(lane, weights, trueVectorOf);
    const Vector3& point = Mesh.Points[Mesh.Triangles[Spots[lane].Here.Triangle].Corners[i]];
    places[i] = Mesh.OnSphere
                    ? domain.Radius * Vector3{Dot(point, here.East), Dot(point, here.North), 0}
                    : domain.Axes[1].UnitLength * Vector3{point[0] * here.North[2], point[1], 0};
  }
  const std::array<Vector3, 3> rows =
      Inverse({places[1] - places[0], places[2] - places[0], {0, 0, 1}});
  const auto along = [&](int a) {
    return rows[0][a] * (vectors[1] - vectors[0]) + rows[1][a] * (vectors[2] - vectors[0]);
  };
  const Vector3 upward = WithColumn(lane, Spots[lane].Here.Weights, [&](auto column) {
    const double thickness = (column.Upper[0] - column.Lower[0]) * domain.Axes[2].UnitLength;
    column.Fraction = 1;
    const Vector3 upper = trueVectorOf(column);
    column.Fraction = 0;
    return thickness > 0 ? 1 / thickness * (upper - trueVectorOf(column)) : Vector3();
  });
  const Vector3 velocity = WithColumn(lane, Spots[lane].Here.Weights, trueVectorOf);
  const double curvature =
      Mesh.OnSphere ? 0 : velocity[0] * here.Point[2] / here.North[2] / domain.Radius;
  return {
      velocity,
      {along(1)[2] - upward[1], upward[0] - along(0)[2], along(0)[1] - along(1)[0] + curvature}};
}

} // namespace sluice
