#include "Core/Base/Error.h"
#include "Core/Catalog/Placement.h"

#include <set>

namespace sluice {
namespace {

using Clock = Placement::Clock;
using Moment = Placement::Moment;

constexpr TimeSpan NoBounds{std::numeric_limits<double>::quiet_NaN(),
                            std::numeric_limits<double>::quiet_NaN()};

class Timeline {
public:
  Timeline(PendingPlacement& series, std::optional<TimeUnits>& units)
      : Array(series), Units(units) {
    for (std::size_t i = 0; i < series.Parts.size(); ++i)
      if (series.Origins[i].Times)
        Timed.push_back(i);
  }

  void Build() {
    const auto dated = FindIf(Timed, [&](std::size_t i) { return TimesOf(i).Units; });
    if (dated != Timed.end()) {
      UseDates(*dated);
    } else if (!UseNumbers() && !UseNames()) {
      UseOrder();
      Array.Warnings.insert(Array.Warnings.end(), OrderWarnings.begin(), OrderWarnings.end());
    }
    DropDuplicates();
    if (Array.Timing == Clock::Numbers)
      Array.PlainUnit = TimesOf(Array.Moments[0].Part).PlainUnit;
    for (const Moment& moment : Array.Moments)
      if (Array.Timing != Clock::None &&
          (Array.Times.empty() || !IsSameTime(Array.Times.back(), moment.Time)))
        Array.Times.push_back(moment.Time);
    for (const std::size_t i : Timed)
      Array.Warnings.insert(Array.Warnings.end(), TimesOf(i).Warnings.begin(),
                            TimesOf(i).Warnings.end());
    if (Array.Problems.empty())
      NoteMissingTiles();
  }

private:
  const FileTimes& TimesOf(std::size_t part) const { return *Array.Origins[part].Times; }
  const std::string& NameOf(std::size_t part) const { return Array.FileOf(part); }
  std::string Show(double time) const {
    return Array.Timing == Clock::Dates ? Units->DateOf(time) : Text("time ", time);
  }

  void AddValues(std::size_t part) {
    const FileTimes& times = TimesOf(part);
    const bool converts = times.Units && !times.Units->Matches(*Units);
    const auto convert = [&](double value) {
      const auto instant = converts ? times.Units->InstantOf(value) : std::nullopt;
      return instant ? Units->ValueOf(*instant) : value;
    };
    const std::size_t before = Array.Moments.size();
    for (Index step = 0; step < times.Count; ++step)
      if (const TimeSpan bounds = times.Bounds.empty() ? NoBounds : times.Bounds[step];
          !std::isnan(times.Values[step]))
        Array.Moments.push_back(
            {convert(times.Values[step]), part, step, {convert(bounds[0]), convert(bounds[1])}});
    if (const auto left = times.Count - static_cast<Index>(Array.Moments.size() - before); left > 0)
      Array.Warnings.push_back(
          Text(NameOf(part), ": left out ", left,
               " step(s) with no valid time. The job that wrote it may have died."));
  }

  void UseDates(std::size_t model) {
    Array.Timing = Clock::Dates;
    for (const std::size_t part : Timed)
      if (const auto& own = TimesOf(part).Units; !own)
        Array.Problems.push_back(
            Text(NameOf(part), ": it has no dates for ", Array.Name, ", and ", NameOf(model),
                 " has, so the order of the steps is ambiguous. Leave one out, or give its time "
                 "units such as \"days since 2000-01-01\"."));
      else if (!CountDaysAlike(own->GetCalendar(), Units->GetCalendar()))
        Array.Problems.push_back(
            Text(NameOf(part), ": its calendar is ", sluice::NameOf(own->GetCalendar()),
                 ", and an earlier file's is ", sluice::NameOf(Units->GetCalendar()),
                 ". Read them with two readers."));
      else
        AddValues(part);
  }

