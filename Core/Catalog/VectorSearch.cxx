#include "Core/Catalog/VectorSearch.h"

#include "Core/Base/Strings.h"
#include "Core/Model/Units.h"

#include <cctype>

namespace sluice {
namespace {

using Triple = std::array<std::string, 3>;
using Key = std::string Quantity::*;

/// The names that `name` would have along x, y and z, for each way to read it as an x component.
std::vector<Triple> Spellings(const std::string& name, const std::vector<Triple>& axisMarkers) {
  std::vector<Triple> markers{{"u", "v", "w"},
                              {"U", "V", "W"},
                              {"x", "y", "z"},
                              {"X", "Y", "Z"},
                              {"eastward", "northward", "upward"},
                              {"east", "north", "up"},
                              {"zonal", "meridional", "vertical"},
                              {"Zonal", "Meridional", "Vertical"}};
  markers.insert(markers.end(), axisMarkers.begin(), axisMarkers.end());
  const auto isLetter = [&](std::size_t at) {
    return at < name.size() && std::isalpha(static_cast<unsigned char>(name[at]));
  };
  std::vector<Triple> spellings;
  for (const Triple& marker : markers)
    for (auto at = name.find(marker[0]); at != std::string::npos;
         at = name.find(marker[0], at + 1)) {
      if (marker[0].size() == 1 && isLetter(at - 1) && isLetter(at + 1))
        continue;
      Triple& spelling = spellings.emplace_back();
      for (int axis = 0; axis < 3; ++axis)
        spelling[axis] = std::string(name).replace(at, marker[0].size(), marker[axis]);
    }
  // A name may say it twice, as u_eastward does.
  for (std::size_t i = spellings.size(); i-- > 0;)
    for (const Triple& marker : markers)
      if (marker[0].size() > 1 && Contains(spellings[i][1], marker[0])) {
        Triple twice = spellings[i];
        for (int axis = 1; axis < 3 && Contains(twice[axis], marker[0]); ++axis)
          twice[axis].replace(twice[axis].find(marker[0]), marker[0].size(), marker[axis]);
        spellings.push_back(twice);
      }
  return spellings;
}

/// On a grid with a radius, components are named for its axes, as B_R, B_phi and B_Z are.
std::vector<Triple> AxisMarkers(const std::array<Axis, 3>& axes) {
  std::vector<Triple> markers;
  if (!AnyOf(axes, std::mem_fn(&Axis::IsRadius)))
    return markers;
  // An axisymmetric grid lacks the angle, and its vector need not.
  for (const char* angle : {"phi", "theta", "t", "p"})
    for (const int capitals : {0, 1, 2}) {
      Triple& marker = markers.emplace_back();
      for (int a = 0; a < 3; ++a) {
        marker[a] = axes[a].Name.empty() ? angle
                    : axes[a].IsRadius() ? "r"
                                         : Lower(WithoutGroups(axes[a].Name));
        if (capitals == 2 || (capitals == 1 && marker[a].size() == 1))
          std::transform(marker[a].begin(), marker[a].end(), marker[a].begin(),
                         [](unsigned char c) { return std::toupper(c); });
      }
    }
  return markers;
}

/// Standard names repeat from group to group, so a match on one must be in `beside`'s group.
std::string Lookup(const std::vector<Quantity>& variables, Key key, const std::string& value,
                   const Quantity& beside) {
  for (const Quantity& variable : variables)
    if (variable.*key == value &&
        (key == &Quantity::Name || GroupsIn(variable.Name) == GroupsIn(beside.Name)))
      return variable.Name;
  return "";
}

/// A vertical velocity whose name does not follow that of `u`, if one is likeliest.
std::string FindVertical(const std::vector<Quantity>& variables, const Quantity& u, const Axis& z) {
  std::map<int, std::vector<std::string>> found;
  for (const Quantity& variable : variables) {
    const std::string& standard = variable.StandardName;
    const bool pressure = UnitFactor(variable.Units, "Pa/s").has_value();
    const bool named =
        IsOneOf(standard, {"upward_air_velocity", "upward_sea_water_velocity",
                           "downward_air_velocity", "lagrangian_tendency_of_air_pressure"});
    const bool usual = z.Size() > 1 && UnitFactor(u.Units, "m/s") &&
                       UnitFactor(variable.Units, "m/s") &&
                       IsOneOf(Lower(WithoutGroups(variable.Name)),
                               {"w", "wo", "wa", "wt", "ww", "wvel", "wwnd", "dzdt", "w_vel"});
    if (GroupsIn(variable.Name) == GroupsIn(u.Name) &&
        (named || (standard.empty() && (pressure || usual))))
      found[(pressure == (z.Kind == AxisKind::Pressure) ? 2 : 0) + (named ? 1 : 0)].push_back(
          variable.Name);
  }
  return !found.empty() && found.rbegin()->second.size() == 1 ? found.rbegin()->second[0] : "";
}

/// Models name the lengths, masks and places of their grids in pairs too.
bool SeemsMetric(const Quantity& variable) {
  const std::string name = Lower(WithoutGroups(variable.Name));
  const std::string both = name + " " + variable.StandardName;
  const auto has = [&](const char* part) { return Contains(both, part); };
  const bool distance = UnitFactor(variable.Units, "m") && !has("disp");
  return !UnitFactor(variable.Units, "m/s") &&
         (distance || has("mask") || has("mapfac") || has("spacing") || has("cell_") ||
          has("coord") || has("lon") || has("lat_") || StartsWith(name, "xlat") || has("grid") ||
          IsOneOf(name, {"dx", "dxt", "dxu", "ulat"}) ||
          (name == "x" &&
           (GroupsIn(variable.Name).empty() || Contains(Lower(variable.Name), "grid") ||
            Contains(Lower(variable.Name), "coord"))));
}

int Score(const Quantity& u, const Triple& components) {
  const std::string name = Lower(WithoutGroups(u.Name));
  const bool speed = UnitFactor(u.Units, "m/s").has_value();
  const bool usual =
      IsOneOf(name, {"u", "uo", "ua", "uvel", "uwnd", "vx", "ux", "velx", "water_u", "u-vel"}) ||
      StartsWith(name, "vel");
  const bool standard = IsOneOf(
      u.StandardName, {"eastward_wind", "x_wind", "eastward_sea_water_velocity",
                       "sea_water_x_velocity", "x_sea_water_velocity", "eastward_water_velocity"});
  return 1 + (standard ? 16 : 0) + (usual ? 16 : 0) + (speed ? 8 : 0) +
         (components[2].empty() ? 0 : 4) + (GroupsIn(u.Name).empty() ? 2 : 0);
}

} // namespace

VectorGuess FindVector(const std::vector<Quantity>& variables, const std::array<Axis, 3>& axes) {
  const std::vector<Triple> axisMarkers = AxisMarkers(axes);
  VectorGuess best;
  for (const Quantity& u : variables)
    for (const Key key : {&Quantity::Name, &Quantity::StandardName})
      for (const Triple& spelling : Spellings(u.*key, axisMarkers)) {
        Triple components{u.Name, Lookup(variables, key, spelling[1], u),
                          Lookup(variables, key, spelling[2], u)};
        if ((components[1].empty() && components[2].empty()) || SeemsMetric(u))
          continue;
        if (components[2].empty())
          components[2] = FindVertical(variables, u, axes[2]);
        // Without its y component it is a vector only in a vertical section; the caller knows.
        const int score = components[1].empty() ? 1 : 1 + Score(u, components);
        if (score > best.Score)
          best = {components, score};
      }
  return best;
}

} // namespace sluice
