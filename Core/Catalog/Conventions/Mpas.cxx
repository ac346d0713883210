// MPAS's cells are polygons, and have its variables. The ocean's levels run down, and the
// atmosphere's up.

#include "Core/Base/Error.h"
#include "Core/Catalog/Conventions/Conventions.h"
#include "Core/Formats/Dimensions.h"

namespace sluice {

void RewriteMpas(FileHeader& file) {
  if (DimensionsOf(file).count("nCells") == 0)
    return;
  const bool onPlane = StartsWith(Lower(file.Attrs.TextOf("on_a_sphere")), "no");
  if (onPlane && StartsWith(Lower(file.Attrs.TextOf("is_periodic")), "yes"))
    throw InputError(file.Name, ": the mesh is periodic in a plane, which cannot be drawn or "
                                "traced. Use ParaView's NetCDF MPAS reader.");
  SetForEach(file, {"lonVertex", "latVertex", "lonCell", "latCell"}, "units", "radians");
  SetForEach(file, {"lonVertex", "lonCell"}, "standard_name", "longitude");
  SetForEach(file, {"latVertex", "latCell"}, "standard_name", "latitude");
  SetForEach(file, {"xVertex", "yVertex"}, "units", "m");
  if (const auto radius = file.Attrs.NumberOf("sphere_radius"); radius > 1000)
    file.Attrs.Set("earth_radius", std::vector{*radius});
  if (const std::string calendar = file.Attrs.TextOf("config_calendar_type"); !calendar.empty())
    file.Attrs.SetDefault("calendar", EndsWith(calendar, "noleap") ? "noleap"
                                      : calendar == "360day"       ? "360_day"
                                                                   : "proleptic_gregorian");
  if (Variable* topology =
          AddTopology(file, onPlane ? "xVertex" : "lonVertex", onPlane ? "yVertex" : "latVertex",
                      "verticesOnCell", "nCells");
      topology) {
    topology->Attrs.Set("face_coordinates", "lonCell latCell");
    topology->Attrs.Set(CornerCountsAttribute, file.Find("nEdgesOnCell") ? "nEdgesOnCell" : "");
  }
  SetForEach(file,
             {"velocityZonal", "velocityMeridional", "uReconstructZonal", "uReconstructMeridional",
              "vertVelocityTop", "w"},
             "units", "m s-1");
  SetForEach(file, {"zMid", "zgrid", "timeMonthly_avg_zMid"}, MeasureAttribute, "height");
  SetForEach(file, {"layerThickness", "timeMonthly_avg_layerThickness"}, MeasureAttribute,
             "layer thickness");
  SetForEach(file, {"bottomDepth"}, MeasureAttribute, "floor depth");
  SetForEach(file, {"maxLevelCell"}, "standard_name", "model_level_number_at_sea_floor");
  SetForEach(file, {"vertVelocityTop", "timeMonthly_avg_vertVelocityTop"}, "standard_name",
             "upward_sea_water_velocity");
  for (Variable& variable : file.Variables)
    if (variable.Shape.size() == 1 &&
        (EndsWith(variable.Name, "Cell") || EndsWith(variable.Name, "Vertex") ||
         StartsWith(variable.Name, "indexTo")))
      MarkAsMetric(variable);
  const std::string core = file.Attrs.TextOf("core_name");
  const bool ocean =
      core.empty() ? AnyOf(file.Variables,
                           [](const Variable& each) {
                             return IsOneOf(each.Name, {"zMid", "layerThickness", "bottomDepth",
                                                        "velocityZonal", "salinity"});
                           })
                   : core == "ocean";
  if (ocean)
    MaskAlong(file, "nCells", "maxLevelCell");
  NumberLevels(file, "nVertLevels", ocean ? "down" : "up");
  NumberLevels(file, "nVertLevelsP1", ocean ? "down" : "up", 0.5);
}

} // namespace sluice
