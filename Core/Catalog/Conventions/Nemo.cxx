// NEMO has a file for each kind of point, all with the same dimensions and coordinate names, and
// writes 0 on land. mesh_mask.nc or domain_cfg.nc has the masks and the metrics.

#include "Core/Base/Error.h"
#include "Core/Catalog/Conventions/Conventions.h"
#include "Core/Formats/Dimensions.h"
#include "Core/Formats/Formats.h"

#include <regex>

namespace sluice {
namespace {

const std::regex NemoGridName("grid[_-]?([TUVF])(?![a-zA-Z])[^/]*$");

bool IsNemoLevel(const std::string& dimension) {
  return IsOneOf(dimension, {"deptht", "depthu", "depthv", "depthw", "nav_lev"});
}

/// "t", "u", "v" or "f".
std::string NemoPointOf(const FileHeader& file, const Variable& variable) {
  static const std::regex inMesh("(?:e[123]|glam|gphi|ff_)([uvf])(?:w?_0)?|([uvf])mask(?:util)?");
  std::smatch match;
  if (variable.Name.size() < 16 && std::regex_match(variable.Name, match, inMesh))
    return match.str(1) + match.str(2);
  for (const std::string& dimension : variable.Dimensions)
    if (std::regex_search(dimension, match, NemoGridName))
      return Lower(match.str(1));
  for (const char* point : {"u", "v", "t", "w"})
    if (file.Find(Text("depth", point)) && variable.PlaceOf(Text("depth", point)) >= 0)
      return *point == 'w' ? "t" : point;
  return std::regex_search(file.Name, match, NemoGridName) ? Lower(match.str(1)) : "t";
}

void DescribeNemoVariable(Variable& variable, const std::string& point) {
  static const std::regex metric(R"(e[123][tuvfw]w?(_0|_1d|_ps)?|gdep[tuvw](_0|_1d)?|ff(_[tf])?|)"
                                 R"(hdep[tw]|misf|isfdraft|bathy_metry|x|y)");
  static const std::map<std::string, const char*> velocities{
      {"vozocrtx", "sea_water_x_velocity"},
      {"vomecrty", "sea_water_y_velocity"},
      {"vovecrtz", "upward_sea_water_velocity"}};
  const std::string& name = variable.Name;
  const bool levels = AnyOf(variable.Dimensions, [](const std::string& each) {
    return IsNemoLevel(each) || each == "z";
  });
  if (velocities.count(name) > 0)
    variable.Attrs.SetDefault("standard_name", velocities.at(name));
  if (levels && IsOneOf(name, {"e3t", "e3t_0", "thkcello", "gdept_0"}))
    variable.Attrs.Set(MeasureAttribute, name == "gdept_0" ? "depth" : "thickness");
  variable.Attrs.SetDefault("coordinates", Text("glam", point, " gphi", point));
  if (name.size() == 5 && (StartsWith(name, "glam") || StartsWith(name, "gphi")))
    variable.Attrs.Set("units", StartsWith(name, "glam") ? "degrees_east" : "degrees_north");
  else if (name == point + "mask" || name == point + "maskutil")
    MarkAsSeaMask(variable);
  else if (IsOneOf(name, {"mbathy", "bottom_level"}))
    MarkAsLevelCount(variable);
  else if (name == "top_level")
    variable.Attrs.Set("standard_name", "model_level_number_at_sea_surface");
  else if (name.size() < 16 && std::regex_match(name, metric))
    MarkAsMetric(variable);
  else
    // Under an ice shelf the top level is dry, and a column's values still hold.
    AppendNames(variable, "ancillary_variables",
                Text(levels ? "" : "bottom_level mbathy ", point, "mask tmask bottom_level mbathy ",
                     point, "maskutil tmaskutil top_level"));
}

/// A process's own file says where it lies in the whole grid.
void PlaceNemoTile(FileHeader& file) {
  const std::vector<double> first = file.Attrs.NumbersOf("DOMAIN_position_first");
  for (const auto& dimension : first.empty() ? std::map<std::string, Index>() : DimensionsOf(file))
    if (const auto axis = static_cast<std::size_t>(DescribeDimension(file, dimension.first).Role);
        axis < std::min<std::size_t>(3, first.size()) && std::abs(first[axis]) < LongestAxis)
      SetAxis(file, dimension.first, std::array{"X", "Y", "Z"}[axis],
              static_cast<Index>(first[axis]) - 1);
}

} // namespace

void RewriteNemo(FileHeader& file) {
  // Along a dimension z, nothing says that this is its coordinate.
  if (Variable* levels = file.Find("nav_lev");
      levels && levels->Dimensions == std::vector<std::string>{"z"} && IsNumeric(levels->Type) &&
      levels->Count() < 10'000 && levels->Count() > 0 && !file.Find("z")) {
    const std::vector<double> depths = ReadNumbers(file, *levels, {0}, levels->Shape);
    if (depths[0] >= 0 &&
        std::adjacent_find(depths.begin(), depths.end(), std::greater_equal<>()) == depths.end()) {
      levels->Values = depths;
      levels->Attrs.SetDefault("positive", "down");
    }
  }
  PlaceNemoTile(file);
  const std::map<std::string, Index> sizes = DimensionsOf(file);
  bool nemo = sizes.count("time_counter") > 0;
  for (const char* name : {"nav_lon", "nav_lev", "tmask", "glamt", "vozocrtx", "vomecrty"})
    nemo = nemo || file.Find(name);
  for (const auto& dimension : sizes)
    if (IsNemoLevel(dimension.first)) {
      nemo = true;
      if (Variable& levels = SetAxis(file, dimension.first, "Z");
          !levels.Values.empty() && levels.Values.back() > 0)
        levels.Attrs.SetDefault("positive", "down");
    }
  nemo = nemo || std::regex_search(file.Name, NemoGridName);
  for (Variable& variable : file.Variables)
    if (nemo && variable.Shape.size() > 1 && variable.HalfCells == std::array<int, 2>{}) {
      const std::string point = NemoPointOf(file, variable);
      variable.HalfCells = {point == "u" || point == "f", point == "v" || point == "f"};
      DescribeNemoVariable(variable, point);
    }
}

} // namespace sluice
