#include "Core/Catalog/MeshFiles.h"

#include "Core/Base/Error.h"
#include "Core/Formats/Decoding.h"
#include "Core/Formats/Dimensions.h"
#include "Core/Formats/Formats.h"
#include "Core/Formats/Pieces/StoredPiece.h"

#include <boost/container_hash/hash.hpp>

#include <unordered_map>

namespace sluice {
namespace {

constexpr Index MostCorners = 64;
constexpr const char* MeshIdAttribute = "uuidOfHGrid";

/// Unpacked, with radians as degrees. `units` are those of the variable, or of the one it bounds.
std::vector<double> ReadCoordinates(const FileHeader& file, const Variable& variable,
                                    const std::string& units) {
  std::vector<double> values =
      ReadNumbers(file, variable, std::vector<Index>(variable.Shape.size()), variable.Shape);
  const Decoding decoding = Decoding::Of(variable);
  const double factor = StartsWith(Lower(units), "rad") ? 1 / RadiansPerDegree : 1;
  for (double& value : values)
    value = decoding.IsMarked(value) && value != 0 ? NAN : decoding.Unpack(value) * factor;
  return values;
}

/// Ends a face, whose corners have been appended. Some models fill it up by repeating one.
void CloseFace(FaceMesh::Lists& mesh) {
  std::vector<FaceMesh::Id>& all = mesh.Connectivity;
  const Index first = mesh.Offsets.back();
  all.erase(std::unique(all.begin() + first, all.end()), all.end());
  if (static_cast<Index>(all.size()) > first + 1 && all.back() == all[first])
    all.pop_back();
  all.resize(std::max<std::size_t>(all.size(), first + 3), all.back());
  mesh.Offsets.push_back(static_cast<Index>(all.size()));
}

/// Makes one node of the corners that differ only by rounding or by a turn of longitude.
class NodeMerger {
public:
  NodeMerger(FaceMesh::Lists& mesh, bool geographic, double tolerance)
      : Mesh(mesh), Geographic(geographic), Tolerance(tolerance) {}

