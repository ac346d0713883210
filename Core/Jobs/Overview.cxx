#include "Core/Jobs/Overview.h"

#include "Core/Base/Error.h"
#include "Core/Jobs/RangeFinder.h"
#include "Core/Jobs/ReadPiece.h"
#include "Core/Parallel/Values.h"

namespace sluice {
namespace {

/// The points of the thinned grid that lie in a box of the whole one.
Box ThinnedPart(const Box& box, const Index3& stride) {
  Box part;
  for (int a = 0; a < 3; ++a)
    std::tie(part.Lo[a], part.Hi[a]) =
        std::pair(CeilDiv(box.Lo[a], stride[a]), CeilDiv(box.Hi[a], stride[a]));
  return part;
}

/// The bytes of those points' tuples, of an array on `box`.
std::string ThinnedBytes(const DataArray& array, const Box& box, const Index3& stride) {
  std::string bytes;
  ForEachIndex(ThinnedPart(box, stride), [&](const Index3& at) {
    bytes.append(array.Data<char>() +
                     box.PlaceOf({at[0] * stride[0], at[1] * stride[1], at[2] * stride[2]}) *
                         array.TupleBytes(),
                 array.TupleBytes());
  });
  return bytes;
}

/// A cell of the thinned grid is hidden if any column within it is.
void HideCells(const GridSource& source, Index step, const Index3& stride, Piece& thinned) {
  const Box whole = source.Data().Grid.Extent();
  const Box cells = CellsOf(thinned.Extent);
  std::uint8_t* hidden = nullptr;
  for (const Box& strip :
       Tile(CellsOf(ColumnsOf(whole)), {whole.Size(0), CeilDiv(1 << 18, whole.Size(0)), 1})) {
    const Piece columns = ReadMesh(*source.Cache, source.MeshStepOf(step),
                                   Intersect({strip.Lo, strip.Hi + Index3{1, 1, 0}}, whole));
    const std::uint8_t* flags = columns.Flags(true);
    if (flags && !hidden)
      std::fill_n(hidden =
                      thinned.Add({GhostArrayName, true, NumberType::UInt8}).Data<std::uint8_t>(),
                  cells.Count(), 0);
    ForEachIndex(flags ? strip : Box(), [&](const Index3& at) {
      for (Index3 cell{at[0] / stride[0], at[1] / stride[1], 0};
           flags[strip.PlaceOf(at)] != 0 && cells.Holds(cell); ++cell[2])
        hidden[cells.PlaceOf(cell)] = HiddenCell;
    });
  }
}

void PlantExtremes(const RangeFinder& finder, const Index3& stride, Piece& thinned) {
  const Box& extent = thinned.Extent;
  for (std::size_t i = 0; i < thinned.Arrays.size(); ++i) {
    std::map<Index, Index3> planted;
    for (const auto& ends : finder.ExtremesOf(i))
      for (const RangeFinder::Extreme& extreme : ends) {
        if (extreme.Tuple.empty())
          continue;
        Index3 nearest{};
        for (int a = 0; a < 3; ++a)
          nearest[a] = std::min((extreme.At[a] + stride[a] / 2) / stride[a], extent.Hi[a] - 1);
        // Two may have the same nearest point.
        Index place = extent.PlaceOf(nearest);
        while (planted.try_emplace(place, extreme.At).first->second != extreme.At &&
               static_cast<Index>(planted.size()) < extent.Count())
          place = (place + 1) % extent.Count();
        extreme.Tuple.copy(thinned.Arrays[i].Data<char>() + place * extreme.Tuple.size(),
                           extreme.Tuple.size());
      }
  }
}

} // namespace

std::vector<DataArray> RangesOf(const Communicator& ranks, GridSource& source, Index step,
                                const ProgressHook& progress) {
  RangeFinder finder(source);
  ranks.RunCollectively([&] {
    ForEachTile(source, step, source.Tiles->ShareOf(ranks.Rank(), ranks.Size()), 0, progress,
                [&](const Box& tile, const TileValues& values) { finder.Add(tile, values); });
  });
  finder.Merge(ranks);
  return finder.Ranges();
}

Piece OutlineOf(const GridSource& source, Index step, bool withEdges,
                const std::vector<DataArray>& ranges) {
  Piece piece =
      withEdges ? OutlineOf(*source.Cache, source.MeshStepOf(step)) : Piece{{MeshKind::Polygonal}};
  AddFieldData(source, step, piece);
  piece.FieldData.insert(piece.FieldData.end(), ranges.begin(), ranges.end());
  piece.Arrays = source.NewValues({{}, {piece.PointCount(), 1, 1}});
  for (DataArray& array : piece.Arrays)
    array.OnCells = false;
  piece.Remove(HeightName);
  for (std::size_t i = 0; i < piece.Arrays.size(); ++i)
    for (int c = 0; c < piece.Arrays[i].Components; ++c) {
      Invalidate(piece.Arrays[i].Component(c));
      if (!ranges.empty())
        Copy(View::Dense({{}, {2, 1, 1}}, ranges[i].Data<Range>() + c, Precision::Double),
             piece.Arrays[i].Component(c));
    }
  return piece;
}

Thinning::Thinning(const Geometry& grid, Index mostPoints) : Mesh(MeshOf(grid)) {
  if (grid.Mesh)
    throw InputError("An overview needs a grid, and this is an unstructured mesh. To load less of "
                     "it, give the reader one level, with Indices.");
  if (mostPoints < 8)
    throw InputError("MaximumPoints is ", mostPoints, ". Make it 8 or more.");
  const Box whole = Mesh.Extent;
  while (Mesh.Extent.Count() > mostPoints) {
    const Index3 shape = Mesh.Extent.Shape();
    ++Stride[std::max_element(shape.begin(), shape.end()) - shape.begin()];
    Mesh.Extent = ThinnedPart(whole, Stride);
  }
  for (int a = 0; a < 3 && !Mesh.Axes[a].empty(); ++a) {
    Mesh.Spacing[a] *= static_cast<double>(Stride[a]);
    for (Index i = 0; i < Mesh.Extent.Size(a); ++i)
      Mesh.Axes[a][i] = Mesh.Axes[a][i * Stride[a]];
    Mesh.Axes[a].resize(Mesh.Extent.Size(a));
  }
}

Piece OverviewOf(const Communicator& ranks, GridSource& source, Index step,
                 const Thinning& thinning, TrueRanges ranges, const ProgressHook& progress) {
  const bool withRanges = ranges != TrueRanges::None;
  const Index3& stride = thinning.Stride;
  const bool hasPoints = thinning.Mesh.Kind == MeshKind::Structured;
  RangeFinder finder(source);
  // Per tile: its part of the thinned grid, and the bytes of the arrays and then of the points.
  std::vector<std::pair<Box, std::vector<std::string>>> mine;
  const auto take = [&](const Box& tile, TileValues values) {
    if (withRanges)
      finder.Add(tile, values);
    const Piece piece = PieceOf(source, step, tile, std::move(values));
    std::vector<std::string>& bytes =
        mine.emplace_back(ThinnedPart(tile, stride), std::vector<std::string>()).second;
    for (const DataArray& array : piece.Arrays)
      if (!array.OnCells)
        bytes.push_back(ThinnedBytes(array, tile, stride));
    if (hasPoints)
      bytes.push_back(ThinnedBytes(*piece.Points, tile, stride));
  };
  ranks.RunCollectively([&] {
    std::vector<Box> boxes{source.Tiles->ShareOf(ranks.Rank(), ranks.Size())};
    if (!withRanges && stride[2] > 1 && source.Tiles->ChunkPoints() == 1)
      for (const Box& layer : Tile(std::exchange(boxes, {})[0], {LongestAxis, LongestAxis, 1}))
        if (layer.Lo[2] % stride[2] == 0)
          boxes.push_back(layer);
    for (std::size_t i = 0; i < boxes.size(); ++i)
      ForEachTile(source, step, boxes[i], hasPoints ? sizeof(Vector3) : 0,
                  PartOf(progress, i, boxes.size()), take);
  });
  Piece thinned = Piece::OfGrid(thinning.Mesh);
  thinned.Arrays = source.NewValues(thinned.Extent);
  thinned.Remove(HeightName);
  if (hasPoints)
    thinned.NewPoints(thinned.PointCount());
  for (auto& theirs : AllGatherValues(ranks, std::exchange(mine, {})))
    for (const auto& [part, bytes] : std::exchange(theirs, {}))
      for (std::size_t i = 0; i < bytes.size(); ++i) {
        const DataArray& array = i < thinned.Arrays.size() ? thinned.Arrays[i] : *thinned.Points;
        Copy(DataArray::Borrow(array, bytes[i].data(), part.Count()).Numbers(part),
             array.Numbers(thinned.Extent));
      }
  if (withRanges) {
    finder.Merge(ranks);
    thinned.FieldData = finder.Ranges();
  }
  if (ranges == TrueRanges::InValues)
    PlantExtremes(finder, stride, thinned);
  ranks.RunCollectively([&] {
    if (source.Data().Grid.Curvilinear || source.Data().Grid.Heights)
      HideCells(source, step, stride, thinned);
  });
  AddFieldData(source, step, thinned);
  return thinned;
}

} // namespace sluice
