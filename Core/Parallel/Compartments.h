#pragma once

// After Nouanesengsy et al., "Optimizing File Access Patterns through the Spatio-Temporal
// Pipeline".

#include "Core/Parallel/Communicator.h"

namespace sluice {

/// Ranks that are too few for one more compartment (group of ranks) join the others, or stay idle.
enum class Leftover { Join, Rest };

/// The ranks of each compartment, in rising order, given each rank's node. A compartment spans
/// nodes only if it is made of what whole compartments leave over. Rank 0 leads the first.
std::vector<std::vector<int>> GroupRanks(const std::vector<int>& nodes, int size,
                                         Leftover leftover);

/// Collective: each rank's node, named by the lowest rank on it.
std::vector<int> NodesOf(const Communicator& ranks);

/// Ranks grouped so that each group works on time steps of its own.
struct Compartments {
  /// Collective. A `size` above the number of ranks means all.
  Compartments(Communicator all, std::vector<int> nodes, int size, Leftover leftover);

  int Count() const { return static_cast<int>(Members.size()); }
  bool Rests() const { return Number < 0; }
  bool Leads() const { return !Rests() && Mine.Rank() == 0; }

  Communicator All;
  std::vector<int> Nodes;
  std::vector<std::vector<int>> Members;
  /// This rank's compartment; -1 if it rests, and then `Mine` is this rank alone.
  int Number = -1;
  Communicator Mine;
};

} // namespace sluice