  /// Unless they repeat within a file, or start anew in each.
  bool UseNumbers() {
    std::set<std::pair<std::size_t, double>> starts;
    for (const std::size_t part : Timed) {
      std::vector<double> values = TimesOf(part).Values;
      values.erase(std::remove_if(values.begin(), values.end(),
                                  [](double value) { return std::isnan(value); }),
                   values.end());
      if (values.empty())
        return false;
      std::sort(values.begin(), values.end());
      if (std::adjacent_find(values.begin(), values.end()) != values.end()) {
        OrderWarnings.push_back(NameOf(part) + ": its time values repeat and have no dates, so "
                                               "the steps are numbered from 0 instead.");
        return false;
      }
      starts.emplace(Array.Parts[part].Tile, values[0]);
    }
    if (starts.size() == Array.Tiles.size() && Timed.size() > starts.size())
      OrderWarnings.push_back(
          NameOf(Timed.back()) + ": its times start where those of " + NameOf(Timed[0]) +
          " do and have no dates, so the files are put one after the other and their "
          "steps numbered from 0.");
    if (Timed.empty() || !OrderWarnings.empty())
      return false;
    Array.Timing = Clock::Numbers;
    for (const std::size_t part : Timed)
      AddValues(part);
    return true;
  }

  enum class Clue { Name, Path, Coverage };

  std::optional<Instant> DateBy(Clue clue, std::size_t part, Calendar calendar) const {
    if (clue == Clue::Coverage)
      return ParseDate(Array.Origins[part].File->CoverageStart, calendar);
    const std::string& path = NameOf(part);
    const std::vector<Instant> dates =
        DatesInName(clue == Clue::Name ? path.substr(path.rfind('/')) : path, calendar);
    return dates.empty() ? std::nullopt
                         : std::optional(clue == Clue::Name ? dates.front() : dates.back());
  }

  /// By the first clue that tells all files apart.
  bool UseNames() {
    const Calendar calendar = Units ? Units->GetCalendar() : Calendar::Standard;
    for (const Clue clue : {Clue::Name, Clue::Path, Clue::Coverage}) {
      std::map<std::pair<Instant, std::size_t>, std::size_t> parts;
      for (const std::size_t part : Timed) {
        const std::optional<Instant> date =
            TimesOf(part).Count == 1 ? DateBy(clue, part, calendar) : std::nullopt;
        if (!date || !parts.try_emplace({*date, Array.Parts[part].Tile}, part).second)
          break;
      }
      if (parts.size() < Timed.size() || parts.size() <= Array.Tiles.size())
        continue;
      if (!Units)
        Units = TimeUnits::Since("days", parts.begin()->first.first, calendar);
      Array.Timing = Clock::Dates;
      for (const auto& [key, part] : parts)
        Array.Moments.push_back({Units->ValueOf(key.first), part, 0, NoBounds});
      return true;
    }
    return false;
  }

  void UseOrder() {
    std::vector<Index> counts(Array.Tiles.size());
    for (std::size_t i = 0; i < Array.Parts.size(); ++i) {
      const Placement::Part& part = Array.Parts[i];
      // What does not change with time is taken from the first file, if not from a step's own.
      const Index steps = Array.Origins[i].Times                    ? TimesOf(i).Count
                          : Timed.empty() && counts[part.Tile] == 0 ? 1
                                                                    : 0;
      for (Index step = 0; step < steps; ++step)
        Array.Moments.push_back({static_cast<double>(counts[part.Tile]++), i, step, NoBounds});
    }
    const auto [fewest, most] = std::minmax_element(counts.begin(), counts.end());
    Array.Timing = *most > 1 ? Clock::Count : Clock::None;
    for (std::size_t i = 0; *fewest < *most && Array.Problems.empty(); ++i)
      if (counts[Array.Parts[i].Tile] == *fewest)
        Array.Problems.push_back(Text(NameOf(i), ": its part of the grid has ", *fewest,
                                      " step(s) of ", Array.Name, " and another has ", *most,
                                      ". With no times to match them by, that is ambiguous. Add "
                                      "the missing files, or leave this one out."));
  }

