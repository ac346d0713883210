#pragma once

#include "Core/Cache/BlockCache.h"

namespace sluice {

/// Tells whether a box of a grid is where it was at a first step. A nest may follow a storm.
class GridMotion {
public:
  /// `cache` must outlive this. Longitudes and latitudes may be off by `slack` degrees.
  GridMotion(BlockCache& cache, Index first, const Box& box, double slack = 0)
      : Cache(cache), First(first), Extent(box), Slack(cache.Data().Grid.Structured ? 0 : slack) {}

  /// On this rank alone. Throws Error.
  bool HasMovedAt(Index step) {
    const DataSet& data = Cache.Data();
    if (Extent.Empty() || data.HasLonLatOf(step, std::exchange(Checked, step)))
      return Moved;
    if (Start.empty())
      Start = Cache.ReadFields(data.Coordinates(), First, Extent);
    const auto now = Cache.ReadFields(data.Coordinates(), step, Extent);
    for (std::size_t which = 0; which < now.size(); ++which)
      for (std::size_t i = 0; i < now[which].size(); ++i)
        if (const double a = now[which][i], b = Start[which][i];
            a != b && !(std::isnan(a) && std::isnan(b)))
          Moved = Moved || Slack == 0 || std::abs(std::remainder(a - b, 360)) > Slack;
    return Moved;
  }

private:
  BlockCache& Cache;
  const Index First;
  const Box Extent;
  const double Slack;
  Index Checked = First;
  bool Moved = false;
  std::vector<std::vector<double>> Start;
};

} // namespace sluice
