// ICON's variables are on triangles. Its grid file has their nodes, and its own levels only count,
// from the top down.

#include "Core/Catalog/Conventions/Conventions.h"
#include "Core/Formats/Dimensions.h"

namespace sluice {

void RewriteIcon(FileHeader& file) {
  if (const Variable* faces = file.Find("vertex_of_cell"); faces && faces->Shape.size() == 2)
    if (Variable* topology = AddTopology(file, "vlon", "vlat", "vertex_of_cell", "cell"))
      topology->Attrs.Set("face_coordinates", "clon clat");
  if (!file.Attrs.Find("uuidOfHGrid") && DimensionsOf(file).count("ncells") == 0)
    return;
  SetForEach(file, {"z_mc", "z_ifc"}, MeasureAttribute, "height");
  std::map<std::string, Index> counted;
  for (const Variable& variable : file.Variables)
    if (variable.Shape.size() == 1 && variable.Attrs.TextOf("long_name") == "generalized_height" &&
        !variable.Values.empty())
      counted[variable.Name] = variable.Count();
  for (const auto& [name, size] : counted) {
    const bool halves =
        AnyOf(counted, [&size = size](const auto& other) { return other.second + 1 == size; }) ||
        AnyOf(file.Variables, [&name = name](const Variable& each) {
          return IsOneOf(each.Name, {"w", "z_ifc", "tke"}) && each.PlaceOf(name) >= 0;
        });
    const std::vector<double> numbers = file.Find(name)->Values;
    NumberLevels(file, name, "down");
    std::transform(numbers.begin(), numbers.end(), file.Find(name)->Values.begin(),
                   [&](double number) { return number - (halves ? 0.5 : 0); });
  }
}

} // namespace sluice
