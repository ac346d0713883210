#include "Core/Jobs/SeedFile.h"

#include "Core/Base/Error.h"
#include "Core/Base/Strings.h"

#include <boost/tokenizer.hpp>

#include <cstring>
#include <fstream>
#include <regex>

namespace sluice {
namespace {

enum class SeedColumn { X, Y, Z, Depth, Height, Pressure, Time, Other, Unnamed };

/// "Longitude (°E)" and "depth_m" are a name and units.
std::pair<std::string, std::string> SplitHeading(const std::string& heading) {
  const std::string text = Trim(heading);
  const std::size_t end = std::min(text.find_first_of(" _.([/"), text.size());
  const std::size_t first = text.find_first_not_of(" _.([/", end);
  return {Lower(text.substr(0, end)),
          first == std::string::npos
              ? ""
              : text.substr(first, text.find_first_of(".)]", first) - first)};
}

SeedColumn ColumnNamed(const std::string& heading) {
  // As ParaView saves points.
  if (const std::string text = Lower(Trim(heading));
      text.size() == 8 && StartsWith(text, "points") && text[7] >= '0' && text[7] <= '2')
    return static_cast<SeedColumn>(text[7] - '0');
  const auto [name, rest] = SplitHeading(heading);
  if (IsOneOf(Lower(Trim(heading)), {"releasetime", "releasedate", "timestamp", "start"}))
    return SeedColumn::Time;
  if (IsOneOf(name, {"release", "start"}) && IsOneOf(Lower(rest), {"time", "date"}))
    return SeedColumn::Time;
  return IsOneOf(name, {"x", "lon", "long", "lng", "longitude"}) ? SeedColumn::X
         : IsOneOf(name, {"y", "lat", "latitude"})               ? SeedColumn::Y
         : name == "z"                                           ? SeedColumn::Z
         : name == "depth"                                       ? SeedColumn::Depth
         : IsOneOf(name, {"height", "altitude"})                 ? SeedColumn::Height
         : name == "pressure"                                    ? SeedColumn::Pressure
         : IsOneOf(name, {"time", "date", "datetime"})           ? SeedColumn::Time
                                                                 : SeedColumn::Other;
}

class SeedReader {
public:
  explicit SeedReader(const std::string& path) : Path(path), Input(path) {
    if (!Input)
      throw IoError(path, ": cannot open the file: ", std::strerror(errno), ".");
  }

  SeedTable Read() {
    Seeds.From = {Path, "", "none", ""};
    std::vector<std::string> fields;
    bool more = PassTitle(fields);
    if (more &&
        !AllOf(fields, [&](const std::string& field) { return NumberIn(field).has_value(); })) {
      std::vector<std::string> headings = fields;
      const Index line = FirstLine;
      more = NextRow(fields);
      if (more && AddUnits(fields, headings))
        more = NextRow(fields);
      const Index next = std::exchange(FirstLine, line);
      AddColumns(headings);
      FirstLine = next;
    } else if (more) {
      AddColumns(HeadingsFor(fields));
    }
    for (; more; more = NextRow(fields))
      AddSeed(fields);
    if (Input.bad())
      throw IoError(Path, ": cannot read the file: ", std::strerror(errno), ".");
    if (Seeds.Points.empty())
      throw InputError(Path, ": the file has no seeds. Give a row for each.");
    for (SeedTable::Column& column : Seeds.Columns)
      TakeAsNumbers(column);
    AddTimes();
    Seeds.Columns.push_back({{SeedTable::LinesName, false, NumberType::Int32}, Lines, {}});
    return std::move(Seeds);
  }

private:
  template <typename... Parts>
  InputError Mistake(const Parts&... parts) const {
    return InputError(Path, ", line ", FirstLine, ": ", parts...);
  }

  /// Lines end in LF, CR LF or CR; but not within quotes.
  bool NextLine(std::string& line) {
    line.clear();
    FirstLine = ++LineNumber;
    bool quoted = false;
    for (char c = 0; Input.get(c);) {
      if (c == '\0')
        throw Mistake("this is not UTF-8 text. Save the table as \"CSV UTF-8\".");
      if (c == '\r' && !quoted && Input.peek() == '\n')
        continue;
      if ((c == '\n' || c == '\r') && !quoted)
        return true;
      quoted = quoted != (c == '"' && (line.empty() || line[0] != '#'));
      LineNumber += c == '\n' ? 1 : 0;
      line += c;
    }
    if (quoted)
      throw Mistake("a quotation mark is not closed.");
    return !line.empty();
  }

