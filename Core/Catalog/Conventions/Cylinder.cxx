// Fusion and CFD codes store R, phi and Z in any order, and name no axes.

#include "Core/Catalog/Conventions/Conventions.h"
#include "Core/Formats/Dimensions.h"

namespace sluice {

void RewriteCylinder(FileHeader& file) {
  std::vector<std::string> radii;
  std::vector<std::string> angles;
  std::vector<std::string> heights;
  for (const auto& [name, along] : ListsOf(file))
    if (const Variable* coordinate = file.Find(name);
        coordinate && coordinate->Shape.size() == 1 && AngleOf(*coordinate) == AxisKind::Plain) {
      const Axis axis{name, coordinate->Attrs.TextOf("units")};
      if (axis.IsRadius() || axis.IsAngle())
        (axis.IsRadius() ? radii : angles).push_back(name);
      else if (Lower(WithoutGroups(name)) == "z")
        heights.push_back(name);
    }
  if (radii.size() != 1 || angles.size() > 1 || (angles.empty() && heights.empty()))
    return;
  SetAxis(file, radii[0], "X");
  if (!angles.empty())
    SetAxis(file, angles[0], "Y");
}

} // namespace sluice
