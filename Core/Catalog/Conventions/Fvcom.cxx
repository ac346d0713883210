// FVCOM has triangles in `nv`, scalars on nodes and velocities on faces. Its sigma may differ from
// column to column, and runs from the surface down.

#include "Core/Catalog/Conventions/Conventions.h"
#include "Core/Catalog/FileTimes.h"
#include "Core/Formats/Dimensions.h"

namespace sluice {
namespace {

/// Days in single precision are up to minutes off, and the texts are exact.
void RefineTimes(FileHeader& file) {
  Variable* time = file.Find("time");
  const Variable* dates = file.Find("Times");
  const auto calendar = time ? CalendarOf(file, *time) : std::nullopt;
  const auto units =
      calendar ? TimeUnits::Parse(time->Attrs.TextOf("units"), *calendar) : std::nullopt;
  if (!units || !dates || time->Type != NumberType::Float32 ||
      dates->Texts.size() != time->Values.size())
    return;
  time->Type = NumberType::Float64;
  for (std::size_t step = 0; step < time->Values.size(); ++step)
    if (const std::optional<Instant> exact = ParseDate(dates->Texts[step], *calendar))
      time->Values[step] = units->ValueOf(*exact);
}

} // namespace

void RewriteFvcom(FileHeader& file) {
  const std::map<std::string, Index> sizes = DimensionsOf(file);
  const Variable* faces = file.Find("nv");
  if (!(faces && faces->PlaceOf("nele") >= 0) && sizes.count("siglay") == 0 &&
      !StartsWith(file.Attrs.TextOf("source"), "FVCOM"))
    return;
  // A run on a plane has longitudes too, but they may be all 0.
  const bool onPlane =
      file.Find("x") && (file.Attrs.TextOf("CoordinateSystem") == "Cartesian" || !file.Find("lon"));
  AddTopology(file, onPlane ? "x" : "lon", onPlane ? "y" : "lat", "nv", "nele");
  SetForEach(file, {"siglay", "siglev"}, MeasureAttribute, "sigma");
  SetForEach(file, {"zeta"}, MeasureAttribute, "surface");
  SetForEach(file, {"h"}, MeasureAttribute, "floor depth");
  SetForEach(file,
             {"siglay", "siglev", "siglay_center", "siglev_center", "h_center", "x", "y", "xc",
              "yc", "art1", "art2", "ntsn", "ntve"},
             "coverage_content_type", "referenceInformation");
  SetForEach(file, {"wet_nodes", "wet_cells"}, "standard_name", "sea_binary_mask");
  SetForEach(file, {"wet_nodes_prev_int", "wet_cells_prev_int", "wet_cells_prev_ext"},
             "standard_name", "area_type");
  SetForEach(file, {"ww"}, "standard_name", "upward_sea_water_velocity");
  MaskAlong(file, "node", "wet_nodes");
  MaskAlong(file, "nele", "wet_cells");
  for (const char* name : {"siglay", "siglev"})
    if (Variable* sigma = file.Find(name); sigma && sigma->Shape.size() == 1) {
      if (sigma->Attrs.TextOf("standard_name") == "model_level_number")
        continue;
      sigma->Attrs.Set("standard_name", "ocean_sigma_coordinate");
      sigma->Attrs.Set("formula_terms", Text("sigma: ", name, " eta: zeta depth: h"));
    } else {
      NumberLevels(file, name, "down", name == std::string("siglay") ? 1 : 0.5);
    }
  RefineTimes(file);
}

} // namespace sluice
