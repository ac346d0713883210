#pragma once

#include "InSitu/Settings/Settings.h"

namespace sluice::insitu {

/// Which ranks of a job simulate, and which stage. All is by the rank in the job.
struct Roles {
  /// The first rank of each one's node.
  std::vector<int> Nodes;
  /// Each one's stager, which for a stager is itself.
  std::vector<int> Stagers;

  /// Neighbours in the simulation get the same stager, and the first stager never idles. Throws
  /// InputError if no rank would be left to simulate.
  Roles(std::vector<int> nodes, const StagingSettings& settings);

  bool IsStager(int rank) const { return Stagers[rank] == rank; }
};

} // namespace sluice::insitu
