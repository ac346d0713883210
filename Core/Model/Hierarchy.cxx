#include "Core/Model/Hierarchy.h"

#include <tuple>
#include <utility>

namespace sluice {
namespace {

Box Scaled(Box box, Index scale) {
  for (int axis = 0; axis < 3; ++axis) {
    box.Lo[axis] *= scale;
    box.Hi[axis] *= scale;
  }
  return box;
}

/// Whether each cell of `whole` is in just one of `pieces`.
bool CutsCleanly(const std::vector<Box>& pieces, const Box& whole) {
  std::vector<Patch> cells;
  Index count = 0;
  for (const Box& piece : pieces)
    count += cells.emplace_back(Patch{0, CellsOf(piece)}).Extent.Count();
  return count == CellsOf(whole).Count() &&
         Hierarchy(cells, 1, true).Holes(0, CellsOf(whole)).empty();
}

} // namespace

void TakeAway(const Box& box, std::vector<Box>& from) {
  for (const Box& each : std::exchange(from, {}))
    for (const Box& rest : Subtract(each, box))
      from.push_back(rest);
}

Index3 Hierarchy::Tiling::TileOf(const Index3& index) const {
  return {FloorDiv(index[0], Edge[0]), FloorDiv(index[1], Edge[1]), FloorDiv(index[2], Edge[2])};
}

Hierarchy::Hierarchy(std::vector<Patch> patches, Index refinement, bool onCells)
    : All(std::move(patches)), Refinement(refinement), OnCells(onCells) {
  All.erase(std::remove_if(All.begin(), All.end(), [](const Patch& p) { return p.Extent.Empty(); }),
            All.end());
  const auto key = [](const Patch& p) {
    const Index3& first = p.Extent.Lo;
    return std::tie(p.Level, first[2], first[1], first[0], p.Extent.Hi, p.Rank, p.Number);
  };
  std::sort(All.begin(), All.end(),
            [&](const Patch& a, const Patch& b) { return key(a) < key(b); });
  Tiles.resize(All.empty() ? 1 : All.back().Level + 1);
  for (const Patch& patch : All) {
    Tiling& level = Tiles[patch.Level];
    level.Around = Enclose(level.Around, patch.Extent);
    for (int axis = 0; axis < 3; ++axis)
      level.Edge[axis] = std::max(level.Edge[axis], patch.Extent.Size(axis));
  }
  for (std::size_t i = 0; i < All.size(); ++i) {
    Tiling& level = Tiles[All[i].Level];
    level.Members[level.TileOf(All[i].Extent.Lo)].push_back(i);
  }
}

Index Hierarchy::Scale(int coarse, int fine) const {
  return fine > coarse ? Refinement * Scale(coarse + 1, fine) : 1;
}

Box Hierarchy::Coarsened(const Box& box, int fine, int coarse) const {
  const Index scale = Scale(coarse, fine);
  Box coarsened;
  for (int axis = 0; axis < 3; ++axis) {
    coarsened.Lo[axis] = -FloorDiv(-box.Lo[axis], scale);
    coarsened.Hi[axis] = -FloorDiv(-box.Hi[axis], scale);
  }
  return coarsened;
}

Box Hierarchy::Whole(int level) const {
  Box all;
  for (const Tiling& tiling : Tiles)
    all = Enclose(all, tiling.Around);
  Box whole;
  for (int other = 0; other < Levels(); ++other) {
    const Box& around = Tiles[other].Around;
    if (around.Empty())
      continue;
    const Index scale = Scale(other, level);
    Box box = other > level ? Coarsened(around, other, level) : Scaled(around, scale);
    // Neither the last point nor a flat axis has a width to refine.
    for (int axis = 0; axis < 3; ++axis)
      box.Hi[axis] -= !OnCells || all.Size(axis) == 1 ? scale - 1 : 0;
    whole = Enclose(whole, box);
  }
  return whole;
}

std::vector<std::size_t> Hierarchy::Meeting(int level, const Box& box) const {
  const Tiling& tiling = Tiles[level];
  const Box near = Intersect(box, tiling.Around);
  std::vector<std::size_t> found;
  if (near.Empty())
    return found;
  const auto take = [&](const std::vector<std::size_t>& members) {
    for (const std::size_t i : members)
      if (!Intersect(All[i].Extent, near).Empty())
        found.push_back(i);
  };
  const Index3 one{1, 1, 1};
  const Box tiles{tiling.TileOf(near.Lo) - one, tiling.TileOf(near.Hi - one) + one};
  if (static_cast<double>(tiles.Size(0)) * static_cast<double>(tiles.Size(1)) *
          static_cast<double>(tiles.Size(2)) >
      static_cast<double>(tiling.Members.size()))
    for (const auto& each : tiling.Members)
      take(each.second);
  else
    ForEachIndex(tiles, [&](const Index3& tile) {
      if (const auto members = tiling.Members.find(tile); members != tiling.Members.end())
        take(members->second);
    });
  std::sort(found.begin(), found.end());
  return found;
}

std::vector<Box> Hierarchy::Unshared(std::size_t patch) const {
  std::vector<Box> left{All[patch].Extent};
  for (const std::size_t other : Meeting(All[patch].Level, All[patch].Extent))
    if (other < patch)
      TakeAway(All[other].Extent, left);
  return left;
}

std::vector<std::pair<int, Box>> Hierarchy::Owners() const {
  std::vector<std::pair<int, Box>> owners;
  for (std::size_t patch = 0; patch < All.size(); ++patch)
    for (const Box& box : Unshared(patch))
      owners.emplace_back(All[patch].Rank, box);
  return owners;
}

std::vector<Box> Hierarchy::Leaves(std::size_t patch, bool asCorners) const {
  const int level = All[patch].Level;
  std::vector<Box> left = Unshared(patch);
  for (int fine = level + 1; fine < Levels(); ++fine)
    for (const std::size_t other : Meeting(fine, Scaled(All[patch].Extent, Scale(level, fine)))) {
      const Box& extent = All[other].Extent;
      TakeAway(Coarsened(asCorners && !OnCells ? CellsOf(extent) : extent, fine, level), left);
    }
  return left;
}

std::vector<Box> Hierarchy::Holes(int level, const Box& box) const {
  std::vector<Box> left(box.Empty() ? 0 : 1, box);
  for (const std::size_t patch : Meeting(level, box))
    TakeAway(All[patch].Extent, left);
  return left;
}

std::vector<Box> PiecesOf(const Hierarchy& grid, int ranks) {
  const Box whole = grid.Whole(0);
  std::vector<Box> held(ranks);
  for (const Patch& patch : grid.Patches())
    held[patch.Rank] = Enclose(held[patch.Rank], patch.Extent);
  // Patches that share no points lack the cells between them.
  for (const Index reach : {0, 1}) {
    std::vector<Box> pieces;
    for (const Box& box : held) {
      const Box piece{box.Lo, Grow(box, reach, whole).Hi};
      pieces.push_back(piece.Dimensions() == whole.Dimensions() ? piece : Box());
    }
    if (CutsCleanly(pieces, whole))
      return pieces;
  }
  return SlabsOf(whole, ranks);
}

std::vector<Box> SlabsOf(const Box& whole, int ranks) {
  int axis = 2;
  for (const int other : {1, 0})
    axis = whole.Size(other) > whole.Size(axis) ? other : axis;
  const Index cells = CellsOf(whole).Size(axis);
  std::vector<Box> slabs;
  if (whole.Count() == 1) {
    slabs.resize(ranks);
    slabs[0] = whole;
    return slabs;
  }
  for (Index rank = 0; rank < ranks; ++rank) {
    Box slab = whole;
    slab.Lo[axis] += CeilDiv(cells * rank, ranks);
    slab.Hi[axis] = whole.Lo[axis] + CeilDiv(cells * (rank + 1), ranks) + 1;
    slabs.push_back(slab.Size(axis) > 1 ? Intersect(slab, whole) : Box());
  }
  return slabs;
}

} // namespace sluice
