#include "Core/Jobs/SeedFile.h"

#include "Core/Base/Error.h"
#include "Core/Base/Strings.h"
#include "Core/Model/Units.h"

#include <boost/tokenizer.hpp>

#include <cstring>
#include <fstream>
#include <regex>

namespace sluice {
namespace {

enum class SeedColumn { X, Y, Z, Depth, Height, Pressure, Time, Other };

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
  SeedReader(const std::string& path, const DataSet& data, Report& report)
      : Path(path), Data(data), Counts(report), Input(path) {
    if (!Input)
      throw IoError(path, ": cannot open the file: ", std::strerror(errno), ".");
  }

  SeedTable Read() {
    SeedTable seeds;
    std::vector<std::string> fields;
    bool more = NextRow(fields);
    if (more && ReadHeadings(fields))
      more = NextRow(fields);
    for (; more; more = NextRow(fields))
      AddSeed(fields, seeds);
    if (Input.bad())
      throw IoError(Path, ": cannot read the file: ", std::strerror(errno), ".");
    if (seeds.Points.empty())
      throw InputError(Path, ": the file has no seeds. Give a row for each.");
    return seeds;
  }

private:
  template <typename... Parts>
  InputError Mistake(const Parts&... parts) const {
    return InputError(Path, ", line ", LineNumber, ": ", parts...);
  }

