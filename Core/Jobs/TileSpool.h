#pragma once

#include "Core/Jobs/GridSource.h"

namespace sluice {

/// Keeps tiles that took long to compute, as far as there is room.
class TileSpool {
public:
  explicit TileSpool(const GridSource& source);

  bool HasRoom() const { return !Values->IsFull(); }
  void Keep(Index step, const Box& tile, const TileValues& values);
  /// Copies what it has of `box` into `values`, which lie on that, and gives the parts that it
  /// lacks. Throws IoError.
  std::vector<Box> Load(Index step, const Box& box, const TileValues& values) const;

private:
  Report& Counts;
  const std::shared_ptr<ScratchFile> Values;
  /// By step: each tile, with where its arrays start.
  std::map<Index, std::vector<std::pair<Box, std::vector<Index>>>> Kept;
};

/// `boxes`, less what lies in `taken`.
std::vector<Box> Without(const std::vector<Box>& boxes, const Box& taken);

} // namespace sluice
