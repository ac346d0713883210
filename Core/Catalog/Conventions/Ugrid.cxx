// UGRID says how faces are made of nodes, and little of levels. CF alone gives each face of a mesh
// its own corners, as the bounds of its coordinates.

#include "Core/Catalog/Conventions/Conventions.h"
#include "Core/Catalog/MeshFiles.h"
#include "Core/Formats/Dimensions.h"
#include "Core/Formats/Formats.h"

#include <numeric>

namespace sluice {
namespace {

void AddTopologyOfBounds(FileHeader& file) {
  std::map<std::string, std::array<std::string, 2>> byDimension;
  for (const Variable& variable : file.Variables)
    if (const Variable* bounds = file.Resolve(variable.Attrs.TextOf("bounds"), variable);
        bounds && variable.Shape.size() == 1 && bounds->Shape.size() == 2 && bounds->Shape[1] > 2)
      if (const Role role = RoleOfVariable(variable); role <= Role::Y)
        byDimension[variable.Dimensions[0]][role == Role::Y] = variable.Name;
  for (const auto& [dimension, names] : byDimension)
    if (!IsIn("", names)) {
      Variable& topology = file.Variables.emplace_back(
          Variable{byDimension.size() > 1 ? "(" + dimension + ")" : "(mesh)"});
      topology.Stored.Invented = true;
      topology.Attrs.Set("cf_role", "mesh_topology");
      topology.Attrs.Set("face_coordinates", Join(names, " "));
    }
}

void AddSample(const FileHeader& file, Variable& topology) {
  const Variable* faces = file.Resolve(topology.Attrs.TextOf("face_node_connectivity"), topology);
  if (!faces || faces->Shape.size() != 2 || faces->Count() == 0 || !IsNumeric(faces->Type))
    return;
  const bool byRows = faces->Shape[0] > faces->Shape[1];
  std::vector<Index> start(2);
  std::vector<Index> count(2, 1);
  start[!byRows] = faces->Shape[!byRows] / 2;
  count[!byRows] = std::min<Index>(8, faces->Shape[!byRows] - start[!byRows]);
  std::vector<double> nodes = ReadNumbers(file, *faces, start, count);
  const double first = nodes[0];
  for (double& node : nodes)
    node = std::isfinite(node - first) ? node - first : 0;
  for (const std::string& name : Words(topology.Attrs.TextOf("node_coordinates")))
    if (const Variable* along = file.Resolve(name, topology);
        along && along->Shape.size() == 1 && IsNumeric(along->Type)) {
      const Index middle = along->Shape[0] / 2;
      for (const double place :
           ReadNumbers(file, *along, {middle}, {std::min<Index>(8, along->Shape[0] - middle)}))
        nodes.push_back(std::isfinite(place) ? place : 0);
    }
  topology.Attrs.Set(SampleAttribute, nodes);
}

/// D-Flow lists the heights between its layers apart, and not as their bounds.
void AddLayerBounds(FileHeader& file) {
  std::vector<Variable> added;
  const auto isList = [](const Variable& each) {
    return each.Shape.size() == 1 && each.Values.size() > 1 &&
           each.Attrs.TextOf("standard_name") == "altitude";
  };
  for (Variable& layers : file.Variables)
    for (const Variable& faces : file.Variables)
      if (isList(layers) && isList(faces) && faces.Count() == layers.Count() + 1 &&
          !layers.Attrs.Find("bounds")) {
        Variable& bounds = added.emplace_back(Variable{layers.Name + "_bnds",
                                                       {layers.Dimensions[0], "bnds"},
                                                       {layers.Count(), 2},
                                                       NumberType::Float64});
        bounds.Stored.Invented = true;
        for (Index end = 1; end <= bounds.Count(); ++end)
          bounds.Values.push_back(faces.Values[end / 2]);
        layers.Attrs.Set("bounds", bounds.Name);
      }
  file.Variables.insert(file.Variables.end(), added.begin(), added.end());
}

/// A list of heights, or of a formula's levels, is the coordinate of its dimension.
void DescribeLevels(FileHeader& file) {
  for (Variable& variable : file.Variables) {
    const std::string standard = variable.Attrs.TextOf("standard_name");
    const bool isHeight = IsOneOf(standard, {"altitude", "height_above_mean_sea_level",
                                             "geometric_height_at_full_level_center",
                                             "geometric_height_at_half_level_center"});
    if (isHeight && variable.Shape.size() > 1)
      variable.Attrs.SetDefault(MeasureAttribute, variable.Attrs.TextOf("levels") == "interfaces"
                                                      ? "level height"
                                                      : "height");
    else if (variable.Shape.size() == 1 && variable.Values.empty() && variable.Count() < 10'000 &&
             IsNumeric(variable.Type) && !variable.Attrs.Find("location") &&
             (isHeight || variable.Attrs.Find("formula_terms")) &&
             DescribeDimension(file, variable.Dimensions[0]).Role != Role::Points) {
      variable.Values = ReadNumbers(file, variable, {0}, variable.Shape);
      variable.Attrs.SetDefault("axis", "Z");
    }
  }
  AddLayerBounds(file);
}

} // namespace

Variable* AddTopology(FileHeader& file, const std::string& x, const std::string& y,
                      const std::string& faces, const std::string& faceDimension) {
  if (!file.Find(x) || !file.Find(y) || !file.Find(faces))
    return nullptr;
  // Some name parts that they lack, or coordinates that are all 0.
  for (Variable& variable : file.Variables)
    if (variable.Attrs.TextOf("cf_role") == "mesh_topology")
      variable.Attrs.Set("cf_role", "replaced");
  file.Find(faces)->Attrs.Set("start_index", std::vector{1.0});
  Variable& topology = file.Variables.emplace_back(Variable{"(mesh)"});
  topology.Stored.Invented = true;
  topology.Attrs.Set("cf_role", "mesh_topology");
  topology.Attrs.Set("node_coordinates", x + " " + y);
  topology.Attrs.Set("face_node_connectivity", faces);
  topology.Attrs.Set("face_dimension", faceDimension);
  return &topology;
}

void NumberLevels(FileHeader& file, const std::string& dimension, const char* positive,
                  double first) {
  const std::map<std::string, Index> sizes = DimensionsOf(file);
  if (sizes.count(dimension) == 0 || sizes.at(dimension) > 10'000)
    return;
  Variable* own = file.Find(dimension);
  Variable& levels =
      own && own->Shape.size() == 1
          ? *own
          : *file.Variables.insert(file.Variables.begin(),
                                   {dimension + " index", {dimension}, {sizes.at(dimension)}});
  levels.Type = NumberType::Float64;
  levels.Stored.Invented = true;
  levels.Values.resize(levels.Shape[0]);
  std::iota(levels.Values.begin(), levels.Values.end(), first);
  levels.Attrs = {};
  levels.Attrs.Set("axis", "Z");
  levels.Attrs.Set("positive", positive);
  levels.Attrs.Set("standard_name", "model_level_number");
  levels.Attrs.Set(FirstIndexAttribute, std::vector{first});
  levels.Attrs.Set(FormulaAttribute, "mesh");
}

void NormalizeUgrid(FileHeader& file) {
  if (Meshes::TopologiesOf(file).empty())
    AddTopologyOfBounds(file);
  const std::vector<const Variable*> topologies = Meshes::TopologiesOf(file);
  for (const Variable* topology : topologies)
    AddSample(file, *file.Find(topology->Name));
  if (!topologies.empty() || AnyOf(file.Variables, [](const Variable& each) {
        return each.Attrs.Find("mesh") || each.Attrs.Find("CDI_grid_type");
      }))
    DescribeLevels(file);
}

} // namespace sluice