  /// Passes over comments, and rows with nothing in them.
  bool NextRow(std::vector<std::string>& fields) {
    for (std::string line; NextLine(line);) {
      if (LineNumber == 1 && StartsWith(line, "\xEF\xBB\xBF"))
        line.erase(0, 3);
      if (line.find_first_not_of(" \t,;") == std::string::npos)
        continue;
      // NumPy's savetxt writes the headings as a comment.
      if (Trim(line)[0] == '#') {
        Comment = Trim(line).substr(1);
        continue;
      }
      // Excel's way to name it.
      if (Separator == 0 && Trim(line).size() == 5 && StartsWith(line, "sep=")) {
        Separator = line[4];
        continue;
      }
      // Where commas are in the numbers, another sign is between them.
      for (const char sign : {'\t', ';', ',', ' '})
        if (Separator == 0 && Contains(Trim(line), {&sign, 1}))
          Separator = sign;
      fields = Split(line);
      return true;
    }
    return false;
  }

  std::vector<std::string> Split(const std::string& line) const {
    // Boost has an escape sign where CSV doubles a quotation mark. No line has a NUL.
    std::string escaped = line;
    for (std::size_t at = 0, quotes = 0; at + 1 < line.size(); ++at)
      if (line[at] == '"' && quotes % 2 == 1 && line[at + 1] == '"')
        escaped[at++] = '\0';
      else
        quotes += line[at] == '"' ? 1 : 0;
    using Csv = boost::escaped_list_separator<char>;
    std::vector<std::string> fields;
    for (const std::string& field :
         boost::tokenizer<Csv>(escaped, Csv('\0', Separator == 0 ? ',' : Separator, '"')))
      if (Separator != ' ' || !field.empty())
        fields.push_back(Trim(field));
    return fields;
  }

  std::optional<double> NumberIn(std::string field) const {
    if (Separator != ',')
      std::replace(field.begin(), field.end(), ',', '.');
    if (StartsWith(field, "\u2212"))
      field.replace(0, 3, "-");
    const char* end = field.data() + field.size();
    double value = 0;
    const auto [stop, error] =
        std::from_chars(field.data() + (StartsWith(field, "+") ? 1 : 0), end, value);
    return error == std::errc() && stop == end && std::isfinite(value) ? std::optional(value)
                                                                       : std::nullopt;
  }

  static bool NamesPlaces(const std::vector<std::string>& headings) {
    std::vector<SeedColumn> named;
    std::transform(headings.begin(), headings.end(), std::back_inserter(named), ColumnNamed);
    return IsIn(SeedColumn::X, named) && IsIn(SeedColumn::Y, named);
  }

  /// Gives the row of headings if one of the first few is that, and else the first row.
  bool PassTitle(std::vector<std::string>& fields) {
    if (!NextRow(fields))
      return false;
    const auto hasNumbers = [&] {
      return std::count_if(fields.begin(), fields.end(), [&](const std::string& field) {
               return NumberIn(field).has_value();
             }) > 1;
    };
    if (hasNumbers())
      return true;
    const InputError unnamed =
        Mistake("the columns are ", Join(fields), ". Seeds need lon and lat, or x and y.");
    for (int rows = 0; !NamesPlaces(fields); ++rows) {
      Separator = 0;
      if (constexpr int mostRows = 20; rows == mostRows || !NextRow(fields) || hasNumbers())
        throw InputError(unnamed.what());
    }
    return true;
  }

  /// If `row` has the units of the columns, as ERDDAP's second has, adds them to the headings.
  static bool AddUnits(const std::vector<std::string>& row, std::vector<std::string>& headings) {
    static const std::regex ofPlace(R"([(\[]?(-|k?m|met(er|re)s?|(°|deg)\D*)[)\]]?)",
                                    std::regex::icase);
    for (std::size_t i = 0; i < headings.size(); ++i)
      if (ColumnNamed(headings[i]) <= SeedColumn::Y &&
          (i >= row.size() || !std::regex_match(row[i], ofPlace)))
        return false;
    for (std::size_t i = 0; i < std::min(row.size(), headings.size()); ++i)
      if (ColumnNamed(headings[i]) < SeedColumn::Time && row[i] != "-")
        headings[i] += ' ' + row[i];
    return true;
  }

