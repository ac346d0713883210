#pragma once

#include "Core/Base/Report.h"
#include "Core/Model/TimeAxis.h"

#include <functional>

namespace sluice {

/// A time value at least this large stands for the last step, and its negative for the first.
constexpr double EndOfData = 1e30;

/// Turns two time values into the duration from the first to the second.
using Durations = std::function<double(double, double)>;

/// In seconds if `inSeconds`, and else in the time values' own unit. `unit` is the TimeUnit
/// property, or empty. Warns of what it has to assume. Throws InputError.
Durations DurationsOf(const TimeAxis& data, bool inSeconds, const std::string& unit,
                      Report& report);

/// The steps of a series that pathlines pass, in the order in which they do.
class TimeSchedule {
public:
  /// Uses only the ascending `steps` of `data`. Data with no time, or one step, is a steady flow.
  /// Throws InputError if the span is empty or outside the data.
  TimeSchedule(const TimeAxis& data, const std::vector<Index>& steps, double start, double end,
               Durations durations);

  /// The number of intervals between the steps.
  Index Legs() const { return static_cast<Index>(Steps.size()) - 1; }
  /// The duration from the start to a time value; negative before the start.
  double ElapsedAt(double value) const;
  double ValueAt(double elapsed) const;
  /// Whether a time value lies within the span, its ends included.
  bool Covers(double value) const {
    const double elapsed = ElapsedAt(value);
    return elapsed >= 0 && elapsed <= Duration;
  }

  std::vector<Index> Steps;
  /// Per step, as ElapsedAt. The first is 0 or less, and the last `Duration` or more.
  std::vector<double> Times;
  double Duration;
  bool Backward;

private:
  std::vector<double> Values;
  double Start;
  double End;
  Durations Between;
};

} // namespace sluice
