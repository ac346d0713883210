// WRF: dimensions with no coordinates, and dates as text.

#include "Core/Base/Error.h"
#include "Core/Catalog/Conventions/Conventions.h"
#include "Core/Catalog/FileTimes.h"
#include "Core/Formats/Dimensions.h"

namespace sluice {
namespace {

/// XTIME is single precision, and starts anew with each restart. The text is exact.
void MendWrfTimes(FileHeader& file, const Variable& texts) {
  for (Variable& time : file.Variables) {
    const auto calendar =
        time.Dimensions == std::vector{texts.Dimensions[0]} ? CalendarOf(file, time) : std::nullopt;
    const auto units =
        calendar ? TimeUnits::Parse(time.Attrs.TextOf("units"), *calendar) : std::nullopt;
    std::vector<double> values;
    for (const std::string& text : units ? texts.Texts : std::vector<std::string>())
      if (const std::optional<Instant> instant = ParseDate(text, *calendar))
        values.push_back(units->ValueOf(*instant));
      else if (Trim(text).empty())
        values.push_back(NAN);
    if (units && values.size() == time.Values.size()) {
      time.Values = std::move(values);
      time.Type = NumberType::Float64;
    }
  }
}

} // namespace

void RewriteWrf(FileHeader& file) {
  bool wrf = false;
  for (const auto& dimension : DimensionsOf(file))
    for (const auto& [name, axis, patch] :
         {std::array{"west_east", "X", "WEST-EAST"}, std::array{"south_north", "Y", "SOUTH-NORTH"},
          std::array{"bottom_top", "Z", "BOTTOM-TOP"}})
      if (StartsWith(WithoutGroups(dimension.first), name)) {
        wrf = true;
        // One process's own file says where it lies in the whole grid.
        const double first = file.Attrs.NumberOf(Text(patch, "_PATCH_START_UNSTAG")).value_or(1);
        SetAxis(file, dimension.first, axis,
                *axis != 'Z' && std::abs(first) < LongestAxis ? static_cast<Index>(first) - 1 : 0);
      }
  for (Variable& levels : file.Variables)
    if (wrf && levels.Attrs.TextOf("axis") == "Z" && StartsWith(levels.BaseName(), "bottom_top")) {
      levels.Attrs.Set(FormulaAttribute, "atmosphere_geopotential ph: PH phb: PHB");
      levels.Attrs.Set(AssumedAttribute, file.Find("PH") || file.Find("PHB") ? "some" : "all");
    }
  if (const Variable* texts = file.Find("Times"); texts && !texts->Texts.empty())
    MendWrfTimes(file, *texts);
  for (Variable& variable : file.Variables)
    if (wrf && (StartsWith(variable.Name, "MAPFAC") ||
                IsOneOf(variable.Name, {"SINALPHA", "COSALPHA", "MF_VX_INV", "LANDMASK", "XLAND"})))
      MarkAsMetric(variable);
}

} // namespace sluice
