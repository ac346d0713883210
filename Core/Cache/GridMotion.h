#pragma once

#include "Core/Base/Error.h"
#include "Core/Cache/BlockCache.h"

#include <iomanip>

namespace sluice {

/// Tells whether a box of a grid is where it was at a first step. A nest may follow a storm.
class GridMotion {
public:
  /// `cache` must outlive this. Longitudes and latitudes may be off by `slack` degrees.
  GridMotion(BlockCache& cache, Index first, const Box& box, double slack = 0)
      : Cache(cache), First(first), Extent(box), Slack(cache.Data().Grid.Structured ? 0 : slack) {}

  /// A nest moves as a whole, so one row tells.
  static GridMotion OfOneRow(BlockCache& cache, Index first) {
    const Index3 shape = cache.Data().Grid.Shape();
    return {cache,
            first,
            {{0, shape[1] / 2, 0}, {shape[0], shape[1] / 2 + 1, 1}},
            1e-6 / RadiansPerDegree};
  }

  /// Of a whole grid, or of none unless `watched`.
  static GridMotion Of(BlockCache& cache, Index first, bool watched = true) {
    const Geometry& grid = cache.Data().Grid;
    return watched && !grid.Structured ? OfOneRow(cache, first)
                                       : GridMotion(cache, first, watched ? grid.Extent() : Box());
  }

  /// Throws the InputError for a grid that has moved at a step. `need` starts a sentence.
  [[noreturn]] void Refuse(Index step, const char* need) const {
    const DataSet& data = Cache.Data();
    throw InputError(data.SlicesOf(*data.Coordinates().at(0), step).at(0).File->Name,
                     ": the grid moves: at the time ", std::setprecision(15), data.Times[step],
                     " it is not where it is at ", data.Times[First], ". ", need,
                     ". For one step, use Sluice Stream Tracer.");
  }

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
