#include "Core/Analysis/Periods.h"

#include "Core/Analysis/Cadence.h"
#include "Core/Base/Error.h"

#include <map>

namespace sluice {
namespace {

/// One year, season, month or day of one calendar.
struct Stretch {
  Instant Start;
  Instant End;
  /// As a climatology has it, and its place there.
  std::string Name;
  int Place;
  std::int64_t Year;
};

std::string TwoDigits(int number) {
  return Text(number / 10, number % 10);
}

Stretch StretchAt(Instant instant, PeriodKind kind, Calendar calendar) {
  const Date date = ToDate(instant, calendar);
  const auto months = [&](int first, int count, const std::string& name, int place) {
    const std::int64_t month = 12 * date.Year + first;
    return Stretch{StartOfMonth(month, calendar), StartOfMonth(month + count, calendar), name,
                   place, date.Year + (first == 11 && count == 3 ? 1 : 0)};
  };
  if (kind == PeriodKind::Year)
    return months(0, 12, "", 0);
  if (kind == PeriodKind::Month)
    return months(date.Month - 1, 1, TwoDigits(date.Month), date.Month);
  if (const int season = date.Month / 3; kind == PeriodKind::Season)
    return months(3 * season - 1, 3, std::array{"DJF", "MAM", "JJA", "SON"}[season % 4],
                  season % 4);
  const Instant midnight = instant - date.TimeOfDay;
  return {midnight, midnight + OneDay, TwoDigits(date.Month) + "-" + TwoDigits(date.Day),
          32 * date.Month + date.Day, date.Year};
}

void RequireSamePeriods(const TimeAxis& axis, PeriodKind kind) {
  const auto startAt = [&](double time) {
    return StretchAt(axis.Dates->InstantOf(time).value_or(0), kind, axis.Dates->GetCalendar())
        .Start;
  };
  for (const auto& [name, places] : axis.OwnMiddles)
    for (const auto& [time, middle] : places)
      if (startAt(time) != startAt(middle))
        throw InputError(
            "The step of ", name, " at ", axis.Dates->DateOf(time),
            " is over a span of time that lies in another period, and other arrays have "
            "other spans or none. Select ",
            name, " only with arrays that are like it.");
}

class Divider {
public:
  Divider(const TimeAxis& axis, const PeriodRule& rule) : Axis(axis), Rule(rule), Pace(axis) {}

  std::vector<Period> IntoRuns() const {
    const std::vector<Index> chosen = ChosenSteps();
    const auto count = static_cast<Index>(chosen.size());
    const Index length = Rule.Kind == PeriodKind::All ? count : Rule.Length;
    std::vector<Period> periods;
    for (Index first = 0; first < count; first += length) {
      const std::vector<Index> steps(chosen.begin() + first,
                                     chosen.begin() + std::min(count, first + length));
      const bool whole = static_cast<Index>(steps.size()) == length;
      if (whole || !Rule.DropIncomplete)
        periods.push_back(Make(steps));
      if (!whole && !Rule.DropIncomplete)
        periods.back().Incomplete = {
            Text("the last run, with ", steps.size(), " of ", length, " steps")};
    }
    return periods;
  }

