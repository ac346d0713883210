// Sorts the fields of GRIB files into variables by time, member and level, with the names that
// cfgrib's users know. How the fields are split into files makes no difference.

#include "Core/Base/Bytes.h"
#include "Core/Formats/FileList.h"
#include "Core/Formats/Formats.h"
#include "Core/Formats/Grib/GribInventory.h"
#include "Core/Model/TimeUnits.h"

#include <boost/pending/disjoint_sets.hpp>

#include <cmath>
#include <set>

namespace sluice {
namespace grib {
namespace {

using Fields = std::map<Slot, Entry>;

std::vector<double> Along(const Fields& fields, std::size_t d) {
  std::set<double> values;
  for (const auto& each : fields)
    values.insert(each.first[d]);
  return {values.begin(), values.end()};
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

/// Whether a sum or a mean covers some time of the one before.
bool SpansOverlap(const Fields& fields) {
  double before = -HUGE_VAL;
  double now = before;
  for (const auto& [slot, entry] : fields) {
    before = slot[0] > now ? std::exchange(now, slot[0]) : before;
    if (entry.Start < before)
      return true;
  }
  return false;
}

/// Gives out each name once.
class Names {
public:
  std::string Take(const std::string& name) {
    std::string free = name;
    for (int number = 2; Taken.count(free) > 0; ++number)
      free = Text(name, '_', number);
    return *Taken.insert(free).first;
  }

  /// Variables with the same values along it share a dimension.
  const std::string& OfDimension(const std::string& name, const std::vector<double>& values) {
    std::string& known = Dimensions[{name, values}];
    return known = known.empty() ? Take(name) : known;
  }

private:
  std::set<std::string> Taken;
  std::map<std::pair<std::string, std::vector<double>>, std::string> Dimensions;
};

/// What is the same for a kind in all files.
struct Layout {
  std::string Name;
  /// By the number of the model's coefficients: another model's levels are not the same ones.
  std::map<std::size_t, std::set<double>> Levels;
  std::size_t FieldCount = 0;
  bool HasMembers = false;
  bool HasLevels = false;
};

class Arranger {
public:
  explicit Arranger(std::vector<FileHeader>& files)
      : Files(files), Inventories(files.size()), TimeNames(files.size()) {
    for (std::size_t i = 0; i < files.size(); ++i) {
      FromBytes(files[i].Inventory, Inventories[i]);
      files[i].Notes = Inventories[i].Notes;
      files[i].Variables.clear();
      Survey(Inventories[i]);
    }
  }

  void Arrange() {
    ChooseNames();
    for (const auto& [key, fields] : Pool()) {
      const bool overlap = SpansOverlap(fields);
      for (const auto& [owner, own] : Split(fields))
        AddVariable(owner, std::get<Kind>(key), own, overlap);
    }
    for (std::size_t i = 0; i < Files.size(); ++i)
      for (const Grid& grid :
           Files[i].Variables.empty() ? std::vector<Grid>() : Inventories[i].Grids)
        Files[i].Variables.insert(Files[i].Variables.begin(), grid.Coordinates.begin(),
                                  grid.Coordinates.end());
  }

private:
  void Survey(const Inventory& inventory) {
    for (const auto& [kind, stack] : inventory.Stacks) {
      Layout& layout = Layouts[kind];
      layout.FieldCount += stack.Fields.size();
      for (const auto& [slot, entry] : stack.Fields) {
        Members.insert(slot[1]);
        layout.Levels[stack.Coefficients.size()].insert(slot[2]);
        layout.HasMembers = layout.HasMembers || slot[1] != 0;
      }
    }
  }

  /// Where two would have one name, that with more levels keeps it; then an instant, and then that
  /// with more fields.
  void ChooseNames() {
    std::multimap<std::tuple<std::size_t, bool, std::size_t>, const Kind*, std::greater<>> ordered;
    for (const auto& [kind, layout] : Layouts)
      ordered.emplace(std::tuple(layout.Levels.begin()->second.size(), kind.StepType == "instant",
                                 layout.FieldCount),
                      &kind);
    std::map<std::string, Kind> owners;
    for (const auto& each : ordered) {
      const Kind& kind = *each.second;
      Layout& layout = Layouts[kind];
      const std::string& type = kind.LevelType;
      const std::set<double>& levels = layout.Levels.begin()->second;
      // ECMWF files its fields of the ground as the first model level.
      layout.HasLevels = levels.size() > 1 || type == Isobaric ||
                         (type == "hybrid" && !IsOneOf(kind.Name, {"lnsp", "z"}));
      // A name says the kind of level unless that is a main one or the name tells it, as t2m does.
      const bool plain = IsOneOf(type, {Isobaric, "hybrid", "surface", "meanSea", "generalVertical",
                                        "generalVerticalLayer", "depthBelowSea"}) ||
                         StartsWith(type, "entire") || StartsWith(type, "atmosphere") ||
                         kind.Name.find_first_of("0123456789") != std::string::npos;
      const std::string full =
          kind.Name + "_" + type +
          (layout.HasLevels || *levels.begin() == 0 ? "" : Text('_', *levels.begin()));
      std::string name = plain ? kind.Name : full;
      if (owners.try_emplace(name, kind).first->second.LevelType != type)
        name = full;
      if (owners.try_emplace(name, kind).first->second.StepType != kind.StepType)
        name += "_" + kind.StepType;
      layout.Name = Shared.Take(name);
    }
  }

  /// The fields of all files by their kind, grid and model, and by the member that only a path
  /// tells.
  using Pools = std::map<std::tuple<Kind, std::string, std::size_t, std::string>, Fields>;

  Pools Pool() {
    Pools pools;
    for (std::size_t i = 0; i < Files.size(); ++i) {
      const std::string member = Members.size() > 1 ? "" : MemberInPath(Files[i].Name);
      for (const auto& [kind, stack] : Inventories[i].Stacks) {
        Fields& pool = pools[{kind, Inventories[i].GridTraits[stack.GridNumber],
                              stack.Coefficients.size(), member}];
        for (auto [slot, entry] : stack.Fields) {
          entry.Place.File = static_cast<unsigned>(i);
          if (const auto [kept, isNew] = pool.try_emplace(slot, entry); !isNew)
            Settle(kept->second, entry);
        }
      }
    }
    return pools;
  }

  /// Of two fields for one slot, the later forecast's stays, and then the later file's.
  void Settle(Entry& kept, Entry other) {
    const bool repeated = other.Run == kept.Run;
    if (other.Run >= kept.Run)
      std::swap(kept, other);
    FileHeader& file = Files[kept.Place.File];
    const std::string note =
        repeated ? Text(Files[other.Place.File].Name, ": it has duplicate fields that are also in ",
                        file.Name, ", whose are used.")
                 : NoteOfOverlap(file.Name);
    if (Told.insert(repeated).second)
      file.Notes.push_back(note);
  }

  /// A step is one variable of one header, so files that share a time go with the first of them.
  static std::map<unsigned, Fields> Split(const Fields& fields) {
    unsigned count = 0;
    for (const auto& each : fields)
      count = std::max(count, each.second.Place.File + 1);
    boost::disjoint_sets_with_storage<> groups(count);
    for (auto each = fields.begin(), next = std::next(each); next != fields.end(); each = next++)
      if (each->first[0] == next->first[0])
        groups.union_set(each->second.Place.File, next->second.Place.File);
    std::map<std::size_t, unsigned> firsts;
    for (unsigned file = 0; file < count; ++file)
      firsts.try_emplace(groups.find_set(file), file);
    std::map<unsigned, Fields> split;
    for (const auto& each : fields)
      split[firsts[groups.find_set(each.second.Place.File)]].insert(each);
    return split;
  }

  /// Null if the file has that coordinate already.
  static Variable* AddDimension(FileHeader& file, const std::string& name,
                                const std::vector<double>& values,
                                const std::map<std::string, std::string>& attributes,
                                Variable& user) {
    user.Dimensions.push_back(name);
    user.Shape.push_back(static_cast<Index>(values.size()));
    return file.Find(name) ? nullptr
                           : &file.Variables.emplace_back(ListOf(name, values, attributes));
  }

  void AddTimes(unsigned owner, const Fields& fields, bool withBounds, Variable& user) {
    const double first = Inventories[owner].Stacks.begin()->second.Fields.begin()->first[0];
    const TimeUnits units = TimeUnits::Since(
        "hours", static_cast<Instant>(std::floor(first / 86'400)) * OneDay, Calendar::Standard);
    std::vector<double> times;
    std::vector<double> ends;
    for (const auto& [slot, entry] : fields)
      if (const double time = units.ValueOf(static_cast<Instant>(slot[0]) * OneSecond);
          times.empty() || times.back() != time) {
        times.push_back(time);
        ends.push_back(withBounds ? units.ValueOf(static_cast<Instant>(entry.Start) * OneSecond)
                                  : time);
        ends.push_back(time);
      }
    const std::string name = TimeNames[owner].OfDimension("time", ends);
    Variable* list = AddDimension(Files[owner], name, times,
                                  {{"standard_name", "time"}, {"units", units.Name()}}, user);
    if (!list || !withBounds ||
        AllOf(fields, [](const auto& each) { return each.second.Start == each.first[0]; }))
      return;
    list->Attrs.Set("bounds", name + "_bounds");
    Variable& bounds = Files[owner].Variables.emplace_back(ListOf(name + "_bounds", ends, {}));
    bounds.Dimensions = {name, "bounds"};
    bounds.Shape = {static_cast<Index>(times.size()), 2};
  }

  void AddLevels(FileHeader& file, const std::string& type, const std::vector<double>& levels,
                 const std::vector<double>& coefficients, Variable& user) {
    const std::string name = Shared.OfDimension(type, levels);
    Variable* list = AddDimension(file, name, levels, AttributesOfLevels(type), user);
    const std::size_t interfaces = coefficients.size() / 2;
    if (!list || !IsOneOf(type, {"hybrid", "generalVertical", "generalVerticalLayer"}))
      return;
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
      file.Variables
          .emplace_back(ListOf(name + (first == 0 ? "_ap" : "_b"), middles,
                               {{"units", first == 0 ? "Pa" : "1"}}))
          .Dimensions = {name};
    }
  }

  /// `place` has its file's number among all, and gets that among the owner's.
  ChunkPlace PlaceIn(unsigned owner, ChunkPlace place) {
    FileHeader& file = Files[owner];
    const FileHeader& other = Files[place.File];
    if (place.File == owner) {
      place.File = 0;
      return place;
    }
    const auto [number, isNew] = Numbers.try_emplace({owner, place.File}, file.Joined.size() + 1);
    if (isNew) {
      file.Joined.push_back(other.Path);
      file.Linked[other.Path] = other.Identity;
    }
    place.File = number->second;
    return place;
  }

  void AddVariable(unsigned owner, const Kind& kind, const Fields& fields, bool spansOverlap) {
    FileHeader& file = Files[owner];
    const Stack& stack = Inventories[owner].Stacks.at(kind);
    const Grid& grid = Inventories[owner].Grids[stack.GridNumber];
    const Layout& layout = Layouts[kind];
    const std::set<double>& levels = layout.Levels.at(stack.Coefficients.size());
    const std::array<std::vector<double>, 3> along{
        Along(fields, 0),
        layout.HasMembers ? std::vector(Members.begin(), Members.end()) : std::vector{0.0},
        std::vector(levels.begin(), levels.end())};
    Variable variable{layout.Name, {}, {}, NumberType::Float32, stack.Attrs};
    const double slots =
        BytesOf({static_cast<Index>(along[0].size()), static_cast<Index>(along[1].size()),
                 static_cast<Index>(along[2].size())},
                NumberType::Int8);
    if (slots > 100 * static_cast<double>(fields.size()) + 10'000)
      throw InputError(
          file.Path, ": ", variable.Name, " has ", fields.size(), " fields for ", slots,
          " times, members and levels. Choose some that belong together with grib_copy.");
    const std::string named = file.Name + ": " + variable.Name;
    if (slots > static_cast<double>(fields.size()))
      variable.Notes.push_back(named + " lacks some members or levels, which are invalid.");
    if (spansOverlap)
      variable.Notes.push_back(
          named + " is over spans that overlap, such as since the start of its forecast. "
                  "Its steps are read as they are, so a sum of them counts some time twice.");
    if (kind.Copy == 1)
      file.Notes.push_back(named +
                           " has the second of several fields of one time, member and level.");
    AddTimes(owner, fields, !spansOverlap, variable);
    if (layout.HasMembers)
      AddDimension(file, "number", along[1], {{"standard_name", "realization"}}, variable);
    if (layout.HasLevels)
      AddLevels(file, kind.LevelType, along[2], stack.Coefficients, variable);
    Storage& stored = variable.Stored;
    stored.ChunkShape.resize(variable.Shape.size(), 1);
    for (const int d : {0, 1}) {
      variable.Dimensions.push_back(grid.Dimensions[d]);
      stored.ChunkShape.push_back(variable.Shape.emplace_back(grid.Shape[d]));
    }
    stored.Chunks.resize(static_cast<std::size_t>(slots));
    for (const auto& [slot, entry] : fields) {
      std::size_t number = 0;
      for (std::size_t d = 0; d < 3; ++d)
        number = number * along[d].size() +
                 (std::lower_bound(along[d].begin(), along[d].end(), slot[d]) - along[d].begin());
      stored.Chunks[number] = PlaceIn(owner, entry.Place);
      if (Inventories[entry.Place.File].Stacks.at(kind).NeedsDoubles)
        variable.Type = NumberType::Float64;
    }
    const std::string units = Lower(variable.Attrs.TextOf("units"));
    stored.Encoding = Contains(units, "table") || Contains(units, "degree") ? Categories : Values;
    stored.BigEndian = HostIsBigEndian;
    stored.Compressed = true;
    file.Variables.push_back(std::move(variable));
  }

  std::vector<FileHeader>& Files;
  std::vector<Inventory> Inventories;
  std::map<Kind, Layout> Layouts;
  std::set<double> Members;
  Names Shared;
  std::vector<Names> TimeNames;
  std::map<std::pair<unsigned, unsigned>, unsigned> Numbers;
  /// Whether there is a note of repeated fields, and one of forecasts that overlap.
  std::set<bool> Told;
};

bool IsGrib(const ByteStore& /*file*/, const std::string& head) {
  // A bulletin has a short header of text.
  return FindMessage(std::string_view(head).substr(0, 256)) != std::string::npos &&
         !StartsWith(head, "\x89HDF");
}

void ScanGrib(const ByteStore& file, const std::string& /*head*/, FileHeader& header) {
  header.Inventory = ToBytes(TakeInventory(file, header));
  std::vector alone{header};
  Arranger(alone).Arrange();
  header = std::move(alone[0]);
}

} // namespace
} // namespace grib

void JoinGribFiles(std::vector<FileHeader>& files) {
  grib::Arranger(files).Arrange();
  std::map<std::string, FileIdentity> identities;
  for (const FileHeader& file : files)
    identities[file.Path] = file.NameIdentity;
  for (FileHeader& file : files) {
    // What a name and an index stand for now depends on other files, and caches must see that.
    std::string version = ToBytes(file.NameIdentity, file.Variables);
    for (const std::string& other : file.Joined)
      version += ToBytes(other, identities[other]);
    file.NameIdentity.ModifiedNs = static_cast<Index>(StoreKey::Of(version).Low);
    file.Inventory = {};
  }
}

const Format GribFiles{".grib .grib1 .grib2 .grb .grb1 .grb2", grib::IsGrib, grib::ScanGrib, "GRIB",
                       grib::OpenChunks};

} // namespace sluice
