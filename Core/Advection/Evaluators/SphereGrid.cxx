#include "Core/Advection/Evaluators/SphereGrid.h"

#include "Core/Model/Globe.h"

namespace sluice {
namespace {

std::array<Vector3, 2> EastAndNorth(const Vector3& up) {
  // Even at a pole, rounding leaves x and y in the ratio of the longitude.
  const Vector3 east = Unit({-up[1], up[0], 0});
  return {east, Cross(up, east)};
}

} // namespace

SphereGrid::SphereGrid(Index columns, Index rows, const ColumnLonLat& lonLat, bool eastNorth)
    : Columns(columns), Rows(rows), EastNorth(eastNorth) {
  Table<Vector3> nodes;
  Box extent;
  Flags3 closed{};
  Tabulate(
      "sphere grid", [&] { nodes = NodesOf(lonLat, extent, closed); }, nodes, extent, closed,
      Global);
  Finder.emplace(extent, std::move(nodes), closed, true);
}

std::vector<Vector3> SphereGrid::NodesOf(const ColumnLonLat& lonLat, Box& extent, Flags3& closed) {
  std::vector<Vector3> nodes;
  nodes.reserve(Columns * (Rows + 2));
  for (Index at = 0; at < Columns * Rows; ++at)
    nodes.push_back(
        Globe::Up(lonLat[0][at], std::abs(lonLat[1][at]) < 90.01 ? lonLat[1][at] : NAN));
  extent = {{}, {Columns, Rows, 1}};
  closed = {CurvilinearCellLocator::HasGap(extent, nodes.data(), 0),
            CurvilinearCellLocator::HasGap(extent, nodes.data(), 1), false};

  // One that repeats its first columns goes all the way round too.
  const Vector3* middle = &nodes[Rows / 2 * Columns];
  Global = closed[0];
  for (Index i = 0; i < 3 && Columns > 6; ++i)
    Global = Global || Norm(middle[i] - middle[Columns - 1]) < 0.01 * Norm(middle[1] - middle[0]);
  if (Global && !closed[1]) {
    const std::vector<Vector3> below = RowBeyond(nodes.data(), &nodes[Columns]);
    const std::vector<Vector3> above =
        RowBeyond(&nodes[(Rows - 1) * Columns], &nodes[(Rows - 2) * Columns]);
    nodes.insert(nodes.begin(), below.begin(), below.end());
    nodes.insert(nodes.end(), above.begin(), above.end());
    extent.Lo[1] -= below.empty() ? 0 : 1;
    extent.Hi[1] += above.empty() ? 0 : 1;
  }
  return nodes;
}

std::vector<Vector3> SphereGrid::RowBeyond(const Vector3* rim, const Vector3* inner) const {
  std::vector<Vector3> row(Columns);
  const auto closes = [&](double leastShare) {
    Index fitting = 0;
    for (Index i = 0; i < Columns; ++i) {
      const Vector3 before = rim[i] - inner[i];
      const Vector3 gap = row[i] - rim[i];
      fitting += Dot(gap, before) > 0.05 * Dot(before, before) && Norm(gap) < 1.1 * Norm(before);
    }
    return static_cast<double>(fitting) >= leastShare * static_cast<double>(Columns);
  };
  // A ring around a pole. Columns that repeat would pull its centre aside.
  Vector3 sum{};
  for (Index i = 0; i < Columns; ++i)
    sum = sum + Cross(rim[i] - rim[0], rim[(i + 1) % Columns] - rim[0]);
  row.assign(Columns, Unit(Dot(sum, rim[0]) < 0 ? -1 * sum : sum));
  if (closes(1))
    return row;
  // A fold, where the row faces its own mirror image. The nearest image is the true one.
  double least = INFINITY;
  Index mirror = 0;
  for (Index each = Columns - 3; each <= Columns + 1; ++each) {
    double distance = 0;
    for (Index i = 0; i < Columns; ++i)
      distance += std::fmax(0, Norm(rim[i] - rim[(each - i + Columns) % Columns]));
    mirror = distance < least ? each : mirror;
    least = std::min(least, distance);
  }
  for (Index i = 0; i < Columns; ++i)
    row[i] = Unit(rim[i] + rim[(mirror - i + Columns) % Columns]);
  return closes(0.75) ? row : std::vector<Vector3>();
}

std::array<Vector3, 2> SphereGrid::AxesAt(Index i, Index j) const {
  const Index3 index{i % Columns, j % Rows, 0};
  const Vector3& here = Finder->Node(index);
  std::array<Vector3, 2> chords{};
  for (const int axis : {0, 1}) {
    const Index count = axis == 0 ? Columns : Rows;
    const auto chordTo = [&](Index offset) {
      Index3 other = index;
      other[axis] =
          Finder->Closed()[axis] ? (index[axis] + offset + count) % count : index[axis] + offset;
      const Vector3 chord =
          other[axis] >= 0 && other[axis] < count ? Finder->Node(other) - here : Vector3{NAN};
      return chord - Dot(chord, here) * here;
    };
    // At a rim, the parabola through the next two: a single chord points half a cell off.
    for (const Vector3& chord : {chordTo(1) - chordTo(-1), 4 * chordTo(1) - chordTo(2),
                                 chordTo(-2) - 4 * chordTo(-1), chordTo(1), -1 * chordTo(-1)})
      if (Norm(chords[axis]) == 0 && std::isfinite(chord[0]))
        chords[axis] = chord;
  }
  // A row that has shrunk to the grid's own pole has no direction of its own.
  if (Global && Rows > 2 && Norm(chords[0]) < 1e-4 * Norm(chords[1]) && (j == 0 || j == Rows - 1))
    chords[0] = AxesAt(i, j == 0 ? 1 : j - 1)[0];
  return {Unit(chords[0]), Unit(chords[1])};
}

std::array<Vector3, 2> SphereGrid::BasisAt(Index i, Index j) const {
  return EastNorth ? EastAndNorth(Finder->Node({i % Columns, j % Rows, 0})) : AxesAt(i, j);
}

bool SphereGrid::IsTurned() const {
  const double aligned = std::cos(0.5 * RadiansPerDegree);
  for (Index j = 0; j < Rows; j += Rows / 64 + 1)
    for (Index i = 0; i < Columns; i += Columns / 64 + 1) {
      const auto [east, north] = EastAndNorth(Finder->Node({i, j, 0}));
      const auto [first, second] = AxesAt(i, j);
      if (Dot(first, east) < aligned || Dot(second, north) < aligned)
        return true;
    }
  return false;
}

void SphereGrid::ToStored(Index3& cell, Vector3& fraction) const {
  const bool above = cell[1] == Rows - 1 && !Finder->Closed()[1];
  if (cell[1] >= 0 && !above)
    return;
  const auto height = [&](Index j) {
    const auto edge = [&](Index i) {
      return Norm(Finder->Node({i, j + 1, 0}) - Finder->Node({i, j, 0}));
    };
    return edge(cell[0]) + edge(cell[0] + 1);
  };
  const Index stored = above ? Rows - 2 : 0;
  const double ratio = std::fmin(height(cell[1]) / height(stored), 1.1);
  fraction[1] = above ? 1 + fraction[1] * ratio : (fraction[1] - 1) * ratio;
  cell[1] = stored;
}

} // namespace sluice
