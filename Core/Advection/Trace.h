#pragma once

#include "Core/Advection/Polylines.h"

namespace sluice {

struct TraceJob {
  const Space& Where;
  const TraceSettings& Settings;
  /// Its components are the vector's, then those of `SampleCount` arrays to sample.
  BlockSource& Blocks;
  int SampleCount;
  /// The same on all ranks.
  std::vector<Vector3> Seeds;
  int Threads;
  /// Called on the calling thread with the finished share; throw from it to stop all ranks.
  std::function<void(double)> Progress;
};

/// Collective: traces streamlines, each rank starting with seeds that lie close together and
/// loading the blocks that they reach. A line is the same, bit for bit, whichever ranks, threads
/// and blocks make it. Counts the lines by how they ended in `report`, and on rank 0 warns of
/// seeds that gave none. Throws the same Error on all ranks.
Polylines TraceStreamlines(const Communicator& ranks, TraceJob job, Report& report);

} // namespace sluice
