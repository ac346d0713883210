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

  /// `direct`: no filter has changed the grid since it was read. Throws InputError.
  AccumulationRule RuleFor(const Period& period, bool direct) const;
};

/// The times and sources of the statistics, one step per period. It has `Origins` if `input` has.
Provenance ProvenanceOfPeriods(const Provenance& input, const std::vector<Period>& periods,
                               bool climatology);

void WarnOfIncomplete(const std::vector<Period>& periods, Report& report);
void WarnOfMovingGrid(const DataSet& data, Report& report);

void SaveStatistics(const FileJob& job, const StatisticsSettings& settings);

} // namespace sluice
