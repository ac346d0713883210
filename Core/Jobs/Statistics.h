#pragma once

// The job of statistics through time, by period.

#include "Core/Analysis/ArrayStatistics.h"
#include "Core/Analysis/Periods.h"
#include "Core/Jobs/FileJob.h"

namespace sluice {

struct StatisticsSettings {
  PeriodRule Periods{PeriodKind::All, 1, false, Weighting::Auto};
  /// Whether to compute each Statistic, in the order of that enum.
  std::array<bool, 6> Computed{true, true, true, true, false, false};

  std::vector<double> Percentiles;
  bool Trend = false;
  /// As "u,v".
  std::vector<std::string> Covariances;

  /// `direct`: no filter has changed the grid since it was read. Throws InputError.
  AccumulationRule RuleFor(const Period& period, bool direct) const;
};

/// The times and sources of the statistics, one step per period. It has `Origins` if `input` has.
Provenance ProvenanceOfPeriods(const Provenance& input, const std::vector<Period>& periods,
                               bool climatology);

void WarnOfIncomplete(const std::vector<Period>& periods, Report& report);
void WarnOfMovingGrid(const DataSet& data, Report& report);

/// The statistics of `periods` of another source, computed tile by tile through time. Throws
/// InputError.
std::shared_ptr<GridSource> MakeStatistics(std::shared_ptr<GridSource> input,
                                           std::vector<Period> periods,
                                           const StatisticsSettings& settings);

/// Whether statistics of `input` are taken by tiles. Else the ranks add up whole steps in time
/// compartments, which is faster if they have the memory for the sums.
bool NeedsTiles(const GridSource& input, const StatisticsSettings& settings, int ranks);

void SaveStatistics(const FileJob& job, const StatisticsSettings& settings);

} // namespace sluice
