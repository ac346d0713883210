#pragma once

#include "Core/Model/FaceMesh.h"

namespace sluice {

/// The faces of a mesh as triangles that know their neighbours. Any other polygon is cut around its
/// middle. Triangles that follow one another lie together, so that a run of them is a patch.
class Triangulation {
public:
  using Id = FaceMesh::Id;
  /// What may lie beyond an edge in place of a triangle.
  static constexpr Id Coast = -1;
  static constexpr Id OpenRim = -2;

  struct Triangle {
    /// Anticlockwise. The mesh's nodes come first among the vertices, and then the middles.
    std::array<Id, 3> Corners;
    /// Beyond the edge opposite each corner.
    std::array<Id, 3> Next;
    Id Face;
    /// The corners among the vertices of its patch.
    std::array<std::uint16_t, 3> Local;
  };
  static constexpr Index LargestPatch = 1 << 14;

  /// Throws InputError if no face has an area.
  Triangulation(const FaceMesh& mesh, Index patchSize);

  Index Count() const { return static_cast<Index>(Triangles.size()); }
  /// A place's x and y as `Points` have them, and back.
  Vector3 PointAt(double x, double y) const {
    return OnSphere ? Globe::Up(x, y) : Vector3{x, y, 0};
  }
  Vector3 PlaceOf(const Vector3& point) const { return OnSphere ? Globe().Locate(point) : point; }

  /// A point's barycentric coordinates, times twice the area. That of an edge is the exact negative
  /// of the one that its other triangle gives, so there is no gap between them.
  Vector3 SidesOf(const Triangle& triangle, const Vector3& point) const {
    const Vector3 a = Points[triangle.Corners[0]] - point;
    const Vector3 b = Points[triangle.Corners[1]] - point;
    const Vector3 c = Points[triangle.Corners[2]] - point;
    if (OnSphere)
      return {Dot(Cross(b, c), point), Dot(Cross(c, a), point), Dot(Cross(a, b), point)};
    return {b[0] * c[1] - b[1] * c[0], c[0] * a[1] - c[1] * a[0], a[0] * b[1] - a[1] * b[0]};
  }
  /// From one point to another, with the same unit in all directions: that of y, or the radius.
  Vector3 OffsetOf(const Vector3& from, const Vector3& to) const {
    return {(to[0] - from[0]) * Narrowing, to[1] - from[1], to[2] - from[2]};
  }
  /// The triangle that holds a point but for rounding; -1 if none does.
  Id Find(const Vector3& point) const;

  /// Else the edges are straight in x and y, which serves a region away from the poles.
  const bool OnSphere;
  /// The length of a unit of x in units of y, in the middle of such a region.
  const double Narrowing;
  const Index PatchSize;
  Table<Vector3> Points;
  /// Of each middle.
  Table<Id> CutFaces;
  Table<Triangle> Triangles;
  /// Per patch.
  std::vector<std::vector<Id>> PatchVertices;
  std::vector<std::vector<Index>> PatchNeighbours;

private:
  using Bounds = std::array<Vector3, 2>;
  static constexpr Index LeafSize = 8;

  void Build(const FaceMesh& mesh);
  void Add(Id face, std::array<Id, 3> corners, std::vector<Triangle>& triangles) const;
  void Order();
  void Connect();
  void GrowTree();
  void AddPatch(Index first, Index end);

  /// A complete binary tree: the children of `n` are `2n` and `2n + 1`.
  Table<Bounds> Tree;
};

} // namespace sluice
