#pragma once

// The job of anomalies: each step less its climatology.

#include "Core/Analysis/Periods.h"
#include "Core/Jobs/GridSource.h"

namespace sluice {

constexpr const char* AnomalySuffix = "_anomaly";

struct AnomalySettings {
  PeriodKind Period = PeriodKind::Month;
  Weighting Weights = Weighting::Auto;
  /// The times that make the climatology; 0, -1 for all.
  Range Base{0, -1};
};

/// The means that are taken from the steps of a series.
struct Baseline {
  /// Throws InputError.
  Baseline(const TimeAxis& axis, const AnomalySettings& settings);

  /// Of the anomalies of a series.
  Provenance Describe(Provenance input) const;

  /// Each has only its steps within the base.
  std::vector<Period> Means;
  /// Per step.
  std::vector<Index> MeanOf;
};

/// Takes `mean` from `values`, which have its type and size.
void SubtractMean(const DataArray& mean, const DataArray& values);

/// The climatology is computed as far as it is needed, and is kept. Throws InputError.
std::shared_ptr<GridSource> MakeAnomalies(std::shared_ptr<GridSource> input,
                                          const AnomalySettings& settings);

} // namespace sluice