  std::vector<Period> ByCalendar() const {
    std::map<Instant, std::vector<Index>> members;
    for (const Index step : ChosenSteps())
      members[At(Pace.InstantOf(step)).Start].push_back(step);
    std::vector<Period> periods;
    std::map<int, Period> pools;
    // The first that has all members of a climatology, or is past their first.
    std::int64_t year = -MostYears;
    for (const auto& [start, steps] : members) {
      const Stretch stretch = At(start);
      const bool whole = Fills(steps, stretch);
      if (!whole && Rule.DropIncomplete)
        continue;
      Period period = Make(steps);
      const TimeSpan edges{Axis.Dates->ValueOf(stretch.Start), Axis.Dates->ValueOf(stretch.End)};
      period.Bounds = whole && Rule.Months.empty() ? edges
                                                   : TimeSpan{std::max(edges[0], period.Bounds[0]),
                                                              std::min(edges[1], period.Bounds[1])};
      // A mean that is stamped at the end of its bounds must not be dated a period late.
      if (period.Time < edges[0] || period.Time >= edges[1])
        period.Date = DateAt(Pace.InstantOf(steps.front()), Pace.InstantOf(steps.back()));
      if (!whole)
        period.Incomplete = {Text(stretch.Name, stretch.Name.empty() ? "" : " of ", stretch.Year)};
      if (pools.count(stretch.Place) == 0)
        year = std::max(year, stretch.Year);
      if (Rule.Climatology)
        Pool(std::move(period), stretch, pools[stretch.Place]);
      else
        periods.push_back(std::move(period));
    }
    for (auto& [place, pool] : pools) {
      pool.Time = static_cast<double>(periods.size());
      pool.Stamp = Axis.Dates->ValueOf(Nominal(year, place, pools.count(32 * 2 + 29) > 0));
      periods.push_back(std::move(pool));
    }
    return periods;
  }

  std::vector<double> WeightsOf(const std::vector<Index>& steps) const {
    if (Rule.Weights == Weighting::Auto)
      return Pace.WeightsOf(steps);
    std::vector<double> weights;
    for (const Index step : steps)
      weights.push_back(Rule.Weights == Weighting::Duration && Pace.DurationOf(step) > 0
                            ? Pace.DurationOf(step)
                            : 1);
    return weights;
  }

  std::vector<double> ElapsedAt(const std::vector<Index>& steps) const {
    std::vector<double> elapsed;
    for (const Index step : steps)
      elapsed.push_back(TrendTimeBetween(Axis, Axis.Times[steps[0]], Axis.Times[step]));
    return elapsed;
  }

private:
  bool IsChosen(Instant instant) const {
    return IsIn(ToDate(instant, Axis.Dates->GetCalendar()).Month, Rule.Months);
  }

  std::vector<Index> ChosenSteps() const {
    std::vector<Index> steps;
    for (Index step = 0; step < static_cast<Index>(Axis.Times.size()); ++step)
      if (Rule.Months.empty() || IsChosen(Pace.InstantOf(step)))
        steps.push_back(step);
    if (steps.empty())
      throw InputError("Months is ", Join(Rule.Months), ", and no step lies in one of those.");
    return steps;
  }

  /// Whether no step is missing in the chosen months of a stretch.
  bool Fills(const std::vector<Index>& steps, const Stretch& stretch) const {
    if (Rule.Months.empty() || Rule.Kind >= PeriodKind::Month)
      return Pace.Fills(steps, stretch.Start, stretch.End);
    for (Instant start = stretch.Start; start < stretch.End;) {
      const Instant end = StretchAt(start, PeriodKind::Month, Axis.Dates->GetCalendar()).End;
      std::vector<Index> within;
      std::copy_if(steps.begin(), steps.end(), std::back_inserter(within), [&](Index step) {
        return Pace.InstantOf(step) >= start && Pace.InstantOf(step) < end;
      });
      if (IsChosen(start) && (within.empty() || !Pace.Fills(within, start, end)))
        return false;
      start = end;
    }
    return true;
  }

  Stretch At(Instant instant) const {
    return StretchAt(instant, Rule.Kind, Axis.Dates->GetCalendar());
  }

  std::string DateAt(Instant first, Instant last) const {
    return ToIso(ToDate(first + (last - first) / 2, Axis.Dates->GetCalendar()));
  }

  Period Make(const std::vector<Index>& steps) const {
    Period period{steps};
    period.Stamp = period.Time = (Axis.Times[steps.front()] + Axis.Times[steps.back()]) / 2;
    period.Date = Axis.Dates ? Axis.Dates->DateOf(period.Time) : "";
    period.Bounds = {Pace.SpanOf(steps.front())[0], Pace.SpanOf(steps.back())[1]};
    return period;
  }

