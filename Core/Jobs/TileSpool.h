#pragma once

#include "Core/Jobs/GridSource.h"

namespace sluice {

/// Keeps tiles that took long to compute, in a file with no name: in memory if all of a source's
/// fit in a quarter of the budget, and else on the disk tier's disk. What finds no room is not
/// kept.
class TileSpool {
public:
  explicit TileSpool(const GridSource& source);

  bool HasRoom() const { return Values.IsOpen() && !Full; }
  void Keep(Index step, const Box& tile, const TileValues& values);
  /// Copies what it has of `box` into `values`, which lie on that, and gives the parts that it
  /// lacks. Throws IoError.
  std::vector<Box> Load(Index step, const Box& box, const TileValues& values) const;

private:
  Report& Counts;
  File Values;
  Index Capacity = 0;
  Index End = 0;
  bool Full = false;
  /// By step: each tile, with where its arrays start.
  std::map<Index, std::vector<std::pair<Box, Index>>> Kept;
};

/// `boxes`, less what lies in `taken`.
std::vector<Box> Without(const std::vector<Box>& boxes, const Box& taken);

} // namespace sluice
