#include "Core/Catalog/FileTimes.h"

#include "Core/Base/Error.h"
#include "Core/Base/Strings.h"
#include "Core/Catalog/Decoding.h"
#include "Core/Catalog/Dimensions.h"
#include "Core/Grid/Units.h"

#include <cmath>
#include <regex>

namespace sluice {
namespace {

constexpr double Never = std::numeric_limits<double>::quiet_NaN();

std::vector<double> TimeValues(const Variable& variable, Index count) {
  const Decoding decoding = Decoding::Of(variable);
  std::vector<double> values = variable.Values;
  // Some writers mark 0 as missing on every variable.
  for (double& value : values)
    value = !std::isfinite(value) || (decoding.IsMarked(value) && value != 0)
                ? Never
                : decoding.Unpack(value);
  values.resize(count, Never);
  return values;
}

bool HasAny(const std::vector<double>& values) {
  return std::any_of(values.begin(), values.end(), [](double value) { return !std::isnan(value); });
}

class TimeFinder {
public:
  TimeFinder(const FileHeader& file, const std::string& dimension, Index count, const Cuts& cuts)
      : Header(file), Dimension(dimension), Chosen(cuts) {
    Times.Count = count;
    for (const Variable& variable : file.Variables) {
      const bool along = dimension.empty()
                             ? variable.Values.size() == 1 || variable.Texts.size() == 1
                             : !variable.Dimensions.empty() && variable.Dimensions[0] == dimension;
      if (along &&
          (!variable.Texts.empty() || (!variable.Values.empty() && variable.Shape.size() <= 1)))
        Candidates.push_back(&variable);
    }
    // A coordinate first, then what is marked as the time, then the rest.
    const auto merit = [&](const Variable* each) {
      return std::tuple(each->Name == dimension, each->Attrs.TextOf("standard_name") == "time",
                        Lower(each->BaseName()) == "time");
    };
    std::stable_sort(Candidates.begin(), Candidates.end(),
                     [&](const Variable* a, const Variable* b) { return merit(a) > merit(b); });
  }

  FileTimes Find() {
    for (const Variable* variable : Candidates)
      if (!IsReference(*variable) && UseDates(*variable))
        break;
    // WRF's XTIME is single precision, and starts anew with each restart; its text is exact.
    if (!Times.Units || Header.Find("Times"))
      UseTexts();
    if (!Times.Units)
      UseForecast();
    if (Times.Units)
      Times.Warnings.clear();
    else
      UseNumbers();
    return Times;
  }

private:
  bool IsReference(const Variable& variable) const {
    return variable.Attrs.TextOf("standard_name") == "forecast_reference_time" ||
           Lower(variable.BaseName()) == "reftime";
  }

  std::optional<Calendar> CalendarOf(const Variable& variable) const {
    for (const std::string& name :
         {variable.Attrs.TextOf("calendar"), variable.Attrs.TextOf("calendar_type"),
          Header.Attrs.TextOf("calendar")})
      if (!name.empty())
        return CalendarNamed(name);
    return Calendar::Standard;
  }

