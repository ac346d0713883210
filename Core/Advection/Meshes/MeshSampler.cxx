#include "Core/Advection/Meshes/MeshSampler.h"

namespace sluice {

MeshSampler::MeshSampler(const IntegrationContext& context, Batch& batch)
    : Trace(context), Layout(*context.Domain.Mesh), Numbers(batch),
      EndCount(context.IsSteady() ? 1 : 2),
      HasAllAxes(!AnyOf(context.Domain.Axes, std::mem_fn(&DomainAxis::IsFlat))) {
  batch.Mesh = this;
  for (int a = 0; a < 3; ++a) {
    const DomainAxis& axis = context.Domain.Axes[a];
    Planes[a].fill(axis.Points[0]);
    Probes[a] = axis.IsFlat() ? Planes[a].data() : batch.Probe[a];
  }
}

void MeshSampler::SetBin(int lane, const Bounds3& box) {
  SetTuple(Columns.Bin[0], lane, box[0]);
  SetTuple(Columns.Bin[1], lane, box[1]);
  Columns.Ready &= ~Bit(lane);
}

void MeshSampler::EnterBin(int lane, Index bin) {
  Spot& spot = Spots[lane];
  Index3& home = Numbers.Home[lane];
  SetBin(lane, Layout.BoxOf(bin));
  spot.IsOneMesh = EndCount == 1 || BlockOf(lane, 0).MeshHash == BlockOf(lane, 1).MeshHash;
  // A particle that has waited or changed ranks goes on in the very cell that it was in.
  if (std::exchange(home[2], bin) != bin)
    home[0] = home[1] = -1;
  for (int end = 0; end < (spot.IsOneMesh ? 1 : 2); ++end) {
    spot.Ends[end].Cell.Number = -1;
    if (home[end] >= 0 && home[end] < BlockOf(lane, end).Count) {
      spot.Ends[end].Cell.Load(BlockOf(lane, end), static_cast<int>(home[end]));
      Arrive(lane, end);
    }
  }
}

void MeshSampler::Gather(const MeshBlock& block, const MeshCell& cell,
                         std::array<Vector3, 8>& vectors) const {
  const auto [onCells, first] = Layout.Components[0];
  const int count = Layout.VectorComponents;
  const std::array<Vector3, 3> gradients =
      onCells ? CellGradients(block, cell, first, count) : std::array<Vector3, 3>();
  const CellSet::Id* corners = block.Corners + block.Cells[cell.Number].First;
  for (int i = 0; i < CornerCountOf(cell.Shape); ++i) {
    vectors[i] = {};
    for (int c = 0; c < count; ++c) {
      const double value =
          onCells ? block.CellValues[Index{cell.Number} * block.CellWidth + first + c] +
                        Dot(gradients[c], cell.Corner(i) - block.Centres[cell.Number])
                  : block.PointValues[Index{corners[i]} * block.PointWidth + first + c];
      vectors[i][c] = std::isnan(value) && Trace.Settings.Invalid == InvalidRule::Zero ? 0 : value;
    }
  }
}

void MeshSampler::Arrive(int lane, int end) {
  Spot& spot = Spots[lane];
  End& own = spot.Ends[end];
  own.MayBeCovered = MayBeCovered(BlockOf(lane, end), own.Cell);
  for (int each = end; each < (spot.IsOneMesh ? EndCount : end + 1); ++each) {
    Gather(BlockOf(lane, each), own.Cell, spot.Ends[each].Vectors);
    Numbers.Home[lane][each] = own.Cell.Number;
  }
  if (end > 0)
    return;
  const Bounds3 box = own.Cell.Bounds();
  Columns.Width[0][lane] =
      Norm(box[1] - box[0]) / std::sqrt(Layout.IsCurved ? 3 : Layout.Dimensions);
  Columns.Width[1][lane] = 1 / Columns.Width[0][lane];
  const bool isReady =
      own.Cell.Shape == CellShape::Tetra && spot.IsOneMesh && !own.MayBeCovered && HasAllAxes;
  Assign(Columns.Ready, lane, isReady);
  if (!isReady)
    return;
  SetTuple(Columns.Origin, lane, own.Cell.Origin);
  for (int a = 0; a < 3; ++a)
    SetTuple(Columns.ToOwn[a], lane, own.Cell.ToOwn[a]);
  for (int each = 0; each < EndCount; ++each)
    for (int corner = 0; corner < 4; ++corner)
      SetTuple(Columns.Vectors[each][corner], lane, spot.Ends[each].Vectors[corner]);
}

[[gnu::always_inline]] inline bool MeshSampler::Locate(int lane, int end, const Vector3& point) {
  End& own = Spots[lane].Ends[end];
  return (own.Cell.Number >= 0 && !own.MayBeCovered &&
          own.Cell.Locate(point, own.At) >= -FaceTolerance) ||
         Search(lane, end, point);
}

bool MeshSampler::Search(int lane, int end, const Vector3& point) {
  End& own = Spots[lane].Ends[end];
  const int before = own.Cell.Number;
  const MeshBlock& block = BlockOf(lane, end);
  if (!FindMeshCell(block, Layout, point, own.Cell, own.At, before) ||
      (before >= 0 &&
       PassesSolid(block, Layout, BinOf(lane), before, own.Cell, {LastPlaceOf(lane), point}))) {
    own.Cell.Number = -1;
    Columns.Ready &= ~Bit(lane);
    for (int each = end; each < (Spots[lane].IsOneMesh ? 2 : end + 1); ++each)
      Numbers.Home[lane][each] = -1;
    return false;
  }
  if (own.Cell.Number != before)
    Arrive(lane, end);
  return true;
}

[[gnu::always_inline]] inline Vector3 MeshSampler::VectorAt(int lane, int end) const {
  const End& place = PlaceOf(lane, end);
  const std::array<Vector3, 8>& corners = Spots[lane].Ends[end].Vectors;
  if (place.Cell.Shape == CellShape::Tetra) {
    const auto& [r, s, t] = place.At;
    const auto along = [&, rest = 1 - r - s - t, &at = place.At](int a) {
      return (rest * corners[0][a] + at[0] * corners[1][a]) +
             (at[1] * corners[2][a] + at[2] * corners[3][a]);
    };
    return {along(0), along(1), along(2)};
  }
  const MeshCell::Weights weights = place.Cell.WeightsAt(place.At);
  Vector3 vector{};
  for (int i = 0; i < CornerCountOf(place.Cell.Shape); ++i)
    vector = vector + weights[i] * corners[i];
  const Vector3& normal = place.Cell.Normal;
  return Layout.IsCurved ? vector - Dot(vector, normal) / Dot(normal, normal) * normal : vector;
}

[[gnu::always_inline]] inline bool MeshSampler::SampleAt(int lane, int stage,
                                                         const Vector3& point) {
  const Spot& spot = Spots[lane];
  if (!Locate(lane, 0, point) || (!spot.IsOneMesh && !Locate(lane, 1, point)))
    return false;
  SetLastPlace(lane, point);
  for (int end = 0; end < (spot.IsOneMesh ? 1 : 2); ++end)
    SetTuple(Columns.At[end], lane, spot.Ends[end].At);
  Vector3 vector = VectorAt(lane, 0);
  if (EndCount == 2)
    vector = ShareOf(lane, 0) * vector + ShareOf(lane, 1) * VectorAt(lane, 1);
  for (int a = 0; a < 3; ++a)
    Numbers.Samples[stage][a][lane] = vector[a];
  if (stage > 0)
    return true;
  for (int a = 0; a < 3; ++a) {
    Numbers.CellLo[a][lane] = 0;
    Numbers.CellHi[a][lane] = Columns.Width[0][lane];
    Numbers.InverseWidth[a][lane] = Columns.Width[1][lane];
    // Each step starts on the surface again.
    if (Layout.IsCurved)
      Numbers.Position[a][lane] -= spot.Ends[0].At[2] * spot.Ends[0].Cell.Normal[a];
  }
  return true;
}

MeshSampler::Misses MeshSampler::Sample(int stage, Lanes lanes) {
  Misses misses;
  if ((lanes & Columns.Ready) != 0)
    lanes &= ~Run.SampleTetrahedra(Trace, Numbers, Columns, stage, lanes & Columns.Ready);
  for (; lanes != 0; lanes &= lanes - 1) {
    const int lane = __builtin_ctzll(lanes);
    const Vector3 point = ProbeOf(lane);
    const Bounds3 box = BinOf(lane);
    const auto within = [&](int a) { return point[a] >= box[0][a] && point[a] < box[1][a]; };
    if (!(within(0) && within(1) && within(2)))
      misses.Elsewhere |= Bit(lane);
    else if (!SampleAt(lane, stage, point))
      misses.Outside |= Bit(lane);
  }
  return misses;
}

double MeshSampler::ValueOf(int lane, int component) const {
  const auto [onCells, offset] = Layout.Components[component];
  double value = 0;
  for (int end = 0; end < EndCount; ++end) {
    const MeshBlock& block = BlockOf(lane, end);
    const End& place = PlaceOf(lane, end);
    const Index number = place.Cell.Number;
    const MeshCell::Weights weights = place.Cell.WeightsAt(OwnPlaceOf(lane, end));
    double sum = onCells ? block.CellValues[number * block.CellWidth + offset] : 0;
    double valid = onCells ? 1 : 0;
    for (int i = 0; i < CornerCountOf(place.Cell.Shape) && !onCells; ++i)
      if (const double own = block.PointValues[Index{block.Corners[block.Cells[number].First + i]} *
                                                   block.PointWidth +
                                               offset];
          !std::isnan(own)) {
        sum += weights[i] * own;
        valid += weights[i];
      }
    value += ShareOf(lane, end) == 0 ? 0 : ShareOf(lane, end) * sum / valid;
  }
  return value;
}

Curl MeshSampler::CurlOf(int lane) const {
  std::array<Vector3, 3> gradients{};
  for (int end = 0; end < EndCount; ++end) {
    const End& place = PlaceOf(lane, end);
    const std::array<Vector3, 8> ofWeights = place.Cell.GradientsAt(OwnPlaceOf(lane, end));
    for (int i = 0; i < CornerCountOf(place.Cell.Shape); ++i)
      for (int c = 0; c < 3; ++c)
        gradients[c] =
            gradients[c] + ShareOf(lane, end) * Spots[lane].Ends[end].Vectors[i][c] * ofWeights[i];
  }
  Vector3 velocity{};
  for (int a = 0; a < 3; ++a) {
    const DomainAxis& axis = Trace.Domain.Axes[a];
    velocity[a] = Numbers.Samples[0][a][lane] * axis.Rate * axis.UnitLength;
    gradients[a] = axis.Rate * gradients[a];
  }
  return {velocity,
          {gradients[2][1] - gradients[1][2], gradients[0][2] - gradients[2][0],
           gradients[1][0] - gradients[0][1]}};
}

} // namespace sluice
