#pragma once

#include "Core/Model/DataArray.h"

#include <functional>
#include <optional>

namespace sluice {

/// As VTK's classes. The first three are grids.
enum class MeshKind { Image, Rectilinear, Structured, Polygonal, Unstructured, Table };

/// The kind of a mesh; and for a grid, where its points are, as far as a few numbers can tell.
struct MeshDescriptor {
  MeshKind Kind = MeshKind::Image;
  /// The indices of a grid's points. Empty if it has none.
  Box Extent;
  /// One coordinate per index of `Extent` along each axis; none for a structured grid.
  std::array<std::vector<double>, 3> Axes;
  /// Of an image.
  Vector3 Origin{};
  Vector3 Spacing{};
  std::array<double, 9> Direction{1, 0, 0, 0, 1, 0, 0, 0, 1};

  bool IsGrid() const { return Kind <= MeshKind::Structured; }
  bool IsRotated() const { return Direction != MeshDescriptor().Direction; }
  /// The same grid on a part of its points.
  MeshDescriptor Cut(const Box& box) const;
  SLUICE_SERIALIZE(Kind, Extent, Axes, Origin, Spacing, Direction);
};

/// Cells that are given by lists of their points.
struct CellList {
  /// The first four are those of a polygonal mesh.
  enum Kinds { Verts, Lines, Strips, Polys, Mixed } Kind;
  /// Where each cell's points start in `Connectivity`, and where the last cell's end.
  DataArray Offsets;
  DataArray Connectivity;
  /// For mixed cells: VTK's number of each one's type.
  std::optional<DataArray> Types;

  /// Uninitialized, for `cells` that have `corners` points in all. `type` is that of the numbers.
  static CellList New(Kinds kind, Index cells, Index corners, NumberType type = NumberType::Int64) {
    return {kind, DataArray::New({"offsets", false, type}, cells + 1),
            DataArray::New({"connectivity", false, type}, corners)};
  }

  Index Count() const { return std::max<Index>(0, Offsets.Tuples - 1); }
};

/// One rank's part of a mesh at one time step, with its arrays. It is what jobs give and sinks
/// take. Copies share the arrays' values.
struct Piece : MeshDescriptor {
  /// For a grid: the points of the cells that are no ghosts.
  Box Own;
  /// Three coordinates per point, unless `Axes` tell them.
  std::optional<DataArray> Points;
  std::vector<CellList> Cells;
  /// Those of points and of cells.
  std::vector<DataArray> Arrays;
  /// Those of the piece as a whole, such as its date.
  std::vector<DataArray> FieldData;

  /// A grid with no ghosts and no arrays yet.
  static Piece OfGrid(const MeshDescriptor& grid) { return {grid, grid.Extent}; }

  /// A copy of a grid's points `box`, which it must have, with their arrays of numbers.
  Piece Crop(const Box& box) const;

  Index PointCount() const { return IsGrid() ? Extent.Count() : Points ? Points->Tuples : 0; }
  Index CellCount() const;
  /// Of its points, cells and arrays.
  Index Bytes() const;

  /// Null if there is none.
  const DataArray* Find(const std::string& name, bool onCells = false) const;
  /// A copy of one of its arrays as real numbers, NaN where the piece hides them; or the array
  /// itself if that is so already.
  DataArray Visible(const DataArray& array) const;
  /// The values of the ghost array, or null.
  const std::uint8_t* Flags(bool onCells) const;

  /// Adds an uninitialized array, in place of any of that name. The reference holds until the next
  /// is added.
  DataArray& Add(const ArrayDescriptor& descriptor);
  void Remove(const std::string& name, bool onCells = false);
  /// Gives the mesh `count` points, whose coordinates are to be filled in.
  Vector3* NewPoints(Index count);
  /// Adds field data, unless there are no `texts`.
  void AddTexts(const std::string& name, const std::vector<std::string>& texts);
};

/// Polygonal pieces as one. They must have the same arrays and one list of cells, of one kind.
Piece Append(std::vector<Piece> pieces);

/// Takes a part of a result that is too large to hold.
using PartOutlet = std::function<void(const Piece&)>;
/// Makes one rank's share of a result. It gives the outlet any number of parts, and returns the
/// last.
using PartMaker = std::function<Piece(const PartOutlet&)>;

} // namespace sluice
