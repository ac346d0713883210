#include "Core/Catalog/FileTimes.h"

#include "Core/Base/Error.h"
#include "Core/Base/Strings.h"
#include "Core/Formats/Decoding.h"
#include "Core/Formats/Dimensions.h"
#include "Core/Model/Units.h"

#include <cmath>
#include <regex>

namespace sluice {
namespace {

constexpr double InvalidTime = std::numeric_limits<double>::quiet_NaN();

std::vector<double> TimeValues(const Variable& variable, Index count) {
  const Decoding decoding = Decoding::Of(variable);
  std::vector<double> values = variable.Values;
  // Some writers mark 0 as missing on every variable.
  for (double& value : values)
    value = !std::isfinite(value) || (decoding.IsMarked(value) && value != 0)
                ? InvalidTime
                : decoding.Unpack(value);
  values.resize(count, InvalidTime);
  return values;
}

bool HasAny(const std::vector<double>& values) {
  return AnyOf(values, [](double value) { return !std::isnan(value); });
}

/// The part of a variable at one index of its dimension `d`.
Variable RowOf(const Variable& table, int d, Index index) {
  Variable row{table.Name, table.Dimensions, table.Shape, table.Type, table.Attrs};
  row.Dimensions.erase(row.Dimensions.begin() + d);
  row.Shape.erase(row.Shape.begin() + d);
  const Index stride = DenseStrides(table.Shape, 1)[d];
  for (std::size_t at = 0; at < table.Values.size(); ++at)
    if (static_cast<Index>(at) / stride % table.Shape[d] == index)
      row.Values.push_back(table.Values[at]);
  return row;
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
    for (const Variable& table : file.Variables)
      if (const int along = table.PlaceOf(dimension); along >= 0 && IsTimeTable(table) && !Row)
        if (const auto cut = cuts.find(WithoutGroups(table.Dimensions[1 - along]));
            cut != cuts.end() && !table.Values.empty()) {
          Row = RowOf(table, 1 - along, cut->second);
          RowCut = {table.Dimensions[1 - along], cut->second};
          Candidates.push_back(&*Row);
        }
    // A coordinate first, then what is marked as the time, then the rest.
    const auto merit = [&](const Variable* each) {
      return std::tuple(Row && each == &*Row, each->Name == dimension,
                        each->Attrs.TextOf("standard_name") == "time",
                        Lower(each->BaseName()) == "time");
    };
    std::stable_sort(Candidates.begin(), Candidates.end(),
                     [&](const Variable* a, const Variable* b) { return merit(a) > merit(b); });
  }

