#pragma once

#include "Core/Base/Box.h"
#include "Core/Parallel/Table.h"

#include <optional>

namespace sluice {

/// A point to find. On a surface, `East` and `North` are unit vectors that span it there.
struct Target {
  Vector3 Point;
  Vector3 East;
  Vector3 North;
};

/// A cell that is not known yet.
constexpr Index3 NoCell{-1, 0, 0};

/// Finds the cells of a curvilinear grid: quadrilaterals in a plane or on the unit sphere, or
/// hexahedra. It walks from a known cell, and else searches a tree of boxes, so seams, folds and
/// poles need no rules of their own. On the sphere, edges are great circles.
class CurvilinearCellLocator {
public:
  /// `nodes` lie on `extent`, x fastest, and may be NaN. Along a `closed` axis, one more cell joins
  /// the last layer to the first.
  CurvilinearCellLocator(const Box& extent, Table<Vector3> nodes, const Flags3& closed,
                         bool onSphere);

  /// Whether just one cell is missing between the ends of an axis.
  static bool HasGap(const Box& extent, const Vector3* nodes, int axis);

  const Flags3& Closed() const { return Closes; }
  /// An index may be one past the end of a closed or a flat axis.
  const Vector3& Node(Index3 index) const;
  /// The first `axis` is the lowest bit of `corner`.
  const Vector3& Corner(const Index3& cell, int corner) const {
    return Node({cell[0] + (corner & 1), cell[1] + (corner >> 1 & 1), cell[2] + (corner >> 2)});
  }

  /// Starts from `cell`, and leaves there the one that holds the target. Gives the place within it;
  /// nothing if there is none.
  std::optional<Vector3> Find(const Target& target, Index3& cell) const;

private:
  struct Branch {
    Vector3 Lo;
    Vector3 Hi;
    Box Cells;
    /// The first child follows its parent. 0 for a leaf.
    std::size_t Second;
  };

  void Grow(const Box& cells, std::vector<Branch>& tree) const;
  /// The target's place in the cell's own coordinates; NaN if it has none.
  Vector3 Invert(const Target& target, const Index3& cell) const;
  Vector3 InvertQuad(const Target& target, const Index3& cell) const;
  Vector3 InvertHexahedron(const Vector3& point, const Index3& cell) const;
  std::optional<Vector3> Search(const Target& target, Index3& cell) const;

  Box Extent;
  Table<Vector3> Nodes;
  Flags3 Closes;
  bool OnSphere;
  /// How far past the rim, in cells, a point still counts as on it.
  double RimSlack;
  Box Cells;
  /// The axes that are not flat.
  std::vector<int> Along;
  Table<Branch> Tree;
};

/// The derivatives of a trilinear cell's points along its three axes.
std::array<Vector3, 3> Tangents(const std::array<Vector3, 8>& corners, const Vector3& fraction);

/// The rows of the inverse of the matrix that has these columns.
std::array<Vector3, 3> Inverse(const std::array<Vector3, 3>& columns);

} // namespace sluice
