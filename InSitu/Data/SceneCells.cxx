#include "InSitu/Data/SceneCells.h"

#include "InSitu/Data/Cells.h"

namespace sluice::insitu {
namespace {

void PutTuple(const Array& array, const Index3& at, double* values) {
  for (const View& component : array.Components)
    *values++ = component.NumberAt(at);
}

double* ValuesOfLast(CellSet& cells) {
  return cells.CellValues.data() + (cells.Count() - 1) * cells.CellWidth;
}

void AddBlock(const Part& block, const Axes& axes, const Array& values,
              const std::vector<Box>& leaves, CellSet& cells) {
  const Box& points = block.Points;
  const CellSet::Id first = cells.AddPoints(points.Count());
  ForEachIndex(points, [&](const Index3& at) {
    const Index3 i = at - points.Lo;
    const Index point = first + points.PlaceOf(at);
    cells.Points[point] = {axes[0][i[0]], axes[1][i[1]], axes[2][i[2]]};
    // Only a curvilinear block has these.
    PutTuple(block.Mesh[Part::Positions], at, cells.Points[point].data());
    if (cells.PointWidth > 0)
      PutTuple(values, at, &cells.PointValues[point * cells.PointWidth]);
  });
  Index3 strides = points.Strides();
  for (int a = 0; a < 3; ++a)
    strides[a] = points.Size(a) > 1 ? strides[a] : 0;
  for (const Box& box : leaves)
    ForEachIndex(box, [&](const Index3& at) {
      cells.AddGridCell(first + static_cast<CellSet::Id>(points.PlaceOf(at)), strides,
                        static_cast<std::uint8_t>(block.Level));
      if (cells.CellWidth > 0)
        PutTuple(values, at, ValuesOfLast(cells));
    });
}

Index NumberAt(const Array& array, Index i) {
  return static_cast<Index>(array[0].NumberAt({i, 0, 0}));
}

void AddPiece(const Part& piece, const PlainCells& plain, const Array& values, int dimensions,
              CellSet& cells) {
  const CellSet::Id first = cells.AddPoints(piece.Points.Count());
  for (Index i = 0; i < piece.Points.Count(); ++i) {
    PutTuple(piece.Mesh[Part::Positions], {i, 0, 0}, cells.Points[first + i].data());
    if (cells.PointWidth > 0)
      PutTuple(values, {i, 0, 0}, &cells.PointValues[(first + i) * cells.PointWidth]);
  }
  const std::uint8_t* ghosts = piece.Ghosts(true);
  std::vector<CellSet::Id> corners;
  for (Index cell = 0; cell < piece.Cells.Count(); ++cell) {
    const auto type = static_cast<int>(NumberAt(plain.Shapes, cell));
    if ((ghosts && ghosts[cell] != 0) || DimensionsOfVtkCell(type) != dimensions)
      continue;
    corners.clear();
    for (Index at = NumberAt(plain.Offsets, cell); at < NumberAt(plain.Offsets, cell + 1); ++at)
      corners.push_back(first + static_cast<CellSet::Id>(NumberAt(plain.Connectivity, at)));
    if (cells.AddVtkCell(type, CellSet::Finest, corners) && cells.CellWidth > 0)
      PutTuple(values, {cell, 0, 0}, ValuesOfLast(cells));
  }
}

} // namespace

CellSet CellSetOf(Scene& scene, std::size_t field) {
  const Snapshot& data = scene.Data;
  const ArrayDescriptor& form = data.Form.Fields[field];
  CellSet cells;
  (form.OnCells ? cells.CellWidth : cells.PointWidth) = form.Components;
  if (!data.Form.Unstructured) {
    const Hierarchy& grid = scene.Grid(true);
    scene.Ranks.RunCollectively([&] {
      for (std::size_t i = 0; i < grid.Patches().size(); ++i)
        if (const Patch& patch = grid.Patches()[i]; patch.Rank == scene.Ranks.Rank()) {
          const Part& block = data.Parts[patch.Number];
          AddBlock(block, scene.AxesOf(block), block.Fields[field], grid.Leaves(i), cells);
        }
    });
    return cells;
  }
  Scratch scratch;
  std::vector<PlainCells> lists;
  int dimensions = 2;
  scene.Ranks.RunCollectively([&] {
    for (const Part& piece : data.Parts) {
      CheckCells(piece);
      const Array& shapes = lists.emplace_back(piece, scratch).Shapes;
      for (Index cell = 0; cell < piece.Cells.Count() && dimensions < 3; ++cell)
        dimensions =
            std::max(dimensions, DimensionsOfVtkCell(static_cast<int>(NumberAt(shapes, cell))));
    }
  });
  dimensions = scene.Ranks.Agree(dimensions == 2) ? 2 : 3;
  scene.Ranks.RunCollectively([&] {
    for (std::size_t i = 0; i < lists.size(); ++i)
      AddPiece(data.Parts[i], lists[i], data.Parts[i].Fields[field], dimensions, cells);
  });
  return cells;
}

} // namespace sluice::insitu
