#pragma once

#include "Core/Base/Box.h"
#include "Core/Model/TimeUnits.h"

#include <cmath>
#include <map>

namespace sluice {

/// From when to when a step's values hold.
using TimeSpan = std::array<double, 2>;

/// Whether two times are the same but for rounding.
inline bool IsSameTime(double a, double b) {
  return std::abs(a - b) <= 1e-14 * std::abs(a);
}

/// The steps of a series.
struct TimeAxis {
  /// Ascending; empty if the data has no time.
  std::vector<double> Times;
  /// Per step; NaN where the files give none.
  std::vector<TimeSpan> TimeBounds;
  /// Set if the times are dates.
  std::optional<TimeUnits> Dates;
  /// If they are not, their unit, if the files tell it.
  std::string PlainUnit;
  /// Per step of a climatology: from its start in the first year to its end in the last. Else
  /// empty.
  std::vector<TimeSpan> ClimatologyBounds;
  /// Where arrays differ in their bounds, `TimeBounds` has none. This then has, by array, each
  /// step's time and the middle of the array's own bounds.
  std::map<std::string, std::vector<std::array<double, 2>>> OwnMiddles;

  /// The time value of an ISO date. Throws InputError.
  double ValueOfDate(const std::string& text) const;

  /// The last step at or before `time`, or the first.
  Index StepAt(double time) const {
    const auto after = std::partition_point(Times.begin(), Times.end(), [&](double each) {
      return each <= time || IsSameTime(each, time);
    });
    return std::max<Index>(0, after - Times.begin() - 1);
  }
};

} // namespace sluice