  /// Of two steps at one time, that of the file that starts later stays, then the later name's.
  void DropDuplicates() {
    std::vector<double> starts(Array.Parts.size(), std::numeric_limits<double>::infinity());
    for (const Moment& moment : Array.Moments)
      starts[moment.Part] = std::min(starts[moment.Part], moment.Time);
    std::vector<Moment> all = std::exchange(Array.Moments, {});
    std::stable_sort(all.begin(), all.end(),
                     [](const Moment& a, const Moment& b) { return a.Time < b.Time; });
    std::map<std::pair<std::size_t, std::size_t>, std::pair<double, Index>> repeats;
    std::vector<std::size_t> latest(Array.Tiles.size(), all.size());
    for (Moment& moment : all) {
      std::size_t& last = latest[Array.Parts[moment.Part].Tile];
      if (last == all.size() || !IsSameTime(Array.Moments[last].Time, moment.Time)) {
        last = Array.Moments.size();
        Array.Moments.push_back(moment);
        continue;
      }
      Moment& kept = Array.Moments[last];
      moment.Time = kept.Time;
      if (std::tuple(starts[moment.Part], moment.Part, moment.Step) >
          std::tuple(starts[kept.Part], kept.Part, kept.Step))
        std::swap(kept, moment);
      if (moment.Part == kept.Part || !TimesOf(moment.Part).OfRun || !TimesOf(kept.Part).OfRun)
        ++repeats.try_emplace({moment.Part, kept.Part}, kept.Time, 0).first->second.second;
    }
    for (const auto& [parts, repeat] : repeats)
      Array.Warnings.push_back(Text(
          NameOf(parts.first), ": ", repeat.second, " duplicate step(s), from ", Show(repeat.first),
          parts.first == parts.second
              ? " on, come twice in it. The later ones are used."
              : " on, are also in " + NameOf(parts.second) +
                    ", whose are used. Levels or runs of one time need a reader each."));
  }

  void NoteMissingTiles() {
    const Index points = Geometry{Array.Axes}.Extent().Count();
    for (const double time : Array.Tiles.size() == 1 ? std::vector<double>()
                             : Array.Times.empty()   ? std::vector{0.0}
                                                     : Array.Times) {
      Index covered = 0;
      const auto [first, end] = Array.MomentsAt(time);
      for (const Moment* moment = first; moment != end; ++moment)
        for (const Box& box : Array.Tiles[Array.Parts[moment->Part].Tile].Own)
          covered += box.Count();
      if (covered < points && first != end) {
        Array.Warnings.push_back(Text(NameOf(first->Part), ": it and the other tiles at ",
                                      Show(time),
                                      " cover only part of the grid. The rest is invalid."));
        return;
      }
    }
  }

  PendingPlacement& Array;
  std::optional<TimeUnits>& Units;
  /// The parts that have steps.
  std::vector<std::size_t> Timed;
  /// Why the files' own times are not used.
  std::vector<std::string> OrderWarnings;
};

} // namespace

std::pair<const Moment*, const Moment*> Placement::MomentsAt(double time) const {
  const Moment* first = Moments.data();
  const Moment* end = first + Moments.size();
  if (Timing == Clock::None)
    return {first, end};
  first = std::partition_point(first, end, [&](const Moment& moment) {
    return moment.Time < time && !IsSameTime(time, moment.Time);
  });
  return {first, std::partition_point(first, end, [&](const Moment& moment) {
            return IsSameTime(time, moment.Time);
          })};
}

void OrderSteps(PendingPlacement& series, std::optional<TimeUnits>& units) {
  Timeline(series, units).Build();
  for (std::size_t i = 0; series.Mosaic && i < series.Moments.size(); ++i)
    series.Tiles[series.Parts[series.Moments[i].Part].Tile].Moments.push_back(i);
}

} // namespace sluice
