#pragma once

#include "Core/Advection/Meshes/MeshLayout.h"

#include <cstring>
#include <functional>

namespace sluice {

/// The cells of one bin at one step, with a tree of their boxes. It lies at the start of a Block's
/// bytes, and points into those.
///
/// Polygons and polyhedra are cut into triangles and tetrahedra around their centres. The cells are
/// in an order that depends only on their places.
struct MeshBlock {
  struct Cell {
    /// Of its corners.
    std::int32_t First;
    CellShape Shape;
    std::uint8_t Level;
  };
  static constexpr int Fan = 8;
  /// The boxes of some cells or nodes, from `Origin`.
  struct Node {
    std::array<std::array<float, Fan>, 3> Lo;
    std::array<std::array<float, Fan>, 3> Hi;
  };

  /// `allocate` gives the memory, of as many bytes as it is asked for.
  static void Build(CellSet cells, const MeshLayout& layout,
                    const std::function<std::byte*(std::size_t)>& allocate);

  /// Calls `visit` with each cell whose reach meets `box`, in their order, until it returns true.
  /// If a cell is given to start `from`, it goes outward from there through the tree instead, and
  /// leaves that one for the last.
  template <typename Visit>
  bool ForEachNear(const Bounds3& box, Visit visit, int from = -1) const {
    std::array<std::array<float, 3>, 2> near{};
    for (const int end : {0, 1})
      for (int a = 0; a < 3; ++a)
        near[end][a] = static_cast<float>(box[end][a] - Origin[a]);
    if (from < 0)
      return Count > 0 && Descend(Depth - 1, 0, near, visit);
    for (int tier = 0, child = from; tier < Depth; ++tier, child /= Fan)
      if (Descend(tier, child / Fan, near, visit, 1U << child % Fan))
        return true;
    return Descend(0, from / Fan, near, visit, ~(1U << from % Fan));
  }

  Index Count;
  const Cell* Cells;
  const CellSet::Id* Corners;
  const Vector3* Points;
  int PointWidth;
  const double* PointValues;
  /// With values on cells: those, and the centres that they belong to.
  int CellWidth;
  const double* CellValues;
  const Vector3* Centres;
  std::uint8_t LowestLevel;
  std::uint8_t HighestLevel;
  /// Equal for blocks that differ only in their values.
  std::uint64_t MeshHash;

  Vector3 Origin;
  /// From the nodes that hold cells up to the root.
  int Depth;
  std::array<const Node*, 12> Tiers;

private:
  template <typename Visit>
  bool Descend(int tier, int number, const std::array<std::array<float, 3>, 2>& box, Visit& visit,
               unsigned skipped = 0) const {
    using Floats = float __attribute__((vector_size(16)));
    const auto load = [](const float& first) {
      Floats four;
      std::memcpy(&four, &first, sizeof four);
      return four;
    };
    const Node& node = Tiers[tier][number];
    unsigned hits = 0;
    for (int half = 0; half < Fan; half += 4) {
      const auto meets = [&](int a) {
        return (load(node.Lo[a][half]) <= box[1][a]) & (load(node.Hi[a][half]) >= box[0][a]);
      };
      const auto all = meets(0) & meets(1) & meets(2);
      hits |= ((all[0] & 1) | (all[1] & 2) | (all[2] & 4) | (all[3] & 8)) << half;
    }
    for (hits &= ~skipped; hits != 0; hits &= hits - 1)
      if (const int child = Fan * number + __builtin_ctz(hits);
          tier == 0 ? visit(child) : Descend(tier - 1, child, box, visit))
        return true;
    return false;
  }
};

} // namespace sluice
