// MITgcm writes 0 on land. The open fractions of cells and faces, or masks made of them, tell
// where that is.

#include "Core/Catalog/Conventions/Conventions.h"

namespace sluice {

void RewriteMitgcm(FileHeader& file) {
  const std::map<std::string, Index> sizes = DimensionsOf(file);
  bool mitgcm =
      file.Attrs.Find("MITgcm_version") ||
      (sizes.count("X") > 0 && sizes.count("T") > 0 && (file.Find("Temp") || file.Find("Eta")));
  for (const char* name : {"hFacC", "HFacC", "maskC", "THETA", "ETAN"})
    mitgcm = mitgcm || file.Find(name);
  for (const char* name : {"XC", "XG", "Xp1", "i_g"})
    mitgcm = mitgcm || sizes.count(name) > 0;
  for (Variable& variable : file.Variables) {
    if (!mitgcm || variable.Shape.size() < 2)
      continue;
    const auto has = [&](std::initializer_list<std::string_view> names) {
      return AnyOf(variable.Dimensions,
                   [&](const std::string& each) { return IsOneOf(each, names); });
    };
    variable.HalfCells = {has({"XG", "Xp1", "i_g"}) ? -1 : 0, has({"YG", "Yp1", "j_g"}) ? -1 : 0};
    const std::string name = Lower(variable.Name);
    const std::string face = variable.HalfCells[0] == variable.HalfCells[1] ? ""
                             : variable.HalfCells[0] != 0                   ? "hFacW HFacW maskW "
                                                                            : "hFacS HFacS maskS ";
    if (IsOneOf(name, {"hfacc", "hfacw", "hfacs", "maskc", "maskw", "masks"}))
      MarkAsSeaMask(variable);
    else if (IsOneOf(name, {"dxc", "dyc", "dxg", "dyg", "dxf", "dyf", "dxv", "dyu", "ra", "raw",
                            "ras", "raz", "depth", "cs", "sn", "anglecs", "anglesn"}))
      MarkAsMetric(variable);
    else
      AppendNames(variable, "ancillary_variables", face + "hFacC HFacC maskC");
  }
}

} // namespace sluice
