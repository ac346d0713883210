#include "Core/Jobs/Overview.h"

#include "Core/Base/Error.h"
#include "Core/Jobs/ReadPiece.h"
#include "Core/Parallel/Values.h"

namespace sluice {
namespace {

class RangeFinder {
public:
  explicit RangeFinder(const GridSource& source) : Arrays(source.ShownArrays()) {
    for (const ArrayDescriptor& array : Arrays)
      Ranges.emplace_back(array.Components + (array.Components > 1 ? 1 : 0),
                          Range{INFINITY, -INFINITY});
  }

  void Add(const Box& box, const TileValues& values) {
    std::vector<double> row(box.Size(0));
    std::vector<double> squares(row.size());
    for (std::size_t i = 0; i < Arrays.size(); ++i)
      ForEachRow(box, [&](const Index3& first) {
        const DataArray& array = values[values.size() - Arrays.size() + i];
        std::fill(squares.begin(), squares.end(), 0);
        for (int c = 0; c < array.Components; ++c) {
          array.Component(box, c).ReadRow(first, box.Size(0), row.data());
          Take(row, Ranges[i][c]);
          for (std::size_t at = 0; at < row.size() && array.Components > 1; ++at)
            squares[at] += row[at] * row[at];
        }
        if (array.Components > 1)
          Take(squares, Ranges[i].back());
      });
  }

  /// Collective.
  std::vector<DataArray> Finish(const Communicator& ranks) const {
    auto all = Ranges;
    AllReduceValue(ranks, all, [](auto& own, const auto& theirs) {
      for (std::size_t i = 0; i < own.size(); ++i)
        for (std::size_t c = 0; c < own[i].size(); ++c)
          own[i][c] = {std::min(own[i][c][0], theirs[i][c][0]),
                       std::max(own[i][c][1], theirs[i][c][1])};
    });
    std::vector<DataArray> results;
    for (std::size_t i = 0; i < Arrays.size(); ++i) {
      auto* ranges = results
                         .emplace_back(DataArray::New(
                             {Arrays[i].Name + RangeSuffix, false, NumberType::Float64, 2},
                             static_cast<Index>(Ranges[i].size())))
                         .Data<Range>();
      for (std::size_t c = 0; c < Ranges[i].size(); ++c) {
        ranges[c] = {NAN, NAN};
        for (const double end : all[i][c])
          if (all[i][c][0] <= all[i][c][1])
            Widen(ranges[c], static_cast<int>(c) == Arrays[i].Components ? std::sqrt(end) : end);
      }
    }
    return results;
  }

private:
  static void Take(const std::vector<double>& values, Range& range) {
    auto [least, most] = range;
    for (const double value : values) {
      least = value < least ? value : least;
      most = value > most ? value : most;
    }
    range = {least, most};
  }

  const std::vector<ArrayDescriptor> Arrays;
  /// That of a magnitude has its squares.
  std::vector<std::vector<Range>> Ranges;
};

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

} // namespace

std::vector<DataArray> RangesOf(const Communicator& ranks, GridSource& source, Index step,
                                const ProgressHook& progress) {
  RangeFinder finder(source);
  ranks.RunCollectively([&] {
    ForEachTile(source, step, source.Tiles->ShareOf(ranks.Rank(), ranks.Size()), 0, progress,
                [&](const Box& tile, const TileValues& values) { finder.Add(tile, values); });
  });
  return finder.Finish(ranks);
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
                 const Thinning& thinning, bool withRanges, const ProgressHook& progress) {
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
  ranks.RunCollectively([&] {
    if (source.Data().Grid.Curvilinear || source.Data().Grid.Heights)
      HideCells(source, step, stride, thinned);
  });
  AddFieldData(source, step, thinned);
  for (const DataArray& range : withRanges ? finder.Finish(ranks) : std::vector<DataArray>())
    thinned.FieldData.push_back(range);
  return thinned;
}

} // namespace sluice