  /// For a table that starts with numbers.
  std::vector<std::string> HeadingsFor(const std::vector<std::string>& first) const {
    if (std::vector<std::string> headings = Split(Comment);
        headings.size() == first.size() && NamesPlaces(headings))
      return headings;
    if (first.size() < 2 || first.size() > 3)
      throw Mistake("with no headings, a row is x, y and perhaps z, and this has ", first.size(),
                    " numbers.");
    std::vector<std::string> headings{"x", "y", "z"};
    headings.resize(first.size());
    return headings;
  }

  void AddColumns(const std::vector<std::string>& headings) {
    for (const std::string& heading : headings)
      AddColumn(heading);
    if (!Has(SeedColumn::X) || !Has(SeedColumn::Y))
      throw Mistake("the columns are ", Join(headings), ". Seeds need lon and lat, or x and y.");
  }

  bool Has(SeedColumn column) const { return IsIn(column, Columns); }

  void AddColumn(const std::string& heading) {
    const SeedColumn column = ColumnNamed(heading);
    const bool isVertical = column >= SeedColumn::Z && column <= SeedColumn::Pressure;
    if ((isVertical && Seeds.From.Vertical != "none") || (column <= SeedColumn::Y && Has(column)))
      throw Mistake("the column \"", heading,
                    "\" gives a coordinate that an earlier one has. Rename one.");
    Columns.push_back(column);
    HasDates = HasDates || (column == SeedColumn::Time && Contains(Lower(heading), "date"));
    if (column <= SeedColumn::Y)
      Signs[static_cast<int>(column)] = HorizontalSign(heading);
    const auto [name, units] = SplitHeading(heading);
    if (column == SeedColumn::X && name[0] == 'l')
      Seeds.From.Longitude = name;
    if (isVertical) {
      Seeds.From.Vertical =
          std::array{"z", "depth", "height", "pressure"}[static_cast<int>(column) - 2];
      Seeds.From.VerticalUnits = units;
      Signs[2] = column == SeedColumn::Depth || column == SeedColumn::Pressure ? -1 : 1;
    }
    // pandas and R write their row numbers under no heading.
    if (column == SeedColumn::Other && (Trim(heading).empty() || Seeds.Find(Trim(heading))))
      Columns.back() = SeedColumn::Unnamed;
    else if (column == SeedColumn::Other)
      Seeds.Columns.push_back({{Trim(heading), false, NumberType::Text}, {}, {}});
  }

  /// -1 for degrees west or south.
  static double HorizontalSign(const std::string& heading) {
    const auto [name, units] = SplitHeading(heading);
    static const std::regex westOrSouth("(°|deg(rees?)?)?[ _]?(w|west|s|south)", std::regex::icase);
    return name[0] == 'l' && Lower(units) != "degrees" && std::regex_match(units, westOrSouth) ? -1
                                                                                               : 1;
  }

  void AddSeed(const std::vector<std::string>& fields) {
    const auto isFilled = [](const std::string& field) { return !field.empty(); };
    if (fields.size() > Columns.size() &&
        std::any_of(fields.begin() + static_cast<Index>(Columns.size()), fields.end(), isFilled))
      throw Mistake("there are ", fields.size(), " values for ", Columns.size(), " columns.");
    Vector3 point{};
    auto other = Seeds.Columns.begin();
    std::string time;
    for (std::size_t i = 0; i < Columns.size(); ++i) {
      const std::string field = i < fields.size() ? fields[i] : "";
      if (Columns[i] == SeedColumn::Time)
        time = Trim(time + ' ' + field);
      if (Columns[i] == SeedColumn::Other)
        (other++)->Texts.push_back(field);
      if (Columns[i] >= SeedColumn::Time)
        continue;
      const std::optional<double> number = NumberIn(field);
      if (!number)
        throw Mistake("column ", i + 1, " has \"", field.substr(0, 40), "\", which is no number.");
      const int axis = std::min(2, static_cast<int>(Columns[i]));
      point[axis] = 0.0 + *number * Signs[axis];
    }
    if (!Seeds.From.Longitude.empty() && std::abs(point[1]) > 90)
      throw Mistake("the latitude is ", point[1], ". Keep it within 90 of the equator.");
    if (Has(SeedColumn::Time))
      Times.push_back(time);
    Seeds.Points.push_back(point);
    Lines.push_back(static_cast<double>(FirstLine));
  }

