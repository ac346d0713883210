#include "InSitu/Data/Cells.h"

#include "Core/Base/Error.h"

namespace sluice::insitu {
namespace {

Index IndexIn(const Array& indices, Index place) {
  const std::byte* at = indices[0].At({place, 0, 0});
  return indices[0].Type == NumberType::Int32 ? *reinterpret_cast<const std::int32_t*>(at)
                                              : *reinterpret_cast<const std::int64_t*>(at);
}

int ShapeOfCell(const Part& piece, Index cell) {
  const Array& shapes = piece.Mesh[Part::Shapes];
  return shapes ? std::to_integer<int>(shapes[0].Data[cell]) : piece.Shape;
}

/// `valueOf` is called with each place in turn.
template <typename ValueOf>
Array MakeRow(Scratch& scratch, Index count, NumberType type, ValueOf valueOf) {
  Array row = scratch.New({{}, {count, 1, 1}}, type, 1);
  VisitType(type, [&](auto zero) {
    for (Index i = 0; i < count; ++i)
      reinterpret_cast<decltype(zero)*>(row[0].Data)[i] = static_cast<decltype(zero)>(valueOf(i));
  });
  return row;
}

} // namespace

int PointsOfShape(int shape) {
  constexpr int none = -1;
  // VTK's linear cells, and from 21 on its quadratic ones.
  constexpr std::array points{none, 1,  0,    2,    0,    3,    0, 0, 4, 4,  4,  8,  8,  6, 5,
                              10,   12, none, none, none, none, 3, 6, 8, 10, 20, 15, 13, 9, 27};
  if (shape < 0 || shape >= static_cast<int>(points.size()) || points[shape] == none)
    throw InputError("A cell has the shape ", shape,
                     ". Give one of sluice.h, or another of VTK's from 1 to 16 or 21 to 29.");
  return points[shape];
}

PlainCells::PlainCells(const Part& piece, Scratch& scratch)
    : Connectivity(piece.Mesh[Part::Connectivity]), Offsets(piece.Mesh[Part::Offsets]),
      Shapes(piece.Mesh[Part::Shapes]) {
  const Index cells = piece.Cells.Count();
  const Index length = Connectivity[0].Extent.Count();
  const NumberType type = length > INT32_MAX ? NumberType::Int64 : Connectivity[0].Type;
  const auto fromZero = [&](const Array& indices) {
    return piece.Base == 0 && indices[0].Type == type
               ? indices
               : MakeRow(scratch, indices[0].Extent.Count(), type,
                         [&](Index i) { return IndexIn(indices, i) - piece.Base; });
  };
  Connectivity = fromZero(Connectivity);
  Offsets = Offsets ? fromZero(Offsets)
                    : MakeRow(scratch, cells + 1, type, [&, end = Index{0}](Index cell) mutable {
                        return end += cell > 0 ? PointsOfShape(ShapeOfCell(piece, cell - 1)) : 0;
                      });
  if (!Shapes)
    Shapes = MakeRow(scratch, cells, NumberType::UInt8, [&](Index) { return piece.Shape; });
}

void CheckCells(const Part& piece) {
  const Array& offsets = piece.Mesh[Part::Offsets];
  if (offsets && IndexIn(offsets, 0) != piece.Base)
    throw InputError("The first offset is ", IndexIn(offsets, 0), ", and `base` is ", piece.Base,
                     ". Make them agree.");
  for (Index cell = 0; offsets && cell < piece.Cells.Count(); ++cell) {
    const Index size = IndexIn(offsets, cell + 1) - IndexIn(offsets, cell);
    const int shape = ShapeOfCell(piece, cell);
    if (const int due = PointsOfShape(shape); size < 1 || (due > 0 && size != due))
      throw InputError("The offsets give cell ", cell + piece.Base, " ", size,
                       " points, which does not fit its shape ", shape, ".");
  }
  const Array& points = piece.Mesh[Part::Connectivity];
  for (Index i = 0, count = points[0].Extent.Count(); i < count; ++i)
    if (const Index point = IndexIn(points, i);
        point < piece.Base || point - piece.Base >= piece.Points.Count())
      throw InputError("A cell names the point ", point, ", and the points are ", piece.Base,
                       " to ", piece.Base + piece.Points.Count() - 1,
                       ". Check `base` and `index_type`.");
}

Array GhostFlagsOf(const Part& piece, bool onCells, Scratch& scratch) {
  const std::uint8_t* ghosts = piece.Ghosts(onCells);
  return ghosts ? MakeRow(scratch, piece.Places(onCells).Count(), NumberType::UInt8,
                          [&](Index i) { return ghosts[i] != 0; })
                : Array();
}

} // namespace sluice::insitu
