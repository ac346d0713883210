// SCHISM's levels are interfaces, from the floor up, with their heights in a variable. Since
// version 5.10 each variable with levels has a file of its own, and out2d has the mesh.

#include "Core/Catalog/Conventions/Conventions.h"
#include "Core/Formats/Dimensions.h"

namespace sluice {

void RewriteSchism(FileHeader& file) {
  if (DimensionsOf(file).count("nSCHISM_hgrid_node") +
          DimensionsOf(file).count("nSCHISM_hgrid_face") ==
      0)
    return;
  // Its own formula, where it has one, does not hold on most vertical grids.
  SetForEach(file, {"sigma"}, "formula_terms", "");
  SetForEach(file, {"zcor", "zCoordinates"}, MeasureAttribute, "level height");
  SetForEach(file, {"hvel"}, "standard_name", "sea_water_velocity");
  SetForEach(file, {"vertical_velocity", "verticalVelocity"}, "standard_name",
             "upward_sea_water_velocity");
  SetForEach(file,
             {"hvel", "dahv", "vertical_velocity", "horizontalVelX", "horizontalVelY",
              "verticalVelocity", "depthAverageVelX", "depthAverageVelY"},
             "units", "m s-1");
  SetForEach(file, {"diffusivity", "viscosity"}, "units", "m2 s-1");
  SetForEach(file, {"wetdry_node", "wetdry_elem", "dryFlagNode", "dryFlagElement"}, "standard_name",
             "land_binary_mask");
  MaskAlong(file, "nSCHISM_hgrid_node", "wetdry_node dryFlagNode");
  MaskAlong(file, "nSCHISM_hgrid_face", "wetdry_elem dryFlagElement");
  for (Variable& variable : file.Variables)
    if (variable.Attrs.TextOf("data_vertical_center") == "half" && variable.Shape.size() > 2) {
      variable.Attrs.Set("cf_role", "between levels");
      file.Notes.push_back(
          Text(file.Name, ": ", variable.Name, " lies between the levels, and is left out."));
    }
  AddTopology(file, "SCHISM_hgrid_node_x", "SCHISM_hgrid_node_y", "SCHISM_hgrid_face_nodes",
              "nSCHISM_hgrid_face");
  NumberLevels(file, "nSCHISM_vgrid_layers", "up");
}

} // namespace sluice