  FileTimes Find() {
    for (const Variable* variable : Candidates)
      if (!IsReference(*variable) && UseDates(*variable))
        break;
    if (!Times.Units)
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
  static bool IsReference(const Variable& variable) {
    return variable.Attrs.TextOf("standard_name") == "forecast_reference_time" ||
           Lower(variable.BaseName()) == "reftime";
  }

  void ReadBounds(const Variable& time, const char* attribute) {
    const Variable* found = Header.Resolve(time.Attrs.TextOf(attribute), time);
    if (!found)
      return;
    const int cut = Row && &time == &*Row ? found->PlaceOf(RowCut.first) : -1;
    const Variable bounds = cut < 0 ? *found : RowOf(*found, cut, RowCut.second);
    if (static_cast<Index>(bounds.Values.size()) != 2 * Times.Count)
      return;
    std::vector<double> ends = TimeValues(bounds, 2 * Times.Count);
    // CF wants the units of the coordinate, and xarray writes others.
    if (const auto own = TimeUnits::Parse(bounds.Attrs.TextOf("units"), Times.Units->GetCalendar());
        own && !own->Matches(*Times.Units))
      for (double& end : ends) {
        const std::optional<Instant> instant = own->InstantOf(end);
        end = instant ? Times.Units->ValueOf(*instant) : InvalidTime;
      }
    const bool endsFirst = bounds.Shape.size() == 2 && bounds.PlaceOf(Dimension) == 1;
    Times.Bounds.clear();
    for (Index i = 0; i < Times.Count; ++i) {
      const double a = ends[endsFirst ? i : 2 * i];
      const double b = ends[endsFirst ? i + Times.Count : 2 * i + 1];
      Times.Bounds.push_back({std::min(a, b), std::max(a, b)});
    }
    Times.Climatology = attribute == std::string_view("climatology");
  }

  bool UseDates(const Variable& variable) {
    const std::string text = variable.Attrs.TextOf("units");
    const auto calendar = CalendarOf(Header, variable);
    std::vector<double> values = TimeValues(variable, Times.Count);
    const auto isDay = [](double value) {
      return value >= 16'000'101 && value < 24'000'000 && std::fmod(value, 10'000) < 1232 &&
             std::fmod(value, 100) >= 1 && std::fmod(value, 100) < 32;
    };
    const bool packed = (text.empty() || Contains(Lower(text), "yyyymmdd")) &&
                        Lower(variable.BaseName()) == "date" &&
                        (Dimension.empty() || Dimension == variable.Name) && AllOf(values, isDay);
    if (calendar && (packed || Contains(text, "as %Y%m%d")))
      return UsePackedDates(values, *calendar);
    const auto units = calendar ? TimeUnits::Parse(text, *calendar) : std::nullopt;
    const bool inRange = units && AllOf(values, [&](double value) {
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
    Times.OfRun = Row && &variable == &*Row;
    ReadBounds(variable, "bounds");
    ReadBounds(variable, "climatology");
    return true;
  }

  bool UseInstants(const std::vector<std::optional<Instant>>& instants, Calendar calendar) {
    const auto first = FindIf(instants, [](const auto& instant) { return instant.has_value(); });
    if (first == instants.end())
      return false;
    if (!Times.Units)
      Times.Units = TimeUnits::Since("hours", **first, calendar);
    Times.Values.clear();
    for (const auto& instant : instants)
      Times.Values.push_back(instant ? Times.Units->ValueOf(*instant) : InvalidTime);
    Times.Values.resize(Times.Count, InvalidTime);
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
      const Calendar calendar = CalendarOf(Header, *variable).value_or(Calendar::Standard);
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
      const auto found = FindIf(Header.Variables, [&](const Variable& each) {
        return !each.Values.empty() && each.Shape.size() <= 1 && wanted(each);
      });
      return found == Header.Variables.end() ? nullptr : &*found;
    };
    const Variable* made = find(IsReference);
    const Variable* period = find([](const Variable& each) {
      return each.Attrs.TextOf("standard_name") == "forecast_period" &&
             UnitFactor(each.Attrs.TextOf("units"), "s");
    });
    const auto calendar = made ? CalendarOf(Header, *made) : std::nullopt;
    const auto units =
        calendar ? TimeUnits::Parse(made->Attrs.TextOf("units"), *calendar) : std::nullopt;
    // One reference time alone is that of a run, and says nothing of a file's place in it.
    if (!units || !(IsIn(period, Candidates) || (IsIn(made, Candidates) && !Dimension.empty())))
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
  /// The dates along the dimension, from a table of them whose other dimension is cut, and where.
  std::optional<Variable> Row;
  std::pair<std::string, Index> RowCut;
  FileTimes Times;
};

} // namespace

FileTimes ReadTimes(const FileHeader& file, const std::string& dimension, Index count,
                    const Cuts& cuts) {
  if (count > MostSteps)
    throw InputError(file.Name, ": dimension ", dimension, " has ", count, " steps, and ",
                     MostSteps, " is the most.");
  RequireWritten(file, count, "steps along " + dimension);
  return TimeFinder(file, dimension, count, cuts).Find();
}

std::optional<Calendar> CalendarOf(const FileHeader& file, const Variable& time) {
  const Attributes& attributes = time.Attrs;
  if (const std::vector<double> lengths = attributes.NumbersOf("month_lengths"); !lengths.empty()) {
    const double leapYear = attributes.NumberOf("leap_year").value_or(0);
    const double leapMonth = attributes.NumberOf("leap_month").value_or(2);
    const auto within = [](double number, double most) { return number >= 1 && number <= most; };
    if (lengths.size() != 12 || !within(leapMonth, 12) || !(std::abs(leapYear) < MostYears) ||
        !AllOf(lengths, [&](double days) { return within(days, 63); }))
      return std::nullopt;
    Calendar calendar = Calendar::Explicit;
    std::copy(lengths.begin(), lengths.end(), calendar.MonthLengths.begin());
    calendar.LeapYear = static_cast<int>(leapYear);
    calendar.LeapMonth = attributes.Find("leap_year") ? static_cast<int>(leapMonth) : 0;
    return calendar;
  }
  for (const std::string& name : {attributes.TextOf("calendar"), attributes.TextOf("calendar_type"),
                                  file.Attrs.TextOf("calendar")})
    if (!name.empty())
      return CalendarNamed(name);
  return Calendar(Calendar::Standard);
}

std::vector<Instant> DatesInName(const std::string& path, Calendar calendar) {
  // Digits alone pass for a date only in the years that data has. With dashes, model years do too.
  static const std::regex pattern(
      R"((?:^|\D)((?:1[6-9]|2[0-3])\d\d|\d{4}(?=-\d\d))([-_./]?)(\d\d))"
      R"((?:\2(\d\d)(?:-(\d{5})|[T_. -]?(\d\d)(?:[:_-]?(\d\d)(?:[:_-]?(\d\d))?)?)?)?(?!\d))");
  static const std::regex counter(
      R"((^|[^a-z])(run|step|it|iter|iteration|cycle|frame|snap|snapshot|dump|out|output|plt|chk|)"
      R"(checkpoint|restart|field|flow|sol|solution|t|ts|n)[_.-]?$)");
  std::vector<Instant> dates;
  for (std::sregex_iterator match(path.begin(), path.end(), pattern), end; match != end; ++match) {
    const auto number = [&](int group, int fallback = 0) {
      return (*match)[group].matched ? std::stoi(match->str(group)) : fallback;
    };
    // Six digits may as well count a simulation's steps.
    if (!(*match)[4].matched && match->length(2) == 0 &&
        std::regex_search(Lower(path.substr(0, match->position(1))), counter))
      continue;
    const int seconds = number(5) + 3600 * number(6) + 60 * number(7) + number(8);
    if (const auto instant =
            ToInstant({number(1), number(3), number(4, 1), seconds * OneSecond}, calendar))
      dates.push_back(*instant);
  }
  return dates;
}

} // namespace sluice
