#pragma once

#include "Core/Base/Activity.h"
#include "Core/Parallel/Communicator.h"
#include "Core/Planning/Advice.h"

namespace sluice {

/// What one rank did in an algorithm's last run.
struct RunRecord {
  Figures Did;
  Activities When;
  /// The run was the saving of the algorithm's series.
  bool Saved = false;
};

/// So many ranks have their own figures and timelines gathered. The others count in the totals.
constexpr int RanksListed = 256;

/// Collective: the JSON that the GUI's panel shows, on the first rank. It has the figures, the
/// ranks' timelines, which compartment took which steps, and advice.
std::string SummarizeRun(const Communicator& ranks, const RunRecord& mine,
                         const RunSetting& setting);

} // namespace sluice
