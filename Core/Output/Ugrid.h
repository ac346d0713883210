#pragma once

// Results on the nodes and faces of a source's mesh, in the UGRID conventions.

#include "Core/Output/CfLayout.h"

namespace sluice {

/// Whether the steps of a series are the columns of its source's mesh.
inline bool IsOnMesh(const Provenance& provenance) {
  return provenance.Direct && provenance.Source && provenance.Source->Grid.Mesh;
}

/// Adds the mesh, and its dimensions as the fastest.
void AddUgridMesh(const DataSet& data, CfAxes& axes, CfLayout& layout);

/// Says where on the mesh an array's variable is, and names and describes that of HeightName.
void DescribeOnMesh(const DataSet& data, const ArrayDescriptor& array, Variable& variable);

/// If the source marks dry faces and each step is one of its own: adds a mask, and gives a step's.
constexpr const char* WetFacesName = "wet_faces";
void AddWetFaces(const Provenance& provenance, FileHeader& header);
std::vector<double> WetFacesAt(const Provenance& provenance, Index step);

/// The heights of the levels in their own units, from the array HeightName.
DataArray StoredHeightsOf(const Geometry& grid, const DataArray& heights);

} // namespace sluice