  bool UseDates(const Variable& variable) {
    const std::string text = variable.Attrs.TextOf("units");
    const auto calendar = CalendarOf(variable);
    std::vector<double> values = TimeValues(variable, Times.Count);
    const auto isDay = [](double value) {
      return value >= 16'000'101 && value < 24'000'000 && std::fmod(value, 10'000) < 1232 &&
             std::fmod(value, 100) >= 1 && std::fmod(value, 100) < 32;
    };
    const bool packed = (text.empty() || Contains(Lower(text), "yyyymmdd")) &&
                        Lower(variable.BaseName()) == "date" &&
                        (Dimension.empty() || Dimension == variable.Name) &&
                        std::all_of(values.begin(), values.end(), isDay);
    if (calendar && (packed || Contains(text, "as %Y%m%d")))
      return UsePackedDates(values, *calendar);
    const auto units = calendar ? TimeUnits::Parse(text, *calendar) : std::nullopt;
    const bool inRange = units && std::all_of(values.begin(), values.end(), [&](double value) {
                           return std::isnan(value) || units->InstantOf(value);
                         });
    if (!inRange && Contains(text, " since ") && Lower(variable.Attrs.TextOf("calendar")) != "none")
      Times.Warnings.push_back(Text(Header.Name, ": cannot make dates of ", variable.Name,
                                    ", with units \"", text, "\" and calendar \"",
                                    variable.Attrs.TextOf("calendar"),
                                    "\". Taking its values as plain numbers."));
    if (!inRange || !HasAny(values))
      return false;
    Times.Units = units;
    Times.Values = std::move(values);
    // Not a climatology's: the middle of those is in no particular season.
    if (const Variable* bounds = Header.Resolve(variable.Attrs.TextOf("bounds"), variable);
        bounds && static_cast<Index>(bounds->Values.size()) == 2 * Times.Count) {
      const std::vector<double> ends = TimeValues(*bounds, 2 * Times.Count);
      Times.Bounds.clear();
      for (std::size_t i = 0; i < ends.size(); i += 2)
        Times.Bounds.push_back({std::min(ends[i], ends[i + 1]), std::max(ends[i], ends[i + 1])});
    }
    return true;
  }

  bool UseInstants(const std::vector<std::optional<Instant>>& instants, Calendar calendar) {
    const auto first = std::find_if(instants.begin(), instants.end(),
                                    [](const auto& instant) { return instant.has_value(); });
    if (first == instants.end())
      return false;
    if (!Times.Units)
      Times.Units = TimeUnits::Since("hours", **first, calendar);
    Times.Values.clear();
    for (const auto& instant : instants)
      Times.Values.push_back(instant ? Times.Units->ValueOf(*instant) : Never);
    Times.Values.resize(Times.Count, Never);
    return true;
  }

  /// CDO's absolute axis: 19900131.25 is 6 o'clock on 31 January 1990.
  bool UsePackedDates(const std::vector<double>& values, Calendar calendar) {
    std::vector<std::optional<Instant>> instants;
    for (const double value : values) {
      const auto day = value >= 0 && value < 1e9 ? static_cast<int>(value) : 0;
      instants.push_back(day == 0 ? std::nullopt
                                  : ToInstant({day / 10000, day / 100 % 100, day % 100,
                                               std::llround((value - day) * 86400) * OneSecond},
                                              calendar));
    }
    return UseInstants(instants, calendar);
  }

  void UseTexts() {
    for (const Variable* variable : Candidates) {
      const Calendar calendar = Times.Units ? Times.Units->GetCalendar()
                                            : CalendarOf(*variable).value_or(Calendar::Standard);
      std::vector<std::optional<Instant>> instants;
      bool dates = true;
      for (const std::string& text : variable->Texts) {
        instants.push_back(text.size() >= 7 ? ParseDate(text, calendar) : std::nullopt);
        dates = dates && (instants.back() || Trim(text).empty());
      }
      if (dates && UseInstants(instants, calendar))
        return;
    }
  }

  /// A 1-D variable's value at each step; along another dimension, that of where it is cut.
  std::vector<double> AtSteps(const Variable& variable) const {
    if (variable.Dimensions == std::vector{Dimension})
      return TimeValues(variable, Times.Count);
    const auto cut = Chosen.find(variable.Dimensions.empty() ? "" : variable.Dimensions[0]);
    const Index at = cut == Chosen.end() ? 0 : std::min(cut->second, variable.Count());
    return std::vector<double>(Times.Count, TimeValues(variable, at + 1).back());
  }

  /// When the forecast was made, plus how far ahead it looks.
  void UseForecast() {
    const auto find = [&](auto wanted) {
      const auto found =
          std::find_if(Header.Variables.begin(), Header.Variables.end(), [&](const Variable& each) {
            return !each.Values.empty() && each.Shape.size() <= 1 && wanted(each);
          });
      return found == Header.Variables.end() ? nullptr : &*found;
    };
    const Variable* made = find([&](const Variable& each) { return IsReference(each); });
    const Variable* period = find([](const Variable& each) {
      return each.Attrs.TextOf("standard_name") == "forecast_period" &&
             UnitFactor(each.Attrs.TextOf("units"), "s");
    });
    const auto isCandidate = [&](const Variable* each) {
      return std::count(Candidates.begin(), Candidates.end(), each) > 0;
    };
    const auto calendar = made ? CalendarOf(*made) : std::nullopt;
    const auto units =
        calendar ? TimeUnits::Parse(made->Attrs.TextOf("units"), *calendar) : std::nullopt;
    // One reference time alone is that of a run, and says nothing of a file's place in it.
    if (!units || !(isCandidate(period) || (isCandidate(made) && !Dimension.empty())))
      return;
    const std::vector<double> starts = AtSteps(*made);
    const std::vector<double> ahead = period ? AtSteps(*period) : std::vector<double>(Times.Count);
    const double unit =
        period ? UnitFactor(period->Attrs.TextOf("units"), "s").value() * OneSecond : 0;
    std::vector<std::optional<Instant>> instants;
    for (Index i = 0; i < Times.Count; ++i) {
      const auto start = units->InstantOf(starts[i]);
      instants.push_back(start && std::abs(ahead[i] * unit) < 1e18
                             ? std::optional(*start + std::llround(ahead[i] * unit))
                             : std::nullopt);
    }
    Times.Units = units;
    if (!UseInstants(instants, *calendar))
      Times.Units.reset();
  }

  void UseNumbers() {
    const Variable* coordinate =
        Dimension.empty() ? nullptr : DescribeDimension(Header, Dimension).Coordinate;
    for (const Variable* variable : Candidates)
      if (!coordinate && IsNumeric(variable->Type) && RoleOfVariable(*variable) == Role::Time)
        coordinate = variable;
    if (coordinate) {
      Times.Values = TimeValues(*coordinate, Times.Count);
      const std::string units = coordinate->Attrs.TextOf("units");
      Times.PlainUnit = units.substr(0, units.find(" since"));
    }
    for (const char* name : {"time", "Time", "TIME", "t"})
      if (const Attribute* time = Header.Attrs.Find(name);
          time && !coordinate && Times.Count == 1 && time->Numbers.size() == 1 &&
          std::isfinite(time->Numbers[0]))
        Times.Values = time->Numbers;
    if (!HasAny(Times.Values))
      Times.Values.clear();
  }

  const FileHeader& Header;
  const std::string& Dimension;
  const Cuts& Chosen;
  std::vector<const Variable*> Candidates;
  FileTimes Times;
};

} // namespace

FileTimes ReadTimes(const FileHeader& file, const std::string& dimension, Index count,
                    const Cuts& cuts) {
  if (count > MostSteps)
    throw InputError(file.Name, ": dimension ", dimension, " has ", count, " steps, and ",
                     MostSteps, " is the most.");
  return TimeFinder(file, dimension, count, cuts).Find();
}

std::vector<Instant> DatesInName(const std::string& path, Calendar calendar) {
  // Digits alone pass for a date only in the years that data has. With dashes, model years do too.
  static const std::regex pattern(
      R"((?:^|\D)((?:1[6-9]|2[0-3])\d\d|\d{4}(?=-\d\d))([-_./]?)(\d\d))"
      R"((?:\2(\d\d)(?:-(\d{5})|[T_. -]?(\d\d)(?:[:_-]?(\d\d)(?:[:_-]?(\d\d))?)?)?)?(?!\d))");
  std::vector<Instant> dates;
  for (std::sregex_iterator match(path.begin(), path.end(), pattern), end; match != end; ++match) {
    const auto number = [&](int group, int fallback = 0) {
      return (*match)[group].matched ? std::stoi(match->str(group)) : fallback;
    };
    const int seconds = number(5) + 3600 * number(6) + 60 * number(7) + number(8);
    if (const auto instant =
            ToInstant({number(1), number(3), number(4, 1), seconds * OneSecond}, calendar))
      dates.push_back(*instant);
  }
  return dates;
}

} // namespace sluice
