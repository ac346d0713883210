#include "Core/Advection/Evaluators/CurvilinearCellLocator.h"

#include <cmath>
#include <limits>

namespace sluice {
namespace {

constexpr double Infinity = std::numeric_limits<double>::infinity();
constexpr double Unknown = std::numeric_limits<double>::quiet_NaN();
constexpr double FaceSlack = 1e-9;

/// How far outside its cell a place is.
double Miss(const Vector3& fraction) {
  double miss = 0;
  for (const double each : fraction)
    miss = std::isnan(each) ? Infinity : std::max({miss, -each, each - 1});
  return miss;
}

Vector3 Clamped(Vector3 fraction) {
  for (double& each : fraction)
    each = std::clamp(each, 0.0, 1.0);
  return fraction;
}

Vector3 Between(const Vector3& a, const Vector3& b, double share) {
  return a + share * (b - a);
}

} // namespace

std::array<Vector3, 3> Tangents(const std::array<Vector3, 8>& corners, const Vector3& fraction) {
  std::array<Vector3, 3> tangents{};
  for (int a = 0; a < 3; ++a) {
    const int b = (a + 1) % 3;
    const int c = (a + 2) % 3;
    const auto edge = [&](int from) { return corners[from | 1 << a] - corners[from]; };
    tangents[a] = Between(Between(edge(0), edge(1 << b), fraction[b]),
                          Between(edge(1 << c), edge(1 << c | 1 << b), fraction[b]), fraction[c]);
  }
  return tangents;
}

std::array<Vector3, 3> Inverse(const std::array<Vector3, 3>& columns) {
  const auto& [a, b, c] = columns;
  const double scale = 1 / Dot(a, Cross(b, c));
  return {scale * Cross(b, c), scale * Cross(c, a), scale * Cross(a, b)};
}

CurvilinearCellLocator::CurvilinearCellLocator(const Box& extent, Table<Vector3> nodes,
                                               const Flags3& closed, bool onSphere)
    : Extent(extent), Nodes(std::move(nodes)), Closes(closed), OnSphere(onSphere),
      // A rim that follows a parallel bulges past its great circles.
      RimSlack(onSphere ? 1e-2 : 1e-4), Cells(CellsOf(extent)) {
  for (int axis = 0; axis < 3; ++axis) {
    Cells.Hi[axis] += closed[axis] ? 1 : 0;
    if (extent.Size(axis) > 1)
      Along.push_back(axis);
  }
  Tree = Tabulated("tree of cells", [&] {
    std::vector<Branch> tree;
    Grow(Cells, tree);
    return tree;
  });
}

bool CurvilinearCellLocator::HasGap(const Box& extent, const Vector3* nodes, int axis) {
  if (extent.Size(axis) < 4)
    return false;
  Box face = extent;
  face.Hi[axis] = face.Lo[axis] + 1;
  const Index stride = extent.Strides()[axis];
  Index votes = 0;
  ForEachIndex(face, [&](const Index3& index) {
    const Vector3* first = &nodes[extent.PlaceOf(index)];
    const Vector3* last = first + stride * (extent.Size(axis) - 1);
    const Vector3 before = *last - *(last - stride);
    const Vector3 gap = *first - *last;
    const double width = std::max(Norm(before), Norm(first[stride] - *first));
    if (width > 0)
      votes += Dot(gap, before) > 0.25 * Dot(before, before) && Norm(gap) < 1.5 * width ? 1 : -1;
  });
  return votes > 0;
}

const Vector3& CurvilinearCellLocator::Node(Index3 index) const {
  for (int axis = 0; axis < 3; ++axis)
    index[axis] = index[axis] == Extent.Hi[axis] ? Extent.Lo[axis] : index[axis];
  return Nodes[Extent.PlaceOf(index)];
}

void CurvilinearCellLocator::Grow(const Box& cells, std::vector<Branch>& tree) const {
  constexpr Index mostPerLeaf = 32;
  const std::size_t own = tree.size();
  tree.emplace_back();
  Branch branch{{Infinity, Infinity, Infinity}, {-Infinity, -Infinity, -Infinity}, cells, 0};
  // NaN compares false, and so is left out.
  const auto enclose = [&](const Vector3& lo, const Vector3& hi) {
    for (int a = 0; a < 3; ++a) {
      branch.Lo[a] = std::min(branch.Lo[a], lo[a]);
      branch.Hi[a] = std::max(branch.Hi[a], hi[a]);
    }
  };
  if (cells.Count() <= mostPerLeaf) {
    Box points = cells;
    for (const int axis : Along)
      ++points.Hi[axis];
    ForEachIndex(points, [&](const Index3& index) { enclose(Node(index), Node(index)); });
    const double size = branch.Lo[0] <= branch.Hi[0] ? Norm(branch.Hi - branch.Lo) : 0;
    const double pad = size * (RimSlack + (OnSphere ? size / 4 : 0));
    enclose(branch.Lo - Vector3{pad, pad, pad}, branch.Hi + Vector3{pad, pad, pad});
  } else {
    const Index3 shape = cells.Shape();
    const auto longest = std::max_element(shape.begin(), shape.end()) - shape.begin();
    Box first = cells;
    Box second = cells;
    first.Hi[longest] = second.Lo[longest] = cells.Lo[longest] + shape[longest] / 2;
    Grow(first, tree);
    branch.Second = tree.size();
    Grow(second, tree);
    for (const std::size_t child : {own + 1, branch.Second})
      enclose(tree[child].Lo, tree[child].Hi);
  }
  tree[own] = branch;
}

Vector3 CurvilinearCellLocator::Invert(const Target& target, const Index3& cell) const {
  return Along.size() == 3 ? InvertHexahedron(target.Point, cell) : InvertQuad(target, cell);
}

/// Seen from the target, the line of equal `t` from the left edge to the right one must pass
/// through the origin, which is a quadratic in `t`.
Vector3 CurvilinearCellLocator::InvertQuad(const Target& target, const Index3& cell) const {
  std::array<Vector3, 4> seen{};
  for (int i = 0; i < 4; ++i) {
    const Vector3& node = Corner(cell, (i & 1) << Along[0] | (i >> 1) << Along[1]);
    if (OnSphere && !(Dot(node, target.Point) > 0))
      return {Unknown, 0, 0};
    seen[i] = {Dot(node - target.Point, target.East), Dot(node - target.Point, target.North), 0};
  }
  const auto area = [](const Vector3& a, const Vector3& b) { return a[0] * b[1] - a[1] * b[0]; };
  const Vector3 left = seen[2] - seen[0];
  const Vector3 right = seen[3] - seen[1];
  const double constant = area(seen[0], seen[1]);
  const double linear = area(seen[0], right) + area(left, seen[1]);
  const double square = area(left, right);
  const double discriminant = linear * linear - 4 * square * constant;
  if (!(discriminant > -1e-6 * linear * linear))
    return {Unknown, 0, 0};
  const double half = -(linear + std::copysign(std::sqrt(std::max(0.0, discriminant)), linear)) / 2;

  Vector3 best{Unknown, 0, 0};
  for (const double t : {constant / half, half / square}) {
    const Vector3 from = seen[0] + t * left;
    const Vector3 across = seen[1] + t * right - from;
    Vector3 fraction{};
    fraction[Along[0]] = -Dot(from, across) / Dot(across, across);
    fraction[Along[1]] = t;
    // Where cells meet in a point, as at a pole, that point is in all of them.
    if (const double near = 1e-6 * Dot(left, left);
        OnSphere && Dot(from, from) < near && Dot(across, across) < near)
      fraction[Along[0]] = std::fmin(std::fmax(fraction[Along[0]], 0), 1);
    if (Miss(fraction) <= FaceSlack)
      return fraction;
    best = Miss(fraction) < Miss(best) ? fraction : best;
  }
  return best;
}

Vector3 CurvilinearCellLocator::InvertHexahedron(const Vector3& point, const Index3& cell) const {
  std::array<Vector3, 8> seen{};
  for (int corner = 0; corner < 8; ++corner)
    seen[corner] = Corner(cell, corner) - point;
  Vector3 fraction{0.5, 0.5, 0.5};
  for (int tries = 0; tries < 20; ++tries) {
    const auto face = [&](int first) {
      return Between(Between(seen[first], seen[first + 1], fraction[0]),
                     Between(seen[first + 2], seen[first + 3], fraction[0]), fraction[1]);
    };
    const Vector3 error = Between(face(0), face(4), fraction[2]);
    const auto rows = Inverse(Tangents(seen, fraction));
    const Vector3 change{Dot(rows[0], error), Dot(rows[1], error), Dot(rows[2], error)};
    fraction = fraction - change;
    // Newton's next change would be the square of this one.
    if (Dot(change, change) < 1e-14 || Miss(fraction) > 4)
      return fraction;
  }
  return {Unknown, 0, 0};
}

std::optional<Vector3> CurvilinearCellLocator::Find(const Target& target, Index3& cell) const {
  constexpr int longestWalk = 12;
  for (int step = 0; step < longestWalk && cell[0] >= 0; ++step) {
    const Vector3 fraction = Invert(target, cell);
    const double miss = Miss(fraction);
    if (miss <= FaceSlack)
      return Clamped(fraction);
    Index3 next = cell;
    for (const int a : Along) {
      next[a] += fraction[a] < 0 ? -1 : fraction[a] > 1 ? 1 : 0;
      next[a] = Closes[a] ? (next[a] + Cells.Hi[a]) % Cells.Hi[a]
                          : std::clamp(next[a], Cells.Lo[a], Cells.Hi[a] - 1);
    }
    if (miss == Infinity || next == cell)
      break;
    cell = next;
  }
  return Search(target, cell);
}

std::optional<Vector3> CurvilinearCellLocator::Search(const Target& target, Index3& cell) const {
  std::optional<Vector3> found;
  // The nearest, and of those that hold it the smallest: models leave junk coordinates on land.
  std::pair best{RimSlack, Infinity};
  std::array<std::size_t, 128> stack{};
  for (std::size_t depth = 1; depth > 0;) {
    const std::size_t at = stack[--depth];
    const Branch& branch = Tree[at];
    bool within = true;
    for (int a = 0; a < 3; ++a)
      within = within && target.Point[a] >= branch.Lo[a] && target.Point[a] <= branch.Hi[a];
    if (within && branch.Second != 0) {
      stack[depth++] = branch.Second;
      stack[depth++] = at + 1;
    } else if (within) {
      ForEachIndex(branch.Cells, [&](const Index3& each) {
        const Vector3 fraction = Invert(target, each);
        const double miss = std::max(Miss(fraction), FaceSlack);
        if (miss > best.first)
          return;
        const double size =
            Norm(Corner(each, 7) - Corner(each, 0)) + Norm(Corner(each, 6) - Corner(each, 1));
        if (std::pair(miss, size) < best) {
          best = {miss, size};
          cell = each;
          found = Clamped(fraction);
        }
      });
    }
  }
  return found;
}

} // namespace sluice
