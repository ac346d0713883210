#include "Bridge/CellSets.h"

#include "Bridge/Pieces.h"
#include "Bridge/Versions/Vtk.h"
#include "Core/Base/Error.h"

#include <vtkCompositeDataSet.h>
#include <vtkGenericCell.h>
#include <vtkIdList.h>
#include <vtkImageData.h>
#include <vtkNew.h>
#include <vtkPoints.h>
#include <vtkUnstructuredGrid.h>

#include <cmath>

namespace sluice {
namespace {

/// Adds one block to a set.
class BlockCells {
public:
  BlockCells(vtkDataSet* block, int dimensions, const std::vector<ArrayDescriptor>& arrays,
             CellSet& cells)
      : Block(block), Content(PieceOf(block)), Dimensions(dimensions), Cells(cells) {
    for (const ArrayDescriptor& wanted : arrays) {
      const DataArray* array = Content.Find(wanted.Name, wanted.OnCells);
      const Index tuples = wanted.OnCells ? block->GetNumberOfCells() : block->GetNumberOfPoints();
      const bool has = array && array->Components == wanted.Components && array->Tuples == tuples;
      if (!has && &wanted == arrays.data())
        return;
      for (int c = 0; c < wanted.Components; ++c)
        Columns[wanted.OnCells].push_back(has ? std::optional(array->Component(c)) : std::nullopt);
    }
    AddPoints();
    if (Content.IsGrid())
      AddGrid();
    else
      AddMesh();
  }

private:
  static double ValueIn(const std::optional<View>& column, Index at) {
    return column ? column->NumberAt({at, 0, 0}) : NAN;
  }

  void AddPoints() {
    First = Cells.AddPoints(Block->GetNumberOfPoints());
    double* values = Cells.PointValues.data() + Index{First} * Cells.PointWidth;
    for (vtkIdType i = 0; i < Block->GetNumberOfPoints(); ++i) {
      Block->GetPoint(i, Cells.Points[First + i].data());
      for (const std::optional<View>& column : Columns[0])
        *values++ = ValueIn(column, i);
    }
  }

  /// Gives the last cell the values of one of the block's; or takes it back, if it has a point that
  /// is hidden or nowhere.
  void Complete(Index cell) {
    bool shown = true;
    Cells.ForEachCorner(Cells.Count() - 1, [&](CellSet::Id corner) {
      const Vector3& place = Cells.Points[corner];
      shown = shown && std::isfinite(place[0] + place[1] + place[2]) &&
              !(PointFlags && (PointFlags[corner - First] & HiddenPoint) != 0);
    });
    if (!shown)
      return Cells.RemoveLast();
    auto value = Cells.CellValues.end() - Cells.CellWidth;
    for (const std::optional<View>& column : Columns[1])
      *value++ = ValueIn(column, cell);
  }

  bool IsLeftOut(Index cell) const {
    constexpr std::uint8_t duplicate = 1;
    return CellFlags && (CellFlags[cell] & (duplicate | RefinedCell | HiddenCell)) != 0;
  }

  void AddGrid() {
    const Box& points = Content.Extent;
    Index3 strides = points.Strides();
    double size = 1;
    for (int a = 0; a < 3; ++a) {
      strides[a] = points.Size(a) > 1 ? strides[a] : 0;
      size *= points.Size(a) > 1 ? Content.Spacing[a] : 1;
    }
    const std::uint8_t level =
        Content.Kind == MeshKind::Image ? CellSet::LevelOf(size) : CellSet::Finest;
    const Box all = points.Dimensions() == Dimensions ? CellsOf(points) : Box();
    ForEachIndex(all, [&](const Index3& at) {
      if (IsLeftOut(all.PlaceOf(at)))
        return;
      Cells.AddGridCell(First + static_cast<CellSet::Id>(points.PlaceOf(at)), strides, level);
      Complete(all.PlaceOf(at));
    });
  }

  /// Checks the numbers of some points, and counts them from the set's first.
  void TakeCorners(Index cell, vtkIdType from, vtkIdType count) {
    for (vtkIdType i = from; i < from + count; ++i) {
      const vtkIdType point = i < Ids->GetNumberOfIds() ? Ids->GetId(i) : -1;
      if (point < 0 || point >= PointCount)
        throw InputError("The cell ", cell, " names the point ", point, ", and its block has ",
                         PointCount, " points. Repair the mesh.");
      Corners.push_back(First + static_cast<CellSet::Id>(point));
    }
  }

