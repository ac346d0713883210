// FESOM 2 has its triangles, and the number of interfaces in each column, in fesom.mesh.diag.nc.
// Scalars are on nodes, velocities on faces, and levels are depths.

#include "Core/Catalog/Conventions/Conventions.h"
#include "Core/Formats/Dimensions.h"

namespace sluice {

void RewriteFesom(FileHeader& file) {
  const std::map<std::string, Index> sizes = DimensionsOf(file);
  if (sizes.count("nod2") + sizes.count("nod_n") + (sizes.count("elem") & sizes.count("nz1")) == 0)
    return;
  // Older files have both coordinates in one variable.
  const bool apart = file.Find("lon") && file.Find("lat");
  if (!apart) {
    SetForEach(file, {"nodes"}, "standard_name", "longitude");
    SetForEach(file, {"nodes"}, "units", "radians");
  }
  for (const char* faces : {"elem", "elements", "face_nodes"})
    if (file.Find(faces) && file.Find(faces)->Shape.size() == 2)
      AddTopology(file, apart ? "lon" : "nodes", apart ? "lat" : "nodes", faces,
                  sizes.count("elem") > 0 ? "elem" : "elem_n");
  SetForEach(file, {"nlevels", "nlevels_nod2D"}, "standard_name",
             "model_level_number_at_sea_floor");
  SetForEach(file, {"nlevels", "nlevels_nod2D"}, MeasureAttribute, "interfaces");
  SetForEach(file,
             {"nod_area", "elem_area", "nod_part", "elem_part", "nod_in_elem2D_num",
              "zbar_e_bottom", "zbar_n_bottom"},
             "coverage_content_type", "referenceInformation");
  MaskAlong(file, "nod2", "nlevels_nod2D");
  MaskAlong(file, "elem", "nlevels");
  for (const char* name : {"nz", "nz1"})
    if (Variable* depths = file.Find(name); depths && depths->Shape.size() == 1) {
      // Versions differ in the sign.
      for (double& depth : depths->Values)
        depth = std::abs(depth);
      depths->Attrs.Set("positive", "down");
      depths->Attrs.Set("units", "m");
    }
}

} // namespace sluice
