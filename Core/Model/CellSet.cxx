#include "Core/Model/CellSet.h"

#include "Core/Base/Error.h"

#include <cmath>
#include <numeric>

namespace sluice {
namespace {

/// Its numbers of the types of cells.
enum VtkCell {
  VtkTriangle = 5,
  VtkPolygon = 7,
  VtkPixel,
  VtkQuad,
  VtkTetra,
  VtkVoxel,
  VtkHexahedron,
  VtkWedge,
  VtkPyramid,
  VtkPentagonalPrism,
  VtkHexagonalPrism
};

/// The faces of a pyramid or a prism over `sides` corners.
std::vector<CellSet::Id> FacesOver(const std::vector<CellSet::Id>& corners, CellSet::Id sides) {
  const bool isPrism = static_cast<CellSet::Id>(corners.size()) == 2 * sides;
  std::vector<CellSet::Id> faces;
  for (Index end = 0; end < (isPrism ? 2 : 1); ++end) {
    faces.push_back(sides);
    faces.insert(faces.end(), corners.begin() + end * sides, corners.begin() + (end + 1) * sides);
  }
  for (CellSet::Id i = 0; i < sides; ++i)
    if (const CellSet::Id next = (i + 1) % sides; isPrism)
      faces.insert(faces.end(),
                   {4, corners[i], corners[next], corners[sides + next], corners[sides + i]});
    else
      faces.insert(faces.end(), {3, corners[i], corners[next], corners[sides]});
  return faces;
}

/// Numbers points in the order in which they are met.
class Renumbering {
public:
  explicit Renumbering(Index most)
      : Slots(std::size_t{2} << (64 - __builtin_clzll(most + 1)), {-1, 0}) {}

