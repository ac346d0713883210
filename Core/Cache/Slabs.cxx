#include "Core/Cache/Slabs.h"

#include "Core/Base/Buffer.h"
#include "Core/Base/Error.h"

namespace sluice {

std::vector<Box> CutSlabs(const DataSet& data, Index pointBytes, std::size_t budget, Index margin,
                          int piece, int pieces) {
  const Box whole = data.Grid.Extent();
  Box cells = CellsOf(whole);
  const int cut = cells.Size(2) > cells.Size(1) ? 2 : 1;
  const Index length = cells.Size(cut);
  cells.Lo[cut] = length * piece / std::max(1, pieces);
  cells.Hi[cut] = length * (piece + 1) / std::max(1, pieces);
  if (cells.Empty())
    return {};

  // Slabs overlap, so the shape that reads least is the one to have.
  const double rowBytes = static_cast<double>(pointBytes * whole.Size(0));
  const auto rows = static_cast<Index>(static_cast<double>(budget) / 2 / std::max(1.0, rowBytes));
  const Index overlap = 1 + 2 * margin;
  const auto points = [&](int axis, Index edge) {
    return std::min(whole.Size(axis), edge + overlap);
  };
  Index3 best{};
  Index leastRead = std::numeric_limits<Index>::max();
  for (Index layers = 1; layers <= cells.Size(2); ++layers) {
    const Index room = rows / points(2, layers);
    const Index edge = room >= points(1, cells.Size(1)) ? cells.Size(1) : room - overlap;
    if (edge < 1)
      break;
    const auto along = [&](int axis, Index size) {
      return cells.Size(axis) + CeilDiv(cells.Size(axis), size) * (points(axis, size) - size);
    };
    if (const Index read = along(1, edge) * along(2, layers); read < leastRead) {
      leastRead = read;
      best = {cells.Size(0), edge, layers};
    }
  }
  if (best[0] == 0)
    throw BudgetError(data.Name, ": a MemoryBudget of ", budget / MiB,
                      " MiB is too small for a row of cells. Raise it to ",
                      CeilMiB(static_cast<std::size_t>(2 * rowBytes) * points(1, 1) * points(2, 1)),
                      ".");
  std::vector<Box> slabs = Tile(cells, best);
  for (Box& slab : slabs)
    slab = Intersect({slab.Lo, slab.Hi + Index3{1, 1, 1}}, whole);
  return slabs;
}

} // namespace sluice
