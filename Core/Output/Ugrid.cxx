#include "Core/Output/Ugrid.h"

#include "Core/Formats/Formats.h"

namespace sluice {
namespace {

const char* LocationOf(bool onCells) {
  return onCells ? "face" : "node";
}

std::string CoordinatesOf(bool onCells) {
  return Text("mesh_", LocationOf(onCells), "_x mesh_", LocationOf(onCells), "_y");
}

void AddPlaces(const FaceMesh& mesh, bool onCells, std::vector<Variable>& variables) {
  for (const int a : {0, 1}) {
    Variable& variable = variables.emplace_back(Variable{Words(CoordinatesOf(onCells))[a],
                                                         {LocationOf(onCells)},
                                                         {mesh.CountOf(onCells)},
                                                         NumberType::Float64});
    for (Index place = 0; place < mesh.CountOf(onCells); ++place)
      variable.Values.push_back(mesh.PlaceOf(onCells, place)[a]);
    variable.Attrs.Set("standard_name", mesh.Geographic
                                            ? std::array{"longitude", "latitude"}[a]
                                            : Text("projection_", "xy"[a], "_coordinate"));
    if (!mesh.Units.empty())
      variable.Attrs.Set("units", mesh.Geographic ? std::array{"degrees_east", "degrees_north"}[a]
                                                  : mesh.Units);
  }
}

Variable ConnectivityOf(const FaceMesh& mesh) {
  Index width = 3;
  for (Index face = 0; face < mesh.FaceCount(); ++face)
    width = std::max(width, mesh.CornersOf(face).Count());
  Variable faces{
      "mesh_face_nodes", {"face", "max_face_nodes"}, {mesh.FaceCount(), width}, NumberType::Int32};
  faces.Values.resize(faces.Count(), -1);
  for (Index face = 0; face < mesh.FaceCount(); ++face)
    std::copy(mesh.CornersOf(face).begin(), mesh.CornersOf(face).end(),
              &faces.Values[face * width]);
  faces.Attrs.Set("cf_role", "face_node_connectivity");
  faces.Attrs.Items["start_index"] = {NumberType::Int32, "", {0}};
  faces.Attrs.Items["_FillValue"] = {NumberType::Int32, "", {-1}};
  return faces;
}

} // namespace

void AddUgridMesh(const DataSet& data, CfAxes& axes, CfLayout& layout) {
  const FaceMesh& mesh = *data.Grid.Mesh;
  std::vector<Variable>& variables = layout.Header.Variables;
  Variable topology{"mesh", {}, {}, NumberType::Int32};
  topology.Values = {0};
  topology.Attrs.Set("cf_role", "mesh_topology");
  topology.Attrs.Items["topology_dimension"] = {NumberType::Int32, "", {2}};
  topology.Attrs.Set("node_coordinates", CoordinatesOf(false));
  topology.Attrs.Set("face_coordinates", CoordinatesOf(true));
  topology.Attrs.Set("face_node_connectivity", "mesh_face_nodes");
  topology.Attrs.Set("face_dimension", "face");
  variables.push_back(std::move(topology));
  variables.push_back(ConnectivityOf(mesh));
  for (const bool onCells : {false, true}) {
    AddPlaces(mesh, onCells, variables);
    axes.Dimensions[onCells].emplace_back(LocationOf(onCells));
    axes.Shapes[onCells].push_back(mesh.CountOf(onCells));
  }
  if (data.Grid.Figure.MeanRadius() != EarthRadius)
    layout.Header.Attrs.Set("earth_radius", std::vector{data.Grid.Figure.MeanRadius()});
  axes.Mapped = false;
  layout.Present[0] = true;
}

void DescribeOnMesh(const DataSet& data, const ArrayDescriptor& array, Variable& variable) {
  if (array.Name == HeightName) {
    const TrueHeights& heights = data.Grid.Heights.value();
    variable.Name = heights.Pressure ? "level_pressure" : "level_height";
    variable.Attrs.Set("standard_name",
                       heights.Pressure ? "air_pressure" : "height_above_mean_sea_level");
    variable.Attrs.Set("units", heights.Units);
    variable.Attrs.Set("levels", heights.AreInterfaces ? "interfaces" : "layers");
    variable.Attrs.Set("coverage_content_type", "coordinate");
  }
  variable.Attrs.Set("mesh", "mesh");
  variable.Attrs.Set("location", LocationOf(array.OnCells));
  variable.Attrs.Set("coordinates", CoordinatesOf(array.OnCells));
}

void AddWetFaces(const Provenance& provenance, FileHeader& header) {
  const DataSet& data = *provenance.Source;
  if (!data.Wet || !provenance.OnSourceClock || !provenance.Pooled.empty() ||
      header.Find(WetFacesName))
    return;
  Variable wet{WetFacesName, {LocationOf(true)}, {data.Grid.Mesh->FaceCount()}, NumberType::Int32};
  if (!provenance.Times.empty()) {
    wet.Dimensions.insert(wet.Dimensions.begin(), header.UnlimitedDimensions.at(0));
    wet.Shape.insert(wet.Shape.begin(), static_cast<Index>(provenance.Times.size()));
  }
  wet.Attrs.Set("standard_name", "sea_binary_mask");
  DescribeOnMesh(data, {WetFacesName, true}, wet);
  header.Variables.push_back(std::move(wet));
}

std::vector<double> WetFacesAt(const Provenance& provenance, Index step) {
  const DataSet& data = *provenance.Source;
  const Mask& mask = data.Wet.value().Masks.at(0);
  std::vector<double> wet(data.Grid.Mesh->FaceCount(), 1);
  for (const Slice& slice : data.SlicesOf(
           mask, provenance.Times.empty() ? 0 : provenance.SourceStepsOf(step).at(0).Step)) {
    Indices start = slice.Start;
    Indices count(start.size(), 1);
    start[slice.Dimension[0]] = 0;
    count[slice.Dimension[0]] = static_cast<Index>(wet.size());
    wet = ReadNumbers(*slice.File, *slice.Source, start, count);
    for (double& value : wet)
      value = !slice.Decode.IsMarked(value) &&
                      (mask.Meaning == Mask::Rule::OneOnLand
                           ? slice.Decode.Unpack(value) <= 0.5
                           : std::abs(slice.Decode.Unpack(value)) > mask.Tolerance)
                  ? 1
                  : 0;
  }
  return wet;
}

DataArray StoredHeightsOf(const Geometry& grid, const DataArray& heights) {
  const DataArray stored = DataArray::New({heights.Name}, heights.Tuples);
  const double factor = (grid.Heights->Pressure ? -1 : 1) / grid.Axes[2].Scale;
  // The middle of a layer, if it has the heights of both its faces.
  const auto* from = heights.Data<double>();
  for (Index i = 0; i < stored.Tuples; ++i, from += heights.Components)
    stored.Data<double>()[i] = factor * (from[0] + from[heights.Components - 1]) / 2;
  return stored;
}

} // namespace sluice
