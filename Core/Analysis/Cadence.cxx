#include "Core/Analysis/Cadence.h"

#include "Core/Base/Error.h"

#include <cmath>

namespace sluice {
namespace {

/// Times that were stored in single precision jitter by this share of an interval.
constexpr double Jitter = 0.02;

bool AreAlike(double a, double b) {
  return std::abs(a - b) <= Jitter * std::max(a, b);
}

/// The few intervals from `times[from]` on towards one `side`, nearest first.
std::vector<double> IntervalsFrom(const std::vector<double>& times, Index from, int side) {
  constexpr std::size_t most = 8;
  std::vector<double> intervals;
  for (Index to = from + side;
       to >= 0 && to < static_cast<Index>(times.size()) && intervals.size() < most; to += side)
    intervals.push_back(std::abs(times[to] - times[to - side]));
  return intervals;
}

double Shortest(const std::vector<double>& intervals) {
  return intervals.empty() ? 0 : *std::min_element(intervals.begin(), intervals.end());
}

/// Whether steps are missing in `interval`, which lies between the others.
bool IsGap(double interval, const std::vector<double>& before, const std::vector<double>& after) {
  const auto isOther = [&](double each) { return !AreAlike(each, interval); };
  const auto repeats = [&](const std::vector<double>& side) {
    return FindIf(side, isOther) - side.begin();
  };
  const double usual = std::max(Shortest(before), Shortest(after));
  // Three in a row are a new pace.
  if (usual == 0 || interval < 1.5 * usual || repeats(before) + repeats(after) >= 2)
    return false;
  std::vector<double> around = before;
  around.insert(around.end(), after.begin(), after.end());
  // Where steps come at no fixed pace, only a far longer wait is a gap.
  return std::count_if(around.begin(), around.end(),
                       [&](double each) { return AreAlike(each, usual); }) >=
             std::max<Index>(2, static_cast<Index>(around.size()) / 4) ||
         interval > 10 * *std::max_element(around.begin(), around.end());
}

} // namespace

Cadence::Cadence(const TimeAxis& axis) : Axis(axis) {
  const auto count = static_cast<Index>(axis.Times.size());
  for (Index step = 0; step < count; ++step)
    Middles.push_back(HasBounds(step) ? (axis.TimeBounds[step][0] + axis.TimeBounds[step][1]) / 2
                                      : axis.Times[step]);
  if (!axis.Dates)
    return;
  std::vector<Instant> gaps;
  for (Index step = 0; step < count; ++step) {
    const std::optional<Instant> instant = axis.Dates->InstantOf(Middles[step]);
    if (!instant)
      throw InputError("The time ", Middles[step], " is no date in ", axis.Dates->Name(), ".");
    Instants.push_back(*instant);
    if (step > 0)
      gaps.push_back(Instants[step] - Instants[step - 1]);
  }
  std::sort(gaps.begin(), gaps.end());
  Interval = gaps.empty() ? 0 : gaps[(gaps.size() - 1) / 2];
  // The middles of March to July are evenly spaced too.
  Even = gaps.size() > 4 && gaps.back() - gaps.front() <= Interval / 1000;
  // Sums of fractions of a day leave midnight a little short, and so on the day before.
  if (Interval >= 60 * OneSecond)
    for (Instant& instant : Instants)
      instant = std::llround(static_cast<double>(instant) / OneSecond) * OneSecond;
  const Index days = Interval / OneDay;
  Months = days >= 28 && days <= 31 ? 1 : days >= 360 && days <= 366 ? 12 : 0;
  for (Index step = 1; step < count && Months > 0; ++step)
    if (SlotOf(step) == SlotOf(step - 1))
      Months = 0;
}

bool Cadence::HasBounds(Index step) const {
  return step < static_cast<Index>(Axis.TimeBounds.size()) &&
         Axis.TimeBounds[step][0] < Axis.TimeBounds[step][1];
}

Index Cadence::SlotOf(Index step) const {
  const Date date = ToDate(Instants[step], Axis.Dates->GetCalendar());
  return Months == 12 ? date.Year : 12 * date.Year + date.Month - 1;
}

Instant Cadence::StartOfSlot(Index slot) const {
  return StartOfMonth(slot * Months, Axis.Dates->GetCalendar());
}

TimeSpan Cadence::SpanOf(Index step) const {
  if (HasBounds(step))
    return Axis.TimeBounds[step];
  if (Months > 0)
    return {Axis.Dates->ValueOf(StartOfSlot(SlotOf(step))),
            Axis.Dates->ValueOf(StartOfSlot(SlotOf(step) + 1))};
  const auto last = static_cast<Index>(Middles.size()) - 1;
  const double here = Middles[step];
  const double before = here - Middles[std::max<Index>(0, step - 1)];
  const double after = Middles[std::min(last, step + 1)] - here;
  return {here - (step == 0 ? after : before) / 2, here + (step == last ? before : after) / 2};
}

double Cadence::DurationOf(Index step) const {
  const TimeSpan span = SpanOf(step);
  // "Months since" would make all months equally long.
  const auto start = Axis.Dates ? Axis.Dates->InstantOf(span[0]) : std::nullopt;
  const auto end = Axis.Dates ? Axis.Dates->InstantOf(span[1]) : std::nullopt;
  return start && end ? static_cast<double>(*end - *start) / OneDay : span[1] - span[0];
}

double Cadence::IntervalBeside(Index step, int side) const {
  const std::vector<double> ahead = IntervalsFrom(Middles, step, side);
  const std::vector<double> behind = IntervalsFrom(Middles, step, -side);
  if (ahead.empty())
    return behind.empty() ? 1 : IntervalBeside(step, -side);
  const std::vector<double> beyond = IntervalsFrom(Middles, step + side, side);
  return IsGap(ahead[0], behind, beyond) ? Shortest(behind.empty() ? beyond : behind) : ahead[0];
}

std::vector<double> Cadence::WeightsOf(const std::vector<Index>& steps) const {
  const bool stated =
      (Months > 0 && !Even) || AllOf(steps, [&](Index step) { return HasBounds(step); });
  std::vector<double> weights;
  for (const Index step : steps)
    weights.push_back(stated ? DurationOf(step)
                             : (IntervalBeside(step, -1) + IntervalBeside(step, 1)) / 2);
  const double least = Shortest(weights);
  const double most = *std::max_element(weights.begin(), weights.end());
  // A leap year must still count for more than another.
  if (!(least > 0) || most <= least * (1 + (stated ? 1e-3 : Jitter))) {
    weights.assign(steps.size(), 1);
  } else if (!stated && most > 1.5 * least) {
    // The trapezoidal rule: nothing is known of the time before the first step and after the last.
    weights.front() /= steps.front() == 0 ? 2 : 1;
    weights.back() /= steps.back() + 1 == static_cast<Index>(Middles.size()) ? 2 : 1;
  }
  return weights;
}

bool Cadence::Fills(const std::vector<Index>& steps, Instant start, Instant end) const {
  if (Months > 0)
    return StartOfSlot(SlotOf(steps.front())) <= start &&
           StartOfSlot(SlotOf(steps.back()) + 1) >= end &&
           SlotOf(steps.back()) - SlotOf(steps.front()) + 1 == static_cast<Index>(steps.size());
  // Bounds tell best, but some writers end them at the last sample that they averaged.
  double reached = Axis.Dates->ValueOf(start + OneSecond);
  for (const Index step : steps)
    if (HasBounds(step) && SpanOf(step)[0] <= reached)
      reached = SpanOf(step)[1] + 1e-3 * (SpanOf(step)[1] - SpanOf(step)[0]);
  if (reached >= Axis.Dates->ValueOf(end))
    return true;
  const Instant slack = Interval / 100;
  for (std::size_t i = 1; i < steps.size(); ++i)
    if (Instants[steps[i]] - Instants[steps[i - 1]] > Interval + Interval / 2)
      return false;
  return Instants[steps.front()] - Interval < start - slack &&
         Instants[steps.back()] + Interval >= end - slack;
}

} // namespace sluice
