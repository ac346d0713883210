#pragma once

#include "Core/Base/Box.h"

#include <map>

namespace sluice {

/// Leaves boxes that cover what `from` has and `box` lacks.
void TakeAway(const Box& box, std::vector<Box>& from);

/// A box of values that one rank holds, in the indices of its level of refinement.
struct Patch {
  int Level = 0;
  Box Extent;
  int Rank = 0;
  /// Among that rank's.
  Index Number = 0;
  SLUICE_SERIALIZE(Level, Extent, Rank, Number);
};

/// The patches of a grid on all ranks. They may overlap, and leave holes. Index `i` of one level
/// starts where `i * refinement` of the next does.
class Hierarchy {
public:
  /// `onCells`: the values belong to cells, and not to their corners.
  Hierarchy(std::vector<Patch> patches, Index refinement, bool onCells);

  /// By level and then by place, so that the order does not depend on the ranks. None is empty.
  const std::vector<Patch>& Patches() const { return All; }
  bool IsOnCells() const { return OnCells; }
  int Levels() const { return static_cast<int>(Tiles.size()); }
  /// How many indices of `fine` make one of `coarse`.
  Index Scale(int coarse, int fine) const;
  /// The indices of `coarse` that start at one of `box`, which is of `fine`.
  Box Coarsened(const Box& box, int fine, int coarse) const;
  /// The box around all patches, in the indices of `level`.
  Box Whole(int level) const;

  /// The places in Patches of those of `level` that overlap `box`, ascending.
  std::vector<std::size_t> Meeting(int level, const Box& box) const;
  /// What no earlier patch of its level has of a patch.
  std::vector<Box> Unshared(std::size_t patch) const;
  /// Those boxes of all patches, each with its rank.
  std::vector<std::pair<int, Box>> Owners() const;
  /// What no finer patch covers of Unshared. If `asCorners`, points stand for the cells that they
  /// start.
  std::vector<Box> Leaves(std::size_t patch, bool asCorners = false) const;
  /// What no patch of `level` has of `box`.
  std::vector<Box> Holes(int level, const Box& box) const;

private:
  /// A level's patches by the tile of their first index. No patch is larger than a tile.
  struct Tiling {
    Box Around;
    Index3 Edge{1, 1, 1};
    std::map<Index3, std::vector<std::size_t>> Members;

    Index3 TileOf(const Index3& index) const;
  };

  std::vector<Patch> All;
  Index Refinement;
  bool OnCells;
  std::vector<Tiling> Tiles;
};

/// One box of indices for each of `ranks`, for patches of one level. Neighbours share one layer, so
/// that each cell is in one box. Where the ranks' own patches make such boxes, these are they.
std::vector<Box> PiecesOf(const Hierarchy& grid, int ranks);
/// Likewise, by cuts across the longest axis.
std::vector<Box> SlabsOf(const Box& whole, int ranks);

} // namespace sluice
