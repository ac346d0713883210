#include "Core/Cache/GridMotion.h"
#include "Core/Jobs/MeshPiece.h"
#include "Core/Jobs/ReadPiece.h"
#include "Core/Jobs/SaveSeries.h"

namespace sluice {
namespace {

/// Each tile has the first layers of the next ones too.
void ForEachTileWithCells(GridSource& source, Index step, const Box& share,
                          const ProgressHook& progress, const PartOutlet& use) {
  const Geometry& grid = source.Data().Grid;
  const std::size_t room = source.Room() / 2;
  // A thin tile doubles, and its text takes as much again.
  const std::vector<Box> tiles =
      source.Tiles->Cut(Intersect(share, CellsOf(grid.Extent())),
                        source.TilePoints(room / 2, 2 * source.PointBytes(true)));
  for (std::size_t i = 0; i < tiles.size(); ++i) {
    const Box box = Intersect({tiles[i].Lo, tiles[i].Hi + Index3{1, 1, 1}}, grid.Extent());
    Piece tile =
        ReadPiece(source, {{step}, box, room, tiles.size() > 1, PartOf(progress, i, tiles.size())});
    // All tiles must have the same arrays.
    if ((grid.Curvilinear || grid.Heights) && !tile.Flags(true))
      Invalidate(tile.Add({GhostArrayName, true, NumberType::UInt8}).Component(0));
    use(tile);
  }
}

void ForEachMeshPiece(GridSource& source, Index step, const Communicator& ranks,
                      const ProgressHook& progress, const PartOutlet& use) {
  const auto room = static_cast<Index>(ranks.Least(static_cast<double>(source.Room()) / 4));
  const Index bytes = source.Data().Grid.Mesh->FaceCount() * source.Data().Grid.Shape()[2] *
                      (source.PointBytes(true) + Index{8} * 8);
  const Index parts = CeilDiv(bytes, room * ranks.Size());
  for (Index part = 0; part < parts; ++part)
    use(ReadMeshPiece(source, step, {ranks.Rank() * parts + part, ranks.Size() * parts}, {},
                      PartOf(progress, part, parts)));
}

void ForEachTileOf(GridSource& source, Index step, const Box& share, TiledGrid::Content content,
                   const ProgressHook& progress, const PartOutlet& use) {
  if (content == TiledGrid::Both)
    return ForEachTileWithCells(source, step, share, progress, use);
  if (content == TiledGrid::Mesh)
    for (const Box& box :
         source.Tiles->Cut(share, source.TilePoints(source.Room(), 4 * sizeof(Vector3))))
      use(ReadMesh(*source.Cache, source.MeshStepOf(step), box));
  else
    ForEachTile(source, step, share, sizeof(float), progress,
                [&](const Box& box, TileValues values) {
                  Piece tile = Piece::OfGrid({MeshKind::Structured, box});
                  tile.Arrays = std::move(values);
                  use(tile);
                });
}

} // namespace

void WriteInTiles(const Communicator& ranks, GridSource& source, Sink& sink,
                  const std::vector<std::size_t>& steps, const ProgressHook& progress) {
  const Compartments all(ranks, NodesOf(ranks), ranks.Size(), Leftover::Join);
  const Box share = source.Tiles->ShareOf(ranks.Rank(), ranks.Size());
  const Geometry& grid = source.Data().Grid;
  GridMotion motion = GridMotion::OfOneRow(*source.Cache, source.MeshStepOf(0));
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const auto step = static_cast<Index>(steps[i]);
    StepData data;
    data.Step = steps[i];
    TiledGrid& tiles = data.Tiles.emplace(
        TiledGrid{MeshOf(grid), grid.Mesh ? source.Arrays : source.ShownArrays()});
    ranks.RunCollectively([&] {
      tiles.HasMoved =
          (grid.Curvilinear || grid.Structured) && motion.HasMovedAt(source.MeshStepOf(step));
    });
    tiles.ForEach = [&](TiledGrid::Content content, const PartOutlet& use) {
      if (grid.Mesh && content == TiledGrid::Both)
        return ForEachMeshPiece(source, step, ranks, PartOf(progress, i, steps.size()), use);
      ForEachTileOf(source, step, share, content, PartOf(progress, i, steps.size()), use);
    };
    if (i == 0)
      sink.Begin(all, data);
    ranks.RunCollectively([&] { sink.Write(all, steps[i], data); });
  }
}

} // namespace sluice
