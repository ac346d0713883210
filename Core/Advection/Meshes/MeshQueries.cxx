#include "Core/Advection/Meshes/MeshQueries.h"

#include "Core/Advection/Evaluators/CurvilinearCellLocator.h"

namespace sluice {
namespace {

/// Blocks that do not conform, and faces that are warped, leave thin gaps. A point is in one if it
/// is just outside two cells that face each other, as it also is above a ridge of a surface. It
/// then counts to the nearer.
int CellAcrossGap(const MeshBlock& block, bool isCurved, const Vector3& point, MeshCell& cell,
                  Vector3& at) {
  std::vector<std::tuple<double, int, Vector3>> near;
  block.ForEachNear({point, point}, [&](int number) {
    cell.Load(block, number);
    const double depth = cell.Locate(point, at);
    if (depth < -GapWidth)
      return false;
    // It must lie before one face, and not round a corner.
    const Vector3 outward = cell.OutwardAt(at);
    if (Vector3 foot;
        isCurved || cell.Locate(point + 1.5 * depth / Dot(outward, outward) * outward, foot) >= 0)
      near.emplace_back(-depth, number, Unit(outward));
    return false;
  });
  std::sort(near.begin(), near.end());
  for (const auto& [distance, number, outward] : near)
    for (const auto& other : near)
      if (Dot(outward, std::get<2>(other)) < (isCurved ? -0.5 : -0.95))
        return number;
  return -1;
}

/// The point where a way that starts within a cell has just left it, or else its end.
Vector3 ExitOf(const MeshCell& cell, Vector3 inside, Vector3 end) {
  for (int round = 0; round < 12; ++round) {
    const Vector3 middle = 0.5 * (inside + end);
    Vector3 at;
    (cell.Locate(middle, at) >= -FaceTolerance ? inside : end) = middle;
  }
  return end;
}

/// Whether a way between two cells has a point that is in none.
bool HasHole(const MeshBlock& block, const MeshLayout& layout, const Bounds3& known,
             const Vector3& a, const Vector3& b, double shortest) {
  const Vector3 middle = 0.5 * (a + b);
  for (int axis = 0; axis < 3; ++axis)
    if (middle[axis] < known[0][axis] || middle[axis] >= known[1][axis] || Norm(b - a) <= shortest)
      return false;
  MeshCell cell;
  Vector3 at;
  if (!FindMeshCell(block, layout, middle, cell, at))
    return true;
  return cell.Locate(middle, at) >= -FaceTolerance &&
         AnyOf(std::array{a, b}, [&](const Vector3& end) {
           return HasHole(block, layout, known, ExitOf(cell, middle, end), end, shortest);
         });
}

} // namespace

bool PassesSolid(const MeshBlock& block, const MeshLayout& layout, const Bounds3& known, int from,
                 const MeshCell& to, const std::array<Vector3, 2>& way) {
  const auto cornersOf = [&](int number) {
    const CellSet::Id* first = block.Corners + block.Cells[number].First;
    return std::pair(first, first + CornerCountOf(block.Cells[number].Shape));
  };
  // Cells that touch have no plate between them.
  for (auto [a, aEnd] = cornersOf(from); a != aEnd; ++a)
    for (auto [b, bEnd] = cornersOf(to.Number); b != bEnd; ++b)
      if (*a == *b || block.Points[*a] == block.Points[*b])
        return false;
  MeshCell start;
  start.Load(block, from);
  const Bounds3 box = start.Bounds();
  const double length = Norm(way[1] - way[0]);
  // A longer way may have wrapped round a period.
  if (Vector3 at; layout.IsCurved || start.Locate(way[0], at) < -FaceTolerance ||
                  length > 2 * Norm(box[1] - box[0]))
    return false;
  const Vector3 exit = ExitOf(start, way[0], way[1]);
  return HasHole(block, layout, known, exit, ExitOf(to, way[1], exit), length / 200);
}

bool FindMeshCell(const MeshBlock& block, const MeshLayout& layout, const Vector3& point,
                  MeshCell& cell, Vector3& at, int left) {
  std::pair<int, double> best{-1, 0};
  int found = -1;
  const auto examine = [&](int number) {
    const int level = block.Cells[number].Level;
    if (level < best.first)
      return false;
    cell.Load(block, number);
    const double depth = cell.Locate(point, at);
    if (depth < -FaceTolerance)
      return false;
    if (const std::pair rank(level, layout.IsCurved ? -std::abs(at[2]) * Norm(cell.Normal) : depth);
        rank > best)
      std::tie(best, found) = std::pair(rank, number);
    return found == number && depth > FaceTolerance && level == block.HighestLevel &&
           !layout.IsCurved;
  };
  if (block.ForEachNear({point, point}, examine, left))
    return true;
  found = found < 0 ? CellAcrossGap(block, layout.IsCurved, point, cell, at) : found;
  cell.Number = -1;
  if (found >= 0) {
    cell.Load(block, found);
    cell.Locate(point, at);
  }
  return found >= 0;
}

bool MayBeCovered(const MeshBlock& block, const MeshCell& cell) {
  const std::uint8_t level = block.Cells[cell.Number].Level;
  if (level == block.HighestLevel)
    return false;
  // The reach of a finer neighbour stays out of this box.
  const Bounds3 box = cell.Bounds();
  const Vector3 margin = GapWidth * (box[1] - box[0]);
  return block.ForEachNear({box[0] + margin, box[1] - margin},
                           [&](int other) { return block.Cells[other].Level > level; });
}

std::array<Vector3, 3> CellGradients(const MeshBlock& block, const MeshCell& cell, int first,
                                     int count) {
  const Bounds3 box = cell.Bounds();
  // Blocks compute the places of the points that they share with different rounding.
  const double tolerance = 1e-5 * Norm(box[1] - box[0]);
  const auto sharesCorner = [&](const MeshBlock::Cell& other) {
    for (int j = 0; j < CornerCountOf(other.Shape); ++j)
      for (int i = 0; i < CornerCountOf(cell.Shape); ++i)
        if (const Vector3 apart = block.Points[block.Corners[other.First + j]] - cell.Corner(i);
            Dot(apart, apart) <= tolerance * tolerance)
          return true;
    return false;
  };
  const auto valuesOf = [&](Index number) {
    return block.CellValues + number * block.CellWidth + first;
  };
  const Vector3 normal = cell.Normal == Vector3() ? Vector3() : Unit(cell.Normal);
  // A little on the diagonal gives no gradient along a direction that has no neighbours.
  constexpr double damping = 1e-12;
  std::array<Vector3, 3> moments{{{damping, 0, 0}, {0, damping, 0}, {0, 0, damping}}};
  std::array<Vector3, 3> sums{};
  block.ForEachNear(box, [&](int other) {
    Vector3 way = block.Centres[other] - block.Centres[cell.Number];
    way = way - Dot(way, normal) * normal;
    Vector3 change{};
    for (int c = 0; c < count; ++c)
      change[c] = valuesOf(other)[c] - valuesOf(cell.Number)[c];
    if (Dot(way, way) == 0 || !std::isfinite(change[0] + change[1] + change[2]) ||
        !sharesCorner(block.Cells[other]))
      return false;
    const Vector3 weighted = 1 / Dot(way, way) * way;
    for (int a = 0; a < 3; ++a) {
      moments[a] = moments[a] + way[a] * weighted;
      sums[a] = sums[a] + change[a] * weighted;
    }
    return false;
  });
  for (int a = 0; a < 3; ++a)
    moments[a] = moments[a] + normal[a] * normal;
  const std::array<Vector3, 3> rows = Inverse(moments);
  for (Vector3& sum : sums)
    if (sum = {Dot(rows[0], sum), Dot(rows[1], sum), Dot(rows[2], sum)};
        !std::isfinite(Dot(sum, sum)))
      sum = {};
  return sums;
}

} // namespace sluice
