#include "Core/Advection/Layers/Triangulation.h"

#include "Core/Advection/Evaluators/Poles.h"
#include "Core/Base/Error.h"

#include <numeric>

namespace sluice {
namespace {

using Middle = std::pair<Vector3, Triangulation::Id>;

bool NeedsSphere(const FaceMesh& mesh) {
  const auto& [x, y] = mesh.Bounds;
  return mesh.Geographic &&
         (mesh.GoesRound || x[1] - x[0] > 60 || std::max(-y[0], y[1]) > PolarLatitude);
}

/// Halves along the widest axis, so that each run of a power of two lies together.
void SortByHalves(Middle* first, Middle* end, Index size, Index leaf) {
  while (size / 2 >= end - first && size > leaf)
    size /= 2;
  if (size <= leaf)
    return;
  std::array<Range, 3> ends{{{NAN, NAN}, {NAN, NAN}, {NAN, NAN}}};
  for (const Middle* each = first; each < end; each += 1 + (end - first) / 64)
    for (int a = 0; a < 3; ++a)
      Widen(ends[a], each->first[a]);
  const auto axis =
      std::max_element(ends.begin(), ends.end(),
                       [](const Range& a, const Range& b) { return a[1] - a[0] < b[1] - b[0]; }) -
      ends.begin();
  std::nth_element(first, first + size / 2, end, [&](const Middle& a, const Middle& b) {
    return std::tie(a.first[axis], a.second) < std::tie(b.first[axis], b.second);
  });
  SortByHalves(first, first + size / 2, size / 2, leaf);
  SortByHalves(first + size / 2, end, size / 2, leaf);
}

Index PowerOfTwoFor(Index count) {
  Index size = 1;
  while (size < count)
    size *= 2;
  return size;
}

} // namespace

Triangulation::Triangulation(const FaceMesh& mesh, Index patchSize)
    : OnSphere(NeedsSphere(mesh)),
      Narrowing(mesh.Geographic && !OnSphere
                    ? std::cos((mesh.Bounds[1][0] + mesh.Bounds[1][1]) / 2 * RadiansPerDegree)
                    : 1),
      PatchSize(std::min(patchSize, LargestPatch)) {
  Tabulate(
      "triangles", [&] { Build(mesh); }, Points, CutFaces, Triangles, Tree, PatchVertices,
      PatchNeighbours);
}

void Triangulation::Build(const FaceMesh& mesh) {
  std::vector<Vector3> points;
  for (const Vector3& node : mesh.Nodes)
    points.push_back(PointAt(node[0], node[1]));
  std::vector<Id> cut;
  for (Id face = 0; face < mesh.FaceCount(); ++face)
    if (const FaceMesh::Corners corners = mesh.CornersOf(face); corners.Count() > 3) {
      Vector3 sum{};
      for (const Id node : corners)
        sum = sum + points[node];
      points.push_back(OnSphere ? Unit(sum) : 1 / static_cast<double>(corners.Count()) * sum);
      cut.push_back(face);
    }
  Points = std::move(points);
  CutFaces = std::move(cut);
  std::vector<Triangle> triangles;
  for (Id face = 0, middle = static_cast<Id>(mesh.NodeCount()); face < mesh.FaceCount(); ++face) {
    const FaceMesh::Corners corners = mesh.CornersOf(face);
    if (corners.Count() == 3) {
      Add(face, {corners.First[0], corners.First[1], corners.First[2]}, triangles);
      continue;
    }
    for (Index i = 0; i < corners.Count(); ++i)
      Add(face, {middle, corners.First[i], corners.First[(i + 1) % corners.Count()]}, triangles);
    ++middle;
  }
  Triangles = std::move(triangles);
  if (Triangles.empty() || Count() > INT32_MAX / 4)
    throw InputError("The mesh makes ", Count(), " triangles, and tracing takes 1 to ",
                     INT32_MAX / 4, ".");
  Order();
  Connect();
  GrowTree();
  for (Index first = 0; first < Count(); first += PatchSize)
    AddPatch(first, std::min(Count(), first + PatchSize));
}

void Triangulation::AddPatch(Index first, Index end) {
  std::vector<Id> corners;
  std::vector<Index>& neighbours = PatchNeighbours.emplace_back();
  for (Index number = first; number < end; ++number) {
    corners.insert(corners.end(), Triangles[number].Corners.begin(),
                   Triangles[number].Corners.end());
    for (const Id next : Triangles[number].Next)
      if (next >= 0 && (next < first || next >= end) && !IsIn(next / PatchSize, neighbours))
        neighbours.push_back(next / PatchSize);
  }
  std::sort(corners.begin(), corners.end());
  const std::vector<Id>& vertices =
      PatchVertices.emplace_back(corners.begin(), std::unique(corners.begin(), corners.end()));
  for (Index number = first; number < end; ++number)
    for (int i = 0; i < 3; ++i)
      Triangles[number].Local[i] = static_cast<std::uint16_t>(
          std::lower_bound(vertices.begin(), vertices.end(), Triangles[number].Corners[i]) -
          vertices.begin());
}

void Triangulation::Add(Id face, std::array<Id, 3> corners,
                        std::vector<Triangle>& triangles) const {
  // The neighbours of one that has a corner twice share its edge.
  if (corners[0] == corners[1] || corners[1] == corners[2] || corners[2] == corners[0])
    return;
  Triangle& added = triangles.emplace_back(Triangle{corners, {Coast, Coast, Coast}, face, {}});
  const Vector3& a = Points[corners[0]];
  const double size = Norm(Points[corners[1]] - a) * Norm(Points[corners[2]] - a);
  if (SidesOf(added, a)[0] < -1e-9 * size)
    std::swap(added.Corners[1], added.Corners[2]);
}

void Triangulation::Order() {
  std::vector<Middle> middles;
  for (const auto& [corners, next, face, local] : Triangles)
    middles.emplace_back(OffsetOf({}, Points[corners[0]] + Points[corners[1]] + Points[corners[2]]),
                         middles.size());
  SortByHalves(middles.data(), middles.data() + Count(), PowerOfTwoFor(Count()), LeafSize);
  std::vector<Triangle> ordered;
  ordered.reserve(Count());
  for (const Middle& middle : middles)
    ordered.push_back(Triangles[middle.second]);
  Triangles = std::move(ordered);
}

void Triangulation::Connect() {
  // By the vertex that it starts from, each edge as 3 times its triangle plus the opposite corner.
  const auto endOf = [&](Id edge, int end) {
    return Triangles[edge / 3].Corners[(edge + 1 + end) % 3];
  };
  std::vector<Id> firsts(Points.size() + 2);
  for (Id edge = 0; edge < 3 * Count(); ++edge)
    ++firsts[endOf(edge, 0) + 2];
  std::partial_sum(firsts.begin(), firsts.end(), firsts.begin());
  std::vector<Id> edges(3 * Count());
  for (Id edge = 0; edge < 3 * Count(); ++edge)
    edges[firsts[endOf(edge, 0) + 1]++] = edge;
  for (Id edge = 0; edge < 3 * Count(); ++edge)
    for (Id at = firsts[endOf(edge, 1)]; at < firsts[endOf(edge, 1) + 1]; ++at) {
      Id& own = Triangles[edge / 3].Next[edge % 3];
      Id& other = Triangles[edges[at] / 3].Next[edges[at] % 3];
      if (own != Coast)
        break;
      if (other == Coast && endOf(edges[at], 1) == endOf(edge, 0))
        std::tie(own, other) = std::pair(edges[at] / 3, edge / 3);
    }
}

void Triangulation::GrowTree() {
  const Index leaves = PowerOfTwoFor(CeilDiv(Count(), LeafSize));
  Tree = std::vector<Bounds>(2 * leaves,
                             {{{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}}});
  const auto enclose = [](Bounds& box, const Bounds& part) {
    for (int a = 0; a < 3; ++a) {
      box[0][a] = std::min(box[0][a], part[0][a]);
      box[1][a] = std::max(box[1][a], part[1][a]);
    }
  };
  for (Index number = 0; number < Count(); ++number) {
    const auto& [a, b, c] = Triangles[number].Corners;
    const double size = std::max(Norm(Points[b] - Points[a]), Norm(Points[c] - Points[a]));
    // The sphere bulges between the corners.
    const double margin = 1e-4 * size + (OnSphere ? size * size : 0);
    for (const Id corner : {a, b, c})
      enclose(Tree[leaves + number / LeafSize], {Points[corner] - Vector3{margin, margin, margin},
                                                 Points[corner] + Vector3{margin, margin, margin}});
  }
  for (Index node = 2 * leaves - 1; node > 1; --node)
    enclose(Tree[node / 2], Tree[node]);
}

Triangulation::Id Triangulation::Find(const Vector3& point) const {
  const auto leaves = static_cast<Index>(Tree.size()) / 2;
  std::pair<double, Id> best{-1e-4, -1};
  std::array<Index, 64> open{1};
  for (int depth = 1; depth > 0 && best.first < 0;) {
    const Index node = open[--depth];
    const auto holds = [&](int a) {
      return point[a] >= Tree[node][0][a] && point[a] <= Tree[node][1][a];
    };
    if (!(holds(0) && holds(1) && holds(2)))
      continue;
    if (node < leaves) {
      open[depth++] = 2 * node + 1;
      open[depth++] = 2 * node;
      continue;
    }
    for (Index number = (node - leaves) * LeafSize;
         number < std::min(Count(), (node - leaves + 1) * LeafSize); ++number) {
      const auto [a, b, c] = SidesOf(Triangles[number], point);
      if (const double depthIn = std::min({a, b, c}) / (a + b + c);
          a + b + c > 0 && depthIn > best.first)
        best = {depthIn, static_cast<Id>(number)};
    }
  }
  return best.second;
}

} // namespace sluice
