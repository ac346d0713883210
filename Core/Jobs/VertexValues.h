#pragma once

// The values of a mesh's fields at the vertices of its triangles.

#include "Core/Advection/Layers/Triangulation.h"
#include "Core/Cache/ColumnReads.h"

namespace sluice {

/// Per vertex, the nodes or the faces whose values make its own, with their weights. A field that
/// is linear comes out exactly, as by the pseudo-Laplacian of Holmes and Connell, "Solution of the
/// 2D Navier-Stokes equations on unstructured adaptive grids".
class Stencils {
public:
  struct Term {
    FaceMesh::Id Place;
    /// It touches the vertex. Where a value is invalid, the valid ones of these count equally.
    bool IsNear;
    double Weight;
  };

  Stencils(const FaceMesh& mesh, const Triangulation& triangles, bool ofFaces);

  const Term* Begin(Index vertex) const { return Terms.data() + Firsts[vertex]; }
  const Term* End(Index vertex) const { return Terms.data() + Firsts[vertex + 1]; }
  /// Those that some vertices need.
  PlaceList PlacesOf(const std::vector<FaceMesh::Id>& vertices) const;

private:
  void AddFromFaces(const FaceMesh& mesh, const Triangulation& triangles);

  std::vector<Index> Firsts{0};
  std::vector<Term> Terms;
};

/// One field's columns at some of its places, each with its levels side by side.
class PlaceColumns {
public:
  /// `places` and `stencils` must outlive it.
  PlaceColumns(const Stencils& stencils, const PlaceList& places, Index levels, Precision type);

  /// For ReadColumns.
  ColumnTarget TargetFor(const Field& field) const { return {&field, &Places, Values()}; }
  View Values() const;

  /// Sets the `Levels` values of a vertex, `stride` apart.
  template <typename Value>
  void Put(Index vertex, Value* to, Index stride) const;

  const Index Levels;

private:
  const Stencils& Weights;
  const PlaceList& Places;
  DataArray Numbers;
};

} // namespace sluice
