#pragma once

#include "Core/BlockIO/CollectivePlan.h"
#include "Core/Parallel/Threads.h"

#include <set>

namespace sluice {

/// Collective: writes all that the requests' slices cover, which must be whole rows of variables
/// that are not in chunks. Ranks send their targets' numbers, which are of the stored type, to
/// aggregators, and those write long runs. Where targets overlap, the highest rank's last one
/// counts; what none covers gets the variable's fill value. Gives the files that this rank wrote
/// to. Throws the same Error on all ranks.
std::set<std::string> WriteCollectively(const Communicator& ranks, IoPool& threads,
                                        const std::vector<Request>& requests, Index bufferBytes,
                                        Index stripeBytes = 0);

/// Collective: returns once what each rank wrote to its `paths` is on storage.
void SyncCollectively(const Communicator& ranks, IoPool& threads,
                      const std::set<std::string>& paths);

} // namespace sluice