  void AddPolyhedron(vtkUnstructuredGrid* mesh, Index cell) {
    mesh->GetFaceStream(cell, Ids);
    for (vtkIdType at = 1; at < Ids->GetNumberOfIds(); at += 1 + Ids->GetId(at))
      if (Ids->GetId(at) >= 3) {
        Corners.push_back(static_cast<CellSet::Id>(Ids->GetId(at)));
        TakeCorners(cell, at + 1, Ids->GetId(at));
      } else if (Ids->GetId(at) < 0) {
        break;
      }
    if (Corners.empty())
      return;
    Cells.AddCell(CellShape::Polyhedron, CellSet::Finest, Corners.data(),
                  static_cast<Index>(Corners.size()));
    Complete(cell);
  }

  /// A cell of higher order, or a strip, as simplices between all its points.
  void AddSimplices(Index cell) {
    Block->GetCell(cell, Generic);
    Generic->Triangulate(0, Ids, Places);
    for (vtkIdType at = 0; at + Dimensions < Ids->GetNumberOfIds(); at += Dimensions + 1) {
      Corners.clear();
      TakeCorners(cell, at, Dimensions + 1);
      Cells.AddVtkCell(Dimensions == 3 ? VTK_TETRA : VTK_TRIANGLE, CellSet::Finest, Corners);
      Complete(cell);
    }
  }

  void AddMesh() {
    auto* mesh = vtkUnstructuredGrid::SafeDownCast(Block);
    for (vtkIdType cell = 0, count = Block->GetNumberOfCells(); cell < count; ++cell) {
      const int type = Block->GetCellType(cell);
      const bool isLinear = DimensionsOfVtkCell(type) > 0;
      if (IsLeftOut(cell) ||
          (isLinear ? DimensionsOfVtkCell(type) : VtkCellTypes::GetDimension(type)) != Dimensions)
        continue;
      Corners.clear();
      if (type == VTK_POLYHEDRON && mesh) {
        AddPolyhedron(mesh, cell);
        continue;
      }
      Block->GetCellPoints(cell, Ids);
      TakeCorners(cell, 0, Ids->GetNumberOfIds());
      if (!isLinear)
        AddSimplices(cell);
      else if (Cells.AddVtkCell(type, CellSet::Finest, Corners))
        Complete(cell);
      else if (type != VTK_POLYGON)
        throw InputError("The cell ", cell, " is a ", VtkCellTypes::GetClassNameFromTypeId(type),
                         " with ", Corners.size(), " points. Repair the mesh.");
    }
  }

  vtkDataSet* const Block;
  const Piece Content;
  const int Dimensions;
  CellSet& Cells;
  const vtkIdType PointCount = Block->GetNumberOfPoints();
  const std::uint8_t* const PointFlags = Content.Flags(false);
  const std::uint8_t* const CellFlags = Content.Flags(true);
  /// Of the points, and of the cells.
  std::array<std::vector<std::optional<View>>, 2> Columns;
  CellSet::Id First = 0;
  std::vector<CellSet::Id> Corners;
  vtkNew<vtkIdList> Ids;
  vtkNew<vtkPoints> Places;
  vtkNew<vtkGenericCell> Generic;
};

} // namespace

int CellDimensionsOf(vtkDataObject* data) {
  int dimensions = 0;
  for (vtkDataSet* block : vtkCompositeDataSet::GetDataSets(data))
    if (AsGrid(block))
      dimensions = std::max(dimensions, static_cast<int>(HeldExtent(block).Dimensions()));
    else
      for (vtkIdType cell = 0; cell < block->GetNumberOfCells() && dimensions < 3; ++cell)
        dimensions = std::max(dimensions, VtkCellTypes::GetDimension(block->GetCellType(cell)));
  return dimensions;
}

CellSet CellSetOf(vtkDataObject* data, int dimensions, const std::vector<ArrayDescriptor>& arrays) {
  CellSet cells;
  for (const ArrayDescriptor& array : arrays)
    (array.OnCells ? cells.CellWidth : cells.PointWidth) += array.Components;
  for (vtkDataSet* block : vtkCompositeDataSet::GetDataSets(data))
    if (block->GetNumberOfCells() > 0 && dimensions >= 2)
      BlockCells(block, dimensions, arrays, cells);
  return cells;
}

} // namespace sluice
