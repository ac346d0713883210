#include "InSitu/Analyses/StepWeights.h"

#include <algorithm>

namespace sluice::insitu {

void StepWeights::Add(double time) {
  Times.push_back(time);
  // Whether the first interval is a gap shows one step later than for the others.
  if (const auto step = static_cast<std::ptrdiff_t>(Times.size() - Delay) - 1; step > 0)
    for (const double duration : {DurationOf(step), DurationOf(0)})
      if (duration > 0) {
        Unit = Unit > 0 ? Unit : duration;
        Least = std::min(Least, duration);
        Most = std::max(Most, duration);
      }
}

double StepWeights::IntervalAt(std::ptrdiff_t step) const {
  return step < 0 || step + 1 >= static_cast<std::ptrdiff_t>(Times.size())
             ? 0
             : std::max(0.0, Times[step + 1] - Times[step]);
}

bool StepWeights::IsGap(std::ptrdiff_t step) const {
  // The two nearest intervals tell the usual one. Months differ by a tenth.
  const double before = IntervalAt(IntervalAt(step - 1) > 0 ? step - 1 : step + 2);
  const double after = IntervalAt(IntervalAt(step + 1) > 0 ? step + 1 : step - 2);
  const auto [least, most] = std::minmax(before, after);
  return least > 0 && IntervalAt(step) > (most < 1.15 * least ? 1.5 : 10) * most;
}

double StepWeights::DurationOf(std::ptrdiff_t step) const {
  const double before = IsGap(step - 1) ? 0 : IntervalAt(step - 1);
  const double after = IsGap(step) ? 0 : IntervalAt(step);
  return before > 0 && after > 0 ? (before + after) / 2 : before + after;
}

double StepWeights::Of(std::size_t step) const {
  const auto last = static_cast<std::ptrdiff_t>(Times.size()) - 1;
  const auto at = static_cast<std::ptrdiff_t>(step);
  double least = Least;
  double most = Most;
  // Weights that are asked for before they are final end a period, and so count too.
  for (std::ptrdiff_t open = last;
       (at == 0 || at + 2 > last) && open >= std::max<std::ptrdiff_t>(0, last - 2); --open)
    if (const double duration = DurationOf(open); duration > 0) {
      least = std::min(least, duration);
      most = std::max(most, duration);
    }
  // Times that were stored in single precision jitter by this much.
  if (most <= 1.02 * least)
    return 1;
  const double duration = DurationOf(at) > 0 ? DurationOf(at) : least;
  // The trapezoidal rule: nothing is known of the time before the first step and after the last.
  const bool halved = most > 1.5 * least && (at == 0 || at == last);
  return duration / (Unit > 0 ? Unit : least) / (halved ? 2 : 1);
}

} // namespace sluice::insitu
