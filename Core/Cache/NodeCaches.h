#pragma once

// The disk tiers of all of a job's nodes. Neither call makes one where it is absent.

#include "Core/Cache/CacheSettings.h"
#include "Core/Parallel/Communicator.h"

namespace sluice {

/// Collective: as JSON, their folder and number, what they hold and may hold, and any problem.
std::string SummarizeCaches(const Communicator& ranks, const CacheSettings& settings);

/// Collective. Throws the same Error on all ranks.
void ClearCaches(const Communicator& ranks, const CacheSettings& settings);

} // namespace sluice
