#pragma once

#include <cstddef>

namespace sluice {

/// The ranks on this node, as the launcher tells. Asking MPI would be collective.
int RanksOnNode();

/// The cores that this node's ranks may use together.
int CoresOnNode();

/// SLUICE_THREADS, or else this rank's fair share of the cores. Throws InputError on a bad value.
int ThreadsPerRank();

/// Threads that read and decode: enough to hide the waits for storage even on one core.
int IoThreadsPerRank();

/// The memory allowed to this node's ranks, shared out among them.
std::size_t MemoryPerRank();

inline std::size_t DefaultMemoryBudget() {
  return MemoryPerRank() / 4;
}

} // namespace sluice
