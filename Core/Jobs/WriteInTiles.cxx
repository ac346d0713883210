#include "Core/Cache/GridMotion.h"
#include "Core/Jobs/MeshPiece.h"
#include "Core/Jobs/ReadPiece.h"
#include "Core/Jobs/SaveSeries.h"

#include <future>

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

void ForEachMeshTile(GridSource& source, Index step, const Box& share, const PartOutlet& use) {
  for (const Box& box :
       source.Tiles->Cut(share, source.TilePoints(source.Room(), 4 * sizeof(Vector3))))
    use(ReadMesh(*source.Cache, source.MeshStepOf(step), box));
}

/// The tiles of values of one step.
class StepTiles {
public:
  StepTiles(GridSource& source, Index step, const Box& share, const ProgressHook& progress) {
    for (const TileRequest& request : TileRequestsFor(source, step, share, sizeof(float), progress))
      Tiles.push_back(std::async(std::launch::deferred, [&source, request] {
        Piece tile = Piece::OfGrid({MeshKind::Structured, request.Extent});
        tile.Arrays = std::move(source.Read(request)[0]);
        return tile;
      }));
  }

  /// An error waits for ForEach, so that it does not cost the step before.
  void ReadFirst() const {
    if (!Tiles.empty())
      Tiles[0].wait();
  }
  /// Only once.
  void ForEach(const PartOutlet& use) {
    for (std::future<Piece>& tile : Tiles)
      use(tile.get());
  }

private:
  std::vector<std::future<Piece>> Tiles;
};

} // namespace

void WriteInTiles(const Communicator& ranks, GridSource& source, Sink& sink,
                  const std::vector<std::size_t>& steps, const ProgressHook& progress) {
  const Compartments all(ranks, NodesOf(ranks), ranks.Size(), Leftover::Join);
  const Box share = source.Tiles->ShareOf(ranks.Rank(), ranks.Size());
  const Geometry& grid = source.Data().Grid;
  GridMotion motion = GridMotion::OfOneRow(*source.Cache, source.MeshStepOf(0));
  std::optional<StepTiles> next;
  const auto tilesAt = [&](std::size_t i) {
    return StepTiles(source, static_cast<Index>(steps[i]), share,
                     PartOf(progress, i, steps.size()));
  };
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
      if (content == TiledGrid::Values)
        return (next ? *std::exchange(next, std::nullopt) : tilesAt(i)).ForEach(use);
      if (content == TiledGrid::Mesh)
        return ForEachMeshTile(source, step, share, use);
      if (grid.Mesh)
        return ForEachMeshPiece(source, step, ranks, PartOf(progress, i, steps.size()), use);
      ForEachTileWithCells(source, step, share, PartOf(progress, i, steps.size()), use);
    };
    tiles.ReadAhead = [&] {
      if (i + 1 < steps.size())
        next.emplace(tilesAt(i + 1)).ReadFirst();
    };
    if (i == 0)
      sink.Begin(all, data);
    ranks.RunCollectively([&] { sink.Write(all, steps[i], data); });
  }
}

} // namespace sluice
