#pragma once

#include "Core/Catalog/DataSet.h"
#include "Core/Layout/Ordering.h"
#include "Core/Parallel/Communicator.h"

namespace sluice {

struct PackJob {
  std::shared_ptr<const DataSet> Data;
  /// Where the pack is to be, and where it is until it is whole.
  std::string Path;
  std::string Draft;
  /// "flow", "hilbert" or "serial".
  std::string Layout;
  Index BlockSize = 16;
  Profile Storage;
  /// Per rank, for values and I/O buffers.
  std::size_t MemoryBudget = 0;
  /// Told what is being done, and the share of it that is.
  std::function<void(const char*, double)> Progress;
};

struct PackSummary {
  Blocking Blocks;
  Index Bytes = 0;
  /// By layout, as CostOf; empty if there is no vector.
  std::map<std::string, double> Costs;
  std::vector<std::string> Warnings;
};

/// Collective: writes the selected arrays of a data set as a pack, reading it a part at a time. The
/// file is the same for any ranks and threads. The summary is whole on rank 0. Throws the same
/// Error on all ranks, and then leaves no file.
PackSummary WritePack(const Communicator& ranks, const PackJob& job);

} // namespace sluice
