// ROMS and CROCO: a C-grid whose dimensions are named for its points, with 0 on land unless the
// model was built to write fill values.

#include "Core/Base/Error.h"
#include "Core/Catalog/Conventions/Conventions.h"
#include "Core/Formats/Dimensions.h"

#include <set>

namespace sluice {
namespace {

/// "rho", "u", "v" or "psi"; empty if it is not on the grid. CROCO has only the dimensions whose
/// sizes differ.
std::string RomsPointOf(const Variable& variable) {
  const auto has = [&](const char* a, const char* b) {
    return variable.PlaceOf(a) >= 0 || variable.PlaceOf(b) >= 0;
  };
  const bool xFace = has("xi_u", "xi_psi");
  const bool yFace = has("eta_v", "eta_psi");
  if (!(xFace || has("xi_rho", "xi_v")) || !(yFace || has("eta_rho", "eta_u")))
    return "";
  return xFace && yFace ? "psi" : xFace ? "u" : yFace ? "v" : "rho";
}

void DescribeRomsVariable(Variable& variable, const std::string& point) {
  const std::string& name = variable.Name;
  variable.HalfCells = {point == "u" || point == "psi", point == "v" || point == "psi"};
  if (name == "omega")
    variable.Attrs.Set(MeasureAttribute, "across levels");
  if (name == "mask_" + point || name == "wetdry_mask_" + point) {
    MarkAsSeaMask(variable);
  } else if (name == "x_" + point || name == "y_" + point) {
    variable.Attrs.SetDefault("axis", name[0] == 'x' ? "X" : "Y");
    MarkAsMetric(variable);
  } else if (IsOneOf(name, {"h", "hraw", "f", "pm", "pn", "angle", "dndx", "dmde"})) {
    MarkAsMetric(variable);
  } else if (!IsOneOf(Lower(name), {"tair", "pair", "qair", "uwind", "vwind", "uwnd", "vwnd",
                                    "uwind_eastward", "vwind_northward", "rain", "cloud"})) {
    AppendNames(variable, "ancillary_variables",
                Text("wetdry_mask_", point, " wetdry_mask_rho mask_", point, " mask_rho"));
  }
}

/// A process's file has `partition`: its column and row among the processes and how many of those
/// there are (CROCO), or its rank, the number of ranks and its first rho point (UCLA's ROMS).
struct RomsTile {
  std::size_t File;
  std::vector<double> Partition;
  std::map<std::string, Index> Sizes;
};

/// The first rho point of each tile along one axis, by the number that `partition` has at `place`.
std::map<double, Index> RomsStarts(const HeaderList& files, const std::vector<RomsTile>& tiles,
                                   const char* rho, std::size_t place) {
  std::map<double, Index> starts;
  for (const RomsTile& tile : tiles)
    starts[tile.Partition[place]] = tile.Sizes.count(rho) > 0 ? tile.Sizes.at(rho) : 0;
  const double base = std::min(1.0, starts.begin()->first);
  Index sum = 0;
  double next = starts.begin()->first;
  for (auto& [number, start] : starts) {
    if (place < 2 && number != next++)
      throw InputError(files[tiles[0].File]->Name, ": no file has the tiles in ",
                       place == 0 ? "column " : "row ", number - 1,
                       " of the partition, so the others cannot be placed. Add them.");
    const Index size = start;
    start = place < 2 ? sum : static_cast<Index>(number - base);
    sum += size;
  }
  return starts;
}

} // namespace

void RewriteRoms(FileHeader& file) {
  for (const auto& [dimension, size] : DimensionsOf(file))
    if (const std::string name = WithoutGroups(dimension); StartsWith(name, "xi_"))
      SetAxis(file, dimension, "X");
    else if (StartsWith(name, "eta_"))
      SetAxis(file, dimension, "Y");
    else if (IsOneOf(name, {"s_rho", "s_w"}))
      AddRomsFormula(file, dimension, size);
  for (Variable& variable : file.Variables)
    if (const std::string point = RomsPointOf(variable); !point.empty())
      DescribeRomsVariable(variable, point);
}

void PlaceRomsTiles(HeaderList& files) {
  std::vector<RomsTile> tiles;
  std::set<std::pair<double, double>> lastTwo;
  for (const HeaderRef& file : files)
    if (const std::vector<double> partition = file->Attrs.NumbersOf("partition");
        partition.size() == 4 && !file->Pack &&
        AllOf(partition, [](double number) { return number >= 0 && number < LongestAxis; })) {
      tiles.push_back({file->Number, partition, DimensionsOf(*file)});
      lastTwo.emplace(partition[2], partition[3]);
    }
  if (tiles.size() < 2)
    return;
  const std::size_t first = lastTwo.size() == 1 ? 0 : 2;
  const std::array starts{RomsStarts(files, tiles, "xi_rho", first),
                          RomsStarts(files, tiles, "eta_rho", first + 1)};
  const std::array<std::array<const char*, 4>, 2> names{
      {{"xi_rho", "xi_v", "xi_u", "xi_psi"}, {"eta_rho", "eta_u", "eta_v", "eta_psi"}}};
  const auto startOf = [&](const RomsTile& tile, std::size_t axis) {
    return starts[axis].at(tile.Partition[first + axis]);
  };
  const auto lacksFace = [&](const RomsTile& tile, std::size_t axis) {
    const auto centres = tile.Sizes.find(names[axis][0]);
    const auto faces = tile.Sizes.find(names[axis][2]);
    return centres != tile.Sizes.end() && faces != tile.Sizes.end() &&
           faces->second < centres->second;
  };
  // A tile has the face before each of its centres, unless it is the last that lacks one.
  std::array<bool, 2> faceAfter{};
  for (const RomsTile& tile : tiles)
    for (const std::size_t axis : {0, 1})
      faceAfter[axis] = faceAfter[axis] || (startOf(tile, axis) > 0 && lacksFace(tile, axis));
  const auto place = [&](const RomsTile& tile, FileHeader& file) {
    for (const std::size_t axis : {0, 1})
      for (std::size_t kind = 0; kind < 4; ++kind)
        if (tile.Sizes.count(names[axis][kind]) > 0)
          SetAxis(file, names[axis][kind], axis == 0 ? "X" : "Y",
                  std::max<Index>(0, startOf(tile, axis) - (kind > 1 && !faceAfter[axis] ? 1 : 0)));
  };
  HeaderList placed;
  auto next = tiles.begin();
  for (const HeaderRef& file : files) {
    FileHeader own = *file;
    if (next != tiles.end() && next->File == file->Number)
      place(*next++, own);
    placed.Add(own);
  }
  files = placed;
}

} // namespace sluice