  /// The new number, which is `next` if the point is new.
  CellSet::Id Of(CellSet::Id point, CellSet::Id next) {
    for (std::size_t at = static_cast<std::size_t>(point) * 0x9E3779B97F4A7C15 >> 32;; ++at) {
      auto& [key, number] = Slots[at & (Slots.size() - 1)];
      if (key < 0)
        std::tie(key, number) = std::pair(point, next);
      if (key == point)
        return number;
    }
  }

private:
  std::vector<std::pair<CellSet::Id, CellSet::Id>> Slots;
};

} // namespace

int DimensionsOfVtkCell(int type) {
  return type >= VtkTetra && type <= VtkHexagonalPrism                    ? 3
         : type == VtkTriangle || (type >= VtkPolygon && type <= VtkQuad) ? 2
                                                                          : 0;
}

std::uint8_t CellSet::LevelOf(double size) {
  // The offset keeps sizes that are powers of two away from where rounding would matter.
  return static_cast<std::uint8_t>(
      std::fmin(std::fmax(128.37 - std::log2(std::abs(size)), 0), Finest - 1));
}

CellSet::Id CellSet::AddPoints(Index count) {
  const auto first = static_cast<Index>(Points.size());
  if (first + count > INT32_MAX || Count() > INT32_MAX)
    throw BudgetError("One rank has over ", INT32_MAX,
                      " points or cells of the mesh. Use more ranks.");
  Points.resize(first + count);
  PointValues.resize(Points.size() * PointWidth);
  return static_cast<Id>(first);
}

void CellSet::AddCell(CellShape shape, std::uint8_t level, const Id* corners, Index count) {
  Shapes.push_back(shape);
  Levels.push_back(level);
  Corners.insert(Corners.end(), corners, corners + count);
  Offsets.push_back(static_cast<Index>(Corners.size()));
  CellValues.resize(Shapes.size() * CellWidth);
}

void CellSet::RemoveLast() {
  Shapes.pop_back();
  Levels.pop_back();
  Offsets.pop_back();
  Corners.resize(Offsets.back());
  CellValues.resize(Shapes.size() * CellWidth);
}

bool CellSet::AddVtkCell(int type, std::uint8_t level, std::vector<Id>& corners) {
  // From VtkTriangle on. A polygon has any number of corners.
  static constexpr std::array<Index, 12> counts{3, 0, 0, 4, 4, 4, 8, 8, 6, 5, 10, 12};
  const auto count = static_cast<Index>(corners.size());
  if (DimensionsOfVtkCell(type) == 0 ||
      (type == VtkPolygon ? count < 3 : count != counts[type - VtkTriangle]))
    return false;
  for (Index face = 0; face < count && (type == VtkPixel || type == VtkVoxel); face += 4)
    std::swap(corners[face + 2], corners[face + 3]);
  if (type >= VtkPyramid)
    corners = FacesOver(corners, static_cast<Id>(type == VtkPyramid ? 4 : count / 2));
  const CellShape flat = count == 3   ? CellShape::Triangle
                         : count == 4 ? CellShape::Quad
                                      : CellShape::Polygon;
  const CellShape solid = type >= VtkPyramid ? CellShape::Polyhedron
                          : count == 4       ? CellShape::Tetra
                          : count == 6       ? CellShape::Wedge
                                             : CellShape::Hexahedron;
  AddCell(type < VtkTetra ? flat : solid, level, corners.data(),
          static_cast<Index>(corners.size()));
  return true;
}

void CellSet::AddGridCell(Id first, const Index3& strides, std::uint8_t level) {
  std::array<Id, 3> along{};
  std::size_t dimensions = 0;
  for (const Index stride : strides)
    if (stride != 0)
      along[dimensions++] = static_cast<Id>(stride);
  std::array<Id, 8> corners{first, first + along[0], first + along[0] + along[1], first + along[1]};
  for (int i = 0; i < 4; ++i)
    corners[4 + i] = corners[i] + along[2];
  AddCell(dimensions == 3 ? CellShape::Hexahedron : CellShape::Quad, level, corners.data(),
          dimensions == 3 ? 8 : 4);
}

std::vector<CellSet::Id> CellSet::CornersOf(Index cell) const {
  std::vector<Id> distinct;
  ForEachCorner(cell, [&](Id corner) {
    if (!IsIn(corner, distinct))
      distinct.push_back(corner);
  });
  return distinct;
}

Vector3 CellSet::CentreOf(Index cell) const {
  Vector3 sum{};
  double count = 0;
  const auto add = [&](Id corner) {
    sum = sum + Points[corner];
    ++count;
  };
  if (Shapes[cell] == CellShape::Polyhedron)
    for (const Id corner : CornersOf(cell))
      add(corner);
  else
    ForEachCorner(cell, add);
  return 1 / count * sum;
}

std::array<Vector3, 2> CellSet::BoundsOf(Index cell) const {
  std::array<Vector3, 2> box{{{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}}};
  ForEachCorner(cell, [&](Id corner) {
    for (int a = 0; a < 3; ++a) {
      box[0][a] = std::min(box[0][a], Points[corner][a]);
      box[1][a] = std::max(box[1][a], Points[corner][a]);
    }
  });
  return box;
}

void CellSet::Append(const CellSet& other, const Id* cells, Index count) {
  Index corners = 0;
  for (Index i = 0; i < count; ++i)
    corners += other.Offsets[cells[i] + 1] - other.Offsets[cells[i]];
  Renumbering numbers(std::min(corners, static_cast<Index>(other.Points.size())));
  for (const Id* cell = cells; cell < cells + count; ++cell) {
    const Index first = other.Offsets[*cell];
    const Index size = other.Offsets[*cell + 1] - first;
    AddCell(other.Shapes[*cell], other.Levels[*cell], &other.Corners[first], size);
    std::copy_n(other.CellValues.begin() + Index{*cell} * CellWidth, CellWidth,
                CellValues.end() - CellWidth);
    Id* const own = &Corners[Corners.size() - size];
    other.ForEachCorner(*cell, [&](const Id& corner) {
      const auto next = static_cast<Id>(Points.size());
      if ((own[&corner - &other.Corners[first]] = numbers.Of(corner, next)) != next)
        return;
      Points.push_back(other.Points[corner]);
      const auto values = other.PointValues.begin() + Index{corner} * PointWidth;
      PointValues.insert(PointValues.end(), values, values + PointWidth);
    });
  }
}

void CellSet::Append(const CellSet& other) {
  std::vector<Id> all(other.Count());
  std::iota(all.begin(), all.end(), 0);
  Append(other, all.data(), other.Count());
}

} // namespace sluice
