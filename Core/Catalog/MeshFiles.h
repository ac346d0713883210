#pragma once

// The meshes that files describe in the terms of UGRID, and the dimensions that run along them.

#include "Core/Catalog/HeaderList.h"
#include "Core/Model/FaceMesh.h"

namespace sluice {

/// One mesh, as the first file that has it describes it.
class MeshFile {
public:
  /// Throws InputError.
  MeshFile(HeaderRef file, const Variable& topology);

  /// Reads it, once. Throws InputError that names a face that is broken, or IoError.
  std::shared_ptr<const FaceMesh> Load() const;
  /// As FaceMesh has it.
  bool HasTypes() const { return Topology.Stored.Invented && !Topology.Stored.Encoding.empty(); }
  bool IsSameAs(const MeshFile& other) const;

  const HeaderRef File;
  const Variable& Topology;
  /// Of the nodes and of the faces. A mesh that is given by its faces' bounds lists no nodes.
  std::array<std::string, 2> Dimensions;
  std::array<Index, 2> Counts{};

private:
  const Variable& Named(const std::string& name) const;
  FaceMesh ReadPolygons() const;
  FaceMesh::Lists ReadFaces() const;
  FaceMesh::Lists ReadBounds(bool geographic) const;
  void ReadMiddles(FaceMesh& mesh) const;

  /// Those of the nodes; or with no `Connectivity`, of the faces.
  std::array<const Variable*, 2> Coordinates{};
  const Variable* Connectivity = nullptr;
  mutable std::shared_ptr<const FaceMesh> Loaded;
};

/// A dimension that lists the nodes or the faces of a mesh.
struct MeshDimension {
  std::shared_ptr<const MeshFile> Of;
  bool Faces = false;
};
using MeshDimensions = std::map<std::string, MeshDimension>;

/// The distinct meshes of some files.
class Meshes {
public:
  /// Throws InputError.
  explicit Meshes(const HeaderList& files);

  /// A file with no mesh of its own is matched to the others' by the sizes of its dimensions.
  /// Throws InputError if it says that it is for another.
  MeshDimensions DimensionsIn(const HeaderRef& file) const;
  bool AreAny() const { return !All.empty(); }
  static bool AreAnyIn(const HeaderRef& file) { return !TopologiesOf(*file).empty(); }

  /// Those of two dimensions.
  static std::vector<const Variable*> TopologiesOf(const FileHeader& file);

private:
  std::vector<std::shared_ptr<const MeshFile>> All;
};

} // namespace sluice
