#include "Core/Formats/Grib/GribInventory.h"

#include "Core/Base/Bytes.h"

#include <cmath>
#include <set>

namespace sluice::grib {
namespace {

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
  static const std::map<std::string, std::string> methods{
      {"accum", "sum"}, {"avg", "mean"}, {"max", "maximum"}, {"min", "minimum"}};
  if (const auto method = methods.find(message.TextOf("stepType")); method != methods.end())
    attributes.Set("cell_methods", "time: " + method->second);
  if (grid.IsProjected)
    attributes.Set("coordinates", grid.Coordinates[0].Name + " " + grid.Coordinates[1].Name);
  return attributes;
}

/// The seconds that a sum, a mean or an extreme is over; 0 for an instant, or if it does not tell.
double LengthOf(const Message& message, Instant run, Instant valid) {
  const double start = message.Number("startStep").value_or(0);
  const double end = message.Number("endStep").value_or(0);
  return start < end && end > 0
             ? std::round(static_cast<double>(valid - run) / OneSecond * (end - start) / end)
             : 0;
}

class Scanner {
public:
  explicit Scanner(FileHeader& header) : Header(header) {}

  void Add(const FieldPlace& place, const std::string& description,
           const std::string& gridSection) {
    const Message message(description, Header.Path, place.Offset);
    Editions.insert(message.Count("edition", 2));
    const std::size_t number = GridNumberOf(message, place, gridSection);
    const Grid& grid = Found.Grids[number];
    Kind kind{NameOf(message), message.TextOf("typeOfLevel"), message.TextOf("stepType")};
    if (!grid.Problem.empty()) {
      Unread[grid.Problem].insert(kind.Name);
      return;
    }
    const Instant run = InstantOf(message, "dataDate", "dataTime");
    const Instant valid = InstantOf(message, "validityDate", "validityTime");
    const Instant seconds = valid / OneSecond;
    const Slot slot{static_cast<double>(seconds), message.Number("number").value_or(0),
                    LevelOf(message, kind.LevelType)};
    kind.LevelType = kind.LevelType == "isobaricInPa" ? Isobaric
                     : kind.LevelType.empty()         ? "level" + message.TextOf("levelType")
                                                      : kind.LevelType;
    auto& stacks = Found.Stacks;
    while (stacks.count(kind) > 0 && stacks[kind].GridNumber != number)
      ++kind.OtherGrids;
    for (auto stack = stacks.find(kind); stack != stacks.end(); stack = stacks.find(kind)) {
      const auto taken = stack->second.Fields.find(slot);
      if (taken == stack->second.Fields.end() || taken->second.Run != run)
        break;
      if (++kind.Copy > 2000)
        throw InputError(
            Header.Path, ": ", kind.Name,
            " has over 2000 fields of one time, member and level. Choose some with grib_copy.");
    }
    Stack& stack = stacks[kind];
    if (stack.Fields.empty()) {
      stack.GridNumber = number;
      stack.Attrs = AttributesOf(message, grid);
      stack.Coefficients =
          kind.LevelType == "hybrid" ? message.Numbers("pv", 10'000) : stack.Coefficients;
    }
    stack.NeedsDoubles = stack.NeedsDoubles || message.Number("bitsPerValue") > 24;
    const Entry entry{{place.Offset, place.Size, place.Number},
                      run,
                      slot[0] - (kind.StepType == "instant" ? 0 : LengthOf(message, run, valid))};
    const auto [kept, isNew] = stack.Fields.try_emplace(slot, entry);
    RunsOverlap = RunsOverlap || !isNew;
    if (run > kept->second.Run)
      kept->second = entry;
  }

  Inventory Finish() {
    std::vector<std::string>& notes = Found.Notes;
    for (const auto& [problem, names] : Unread)
      notes.push_back(Text(Header.Name, ": left out ", Join(names), ", given as ", problem,
                           ". Put them on a regular grid first, as with CDO's sp2gp or remapbil."));
    if (Found.Stacks.empty())
      throw InputError(notes.empty() ? Header.Name + ": it has no GRIB message." : notes[0]);
    if (RunsOverlap)
      notes.push_back(NoteOfOverlap(Header.Name));
    Header.FormatName = "GRIB " + Join(Editions, " and ");
    for (const Grid& grid : Found.Grids)
      if (grid.IsReduced && grid.Problem.empty())
        notes.push_back(Text(Header.Name, ": the rows of its reduced grid are interpolated to ",
                             grid.Shape[1], " longitudes each."));
    return std::move(Found);
  }

private:
  std::size_t GridNumberOf(const Message& message, const FieldPlace& place,
                           const std::string& section) {
    if (const auto known = GridsBySection.find(section); known != GridsBySection.end())
      return known->second;
    if (GridsBySection.size() == 100)
      throw InputError(Header.Path, ": it has over 100 grids. Choose some fields with grib_copy.");
    const Grid grid(message, place, Found.Grids.empty() ? "" : Text('_', Found.Grids.size() + 1));
    if (const auto radius = message.Number("radius"); radius > 0 && Found.Grids.empty())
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
    const auto [same, isNew] = GridsByTraits.try_emplace(traits, Found.Grids.size());
    if (isNew) {
      Found.Grids.push_back(grid);
      Found.GridTraits.push_back(traits);
    }
    return GridsBySection[section] = same->second;
  }

  FileHeader& Header;
  Inventory Found;
  std::set<Index> Editions;
  std::map<std::string, std::size_t> GridsBySection;
  std::map<std::string, std::size_t> GridsByTraits;
  /// The names of those that are left out, by the cause.
  std::map<std::string, std::set<std::string>> Unread;
  bool RunsOverlap = false;
};

} // namespace

Inventory TakeInventory(const ByteStore& file, FileHeader& header) {
  Scanner scanner(header);
  ForEachField(file, [&](const auto&... field) { scanner.Add(field...); });
  return scanner.Finish();
}

} // namespace sluice::grib
