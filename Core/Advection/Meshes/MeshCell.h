#pragma once

#include "Core/Advection/Meshes/MeshBlock.h"

namespace sluice {

constexpr int CornerCountOf(CellShape shape) {
  return shape == CellShape::Triangle     ? 3
         : shape == CellShape::Wedge      ? 6
         : shape == CellShape::Hexahedron ? 8
                                          : 4;
}

/// One cell of a block, with the map between space and the cell's own coordinates. Those are VTK's
/// parametric ones. For a surface, the third is the distance along the normal, in the cell's size.
class MeshCell {
public:
  using Weights = std::array<double, 8>;

  void Load(const MeshBlock& block, int number);

  /// Gives how deep a point is inside, in the cell's own coordinates, and sets those. It is
  /// negative outside; and -infinity far from the cell, or if that has no volume.
  [[gnu::always_inline]] double Locate(const Vector3& point, Vector3& at) const {
    const double x = point[0] - Origin[0];
    const double y = point[1] - Origin[1];
    const double z = point[2] - Origin[2];
    const auto along = [&](int a) {
      return at[a] = ToOwn[a][0] * x + ToOwn[a][1] * y + ToOwn[a][2] * z;
    };
    const double r = along(0);
    const double s = along(1);
    const double t = along(2);
    if (Shape != CellShape::Tetra)
      return Refine({x, y, z}, at);
    const double rest = 1 - r - s - t;
    return rest < 2 ? std::min(std::min(r, s), std::min(t, rest)) : -HUGE_VAL;
  }

  /// Those of the corners' values.
  Weights WeightsAt(const Vector3& at) const;
  /// Their gradients in space.
  std::array<Vector3, 8> GradientsAt(const Vector3& at) const;
  /// The outward normal of the face that a point is furthest beyond, as the gradient of how far.
  Vector3 OutwardAt(const Vector3& at) const;
  Bounds3 Bounds() const;
  Vector3 Corner(int i) const { return Origin + Offsets[i]; }

  int Number = -1;
  CellShape Shape{};
  Vector3 Origin{};
  std::array<Vector3, 3> ToOwn{};
  /// For a surface: as long as the cell is large. Else 0.
  Vector3 Normal{};

private:
  double Refine(const Vector3& offset, Vector3& at) const;
  /// Of the weights, along the cell's own axes.
  std::array<Vector3, 8> SlopesAt(const Vector3& at) const;
  std::array<Vector3, 3> TangentsAt(const Vector3& at) const;
  /// How far a point is within each face, and which way that grows.
  template <typename Visit>
  void ForEachFace(const Vector3& at, Visit visit) const;

  /// The cell's own coordinates of `Origin`.
  Vector3 Start{};
  bool IsAffine = true;
  std::array<Vector3, 8> Offsets{};
};

} // namespace sluice