  /// Lines end in LF, CR LF or CR; but not within quotes.
  bool NextLine(std::string& line) {
    line.clear();
    ++LineNumber;
    bool quoted = false;
    for (char c = 0; Input.get(c);) {
      if (c == '\0')
        throw Mistake("this is not UTF-8 text. Save the table as \"CSV UTF-8\".");
      if (c == '\r' && !quoted && Input.peek() == '\n')
        continue;
      if ((c == '\n' || c == '\r') && !quoted)
        return true;
      quoted = quoted != (c == '"' && (line.empty() || line[0] != '#'));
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
    using Csv = boost::escaped_list_separator<char>;
    std::vector<std::string> fields;
    for (const std::string& field :
         boost::tokenizer<Csv>(line, Csv("", std::string(1, Separator), "\"")))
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

  /// Sets the `Columns`. False if the first row has numbers, and no headings.
  bool ReadHeadings(const std::vector<std::string>& first) {
    const auto isNumber = [&](const std::string& field) { return NumberIn(field).has_value(); };
    const bool hasHeadings = !AllOf(first, isNumber);
    std::vector<std::string> headings = hasHeadings ? first : Split(Comment);
    const auto isX = [](const std::string& heading) {
      return ColumnNamed(heading) == SeedColumn::X;
    };
    if (!hasHeadings && (headings.size() != first.size() || !AnyOf(headings, isX))) {
      if (first.size() < 2 || first.size() > 3)
        throw Mistake("with no headings, a row is x, y and perhaps z, and this has ", first.size(),
                      " numbers.");
      headings = {"x", "y", "z"};
      headings.resize(first.size());
    }
    for (const std::string& heading : headings)
      AddColumn(heading);
    if (!Has(SeedColumn::X) || !Has(SeedColumn::Y))
      throw Mistake("the columns are ", Join(headings), ". Seeds need lon and lat, or x and y.");
    if (!Vertical && Data.Grid.Axes[2].Size() > 1)
      Counts.Warn(Path + ": there is no column of depth, height, pressure or z, so the seeds start "
                         "on the level nearest the surface.");
    return hasHeadings;
  }

  bool Has(SeedColumn column) const { return IsIn(column, Columns); }

  void AddColumn(const std::string& heading) {
    const SeedColumn column = ColumnNamed(heading);
    const bool isVertical = column >= SeedColumn::Z && column <= SeedColumn::Pressure;
    if ((isVertical && Vertical) || (column <= SeedColumn::Y && Has(column)))
      throw Mistake("the column \"", heading,
                    "\" gives a coordinate that an earlier one has. Rename one.");
    Columns.push_back(column);
    if (column <= SeedColumn::Y)
      Signs[static_cast<int>(column)] = HorizontalSign(heading);
    if (isVertical)
      Vertical = VerticalFactor(column, heading);
  }

  /// -1 for degrees west or south.
  double HorizontalSign(const std::string& heading) const {
    const auto [name, units] = SplitHeading(heading);
    const Axis& x = Data.Grid.Axes[0];
    if (name[0] == 'l' && !Data.IsInLonLat() &&
        (Data.IsMap || !x.Units.empty() || Data.Grid.Structured))
      throw Mistake("the column \"", heading, "\" is geographic, and the grid of ", Data.Name,
                    " has coordinates of its own", x.Units.empty() ? "" : ", in " + x.Units,
                    ". Give the seeds in those, as x and y.");
    static const std::regex westOrSouth("(°|deg(rees?)?)?[ _]?(w|west|s|south)", std::regex::icase);
    return name[0] == 'l' && Lower(units) != "degrees" && std::regex_match(units, westOrSouth) ? -1
                                                                                               : 1;
  }

  /// From a column's numbers to the data's z.
  double VerticalFactor(SeedColumn column, const std::string& heading) const {
    const Axis& z = Data.Grid.Axes[2];
    if (column == SeedColumn::Z || z.Size() == 1)
      return 1;
    const bool isPressure = z.Kind == AxisKind::Pressure;
    if (!z.Measured || z.Parametric || isPressure != (column == SeedColumn::Pressure))
      throw Mistake("the levels of ", Data.Name, " are not given as ", SplitHeading(heading).first,
                    ". Name the column z, and give values from ", z.Points.front(), " to ",
                    z.Points.back(), ".");
    const std::string units = SplitHeading(heading).second;
    const std::optional<double> factor = units.empty() ? 1 : UnitFactor(units, z.Units);
    if (!factor)
      throw Mistake("\"", units, "\" cannot be converted to the levels' \"", z.Units, "\".");
    return (column == SeedColumn::Height ? 1 : -1) * *factor * z.Scale;
  }

  double SurfaceLevel() const {
    const Axis& z = Data.Grid.Axes[2];
    const bool firstIsNearest =
        z.Kind == AxisKind::Pressure || std::abs(z.Points.front()) < std::abs(z.Points.back());
    return firstIsNearest ? z.Points.front() : z.Points.back();
  }

  void AddSeed(const std::vector<std::string>& fields, SeedTable& seeds) const {
    const auto isFilled = [](const std::string& field) { return !field.empty(); };
    if (fields.size() > Columns.size() &&
        std::any_of(fields.begin() + static_cast<Index>(Columns.size()), fields.end(), isFilled))
      throw Mistake("there are ", fields.size(), " values for ", Columns.size(), " columns.");
    Vector3 point{0, 0, SurfaceLevel()};
    std::string time;
    for (std::size_t i = 0; i < Columns.size(); ++i) {
      const std::string field = i < fields.size() ? fields[i] : "";
      if (Columns[i] == SeedColumn::Time)
        time = Trim(time + ' ' + field);
      if (Columns[i] >= SeedColumn::Time)
        continue;
      const std::optional<double> number = NumberIn(field);
      if (!number)
        throw Mistake("column ", i + 1, " has \"", field.substr(0, 40), "\", which is no number.");
      if (Columns[i] <= SeedColumn::Y)
        point[static_cast<int>(Columns[i])] = *number * Signs[static_cast<int>(Columns[i])];
      else
        point[2] = *number * *Vertical;
    }
    if (!seeds.Points.empty() && time != seeds.Time)
      throw Mistake(
          "this seed starts at \"", time, "\" and the first at \"", seeds.Time,
          "\", but all must start together. Trace each time's seeds in a run of its own.");
    seeds.Time = time;
    seeds.Points.push_back(Data.Grid.Sphere ? Data.Grid.Sphere->Place(point) : point);
  }

  const std::string& Path;
  const DataSet& Data;
  Report& Counts;
  std::ifstream Input;
  Index LineNumber = 0;
  char Separator = 0;
  /// The last one before the first row.
  std::string Comment;
  std::vector<SeedColumn> Columns;
  std::array<double, 2> Signs{1, 1};
  /// As VerticalFactor gives it, if there is such a column.
  std::optional<double> Vertical;
};

} // namespace

SeedTable ReadSeeds(const std::string& path, const DataSet& data, Report& report) {
  return SeedReader(path, data, report).Read();
}

} // namespace sluice