  /// Only the data tells the calendar, so here a day of any will do.
  void CheckTime(const std::string& text) const {
    const bool isValue = NumberIn(text).has_value();
    if (!isValue && !ParseDate(text, Calendar::AllLeap) && !ParseDate(text, Calendar::Days360))
      throw Mistake("\"", text.substr(0, 40),
                    "\" is no time. Give a date in the form 2001-01-15 or "
                    "2001-01-15T06:00, or a time value.");
    // A date may be all digits, as 20010115 is. A spreadsheet's count of days has no known start.
    if (isValue && HasDates && !(text.size() == 8 && ParseDate(text, Calendar::AllLeap)))
      throw Mistake("the date is ", text,
                    ". Give it in the form 2001-01-15, or name the column time if these are the "
                    "data's time values.");
    if (isValue != NumberIn(Times[0]).has_value())
      throw Mistake("this seed starts at \"", text, "\" and the first at \"", Times[0],
                    "\". Give dates for all, or time values for all.");
  }

  /// Rewrites dates such as 31.1.2001 and 1/31/2001, if the column tells which number is the day.
  void PutYearsFirst() {
    static const std::regex yearLast(R"((\d\d?)([./-])(\d\d?)\2(\d{4})( .{1,30})?)");
    bool dayFirst = false;
    bool monthFirst = false;
    std::smatch parts;
    for (const std::string& text : Times)
      if (std::regex_match(text, parts, yearLast)) {
        dayFirst = dayFirst || parts[2] == '.' || std::stoi(parts[1]) > 12;
        monthFirst = monthFirst || std::stoi(parts[3]) > 12;
      }
    for (std::size_t seed = 0; seed < Times.size(); ++seed) {
      if (!std::regex_match(Times[seed], parts, yearLast))
        continue;
      FirstLine = static_cast<Index>(Lines[seed]);
      if (dayFirst == monthFirst && std::stoi(parts[1]) != std::stoi(parts[3]))
        throw Mistake("\"", Times[seed],
                      "\" may have the day or the month first. Give dates in the form 2001-01-15.");
      Times[seed] = parts.format(dayFirst ? "$4-$3-$1$5" : "$4-$1-$3$5");
    }
  }

  void AddTimes() {
    if (Times.empty())
      return;
    PutYearsFirst();
    for (std::size_t seed = 0; seed < Times.size(); ++seed) {
      FirstLine = static_cast<Index>(Lines[seed]);
      CheckTime(Times[seed]);
    }
    const bool dates = HasDates || !NumberIn(Times[0]);
    const char* name = dates ? SeedDateName : ReleaseTimeName;
    SeedTable::Column& column = Seeds.Columns.emplace_back(SeedTable::Column{{name}, {}, {}});
    for (const std::string& text : Times)
      if (dates)
        column.Texts.push_back(text);
      else
        column.Numbers.push_back(NumberIn(text).value_or(NAN));
    column.Of.Type = dates ? NumberType::Text : NumberType::Float64;
  }

  /// If all its values are numbers or missing, and none is a code that a number would spoil.
  void TakeAsNumbers(SeedTable::Column& column) const {
    std::vector<double> numbers;
    for (const std::string& text : column.Texts) {
      const std::optional<double> number = NumberIn(text);
      const bool digits = text.find_first_not_of("0123456789") == std::string::npos;
      if ((!number && !IsOneOf(Lower(text), {"", "na", "nan"})) ||
          (digits && text.size() > 1 && (text[0] == '0' || text.size() > 15)))
        return;
      numbers.push_back(number.value_or(NAN));
    }
    column = {{column.Of.Name}, std::move(numbers), {}};
  }

  const std::string& Path;
  std::ifstream Input;
  /// The lines that are read, and the first of the present row.
  Index LineNumber = 0;
  Index FirstLine = 0;
  char Separator = 0;
  /// The last one before the first row.
  std::string Comment;
  std::vector<SeedColumn> Columns;
  Vector3 Signs{1, 1, 1};
  /// A heading says so.
  bool HasDates = false;
  SeedTable Seeds;
  /// Per seed.
  std::vector<std::string> Times;
  std::vector<double> Lines;
};

} // namespace

SeedTable ReadSeeds(const std::string& path) {
  return SeedReader(path).Read();
}

} // namespace sluice
