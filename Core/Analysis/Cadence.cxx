#include "Core/Analysis/Cadence.h"

#include "Core/Base/Error.h"

#include <cmath>

namespace sluice {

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
