#include "Core/Advection/Evaluators/FluxMotion.h"

#include "Core/Base/Prefetch.h"

namespace sluice {
namespace {

using CellState = FluxColumn::State;

/// Where flows meet at a face, or circle round a corner, a particle would cross faces for ever and
/// get nowhere. After this many such steps it is held still across those faces for one.
constexpr int MostStalls = 6;
/// In cells.
constexpr double StalledMove = 1e-3;

Index3 Beyond(Index level, int axis, int side) {
  Index3 at{0, 0, level};
  at[axis] += 2 * side - 1;
  return at;
}

/// The Hermite cubic of one fraction through a step.
struct StepCubic {
  double At(double share) const {
    return Terms[0] + share * (Terms[1] + share * (Terms[2] + share * Terms[3]));
  }
  double SlopeAt(double share) const {
    return Terms[1] + share * (2 * Terms[2] + share * 3 * Terms[3]);
  }

  std::array<double, 4> Terms;
};

/// The fraction of its level at which a lane is, at a share of its step.
double LevelFractionAt(const IntegrationContext& context, const Batch& batch, int lane,
                       const std::array<StepCubic, 3>& paths, double share) {
  const FluxBatch& cells = *batch.Fluxes;
  const bool slopes = context.Domain.Fluxes->Slopes;
  const double x = slopes ? paths[0].At(share) - 0.5 : 0;
  const double y = slopes ? paths[1].At(share) - 0.5 : 0;
  const int east = x < 0 ? -1 : 1;
  const int north = y < 0 ? -3 : 3;
  const double blend = context.IsSteady()
                           ? 0
                           : (batch.Time[lane] + share * batch.Step[lane] - batch.LegStart[lane]) /
                                 (batch.LegEnd[lane] - batch.LegStart[lane]);
  const auto mix = [](double a, double b, double part) {
    return part == 0 ? a : a + part * (b - a);
  };
  const auto face = [&](int side) {
    const auto atEnd = [&](int end) {
      const Batch::Column* own = cells.Heights[end][side] + 4;
      return mix(mix(own[0][lane], own[east][lane], std::abs(x)),
                 mix(own[north][lane], own[north + east][lane], std::abs(x)), std::abs(y));
    };
    return mix(atEnd(0), atEnd(1), blend);
  };
  const double lower = face(0);
  return (paths[2].At(share) - lower) / (face(1) - lower);
}

/// The share of a step, up to `most`, at which a lane is just past the lower or upper face of its
/// level. One that turns back through the face that it has just crossed may be sliding along it,
/// and goes on.
double ShareWithinLevel(const IntegrationContext& context, const Batch& batch, int lane,
                        const std::array<StepCubic, 3>& paths, double most) {
  constexpr double past = 2e-5;
  const double last = LevelFractionAt(context, batch, lane, paths, most);
  const double side = last > 1 ? 1 : 0;
  const auto beyond = [&](double fraction) { return (fraction - side) * (2 * side - 1) - past; };
  Trial inside{0, beyond(batch.Fluxes->Inner[2][lane])};
  Trial outside{most, beyond(last)};
  if (!(outside.Height > 0 && inside.Height < -4 * past))
    return most;
  // By false position, with the halving of the Illinois method.
  for (int tries = 0; tries < 12; ++tries) {
    const double share = inside.Step + (outside.Step - inside.Step) * inside.Height /
                                           (inside.Height - outside.Height);
    const double height = beyond(LevelFractionAt(context, batch, lane, paths, share));
    if (std::abs(height) < past / 2)
      return share;
    (height > 0 ? outside : inside) = {share, height};
    (height > 0 ? inside : outside).Height /= tries > 1 ? 2 : 1;
  }
  return outside.Step;
}

} // namespace

void CutAtFace(const IntegrationContext& context, Batch& batch, int lane) {
  const Weights& lastSlopes = context.ToLastSlope;
  const int axes = context.Domain.Fluxes->Vertical == FluxGrid::Motion::Upward ? 2 : 3;
  FluxBatch& cells = *batch.Fluxes;
  const double step = batch.Step[lane];
  std::array<StepCubic, 3> paths{};
  double earliest = 2;
  for (int a = 0; a < 3; ++a) {
    const double from = a < axes ? cells.Inner[a][lane] : batch.Position[a][lane];
    const double to = cells.NextInner[a][lane];
    const double first = step * batch.Slope[0][a][lane];
    double last = 0;
    for (int term = 0; term < lastSlopes.Count; ++term)
      last += step * lastSlopes.Values[term] * batch.Slope[lastSlopes.Stages[term]][a][lane];
    paths[a] = {{from, first, 3 * (to - from) - 2 * first - last, first + last - 2 * (to - from)}};
    const int side = to > 1 ? 1 : 0;
    if (a >= axes || (to >= 0 && to <= 1) || cells.Open[a][side][lane] == 0)
      continue;
    double share = (side - from) / (to - from);
    for (int tries = 0; tries < 8; ++tries) {
      const double change = (paths[a].At(share) - side) / paths[a].SlopeAt(share);
      share = std::isfinite(change) ? std::clamp(share - change, 0.0, 1.0) : share;
      if (!(std::abs(change) > 1e-5))
        break;
    }
    if (share < earliest) {
      earliest = share;
      cells.Face[lane] = 2 * a + side;
    }
  }
  const double within = (cells.OffLevel & Bit(lane)) != 0
                            ? ShareWithinLevel(context, batch, lane, paths, std::min(earliest, 1.0))
                            : 1;
  const bool crosses = earliest <= within;
  Assign(cells.Crossing, lane, crosses);
  if (!crosses && within == 1)
    return;
  for (int a = 0; a < 3; ++a)
    cells.NextInner[a][lane] = paths[a].At(std::min(earliest, within));
  if (crosses)
    cells.NextInner[cells.Face[lane] / 2][lane] = cells.Face[lane] % 2;
  batch.Step[lane] = step * std::min(earliest, within);
}

FluxMotion::FluxMotion(const IntegrationContext& context, Batch& batch)
    : Trace(context), Grid(*context.Domain.Fluxes), Numbers(batch) {
  batch.Fluxes = &Cells;
  for (Batch::Column& widths : batch.InverseWidth)
    std::fill_n(widths, LaneCount, 1);
}

void FluxMotion::Load(int lane, const Particle& particle) {
  for (int a = 0; a < 3; ++a) {
    Cells.Inner[a][lane] = particle.Inner[a];
    Cells.Free[a][lane] = particle.Stalls >= MostStalls && particle.StalledAlong[a] ? 0 : 1;
  }
  Assign(Stalled, lane, particle.Stalls > 0);
}

void FluxMotion::Unload(int lane, Particle& particle) const {
  particle.Inner = InnerOf(lane);
}

FluxColumn FluxMotion::ColumnNow(int lane) const {
  FluxColumn column = ColumnOf(lane);
  if (!Trace.IsSteady())
    column.Blend = (Numbers.Time[lane] - Numbers.LegStart[lane]) /
                   (Numbers.LegEnd[lane] - Numbers.LegStart[lane]);
  return column;
}

std::optional<Reason> FluxMotion::FindLevel(int lane) {
  const FluxColumn column = ColumnNow(lane);
  if (column.Now(FluxGrid::Volume, {}) < 0)
    return Reason::OutOfDomain;
  Vector3 inner = InnerOf(lane);
  Index level = 0;
  if (double& z = Numbers.Position[2][lane]; Grid.HasLevels()) {
    level = column.Find(z, {0, Grid.Cells[2]}, inner);
    const double fraction = std::clamp(inner[2], 0.0, 1.0);
    const double inside = column.HeightAt(level, {inner[0], inner[1], fraction});
    // A depth of 0 is the surface, wherever that is.
    if (!(std::abs(z - inside) <= 1e-6 * std::abs(inside) + 1e-9) && !std::isinf(z) &&
        !(Grid.Closed[1] && z > inside && z <= 0))
      return std::isnan(inside) ? Reason::InvalidValue : Reason::OutOfDomain;
    inner[2] = fraction;
    z = std::abs(z - inside) > 1e-6 * std::abs(inside) + 1e-9 ? inside : z;
    // One on the floor is in the cell above it.
    if (inner[2] > 1 - 1e-5 && !column.IsWet({0, 0, level}) && column.IsWet({0, 0, level + 1})) {
      ++level;
      inner[2] = 0;
    }
  }
  Numbers.Home[lane][2] = level;
  Cells.Inner[2][lane] = inner[2];
  if (!(column.Now(FluxGrid::Volume, {0, 0, level}) > 0) &&
      Trace.Settings.Invalid == InvalidRule::Stop)
    return Reason::InvalidValue;
  // A longitude may be given in another turn than the grid's.
  SetPlace(lane, {Numbers.Home[lane], inner});
  return std::nullopt;
}

void FluxMotion::Prefetch(int lane) const {
  const Holding& held = Numbers.Blocks[lane];
  for (const std::byte* values : held.Data)
    for (Index k = 0; k < 2 && values; ++k)
      for (Index j = -1; j <= 1; ++j)
        for (const Index i : {-1, 1})
          PrefetchLine(values + held.Offset + Dot({i, j, k}, held.Strides) +
                       FluxGrid::Z * SizeOf(Trace.Type));
  for (const std::byte* values : held.Data)
    if (values && Numbers.Home[lane][2] > 0)
      PrefetchLine(values + held.Offset - held.Strides[2] + FluxGrid::Volume * SizeOf(Trace.Type));
  PrefetchLine(&Grid.ColumnAt(Numbers.Home[lane]));
  Grid.Chart.PrefetchCorners(Numbers.Home[lane]);
}

template <typename Stored>
void FluxMotion::GatherValues(int lane, const std::array<int, 2>& ends) {
  const Holding& held = Numbers.Blocks[lane];
  const Index3 strides{held.Strides[0] / Index{sizeof(Stored)},
                       held.Strides[1] / Index{sizeof(Stored)},
                       held.Strides[2] / Index{sizeof(Stored)}};
  const auto volumeAt = [&](int end, Index offset) {
    return reinterpret_cast<const Stored*>(held.Data[held.Data[1] ? end : 0] +
                                           held.Offset)[offset + FluxGrid::Volume];
  };
  for (int a = 0; a < 3; ++a)
    for (const int side : {0, 1}) {
      const Index offset = (2 * side - 1) * strides[a];
      const bool last = a == 2 && Numbers.Home[lane][2] == side * (Grid.Cells[2] - 1);
      const CellState beyond =
          last ? CellState::Outside : FluxColumn::StateBy(volumeAt(0, offset), volumeAt(1, offset));
      const bool open = beyond == CellState::Wet ||
                        (beyond == CellState::Outside && (a < 2 || !Grid.Closed[side])) ||
                        (a == 2 && CanLeave(side));
      Cells.Open[a][side][lane] = open ? 1 : 0;
    }
  for (int end = 0; end < (Trace.IsSteady() ? 1 : 2); ++end) {
    const auto* cell = reinterpret_cast<const Stored*>(held.Data[ends[end]] + held.Offset);
    for (int a = 0; a < 3; ++a) {
      Cells.Transport[end][a][0][lane] = cell[a];
      Cells.Transport[end][a][1][lane] = cell[strides[a] + a];
    }
    Cells.Volume[end][lane] = cell[FluxGrid::Volume] > 0 ? cell[FluxGrid::Volume] : 0;
    for (const int side : {0, 1}) {
      const Stored* face = cell + side * strides[2] + FluxGrid::Z;
      Cells.Heights[end][side][4][lane] = *face;
      for (Index j = 0; j < 3 && Grid.Slopes; ++j)
        for (Index i = 0; i < 3; ++i) {
          const Stored z = face[(i - 1) * strides[0] + (j - 1) * strides[1]];
          Cells.Heights[end][side][i + 3 * j][lane] = std::isnan(z) ? *face : z;
        }
    }
  }
}

void FluxMotion::GatherPlaces(int lane) {
  const Index3& cell = Numbers.Home[lane];
  const FluxGrid::Column& column = Grid.ColumnAt(cell);
  const ColumnMap::Quad corners = Grid.Chart.CornersOf(cell);
  Assign(Cells.Curved, lane, Grid.Chart.IsCurved(corners));
  Cells.Area[lane] = column.Area;
  for (const int a : {0, 1}) {
    Cells.Widening[a][lane] = column.Widening[a];
    for (const int along : {0, 1})
      Cells.Tangents[a][along][lane] = column.Tangents[a][along];
    const double laps = Trace.Domain.Axes[a].LapsBetween((corners[0][a] + corners[3][a]) / 2,
                                                         Numbers.Position[a][lane]);
    for (int corner = 0; corner < 4; ++corner)
      Cells.Corners[a][corner][lane] = corners[corner][a] + laps;
  }
}

/// Whether the floor (0) or the surface (1) ends a particle that sinks or rises to it.
bool FluxMotion::CanLeave(int side) const {
  return Trace.Settling * (side == 0 ? 1 : -1) > 0;
}

std::optional<Reason> FluxMotion::Gather(int lane) {
  const FluxColumn column = ColumnOf(lane);
  const Index3 own{0, 0, column.Level};
  const CellState state =
      FluxColumn::StateBy(column.At(FluxGrid::Volume, own, 0), column.At(FluxGrid::Volume, own, 1));
  // The point that ends its line is recorded from the end of the leg that is valid.
  std::array ends{0, 1};
  if (state == CellState::Invalid || state == CellState::Outside)
    ends.fill(column.At(FluxGrid::Volume, own, 0) >= 0 || Trace.IsSteady() ? 0 : 1);
  if (Trace.Type == Precision::Single)
    GatherValues<float>(lane, ends);
  else
    GatherValues<double>(lane, ends);
  GatherPlaces(lane);
  if (state == CellState::Outside)
    return Reason::OutOfDomain;
  if (state == CellState::Invalid && Trace.Settings.Invalid == InvalidRule::Stop)
    return Reason::InvalidValue;
  return std::nullopt;
}

void FluxMotion::SetPlace(int lane, const ColumnMap::Spot& spot) {
  const Vector3 place = Grid.Chart.PlaceOf(spot);
  for (const int a : {0, 1}) {
    double& x = Numbers.Position[a][lane];
    const double next = place[a] + Trace.Domain.Axes[a].LapsBetween(place[a], x);
    // A seed stays as it was given, and not as rounding leaves it.
    x = std::abs(next - x) > 1e-13 * std::abs(x) ? next : x;
    Cells.Inner[a][lane] = spot.Fraction[a];
  }
}

bool FluxMotion::Reenter(int lane, int axis, int side) {
  Index3& home = Numbers.Home[lane];
  ColumnMap::Spot spot{home, InnerOf(lane)};
  const Vector3 place = Grid.Chart.PlaceOf(spot);
  spot.Fraction[axis] = side == 0 ? -0.25 : 1.25;
  const std::optional<ColumnMap::Spot> found = Grid.Chart.Find(Grid.Chart.PlaceOf(spot));
  if (!found || (found->Cell[0] == home[0] && found->Cell[1] == home[1]))
    return false;
  const Vector3 fraction = Grid.Chart.FractionsOf(place, found->Cell);
  home = Grid.Wrapped({found->Cell[0], found->Cell[1], home[2]});
  for (const int a : {0, 1})
    Cells.Inner[a][lane] = std::clamp(fraction[a], 0.0, 1.0);
  return true;
}

std::optional<Reason> FluxMotion::Cross(int lane, int axis, int side) {
  Index3& home = Numbers.Home[lane];
  if (!ColumnOf(lane).IsWet(Beyond(home[2], axis, side))) {
    if (axis == 2)
      return Trace.LeavingVertically;
    return Grid.Folds && Reenter(lane, axis, side) ? std::nullopt
                                                   : std::optional(Reason::OutOfDomain);
  }
  home[axis] += 2 * side - 1;
  home = Grid.Wrapped(home);
  Cells.Inner[axis][lane] = 1 - side;
  return std::nullopt;
}

std::optional<Reason> FluxMotion::FollowHeight(int lane) {
  const FluxColumn column = ColumnNow(lane);
  Vector3 inner = InnerOf(lane);
  double& z = Numbers.Position[2][lane];
  const Index level = Numbers.Home[lane][2] = column.Find(z, column.WetLevels(), inner);
  const int side = inner[2] > 1 ? 1 : 0;
  const bool beyond = inner[2] < 0 || inner[2] > 1;
  Cells.Inner[2][lane] = inner[2] = std::clamp(inner[2], 0.0, 1.0);
  if (!beyond)
    return std::nullopt;
  // The stored w meets the slope of the floor and the rise of the surface only roughly.
  z = column.HeightAt(level, inner);
  return Grid.Closed[side] && !CanLeave(side) ? std::nullopt
                                              : std::optional(Trace.LeavingVertically);
}

std::optional<Reason> FluxMotion::Arrive(int lane, Particle& particle) {
  std::optional<Reason> end;
  if (const double fraction = Cells.Inner[2][lane]; fraction < 0 || fraction > 1)
    end = FollowHeight(lane);
  const bool crosses = (Cells.Crossing & Bit(lane)) != 0;
  double move = 0;
  for (int a = 0; a < 3; ++a)
    move +=
        std::abs(Numbers.Step[lane] * Numbers.Slope[0][a][lane] * Numbers.InverseWidth[a][lane]);
  if (crosses && move < StalledMove) {
    particle.Stalls = static_cast<std::uint8_t>(std::min(particle.Stalls + 1, MostStalls));
    particle.StalledAlong[Cells.Face[lane] / 2] = true;
  } else {
    particle.Stalls = 0;
    particle.StalledAlong = {};
  }
  if (crosses && !end)
    end = Cross(lane, Cells.Face[lane] / 2, Cells.Face[lane] % 2);
  Unload(lane, particle);
  Load(lane, particle);
  return end;
}

std::optional<Reason> FluxMotion::Jump(int lane, const Vector3& metres) {
  const FluxColumn column = ColumnOf(lane);
  Index3& home = Numbers.Home[lane];
  const Vector3 from = InnerOf(lane);
  const Vector3 move = Decompose(metres, Grid.Compass().TangentsAt({home, from}));
  Vector3 to = from;
  Index3 at{0, 0, home[2]};
  bool leaves = false;
  for (const int a : {0, 1}) {
    to[a] += std::clamp(move[a], -0.5, 0.5);
    const int side = to[a] > 1 ? 1 : 0;
    if (to[a] >= 0 && to[a] <= 1)
      continue;
    Index3 next = at;
    next[a] = 2 * side - 1;
    const CellState beyond = column.StateOf(next);
    leaves = leaves || (beyond == CellState::Outside && !Grid.Folds);
    if (beyond == CellState::Wet)
      at = next;
    else
      to[a] = beyond == CellState::Outside && !Grid.Folds ? side : 2 * side - to[a];
  }
  const bool keepsHeight = Grid.Slopes && Grid.Vertical != FluxGrid::Motion::KeepLevel;
  Index level = home[2];
  if (keepsHeight) {
    level = column.Find(Numbers.Position[2][lane], column.WetLevels(), to);
    // A slope is a coast at this depth.
    if (to[2] < 0 && from[2] > 0)
      return std::nullopt;
    to[2] = std::clamp(to[2], 0.0, 1.0);
  }
  if (Grid.Slopes)
    Numbers.Position[2][lane] = column.HeightAt(level, to);
  Cells.Inner[2][lane] = to[2];
  home = Grid.Wrapped({home[0] + at[0], home[1] + at[1], level});
  SetPlace(lane, {home, to - Vector3{static_cast<double>(at[0]), static_cast<double>(at[1]), 0}});
  return leaves ? std::optional(Reason::OutOfDomain) : std::nullopt;
}

void FluxMotion::Lift(int lane, Index level, double fraction) {
  Numbers.Home[lane][2] = level;
  Cells.Inner[2][lane] = fraction;
  Numbers.Position[2][lane] = ColumnOf(lane).HeightAt(level, InnerOf(lane));
}

} // namespace sluice
