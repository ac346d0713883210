#include "Core/Model/FaceMesh.h"

#include <bitset>

namespace sluice {
namespace {

/// The middle of the longest run of longitudes that has no node.
double EmptiestLongitude(const std::vector<Vector3>& nodes) {
  std::bitset<360> taken;
  for (const Vector3& node : nodes)
    taken.set(static_cast<std::size_t>(std::remainder(node[0], 360) + 360) % 360);
  int widest = 0;
  int end = 0;
  for (int degree = 0, gap = 0; degree < 720; ++degree)
    if (gap = taken[degree % 360] ? 0 : gap + 1; gap > widest)
      std::tie(widest, end) = std::pair(gap, degree + 1);
  return std::fmod(end - widest / 2.0, 360);
}

} // namespace

Vector3 FaceMesh::PlaceOf(bool isFace, Index place) const {
  if (!isFace)
    return Nodes[place];
  const Corners corners = CornersOf(place);
  Vector3 sum{};
  for (const Id node : corners)
    sum = sum + PointOf(node);
  if (!Geographic)
    return 1 / static_cast<double>(corners.Count()) * sum;
  Vector3 middle = Globe().Locate(sum);
  if (!Middles.empty() && Norm(Globe::Up(Middles[place][0], Middles[place][1]) - Unit(sum)) <
                              Norm(PointOf(*corners.First) - Unit(sum)))
    middle = Middles[place];
  const double near = Nodes[*corners.First][0];
  return {near + std::remainder(middle[0] - near, 360), middle[1], 0};
}

double FaceMesh::AreaOf(Index face) const {
  const Corners corners = CornersOf(face);
  const Vector3 a = PointOf(corners.First[0]);
  Vector3 b = PointOf(corners.First[1]);
  double area = 0;
  for (const Id* node = corners.First + 2; node != corners.End; ++node) {
    const Vector3 c = PointOf(*node);
    const Vector3 normal = Cross(b - a, c - a);
    // Van Oosterom and Strackee, "The solid angle of a plane triangle".
    area += Geographic ? 2 * std::atan2(Dot(a, normal), 1 + Dot(a, b) + Dot(b, c) + Dot(c, a))
                       : normal[2] / 2;
    b = c;
  }
  return area;
}

std::vector<double> FaceMesh::Areas(bool ofFaces) const {
  std::vector<double> areas(CountOf(ofFaces));
  for (Index face = 0; face < FaceCount(); ++face) {
    const double area = std::abs(AreaOf(face));
    if (ofFaces)
      areas[face] = area;
    else
      for (const Id node : CornersOf(face))
        areas[node] += area / static_cast<double>(CornersOf(face).Count());
  }
  return areas;
}

bool FaceMesh::SpansMap(Index face) const {
  Range longitudes{NAN, NAN};
  for (const Id node : CornersOf(face))
    Widen(longitudes, Nodes[node][0]);
  return Geographic && longitudes[1] - longitudes[0] >= 180;
}

void FaceMesh::Complete() {
  const auto anySpans = [&] {
    bool found = false;
    for (Index face = 0; Geographic && !found && face < FaceCount(); ++face)
      found = SpansMap(face);
    return found;
  };
  for (Index face = 0; face < FaceCount(); ++face)
    if (AreaOf(face) < 0)
      std::reverse(Connectivity.begin() + Offsets[face], Connectivity.begin() + Offsets[face + 1]);
  if (anySpans()) {
    std::vector<Vector3> stored = Nodes;
    const double seam = EmptiestLongitude(Nodes);
    const double west = seam > 90 ? seam - 360 : seam;
    for (Vector3& node : Nodes)
      node[0] -= 360 * std::floor((node[0] - west) / 360);
    if ((GoesRound = anySpans()))
      Nodes = std::move(stored);
  }
  Bounds.fill({NAN, NAN});
  for (const Id node : Connectivity)
    for (const int a : {0, 1})
      Widen(Bounds[a], Nodes[node][a]);
}

} // namespace sluice
