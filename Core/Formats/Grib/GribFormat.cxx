// Sorts the fields of a GRIB file into variables by time, member and level, with the names that
// cfgrib's users know.

#include "Core/Base/Bytes.h"
#include "Core/Formats/Formats.h"
#include "Core/Formats/Grib/GribGrids.h"
#include "Core/Model/TimeUnits.h"

#include <cmath>
#include <set>

namespace sluice {
namespace grib {
namespace {

constexpr const char* Isobaric = "isobaricInhPa";

/// What the fields of one variable share. `Copy` tells apart those that differ in nothing else.
struct Kind {
  std::string Name;
  std::string LevelType;
  std::string StepType;
  std::size_t GridNumber = 0;
  int Copy = 0;

  bool operator<(const Kind& other) const {
    return std::tie(GridNumber, Name, LevelType, StepType, Copy) <
           std::tie(other.GridNumber, other.Name, other.LevelType, other.StepType, other.Copy);
  }
};

/// The valid time in seconds, the member and the level.
using Slot = std::array<double, 3>;

struct Stack {
  struct Entry {
    FieldPlace Place;
    Instant Run;
  };

  std::vector<double> Along(std::size_t d) const {
    std::set<double> values;
    for (const auto& each : Fields)
      values.insert(each.first[d]);
    return {values.begin(), values.end()};
  }