  FaceMesh::Id Add(const Vector3& place) {
    const Vector3 point = Geographic ? Globe::Up(place[0], place[1]) : place;
    const auto binOf = [&](double shift) {
      Index3 bin{};
      for (int a = 0; a < 3; ++a)
        bin[a] = std::llround((point[a] + shift) / (8 * Tolerance));
      return bin;
    };
    FaceMesh::Id found = -1;
    ForEachIndex({binOf(-Tolerance), binOf(Tolerance) + Index3{1, 1, 1}}, [&](const Index3& bin) {
      if (const auto known = Bins.find(bin); known != Bins.end())
        found = known->second;
    });
    if (found >= 0)
      return found;
    Mesh.Nodes.push_back(place);
    return Bins[binOf(0)] = static_cast<FaceMesh::Id>(Mesh.Nodes.size() - 1);
  }

private:
  FaceMesh::Lists& Mesh;
  const bool Geographic;
  const double Tolerance;
  std::unordered_map<Index3, FaceMesh::Id, boost::hash<Index3>> Bins;
};

} // namespace

const Variable& MeshFile::Named(const std::string& name) const {
  const Variable* found = File->Resolve(name, Topology);
  if (!found || !IsNumeric(found->Type) || found->Shape.empty() || found->Shape.size() > 2)
    throw InputError(File->Name, ": the mesh ", Topology.Name, " needs \"", name,
                     "\", and the file has no such list of numbers. Copy it from the model's.");
  return *found;
}

MeshFile::MeshFile(HeaderRef file, const Variable& topology)
    : File(std::move(file)), Topology(topology) {
  if (HasTypes()) {
    const std::vector<double> counts = topology.Attrs.NumbersOf(MeshCountsAttribute);
    Dimensions = {"points", "cells"};
    Counts = {static_cast<Index>(counts.at(0)), static_cast<Index>(counts.at(1))};
    return;
  }
  const std::string faces = topology.Attrs.TextOf("face_node_connectivity");
  std::vector<std::string> names =
      Words(topology.Attrs.TextOf(faces.empty() ? "face_coordinates" : "node_coordinates"));
  names.resize(2);
  Coordinates = {&Named(names[0]), &Named(names[1])};
  if (AngleOf(*Coordinates[0]) == AxisKind::Latitude || RoleOfVariable(*Coordinates[0]) == Role::Y)
    std::swap(Coordinates[0], Coordinates[1]);
  Dimensions[faces.empty()] = Coordinates[0]->Dimensions.back();
  Counts[faces.empty()] = Coordinates[0]->Shape.back();
  if (!faces.empty()) {
    Connectivity = &Named(faces);
    const int named = Connectivity->PlaceOf(topology.Attrs.TextOf("face_dimension"));
    const int d =
        named >= 0 ? named : Connectivity->Shape[0] <= 4 && Connectivity->Shape.back() > 4;
    Dimensions[1] = Connectivity->Dimensions[d];
    Counts[1] = Connectivity->Shape[d];
  }
  if (Coordinates[0]->Shape != Coordinates[1]->Shape || Counts[1] == 0 ||
      std::max(Counts[0], Counts[1]) > LongestAxis)
    throw InputError(File->Name, ": the mesh ", topology.Name, " has ", Counts[1], " faces, and ",
                     Coordinates[0]->Count(), " by ", Coordinates[1]->Count(),
                     " coordinates. It needs as many along x as along y, and 1 to ", LongestAxis,
                     " nodes and faces.");
  RequireWritten(*File, std::max(Counts[0], Counts[1]), "nodes or faces of " + topology.Name);
}

bool MeshFile::IsSameAs(const MeshFile& other) const {
  const std::array ids{File->Attrs.TextOf(MeshIdAttribute),
                       other.File->Attrs.TextOf(MeshIdAttribute)};
  if (Counts[1] != other.Counts[1] || HasTypes() != other.HasTypes() ||
      (ids[0] != ids[1] && !IsIn("", ids)))
    return false;
  // Bounds may be a copy of a mesh that another file has in full.
  if (!Connectivity != !other.Connectivity)
    return true;
  const std::vector<double> own = Topology.Attrs.NumbersOf(SampleAttribute);
  const std::vector<double> its = other.Topology.Attrs.NumbersOf(SampleAttribute);
  // One may be in single precision.
  return Counts == other.Counts &&
         std::equal(own.begin(), own.end(), its.begin(), its.end(),
                    [](double a, double b) { return std::abs(a - b) <= 2e-7 * std::abs(a); });
}

FaceMesh::Lists MeshFile::ReadFaces() const {
  FaceMesh::Lists mesh;
  mesh.Nodes.resize(Counts[0]);
  for (const int a : {0, 1}) {
    const std::vector<double> values =
        ReadCoordinates(*File, *Coordinates[a], Coordinates[a]->Attrs.TextOf("units"));
    // One variable may have both, as two rows.
    const Index first = a == 0 ? 0 : static_cast<Index>(values.size()) - Counts[0];
    for (Index node = 0; node < Counts[0]; ++node)
      mesh.Nodes[node][a] = values[first + node];
  }
  const Index width = Connectivity->Count() / Counts[1];
  if (width < 3 || width > MostCorners)
    throw InputError(File->Name, ": ", Connectivity->Name, " gives each face ", width,
                     " corners. A face has 3 to ", MostCorners, ".");
  const std::vector<double> stored = ReadNumbers(*File, *Connectivity, {0, 0}, Connectivity->Shape);
  const std::string counted = Topology.Attrs.TextOf(CornerCountsAttribute);
  const std::vector<double> counts = counted.empty()
                                         ? std::vector<double>()
                                         : ReadNumbers(*File, Named(counted), {0}, {Counts[1]});
  const auto nodes = static_cast<double>(Counts[0]);
  const Decoding decoding = Decoding::Of(*Connectivity);
  const double start = Connectivity->Attrs.NumberOf("start_index")
                           .value_or(IsIn(nodes, stored) && !decoding.IsMarked(nodes) ? 1 : 0);
  const bool byRows = Connectivity->Dimensions[0] == Dimensions[1];
  for (Index face = 0; face < Counts[1]; ++face) {
    for (Index corner = 0; corner < width; ++corner) {
      const double number = stored[byRows ? face * width + corner : corner * Counts[1] + face];
      const bool isNode = number >= start && number < start + nodes;
      if (corner >= 3 &&
          (counts.empty() ? !isNode && (!(number >= start) || decoding.IsMarked(number))
                          : static_cast<double>(corner) >= counts[face]))
        break;
      if (!isNode)
        throw InputError(File->Name, ": the face ", face, " of ", Connectivity->Name,
                         ", counted from 0, names the node ", number, ". The nodes run from ",
                         start, " to ", start + nodes - 1, ". Mend the mesh, or its start_index.");
      mesh.Connectivity.push_back(static_cast<FaceMesh::Id>(number - start));
    }
    CloseFace(mesh);
  }
  return mesh;
}

FaceMesh::Lists MeshFile::ReadBounds(bool geographic) const {
  FaceMesh::Lists mesh;
  std::array<std::vector<double>, 2> corners;
  double size = 0;
  for (const int a : {0, 1}) {
    const Variable& bounds = Named(Coordinates[a]->Attrs.TextOf("bounds"));
    if (bounds.Shape[0] != Counts[1] || bounds.Shape.back() < 3 ||
        bounds.Shape.back() > MostCorners)
      throw InputError(File->Name, ": ", bounds.Name, " has ", Join(bounds.Shape, " x "),
                       " values. It needs 3 to ", MostCorners, " for each of ", Counts[1],
                       " faces.");
    corners[a] = ReadCoordinates(*File, bounds, Coordinates[a]->Attrs.TextOf("units"));
    for (const double value : corners[a])
      size = std::isfinite(value) ? std::max(size, std::abs(value)) : size;
  }
  // What single precision leaves of a longitude; a plane's bounds are copies of one another.
  NodeMerger nodes(mesh, geographic, geographic ? 5e-7 : 1e-12 * (1 + size));
  const Index width =
      static_cast<Index>(std::min(corners[0].size(), corners[1].size())) / Counts[1];
  for (Index face = 0; face < Counts[1]; ++face) {
    for (Index at = face * width; at < (face + 1) * width; ++at)
      if (std::isfinite(corners[0][at] + corners[1][at]))
        mesh.Connectivity.push_back(nodes.Add({corners[0][at], corners[1][at], 0}));
      else if (at < face * width + 3)
        throw InputError(File->Name, ": the face ", face, " of ", Dimensions[1],
                         ", counted from 0, has invalid bounds. Mend the mesh.");
    CloseFace(mesh);
  }
  return mesh;
}

void MeshFile::ReadMiddles(FaceMesh& mesh) const {
  for (const std::string& name : Words(Topology.Attrs.TextOf("face_coordinates")))
    if (const Variable* angle = File->Resolve(name, Topology);
        angle && angle->Shape == std::vector{Counts[1]} && AngleOf(*angle) != AxisKind::Plain) {
      const std::vector<double> values =
          ReadCoordinates(*File, *angle, angle->Attrs.TextOf("units"));
      if (mesh.Middles.empty())
        mesh.Middles = std::vector<Vector3>(values.size(), {NAN, NAN, 0});
      for (std::size_t face = 0; face < values.size(); ++face)
        mesh.Middles[face][AngleOf(*angle) == AxisKind::Latitude] = values[face];
    }
}

std::shared_ptr<const FaceMesh> MeshFile::Load() const {
  if (Loaded)
    return Loaded;
  const auto mesh = std::make_shared<FaceMesh>();
  Tabulate(
      File->Name + Topology.Name,
      [&] { *mesh = HasTypes() ? ReadCells(*File, Topology) : ReadPolygons(); }, *mesh);
  return Loaded = mesh;
}

FaceMesh MeshFile::ReadPolygons() const {
  const bool geographic = AngleOf(*Coordinates[0]) == AxisKind::Longitude;
  FaceMesh mesh(Connectivity ? ReadFaces() : ReadBounds(geographic));
  mesh.Geographic = geographic;
  mesh.Units = geographic ? "degrees" : Coordinates[0]->Attrs.TextOf("units");
  if (mesh.Geographic)
    ReadMiddles(mesh);
  for (Index face = 0; face < mesh.FaceCount(); ++face)
    for (const FaceMesh::Id node : mesh.CornersOf(face))
      if (const auto [x, y, z] = mesh.Nodes[node];
          !std::isfinite(x + y) || (mesh.Geographic && !(std::abs(y) < 90.01 && std::abs(x) < 1e3)))
        throw InputError(File->Name, ": the face ", face,
                         " of the mesh, counted from 0, has a corner at ", x, ", ", y,
                         mesh.Geographic ? ", which is no longitude and latitude" : "", ". Mend ",
                         Coordinates[0]->Name, " and ", Coordinates[1]->Name, ", or their units.");
  // Nodes that no face has may be anywhere.
  for (Vector3& node : mesh.Nodes)
    node = std::isfinite(node[0] + node[1]) ? node : mesh.Nodes[mesh.Connectivity[0]];
  mesh.Complete();
  if (AnyOf(mesh.Bounds, [](const Range& ends) { return !(ends[0] < ends[1]); }))
    throw InputError(File->Name, ": the mesh has no area, since all its nodes have the same ",
                     mesh.Bounds[0][0] < mesh.Bounds[0][1] ? Coordinates[1]->Name
                                                           : Coordinates[0]->Name,
                     ". Mend that.");
  return mesh;
}

std::vector<const Variable*> Meshes::TopologiesOf(const FileHeader& file) {
  std::vector<const Variable*> found;
  for (const Variable& variable : file.Variables)
    if (variable.Attrs.TextOf("cf_role") == "mesh_topology" &&
        variable.Attrs.NumberOf("topology_dimension").value_or(2) == 2)
      found.push_back(&variable);
  return found;
}

Meshes::Meshes(const HeaderList& files) {
  for (const HeaderRef& file : files)
    for (const Variable* topology : TopologiesOf(*file)) {
      auto mesh = std::make_shared<const MeshFile>(file, *topology);
      if (const auto same = FindIf(All, [&](const auto& known) { return known->IsSameAs(*mesh); });
          same == All.end())
        All.push_back(std::move(mesh));
      else if ((*same)->Counts[0] == 0 && mesh->Counts[0] > 0)
        *same = std::move(mesh);
    }
}

MeshDimensions Meshes::DimensionsIn(const HeaderRef& file) const {
  MeshDimensions dimensions;
  for (const Variable* topology : TopologiesOf(*file)) {
    const MeshFile own(file, *topology);
    for (const bool faces : {false, true})
      if (own.Counts[faces] > 0)
        dimensions[own.Dimensions[faces]] = {
            *FindIf(All, [&](const auto& known) { return known->IsSameAs(own); }), faces};
  }
  if (All.empty() || !dimensions.empty())
    return dimensions;
  const Lists lists = ListsOf(*file);
  const std::string id = file->Attrs.TextOf(MeshIdAttribute);
  for (const Variable& variable : file->Variables)
    for (std::size_t d = 0; d < variable.Shape.size(); ++d)
      for (const auto& mesh : All)
        for (const bool faces : {false, true}) {
          const std::string& name = variable.Dimensions[d];
          if (variable.Shape[d] != mesh->Counts[faces] || dimensions.count(name) > 0 ||
              name == mesh->Dimensions[!faces] ||
              (name != mesh->Dimensions[faces] &&
               DescribeDimension(*file, name, lists).Role < Role::Points))
            continue;
          if (const std::string its = mesh->File->Attrs.TextOf(MeshIdAttribute);
              id != its && !id.empty() && !its.empty())
            throw InputError(file->Name, ": its ", MeshIdAttribute, " is ", id, ", and that of ",
                             mesh->File->Name, " is ", its, ". Give the file of its own mesh.");
          dimensions[name] = {mesh, faces};
        }
  return dimensions;
}

} // namespace sluice
