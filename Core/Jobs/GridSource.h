#pragma once

// Grids of any size through time. A job asks for tiles that fit its memory, and a source reads or
// computes each when it is asked for. So sources chain: files, anomalies, statistics, and then a
// contour or a sink.

#include "Core/Cache/BlockCache.h"
#include "Core/Cache/Tiling.h"
#include "Core/Model/Piece.h"
#include "Core/Output/Provenance.h"

namespace sluice {

/// Is told the finished share of some work. It may throw to stop that.
using ProgressHook = std::function<void(double)>;

/// For the `number`-th of `count` equal parts of the work that `whole` is told of.
ProgressHook PartOf(const ProgressHook& whole, std::size_t number, std::size_t count);

/// A source's arrays on a box at one step, in their order there.
using TileValues = std::vector<DataArray>;

struct TileRequest {
  std::vector<Index> Steps;
  Box Extent;
  /// The bytes that the source may use, beside the values that it gives.
  std::size_t Room = 0;
  /// The same values, or others of the same chunks, will be asked for again.
  bool Again = false;
  ProgressHook Tell = [](double) {};
};

/// Point arrays on a data set's grid. It is used by one rank alone, on its main thread.
class GridSource {
public:
  virtual ~GridSource() = default;

  /// The values at each step, which the caller may change. Throws Error.
  virtual std::vector<TileValues> Read(const TileRequest& request) = 0;
  /// `Steps`, with the origins of each. To find those takes time.
  virtual Provenance StepsWithOrigins() const = 0;
  /// Empty if the times are no dates.
  virtual std::string DateOf(Index step) const = 0;
  /// Whether the values come straight from the files, so that any step is as cheap as another.
  virtual bool IsStored() const { return false; }
  /// Whether two steps share stored chunks.
  virtual bool AreJoined(Index /*step*/, Index /*other*/) const { return false; }

  const DataSet& Data() const { return Cache->Data(); }
  Index StepCount() const { return std::max<Index>(1, static_cast<Index>(Steps.Times.size())); }
  /// The data set's step that has the mesh of one of these.
  Index MeshStepOf(Index step) const {
    return Steps.Pooled.empty() ? step : Steps.Pooled.at(step).at(0).Step;
  }
  /// The arrays but that of the heights.
  std::vector<ArrayDescriptor> ShownArrays() const;
  /// Of all arrays; and of the point's place, if the mesh lists those.
  Index PointBytes(bool withMesh = false) const;
  /// What the budget has for tiles, beside the buffers for reading.
  std::size_t Room() const { return Cache->Budget() / 4 * 3; }
  /// How many points to take at a time. A tile is no larger than pays, even if there is room.
  Index TilePoints(std::size_t room, Index pointBytes) const;
  /// Uninitialized.
  TileValues NewValues(const Box& box) const;

  const std::shared_ptr<BlockCache> Cache;
  const std::shared_ptr<const Tiling> Tiles;
  /// If the heights of the points change with time, the first is HeightName.
  std::vector<ArrayDescriptor> Arrays;
  Provenance Steps;

protected:
  GridSource(std::shared_ptr<BlockCache> cache, std::shared_ptr<const Tiling> tiles)
      : Cache(std::move(cache)), Tiles(std::move(tiles)) {}
};

/// The selected arrays of a cache's data set.
std::shared_ptr<GridSource> MakeFileGrid(const std::shared_ptr<BlockCache>& cache);

/// For going through `box` at a step, with `extraBytes` to spare for each point of a tile.
std::vector<TileRequest> TileRequestsFor(const GridSource& source, Index step, const Box& box,
                                         Index extraBytes, const ProgressHook& progress);

/// Makes those requests, and gives each tile to `use`. Throws Error.
void ForEachTile(GridSource& source, Index step, const Box& box, Index extraBytes,
                 const ProgressHook& progress,
                 const std::function<void(const Box&, TileValues)>& use);

/// The mesh on `box` at a step, with `values` there. Throws Error.
Piece PieceOf(const GridSource& source, Index step, const Box& box, TileValues values);

/// The same, for the one step of a request.
Piece ReadPiece(GridSource& source, const TileRequest& request);

/// Adds the step's `Date`, and the `Indices`.
void AddFieldData(const GridSource& source, Index step, Piece& piece);

/// Calls `use` with the slabs of one of `parts` of a step. Their `Own` cells do not overlap, and
/// they have `margin` more points on each side. `use` may take `extraBytes` for each. Throws Error.
void ForEachSlab(GridSource& source, Index step, int part, int parts, Index margin,
                 Index extraBytes, const ProgressHook& progress,
                 const std::function<void(const Piece&)>& use);

/// Joins the surfaces that are cut from a step's tiles. If there is an outlet, it gets them
/// whenever they outgrow their share of the budget.
class SurfaceParts {
public:
  SurfaceParts(const GridSource& source, Index step, PartOutlet outlet)
      : Source(source), Step(step), Outlet(std::move(outlet)) {}

  void Add(Piece surface);
  /// What the outlet has not got.
  Piece Take();

private:
  const GridSource& Source;
  const Index Step;
  const PartOutlet Outlet;
  std::vector<Piece> Held;
  Index HeldBytes = 0;
};

} // namespace sluice
