// ADCIRC marks the values of dry nodes in an attribute of its own. Its older files have no
// topology.

#include "Core/Catalog/Conventions/Conventions.h"
#include "Core/Formats/Dimensions.h"

namespace sluice {

void RewriteAdcirc(FileHeader& file) {
  for (Variable& variable : file.Variables)
    if (const Attribute* dry = variable.Attrs.Find("dry_Value"))
      variable.Attrs.Items.try_emplace("missing_value", *dry);
  if (const Variable* faces = file.Find("element"); faces && faces->PlaceOf("nele") == 0)
    AddTopology(file, "x", "y", "element", "nele");
}

} // namespace sluice
