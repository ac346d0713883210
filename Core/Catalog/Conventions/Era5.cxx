// A download of ERA5 that reaches into the last months has the final data and the early release
// along a dimension `expver`. Each value is in one of the two, and a fill value in the other.
// ECMWF's model levels, as CDO converts them from GRIB, have a name of their own for the formula.

#include "Core/Catalog/Conventions/Conventions.h"
#include "Core/Formats/Dimensions.h"

namespace sluice {

void RewriteEra5(FileHeader& file) {
  for (Variable& variable : file.Variables)
    if (variable.Shape.size() > 2 && variable.PlaceOf("expver") >= 0)
      variable.Attrs.Set(MergedAttribute, "expver");
  for (Variable& levels : file.Variables) {
    const std::string standard = levels.Attrs.TextOf("standard_name");
    if (standard == "hybrid_sigma_pressure" ||
        (standard.empty() &&
         levels.Attrs.TextOf("long_name") == "hybrid level at layer midpoints")) {
      const std::string terms = levels.Attrs.TextOf("formula_terms");
      levels.Attrs.Set(FormulaAttribute, "atmosphere_hybrid_sigma_pressure_coordinate " +
                                             (terms.empty() ? "ap: hyam b: hybm ps: aps" : terms));
    }
  }
}

} // namespace sluice
