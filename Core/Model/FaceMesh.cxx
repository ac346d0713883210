#include "Core/Model/FaceMesh.h"

#include "Core/Base/Error.h"
#include "Core/Model/CellSet.h"

#include <bitset>
#include <map>

namespace sluice {
namespace {

/// The middle of the longest run of longitudes that has no node.
double EmptiestLongitude(const Table<Vector3>& nodes) {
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

/// The area or the volume of one of VTK's linear cells, from triangles around its faces' middles.
double SizeOfCell(const FaceMesh& mesh, Index number) {
  std::vector<CellSet::Id> corners(mesh.CornersOf(number).begin(), mesh.CornersOf(number).end());
  CellSet cell;
  cell.AddVtkCell(mesh.Types[number], 0, corners);
  static const std::map<CellShape, std::vector<CellSet::Id>> facesOf{
      {CellShape::Tetra, {3, 0, 2, 1, 3, 0, 1, 3, 3, 1, 2, 3, 3, 2, 0, 3}},
      {CellShape::Wedge, {3, 0, 1, 2, 3, 3, 5, 4, 4, 0, 3, 4, 1, 4, 1, 4, 5, 2, 4, 2, 5, 3, 0}},
      {CellShape::Hexahedron,
       {4, 0, 3, 2, 1, 4, 4, 5, 6, 7, 4, 0, 1, 5, 4, 4, 1, 2, 6, 5, 4, 2, 3, 7, 6, 4, 3, 0, 4, 7}}};
  const auto listed = facesOf.find(cell.Shapes.at(0));
  std::vector<CellSet::Id> faces = listed != facesOf.end() ? listed->second : cell.Corners;
  if (mesh.Dimensions == 2)
    faces.insert(faces.begin(), static_cast<CellSet::Id>(faces.size()));
  const Vector3 centre = mesh.PlaceOf(true, number);
  double size = 0;
  for (std::size_t at = 0; at < faces.size(); at += 1 + faces[at]) {
    const auto pointAt = [&](CellSet::Id i) {
      const CellSet::Id corner = faces[at + 1 + i % faces[at]];
      return mesh.Nodes[listed != facesOf.end() ? cell.Corners[corner] : corner] - centre;
    };
    Vector3 middle{};
    Vector3 normal{};
    for (CellSet::Id i = 0; i < faces[at]; ++i) {
      middle = middle + 1.0 / faces[at] * pointAt(i);
      normal = normal + Cross(pointAt(i), pointAt(i + 1));
    }
    size += mesh.Dimensions == 2 ? Norm(normal) / 2 : std::abs(Dot(middle, normal)) / 6;
  }
  return size;
}

} // namespace

bool FaceMesh::CanHave(int type, Index points) {
  // By VTK's numbers. A negative one is the least.
  static const std::map<int, Index> counts{
      {0, 0},  {1, 1},  {2, -1},  {3, 2},   {4, -2},  {5, 3},   {6, -3},  {7, -3},  {8, 4},
      {9, 4},  {10, 4}, {11, 8},  {12, 8},  {13, 6},  {14, 5},  {15, 10}, {16, 12}, {21, 3},
      {22, 6}, {23, 8}, {24, 10}, {25, 20}, {26, 15}, {27, 13}, {28, 9},  {29, 27}, {32, 18}};
  const auto found = counts.find(type);
  return found != counts.end() &&
         (found->second < 0 ? points >= -found->second : points == found->second);
}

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
  if (!Types.empty()) {
    RequireLinear(face);
    return DimensionsOfVtkCell(Types[face]) == Dimensions ? SizeOfCell(*this, face) : 0;
  }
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

void FaceMesh::RequireLinear(Index cell) const {
  // Points and lines have no size, and no particle is in them.
  if (const int type = Types[cell]; type > 4 && type != 21 && DimensionsOfVtkCell(type) == 0)
    throw InputError("The cell ", cell,
                     " is a strip or of higher order, and this needs linear cells. "
                     "Put ParaView's Tetrahedralize behind the reader.");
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
  Dimensions = AnyOf(Types, [](int type) { return DimensionsOfVtkCell(type) == 3; }) ? 3 : 2;
  for (Index face = 0; face < FaceCount() && Types.empty(); ++face)
    if (AreaOf(face) < 0)
      std::reverse(Connectivity.begin() + Offsets[face], Connectivity.begin() + Offsets[face + 1]);
  if (anySpans()) {
    std::vector<Vector3> stored(Nodes.begin(), Nodes.end());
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
