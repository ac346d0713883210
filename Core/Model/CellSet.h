#pragma once

#include "Core/Base/Box.h"
#include "Core/Model/DataArray.h"

namespace sluice {

/// Corners are in VTK's order. A polyhedron lists its faces: each a count, and so many corners.
enum class CellShape : std::uint8_t {
  Triangle,
  Quad,
  Polygon,
  Tetra,
  Hexahedron,
  Wedge,
  Polyhedron
};

/// Cells of any shapes, from any number of blocks, with some values on their points and cells. All
/// cells have the same dimension.
struct CellSet {
  using Id = std::int32_t;

  /// The level of a block that is no image: it counts as finer than those.
  static constexpr std::uint8_t Finest = 255;
  /// That of an image whose cells have this length, area or volume.
  static std::uint8_t LevelOf(double size);

  Index Count() const { return static_cast<Index>(Shapes.size()); }

  /// Adds `count` points whose places and values are to be filled in, and gives the first's number.
  /// Throws BudgetError past 2³¹.
  Id AddPoints(Index count);
  /// Adds one whose values are to be filled in.
  void AddCell(CellShape shape, std::uint8_t level, const Id* corners, Index count);
  void RemoveLast();
  /// By its number in VTK. False, and nothing is added, if that is no linear cell with a surface or
  /// a volume whose corners alone tell it. `corners` may be changed.
  bool AddVtkCell(int type, std::uint8_t level, std::vector<Id>& corners);
  /// The cell of a grid whose first corner is `first`. `strides` lead to the next points, and are 0
  /// along a flat axis.
  void AddGridCell(Id first, const Index3& strides, std::uint8_t level);

  /// Calls `visit` with each corner of a cell; for a polyhedron, once for each face that has it.
  template <typename Visit>
  void ForEachCorner(Index cell, Visit visit) const {
    const bool hasFaces = Shapes[cell] == CellShape::Polyhedron;
    for (Index at = Offsets[cell], left = 0; at < Offsets[cell + 1]; ++at)
      if (hasFaces && left-- == 0)
        left = Corners[at];
      else
        visit(Corners[at]);
  }
  /// The mean of its corners, each taken once.
  Vector3 CentreOf(Index cell) const;
  /// The distinct corners of a cell, in the order of their first mention.
  std::vector<Id> CornersOf(Index cell) const;
  std::array<Vector3, 2> BoundsOf(Index cell) const;

  /// Appends some cells of another set with the same widths, and the points that they use.
  void Append(const CellSet& other, const Id* cells, Index count);
  void Append(const CellSet& other);

  /// The values per point and per cell.
  int PointWidth = 0;
  int CellWidth = 0;
  std::vector<Vector3> Points;
  std::vector<double> PointValues;
  std::vector<CellShape> Shapes;
  /// Where blocks overlap, the one with the higher level counts.
  std::vector<std::uint8_t> Levels;
  std::vector<Index> Offsets{0};
  std::vector<Id> Corners;
  std::vector<double> CellValues;
  SLUICE_SERIALIZE(PointWidth, CellWidth, Points, PointValues, Shapes, Levels, Offsets, Corners,
                   CellValues);
};

/// Those of the cells that AddVtkCell takes; 0 for others.
int DimensionsOfVtkCell(int type);

} // namespace sluice