  static void Pool(Period member, const Stretch& stretch, Period& pool) {
    const auto append = [](auto& to, const auto& from) {
      to.insert(to.end(), from.begin(), from.end());
    };
    pool.Bounds = {pool.Steps.empty() ? member.Bounds[0] : pool.Bounds[0], member.Bounds[1]};
    pool.Date = stretch.Name;
    append(pool.Steps, member.Steps);
    append(pool.Incomplete, member.Incomplete);
  }

  /// The middle of a climatology's member in `year`, or in the next that has all its days.
  Instant Nominal(std::int64_t year, int place, bool leapDay) const {
    const Calendar calendar = Axis.Dates->GetCalendar();

    while ((leapDay && !ToInstant({year, 2, 29}, calendar)) || !ToInstant({year, 10, 10}, calendar))
      ++year;
    const Date inside = Rule.Kind == PeriodKind::Day     ? Date{year, place / 32, place % 32}
                        : Rule.Kind == PeriodKind::Month ? Date{year, place, 1}
                                                         : Date{year, 3 * place + 1, 1};
    const Stretch stretch = At(ToInstant(inside, calendar).value());
    return stretch.Start + (stretch.End - stretch.Start) / 2;
  }

  const TimeAxis& Axis;
  const PeriodRule& Rule;
  const Cadence Pace;
};

} // namespace

std::vector<Period> FindPeriods(const TimeAxis& axis, const PeriodRule& rule) {
  const bool runs = rule.Kind == PeriodKind::All || rule.Kind == PeriodKind::Steps;
  if (rule.Kind < PeriodKind::All || rule.Kind > PeriodKind::Steps)
    throw InputError("Period is ", static_cast<int>(rule.Kind), ". Make it one of its values.");
  if (rule.Weights < Weighting::Equal || rule.Weights > Weighting::Auto)
    throw InputError("Weighting is ", static_cast<int>(rule.Weights),
                     ". Make it one of its values.");
  if (axis.Times.empty())
    throw InputError("The input has no time steps to take statistics over. If it is a table of "
                     "spatial statistics, take those last.");
  if (rule.Kind == PeriodKind::Steps && rule.Length < 1)
    throw InputError("PeriodSteps is ", rule.Length, ". Make it 1 or more.");
  if (rule.Climatology && (runs || rule.Kind == PeriodKind::Year))
    throw InputError("A Climatology pools seasons, months or days. Make Period one of those, or "
                     "turn Climatology off.");
  if (!AllOf(rule.Months,
             [](double month) { return month >= 1 && month <= 12 && month == std::floor(month); }))
    throw InputError("Months is ", Join(rule.Months), ". Give numbers from 1 to 12.");
  if ((!runs || !rule.Months.empty()) && !axis.Dates)
    throw InputError("The input's times have no calendar, so there are no years, seasons, months "
                     "or days. Use the Period All or Steps. Dates come from a SluiceReader whose "
                     "files have CF time, through filters that leave the times as they are.");
  if (!runs || !rule.Months.empty())
    RequireSamePeriods(axis, runs ? PeriodKind::Month : rule.Kind);
  const Divider divider(axis, rule);
  std::vector<Period> periods = runs ? divider.IntoRuns() : divider.ByCalendar();
  if (periods.empty())
    throw InputError("The data covers no period whole, so DropIncomplete leaves nothing.");
  for (Period& period : periods) {
    period.Weights = divider.WeightsOf(period.Steps);
    period.Elapsed = divider.ElapsedAt(period.Steps);
  }
  return periods;
}

double TrendTimeBetween(const TimeAxis& axis, double start, double end) {
  if (!axis.Dates)
    return end - start;
  // Four centuries have all kinds of years.
  const Calendar calendar = axis.Dates->GetCalendar();
  const auto year = static_cast<double>(StartOfMonth(Index{12} * 2400, calendar) -
                                        StartOfMonth(Index{12} * 2000, calendar)) /
                    400;
  const std::optional<Instant> from = axis.Dates->InstantOf(start);
  const std::optional<Instant> to = axis.Dates->InstantOf(end);
  return from && to ? static_cast<double>(*to - *from) / year : NAN;
}

} // namespace sluice