  std::map<Slot, Entry> Fields;
  Attributes Attrs;
  bool NeedsDoubles = false;
  /// Of hybrid levels: a and then b, at the interfaces.
  std::vector<double> Coefficients;
};

Instant InstantOf(const Message& message, const char* dateKey, const char* timeKey) {
  const auto day = static_cast<int>(message.Count(dateKey, 99'991'231));
  const Index time = message.Count(timeKey, 2400);
  const std::optional<Instant> instant =
      ToInstant({day / 10'000, day / 100 % 100, day % 100}, Calendar::Standard);
  if (!instant)
    message.Damaged(Text("its ", dateKey, ", ", day, ", is no date"));
  return *instant + (time / 100 * 3600 + time % 100 * 60) * OneSecond;
}

/// In hPa or metres where it is either. That of a layer is its middle.
double LevelOf(const Message& message, const std::string& type) {
  const bool pressure = StartsWith(type, "isobaric");
  if (message.Number("edition") == 1) {
    const double level = message.Number("level").value_or(0);
    const double middle = (message.Number("topLevel").value_or(level) +
                           message.Number("bottomLevel").value_or(level)) /
                          2;
    return type == "isobaricInPa" || StartsWith(type, "depthBelowLand") ? middle / 100 : middle;
  }
  const auto surface = [&](const std::string& which) {
    const std::optional<double> value =
        message.Number(("scaledValueOf" + which + "FixedSurface").c_str());
    const double digits =
        std::clamp(message.Number(("scaleFactorOf" + which + "FixedSurface").c_str()).value_or(0),
                   -30.0, 30.0);
    return value ? std::optional(*value / std::pow(10, digits + (pressure ? 2 : 0))) : std::nullopt;
  };
  const double first = surface("First").value_or(0);
  return EndsWith(type, "Layer") ? (first + surface("Second").value_or(first)) / 2 : first;
}

std::string NameOf(const Message& message) {
  for (const char* key : {"cfVarName", "shortName"})
    if (std::string name = message.TextOf(key); !name.empty())
      return name;
  std::string name = "parameter";
  for (const char* key : {"discipline", "parameterCategory", "parameterNumber", "table2Version",
                          "indicatorOfParameter"})
    if (const std::optional<double> number = message.Number(key))
      name += Text('_', *number);
  return name;
}

Attributes AttributesOf(const Message& message, const Grid& grid) {
  Attributes attributes;
  std::string standard = message.TextOf("cfName");
  const std::string title = message.TextOf("name");
  const bool u = standard == "eastward_wind" || Contains(Lower(title), "u component") ||
                 Contains(Lower(title), "u wind component") ||
                 Contains(Lower(title), "u-component");
  const bool v = standard == "northward_wind" || Contains(Lower(title), "v component") ||
                 Contains(Lower(title), "v wind component") ||
                 Contains(Lower(title), "v-component");
  if ((u || v) && Contains(Lower(title), "wind") && !Contains(Lower(title), "stress"))
    standard = grid.HasTurnedWinds ? (u ? "x_wind" : "y_wind")
               : u                 ? "eastward_wind"
                                   : "northward_wind";
  // UDUNITS knows no geopotential metre.
  const std::string units = message.TextOf("units") == "gpm" ? "m" : message.TextOf("units");
  for (const auto& [name, text] :
       {std::pair("standard_name", standard), {"long_name", title}, {"units", units}})
    if (!text.empty())
      attributes.Set(name, text);
  if (grid.IsProjected)
    attributes.Set("coordinates", grid.Coordinates[0].Name + " " + grid.Coordinates[1].Name);
  return attributes;
}

std::map<std::string, std::string> AttributesOfLevels(const std::string& type) {
  const bool height = StartsWith(type, "heightAbove");
  const bool depth = StartsWith(type, "depthBelow");
  const bool pressure = StartsWith(type, "isobaric");
  const bool down = depth || pressure || StartsWith(type, "hybrid") || StartsWith(type, "sigma") ||
                    StartsWith(type, "generalVertical") || StartsWith(type, "soil");
  return {{"axis", "Z"},
          {"long_name", type},
          {"positive", down ? "down" : "up"},
          {"standard_name", pressure ? "air_pressure" : ""},
          {"units", pressure          ? "hPa"
                    : height || depth ? "m"
                    : type == "theta" ? "K"
                                      : ""}};
}

class Scanner {
public:
  explicit Scanner(FileHeader& header) : Header(header) {}

  void Add(const FieldPlace& place, const std::string& description,
           const std::string& gridSection) {
    const Message message(description, Header.Path, place.Offset);
    Editions.insert(message.Count("edition", 2));
    const std::size_t number = GridNumberOf(message, place, gridSection);
    const Grid& grid = Grids[number];
    Kind kind{NameOf(message), message.TextOf("typeOfLevel"), message.TextOf("stepType"), number};
    if (!grid.Problem.empty()) {
      Unread[grid.Problem].insert(kind.Name);
      return;
    }
    const Slot slot{
        static_cast<double>(InstantOf(message, "validityDate", "validityTime") / OneSecond),
        message.Number("number").value_or(0), LevelOf(message, kind.LevelType)};
    kind.LevelType = kind.LevelType == "isobaricInPa" ? Isobaric
                     : kind.LevelType.empty()         ? "level" + message.TextOf("levelType")
                                                      : kind.LevelType;
    const Instant run = InstantOf(message, "dataDate", "dataTime");
    for (auto stack = Stacks.find(kind); stack != Stacks.end(); stack = Stacks.find(kind)) {
      const auto taken = stack->second.Fields.find(slot);
      if (taken == stack->second.Fields.end() || taken->second.Run != run)
        break;
      if (++kind.Copy > 2000)
        throw InputError(
            Header.Path, ": ", kind.Name,
            " has over 2000 fields of one time, member and level. Choose some with grib_copy.");
    }
    Stack& stack = Stacks[kind];
    if (stack.Fields.empty()) {
      stack.Attrs = AttributesOf(message, grid);
      stack.Coefficients =
          kind.LevelType == "hybrid" ? message.Numbers("pv", 10'000) : stack.Coefficients;
    }
    stack.NeedsDoubles = stack.NeedsDoubles || message.Number("bitsPerValue") > 24;
    const auto [entry, isNew] = stack.Fields.try_emplace(slot, Stack::Entry{place, run});
    RunsOverlap = RunsOverlap || !isNew;
    if (run > entry->second.Run)
      entry->second = {place, run};
  }

  void Finish() {
    for (const auto& [problem, names] : Unread)
      Header.Notes.push_back(
          Text(Header.Name, ": left out ", Join(names), ", given as ", problem,
               ". Put them on a regular grid first, as with CDO's sp2gp or remapbil."));
    if (Stacks.empty())
      throw InputError(Header.Notes.empty() ? Header.Name + ": it has no GRIB message."
                                            : Header.Notes[0]);
    if (RunsOverlap)
      Header.Notes.push_back(Header.Name +
                             ": several forecasts are valid at one time, and the latest is read. "
                             "For another, choose its fields with grib_copy.");
    Header.FormatName = "GRIB " + Join(Editions, " and ");
    for (const Grid& grid : Grids) {
      Header.Variables.insert(Header.Variables.end(), grid.Coordinates.begin(),
                              grid.Coordinates.end());
      if (grid.IsReduced && grid.Problem.empty())
        Header.Notes.push_back(Text(Header.Name,
                                    ": the rows of its reduced grid are interpolated to ",
                                    grid.Shape[1], " longitudes each."));
    }
    // Where two would have one name, that with more levels, and then with more fields, keeps it.
    std::multimap<std::pair<std::size_t, std::size_t>, const std::pair<const Kind, Stack>*,
                  std::greater<>>
        ordered;
    for (const auto& each : Stacks)
      ordered.emplace(std::pair(each.second.Along(2).size(), each.second.Fields.size()), &each);
    for (const auto& each : ordered)
      AddVariable(each.second->first, each.second->second);
  }

private:
  std::size_t GridNumberOf(const Message& message, const FieldPlace& place,
                           const std::string& section) {
    if (const auto known = GridsBySection.find(section); known != GridsBySection.end())
      return known->second;
    if (GridsBySection.size() == 100)
      throw InputError(Header.Path, ": it has over 100 grids. Choose some fields with grib_copy.");
    const Grid grid(message, place, Grids.empty() ? "" : Text('_', Grids.size() + 1));
    if (const auto radius = message.Number("radius"); radius > 0 && Grids.empty())
      Header.Attrs.Set("earth_radius", std::vector{*radius});
    // In GRIB 1 the section has the levels' coefficients too, and a file may mix the editions.
    const bool hasAxes = grid.Problem.empty() && !grid.IsProjected;
    std::vector<std::optional<double>> corner;
    for (const char* key :
         {"latitudeOfFirstGridPointInDegrees", "longitudeOfFirstGridPointInDegrees",
          "latitudeOfLastGridPointInDegrees", "longitudeOfLastGridPointInDegrees", "DxInMetres",
          "DyInMetres", "LoVInDegrees", "Latin1InDegrees", "Latin2InDegrees", "LaDInDegrees",
          "orientationOfTheGridInDegrees", "latitudeOfSouthernPoleInDegrees",
          "longitudeOfSouthernPoleInDegrees", "standardParallelInDegrees",
          "centralLongitudeInDegrees", "scanningMode"})
      corner.push_back(message.Number(key));
    const std::string traits =
        hasAxes ? ToBytes(grid.Shape, grid.Coordinates[0].Values, grid.Coordinates[1].Values,
                          message.Is("jPointsAreConsecutive"))
                : ToBytes(grid.Shape, grid.Problem, message.TextOf("gridType"), grid.HasTurnedWinds,
                          corner);
    const auto [same, isNew] = GridsByTraits.try_emplace(traits, Grids.size());
    if (isNew)
      Grids.push_back(grid);
    return GridsBySection[section] = same->second;
  }

  std::string FreeName(const std::string& name) {
    std::string free = name;
    for (int number = 2; Names.count(free) > 0; ++number)
      free = Text(name, '_', number);
    return *Names.insert(free).first;
  }

  /// Variables with the same values along it share a dimension. Null if it is there already.
  Variable* AddDimension(const std::string& name, const std::vector<double>& values,
                         const std::map<std::string, std::string>& attributes, Variable& user) {
    std::string& known = Dimensions[{name, values}];
    const bool isNew = known.empty();
    known = isNew ? FreeName(name) : known;
    user.Dimensions.push_back(known);
    user.Shape.push_back(static_cast<Index>(values.size()));
    return isNew ? &Header.Variables.emplace_back(ListOf(known, values, attributes)) : nullptr;
  }

  void AddTimes(std::vector<double> seconds, Variable& user) {
    const Instant epoch =
        static_cast<Instant>(std::floor(Stacks.begin()->second.Fields.begin()->first[0] / 86'400)) *
        OneDay;
    const TimeUnits units = TimeUnits::Since("hours", epoch, Calendar::Standard);
    for (double& time : seconds)
      time = units.ValueOf(static_cast<Instant>(time) * OneSecond);
    AddDimension("time", seconds, {{"standard_name", "time"}, {"units", units.Name()}}, user);
  }

  void AddLevels(const std::string& type, const std::vector<double>& levels,
                 const std::vector<double>& coefficients, Variable& user) {
    Variable* list = AddDimension(type, levels, AttributesOfLevels(type), user);
    const std::size_t interfaces = coefficients.size() / 2;
    if (!list || !IsOneOf(type, {"hybrid", "generalVertical", "generalVerticalLayer"}))
      return;
    const std::string name = list->Name;
    list->Attrs.Set("standard_name", "atmosphere_hybrid_sigma_pressure_coordinate");
    list->Attrs.Set("formula_terms", Text("ap: ", name, "_ap b: ", name, "_b ps: sp"));
    if (levels.front() < 1 || levels.back() >= static_cast<double>(interfaces))
      return;
    for (const std::size_t first : {std::size_t{0}, interfaces}) {
      std::vector<double> middles;
      for (const double level : levels)
        middles.push_back((coefficients[first + static_cast<std::size_t>(level) - 1] +
                           coefficients[first + static_cast<std::size_t>(level)]) /
                          2);
      Header.Variables
          .emplace_back(ListOf(name + (first == 0 ? "_ap" : "_b"), middles,
                               {{"units", first == 0 ? "Pa" : "1"}}))
          .Dimensions = {name};
    }
  }

  /// A name says the kind of level unless that is a main one or the name tells it, as t2m does. So
  /// it is the same in files that have other fields.
  std::string NameFor(const Kind& kind, const std::vector<double>& levels, bool hasLevels) {
    const std::string& type = kind.LevelType;
    const bool plain = IsOneOf(type, {Isobaric, "hybrid", "surface", "meanSea", "generalVertical",
                                      "generalVerticalLayer", "depthBelowSea"}) ||
                       StartsWith(type, "entire") || StartsWith(type, "atmosphere") ||
                       kind.Name.find_first_of("0123456789") != std::string::npos;
    const std::string full =
        kind.Name + "_" + type + (hasLevels || levels[0] == 0 ? "" : Text('_', levels[0]));
    std::string name = plain ? kind.Name : full;
    if (const auto owner = Owners.try_emplace(name, kind).first; owner->second.LevelType != type)
      name = full;
    if (const auto owner = Owners.try_emplace(name, kind).first;
        owner->second.StepType != kind.StepType)
      name += "_" + kind.StepType;
    if (kind.Copy == 1)
      Header.Notes.push_back(
          Text(Header.Name, ": ", name,
               " has several fields of one time, member and level. The later ones are ", name,
               "_2 and so on."));
    return FreeName(name);
  }

  void AddVariable(const Kind& kind, const Stack& stack) {
    const Grid& grid = Grids[kind.GridNumber];
    const std::array along{stack.Along(0), stack.Along(1), stack.Along(2)};
    // ECMWF files its fields of the ground as the first model level.
    const bool hasLevels = along[2].size() > 1 || kind.LevelType == Isobaric ||
                           (kind.LevelType == "hybrid" && !IsOneOf(kind.Name, {"lnsp", "z"}));
    Variable variable{NameFor(kind, along[2], hasLevels),
                      {},
                      {},
                      stack.NeedsDoubles ? NumberType::Float64 : NumberType::Float32,
                      stack.Attrs};
    const double slots =
        BytesOf({static_cast<Index>(along[0].size()), static_cast<Index>(along[1].size()),
                 static_cast<Index>(along[2].size())},
                NumberType::Int8);
    if (slots > 100 * static_cast<double>(stack.Fields.size()))
      throw InputError(
          Header.Path, ": ", variable.Name, " has ", stack.Fields.size(), " fields for ", slots,
          " times, members and levels. Choose some that belong together with grib_copy.");
    AddTimes(along[0], variable);
    if (along[1].size() > 1 || along[1][0] != 0)
      AddDimension("number", along[1], {{"standard_name", "realization"}}, variable);
    if (hasLevels)
      AddLevels(kind.LevelType, along[2], stack.Coefficients, variable);
    Storage& stored = variable.Stored;
    stored.ChunkShape.resize(variable.Shape.size(), 1);
    for (const int d : {0, 1}) {
      variable.Dimensions.push_back(grid.Dimensions[d]);
      stored.ChunkShape.push_back(variable.Shape.emplace_back(grid.Shape[d]));
    }
    stored.Chunks.resize(static_cast<std::size_t>(slots));
    for (const auto& [slot, entry] : stack.Fields) {
      std::size_t number = 0;
      for (std::size_t d = 0; d < 3; ++d)
        number = number * along[d].size() +
                 (std::lower_bound(along[d].begin(), along[d].end(), slot[d]) - along[d].begin());
      stored.Chunks[number] = {entry.Place.Offset, entry.Place.Size, entry.Place.Number};
    }
    const std::string units = Lower(variable.Attrs.TextOf("units"));
    stored.Encoding = Contains(units, "table") || Contains(units, "degree") ? Categories : Values;
    stored.BigEndian = HostIsBigEndian;
    stored.Compressed = true;
    Header.Variables.push_back(std::move(variable));
  }

  FileHeader& Header;
  std::set<Index> Editions;
  std::vector<Grid> Grids;
  std::map<std::string, std::size_t> GridsBySection;
  std::map<std::string, std::size_t> GridsByTraits;
  std::map<Kind, Stack> Stacks;
  /// The names of those that are left out, by the cause.
  std::map<std::string, std::set<std::string>> Unread;
  bool RunsOverlap = false;
  std::set<std::string> Names;
  std::map<std::string, Kind> Owners;
  std::map<std::pair<std::string, std::vector<double>>, std::string> Dimensions;
};

bool IsGrib(const ByteStore& /*file*/, const std::string& head) {
  // A bulletin has a short header of text.
  return FindMessage(std::string_view(head).substr(0, 256)) != std::string::npos &&
         !StartsWith(head, "\x89HDF");
}

void ScanGrib(const ByteStore& file, const std::string& /*head*/, FileHeader& header) {
  Scanner scanner(header);
  ForEachField(file, [&](const auto&... field) { scanner.Add(field...); });
  scanner.Finish();
}

} // namespace
} // namespace grib

const Format GribFiles{".grib .grib1 .grib2 .grb .grb1 .grb2", grib::IsGrib, grib::ScanGrib, "GRIB",
                       grib::OpenChunks};

} // namespace sluice
