#pragma once

#include "Core/Base/Report.h"
#include "Core/Cache/CacheSettings.h"

namespace sluice {

/// What a run was, and how its reader was set.
struct RunSetting {
  /// It traced through one step, which it fetched on demand.
  bool TracedOnDemand = false;
  double StepBytes = 0;
  DiskMode Disk = DiskMode::Auto;
  bool FromPack = false;
  bool Calibrated = false;
  /// It followed particles through time.
  bool Pathlines = false;
  /// It is a reader's, whose Bounds or Stride leave points out.
  bool ReadsPart = false;
};

/// The settings of a run, and its measurements over all ranks.
struct RunFacts : RunSetting {
  Figures Totals;
  int Ranks = 1;
  int Nodes = 1;
  /// The shares of the ranks' time in which they only read, and in which they did nothing.
  double ReadShare = 0;
  double IdleShare = 0;
};

/// One sentence or two on a better setting; empty unless the run points to one.
std::string Advise(RunFacts run);

/// A line for each way in which traced lines ended, with the setting that governs it. The most
/// common comes first.
std::vector<std::string> ExplainEndings(const RunFacts& run);

} // namespace sluice
