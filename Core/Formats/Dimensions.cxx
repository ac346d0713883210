#include "Core/Formats/Dimensions.h"

#include "Core/Base/Strings.h"
#include "Core/Model/Units.h"

#include <mutex>
#include <regex>
#include <set>

namespace sluice {
namespace {

std::string PlainName(const std::string& path) {
  constexpr std::size_t longest = 100;
  return Lower(path.substr(path.rfind('/') + 1, longest));
}

/// Whether one of the name's words, between digits and underscores, is among `words`.
bool HasWord(const std::string& name, const char* words) {
  // A long series asks the same things of each file.
  static std::mutex lock;
  static std::map<const char*, std::pair<std::regex, std::map<std::string, bool>>> known;
  const std::lock_guard guard(lock);
  auto& [pattern, answers] = known[words];
  if (answers.empty())
    pattern = std::string("(^|[^a-z])(") + words + ")($|[^a-z])";
  const auto found = answers.find(name);
  return found != answers.end() ? found->second
                                : (answers[name] = std::regex_search(name, pattern));
}

constexpr const char* LongitudeWords = "n?lons?|long|longitudes?|rlon|slon";
constexpr const char* LatitudeWords = "n?lats?|latitudes?|rlat|slat";
constexpr const char* DepthWords = "depths?|dep";

Role RoleByName(const std::string& name) {
  if (IsOneOf(name, {"component", "components", "comp", "ncomp", "vector", "xyz"}))
    return Role::Component;
  if (IsOneOf(name,
              {"points",   "npoints",   "cell",   "cells", "ncells", "nedges",     "nvertices",
               "node",     "nodes",     "nod2",   "elem",  "nele",   "ncol",       "station",
               "stations", "nstations", "report", "obs",   "traj",   "trajectory", "profile"}))
    return Role::Points;
  if (HasWord(name, "members?|ens|ensemble|realization|number|bnds|bounds|nv|nbnd|nb|vertices|"
                    "n?vertex|nbounds|tbnds|expver"))
    return Role::Extra;
  if (HasWord(name, "n?times?|timesteps?|timedelta|leadtime|frtime|months?|years?|days?|dates?|"
                    "records?|frames?") ||
      IsOneOf(name, {"t", "nt", "step", "steps"}))
    return Role::Time;
  if (HasWord(name, LongitudeWords) || HasWord(name, "n?x|x[cfghqtu]|xi|xcoord|xdim"))
    return Role::X;
  if (HasWord(name, LatitudeWords) || HasWord(name, "n?y|y[cfghqtuv]|ycoord|ydim"))
    return Role::Y;
  if (HasWord(name, DepthWords) ||
      HasWord(name, "n?z|z[cfltw]|zcoord|zdim|[inp]?lev|levels?|lv|layers?|height|alt|altitude|"
                    "pressure|isobaric|sigma"))
    return Role::Z;
  return Role::Unknown;
}

bool PointsTo(const std::string& units, const std::string& direction) {
  const std::string lower = Lower(units);
  return StartsWith(lower, "deg") &&
         (EndsWith(lower, direction) ||
          IsOneOf(lower, {"degrees_" + direction.substr(0, 1), "degree_" + direction.substr(0, 1),
                          "degrees" + direction.substr(0, 1), "degree" + direction.substr(0, 1)}));
}

Role RoleByAttributes(const Attributes& attributes) {
  const std::string units = attributes.TextOf("units");
  const std::string standard = attributes.TextOf("standard_name");
  if (PointsTo(units, "east") || EndsWith(standard, "longitude") ||
      standard == "projection_x_coordinate")
    return Role::X;
  if (PointsTo(units, "north") || EndsWith(standard, "latitude") ||
      standard == "projection_y_coordinate")
    return Role::Y;
  const std::string axis =
      Lower(attributes.TextOf("axis") + attributes.TextOf("cartesian_axis")).substr(0, 1);
  if (const std::size_t place = std::string("xyzt").find(axis);
      !axis.empty() && place != std::string::npos)
    return static_cast<Role>(place);
  if (standard == "time" || Contains(Lower(units), " since "))
    return Role::Time;
  if (standard == "realization")
    return Role::Extra;
  if (attributes.Find("compress"))
    return Role::Points;
  if (attributes.Find("positive") || UnitFactor(units, "Pa") ||
      IsOneOf(standard, {"depth", "height", "altitude", "model_level_number"}))
    return Role::Z;
  return Role::Unknown;
}

/// The variable named as the dimension is, or else one along it that is named for the same role.
const Variable* FindCoordinate(const std::string& dimension, const Lists::mapped_type& along) {
  const Role role = RoleByName(PlainName(dimension));
  const Variable* stand = nullptr;
  for (const Variable* list : along) {
    const Variable& variable = *list;
    if (variable.Count() > LongestAxis)
      continue;
    if (variable.Name == dimension || variable.Attrs.Find(FirstIndexAttribute))
      return &variable;
    const std::string name = PlainName(variable.Name);
    const bool bare = name.find('_') == std::string::npos;
    const Role named = RoleByName(name);
    const Role marked = RoleByAttributes(variable.Attrs);
    // CF lets a coordinate lie in another group than its dimension.
    const bool namesake = name == PlainName(dimension);
    const bool fits =
        role == Role::Unknown
            ? (bare && named <= Role::Time && (marked == Role::Unknown || marked == named)) ||
                  variable.Attrs.Find("axis")
            : role <= Role::Time &&
                  ((bare && named == role) ||
                   (marked == role && (role != Role::Z || variable.Attrs.Find("positive"))));
    if (namesake || (fits && !stand))
      stand = &variable;
  }
  return stand;
}

AxisKind KindOf(Role role, const std::string& name, const Variable& coordinate) {
  const std::string units = coordinate.Attrs.TextOf("units");
  const std::string standard = coordinate.Attrs.TextOf("standard_name");
  const bool degrees =
      units.empty() || StartsWith(Lower(units), "deg") || StartsWith(Lower(units), "rad");
  if (role == Role::X && degrees &&
      (PointsTo(units, "east") || EndsWith(standard, "longitude") || HasWord(name, LongitudeWords)))
    return AxisKind::Longitude;
  if (role == Role::Y && degrees &&
      (PointsTo(units, "north") || EndsWith(standard, "latitude") || HasWord(name, LatitudeWords)))
    return AxisKind::Latitude;
  return role == Role::Z && UnitFactor(units, "Pa") ? AxisKind::Pressure : AxisKind::Plain;
}

bool IsDownward(AxisKind kind, const std::string& name, const Variable& coordinate) {
  const std::string positive = Lower(coordinate.Attrs.TextOf("positive"));
  // Pressure falls with height whatever the attribute says.
  if (kind == AxisKind::Pressure || !positive.empty())
    return kind == AxisKind::Pressure || positive == "down";
  const bool depth =
      HasWord(name, DepthWords) || coordinate.Attrs.TextOf("standard_name") == "depth" ||
      HasWord(Lower(coordinate.Attrs.TextOf("long_name")).substr(0, 100), DepthWords);
  return depth && AnyOf(coordinate.Values, [](double value) { return value > 0; });
}

/// A longitude and a latitude along one dimension make it a list of places.
bool ListsPlaces(const Lists::mapped_type& along) {
  std::set<AxisKind> lonLat;
  for (const Variable* variable : along)
    lonLat.insert(AngleOf(*variable));
  return lonLat.count(AxisKind::Longitude) > 0 && lonLat.count(AxisKind::Latitude) > 0;
}

bool MayTellTime(const Variable& variable) {
  const std::string name = PlainName(variable.Name);
  if (variable.Type == NumberType::Text)
    return (IsOneOf(name, {"times", "time", "xtime", "date", "dates"}) ||
            StartsWith(name, "xtime_start")) &&
           !variable.Shape.empty() && variable.Shape.size() <= 2;
  return IsTimeTable(variable) || (IsNumeric(variable.Type) && variable.Shape.size() <= 1 &&
                                   (RoleOfVariable(variable) == Role::Time ||
                                    variable.Attrs.TextOf("standard_name") == "forecast_period"));
}

/// One of dates on a grid, as of each pixel's observation, is a field like any other.
bool IsOnGrid(const FileHeader& file, const Variable& variable, const Lists& lists) {
  return variable.Shape.size() == 2 && AnyOf(variable.Dimensions, [&](const std::string& each) {
           return DescribeDimension(file, each, lists).Role <= Role::Z;
         });
}

} // namespace

Role RoleOfVariable(const Variable& variable) {
  const Role marked = RoleByAttributes(variable.Attrs);
  const std::string name = PlainName(variable.Name);
  const bool bare = !Contains(name, "_") || HasWord(name, "coords?|coordinates?|axis|grid");
  return marked == Role::Unknown && bare ? RoleByName(name) : marked;
}

AxisKind AngleOf(const Variable& variable) {
  const std::string name = PlainName(variable.Name);
  const std::string units = variable.Attrs.TextOf("units");
  const std::string standard = variable.Attrs.TextOf("standard_name");
  const bool angular =
      units.empty() || IsOneOf(Lower(units), {"degree", "degrees", "deg", "radian", "radians"});
  if (PointsTo(units, "east") || standard == "longitude" ||
      (angular && HasWord(name, "[xtuv]?long?|longitude|geolon")))
    return AxisKind::Longitude;
  if (PointsTo(units, "north") || standard == "latitude" ||
      (angular && HasWord(name, "[xtuv]?lat|latitude|geolat")))
    return AxisKind::Latitude;
  return AxisKind::Plain;
}

bool DescribesGrid(const Variable& variable) {
  const std::string standard = variable.Attrs.TextOf("standard_name");
  const std::string name = PlainName(variable.Name);
  return IsOneOf(variable.Attrs.TextOf("coverage_content_type"),
                 {"referenceInformation", "coordinate"}) ||
         StartsWith(standard, "cell_") || EndsWith(standard, "_binary_mask") ||
         IsOneOf(standard, {"area_type"}) || StartsWith(standard, "model_level_number_at_sea_") ||
         AngleOf(variable) != AxisKind::Plain || HasWord(name, "[a-z]*mask|areacell[ao]") ||
         (HasWord(name, "times?|dates?") && variable.Attrs.TextOf("units").empty());
}

bool IsMemberCoordinate(const Variable& variable) {
  return variable.Attrs.TextOf("standard_name") == "realization" ||
         IsOneOf(PlainName(variable.Name),
                 {"member", "number", "ensemble", "ens", "realization", "ensemble_member"});
}

bool IsTimeTable(const Variable& variable) {
  return IsNumeric(variable.Type) && variable.Shape.size() == 2 &&
         Contains(Lower(variable.Attrs.TextOf("units")), " since ");
}

void RequireWritten(const FileHeader& file, Index count, const std::string& what) {
  constexpr Index harmless = Index{1} << 17;
  if (count > std::max(harmless, file.Identity.Size) &&
      !AnyOf(file.Variables, [](const Variable& variable) { return variable.Stored.Elsewhere; }))
    throw InputError(file.Name, ": it declares ", count, ' ', what, " and has only ",
                     file.Identity.Size,
                     " bytes, so they were never written. Write it with the sizes that it has.");
}

bool IsVectorName(const std::string& name) {
  return HasWord(PlainName(name),
                 "vel|velocity|velocities|wind|flow|vectors?|vec|momentum|field|uvw?") ||
         IsOneOf(name, {"B", "E", "J", "U", "V"});
}

Lists ListsOf(const FileHeader& file) {
  Lists lists;
  for (const Variable& variable : file.Variables)
    if (variable.Dimensions.size() == 1 && IsNumeric(variable.Type))
      lists[variable.Dimensions[0]].push_back(&variable);
  return lists;
}

DimensionInfo DescribeDimension(const FileHeader& file, const std::string& dimension) {
  return DescribeDimension(file, dimension, ListsOf(file));
}

DimensionInfo DescribeDimension(const FileHeader& file, const std::string& dimension,
                                const Lists& lists) {
  const auto found = lists.find(dimension);
  const Lists::mapped_type along = found == lists.end() ? Lists::mapped_type() : found->second;
  DimensionInfo info;
  info.Coordinate = FindCoordinate(dimension, along);
  const bool marked = info.Coordinate && AngleOf(*info.Coordinate) == AxisKind::Plain &&
                      info.Coordinate->Attrs.Find("axis");
  // A section keeps its own axis, and a drifting grid its time, whatever places they also list.
  if (RoleByName(PlainName(dimension)) > Role::Time && !marked && ListsPlaces(along))
    return {Role::Points};
  const std::string name = PlainName(info.Coordinate ? info.Coordinate->Name : dimension);
  if (info.Coordinate)
    info.Role = RoleByAttributes(info.Coordinate->Attrs);
  for (const std::string& each : {PlainName(dimension), name})
    if (info.Role == Role::Unknown)
      info.Role = RoleByName(each);
  // One that is labelled with words, as scenarios or models are, is no direction in space.
  if (const Variable* labels = info.Role == Role::Unknown ? file.Find(dimension) : nullptr;
      labels && !IsNumeric(labels->Type))
    info.Role = Role::Extra;
  const auto& unlimited = file.UnlimitedDimensions;
  if (info.Role == Role::Unknown && unlimited == std::vector{dimension})
    info.Role = Role::Time;
  if (info.Coordinate) {
    info.Kind = KindOf(info.Role, name, *info.Coordinate);
    info.Downward = info.Role == Role::Z && IsDownward(info.Kind, name, *info.Coordinate);
  }
  return info;
}

std::vector<Variable*> CoordinateVariables(FileHeader& file) {
  std::set<const Variable*> wanted;
  const Lists lists = ListsOf(file);
  for (const auto& [dimension, along] : lists)
    wanted.insert(FindCoordinate(dimension, along));
  for (const Variable& variable : file.Variables)
    if (MayTellTime(variable) && !(IsTimeTable(variable) && IsOnGrid(file, variable, lists))) {
      wanted.insert(&variable);
      for (const char* ends : {"bounds", "climatology"})
        wanted.insert(file.Resolve(variable.Attrs.TextOf(ends), variable));
    } else if (variable.Shape.size() <= 1 && IsMemberCoordinate(variable)) {
      wanted.insert(&variable);
    }
  std::vector<Variable*> found;
  for (Variable& variable : file.Variables)
    if (wanted.count(&variable) > 0 && variable.Count() <= LongestAxis &&
        (IsNumeric(variable.Type) || MayTellTime(variable)))
      found.push_back(&variable);
  // A small file can declare many long ones, and leave them unwritten.
  Index values = 0;
  for (const Variable* variable : found)
    values += variable->Count();
  if (values > 2 * LongestAxis)
    throw InputError(file.Name, ": its coordinates and times have ", values, " values, and ",
                     2 * LongestAxis, " is the most. Split the file.");
  for (const Variable* variable : found)
    RequireWritten(file, variable->Shape.empty() ? 1 : variable->Shape[0],
                   "values of " + variable->Name);
  return found;
}

DimensionMap MapDimensions(const std::vector<Role>& roles) {
  DimensionMap map;
  std::vector<int> unknown;
  for (int d = static_cast<int>(roles.size()) - 1; d >= 0; --d) {
    if (roles[d] == Role::Unknown)
      unknown.push_back(d);
    else if (roles[d] == Role::Time)
      map.Time = d;
    else if (roles[d] == Role::Component)
      map.Component = d;
    else if (roles[d] == Role::Points)
      return {};
    else if (roles[d] != Role::Extra && map.Axes[static_cast<int>(roles[d])] < 0)
      map.Axes[static_cast<int>(roles[d])] = d;
  }
  auto next = unknown.begin();
  for (int& axis : map.Axes)
    if (axis < 0 && next != unknown.end())
      axis = *next++;
  if (map.Time < 0 && next != unknown.end())
    map.Time = unknown.back();
  return map;
}

} // namespace sluice
