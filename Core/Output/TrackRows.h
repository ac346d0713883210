#pragma once

#include "Core/Output/TrajectoryLayout.h"
#include "Core/Parallel/Communicator.h"

namespace sluice {

/// Numbers the lines of all ranks in the order of their keys, by a sample sort. Each rank gets a
/// run of the rows, and none sees them all.
struct TrackRows {
  /// Collective. `parts` has what this rank has traced of each line.
  TrackRows(const Communicator& ranks, std::map<TrackKey, Track> parts);

  /// Of a line of which this rank has traced a part.
  Index RowOf(const TrackKey& key) const;
  /// The first such line from a row on; null if there is none.
  const TrackKey* KeyFrom(Index row) const;

  /// Of all ranks: the rows, and the points of the longest.
  Index Count = 0;
  Index Longest = 0;
  /// This rank's run.
  Index First = 0;
  std::map<TrackKey, Track> Own;

private:
  std::vector<std::pair<TrackKey, Index>> OfParts;
};

} // namespace sluice
