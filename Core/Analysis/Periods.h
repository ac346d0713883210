#pragma once

#include "Core/Model/TimeAxis.h"

namespace sluice {

/// The values are those of the statistics filter's `Period` property.
enum class PeriodKind { All, Year, Season, Month, Day, Steps };

/// The values are those of its `Weighting` property.
enum class Weighting { Equal, Duration, Auto };

struct PeriodRule {
  PeriodKind Kind = PeriodKind::All;
  /// For PeriodKind::Steps.
  Index Length = 1;
  bool Climatology = false;
  Weighting Weights = Weighting::Equal;
  bool DropIncomplete = false;
  /// Only steps in these, from 1 to 12, count; empty for all.
  std::vector<double> Months;
};

/// The steps that make one output step.
struct Period {
  std::vector<Index> Steps;
  /// Per step, and greater than 0. All are 1 if the steps count equally.
  std::vector<double> Weights;
  /// Per step: its time after the first's, in the calendar's years or else in the axis's unit.
  std::vector<double> Elapsed;
  /// Its time value.
  double Time = 0;
  /// Its date, or its name in a climatology; empty if the times are no dates.
  std::string Date;
  /// The time that it covers.
  TimeSpan Bounds{};
  /// In the input's units: `Time`, or for a climatology a date that stands for it.
  double Stamp = 0;
  /// For messages: what the data covers only in part.
  std::vector<std::string> Incomplete;
};

/// In the order of their times. Throws InputError if there would be none, or if the rule needs a
/// calendar that the axis lacks.
std::vector<Period> FindPeriods(const TimeAxis& axis, const PeriodRule& rule);

/// In mean years of the calendar; or, if the times are no dates, in their own unit.
double TrendTimeBetween(const TimeAxis& axis, double start, double end);

} // namespace sluice
