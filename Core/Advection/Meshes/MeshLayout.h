#pragma once

#include "Core/Model/CellSet.h"
#include "Core/Parallel/Communicator.h"

namespace sluice {

using Bounds3 = std::array<Vector3, 2>;

/// How a mesh of any cells is traced: space is cut into bins, and a bin's block has all cells that
/// reach into it, from whichever ranks and blocks they come. The bins depend on the cells alone, so
/// a line does not depend on how the mesh is shared out.
class MeshLayout {
public:
  /// Collective. Throws the same InputError on all ranks if there is no cell.
  MeshLayout(const Communicator& ranks, const CellSet& own);

  Index BinCount() const { return static_cast<Index>(Boxes.size()); }
  /// The bins fill all of space. Each has the lower faces of its box.
  Index BinAt(const Vector3& point) const;
  const Bounds3& BoxOf(Index bin) const { return Boxes[bin]; }

  template <typename Visit>
  void ForEachBinIn(const Bounds3& box, Visit visit, Index node = 0) const {
    while (node < static_cast<Index>(Cuts.size())) {
      const auto [axis, at] = Cuts[node];
      if (box[0][axis] < at && box[1][axis] >= at)
        ForEachBinIn(box, visit, 2 * node + 1);
      node = 2 * node + (box[1][axis] < at ? 1 : 2);
    }
    visit(node - static_cast<Index>(Cuts.size()));
  }

  /// The box within which a point may count as in a cell, given the cell's own.
  Bounds3 ReachOf(const Bounds3& cell) const;

  /// Of the first step.
  Bounds3 Bounds{};
  int Dimensions = 3;
  /// The cells are surfaces that do not lie in a plane across an axis.
  bool IsCurved = false;
  /// Where each of a record's components is: the vector's, and then the sampled arrays'.
  struct Place {
    bool OnCells;
    int Offset;
  };
  std::vector<Place> Components;
  int VectorComponents = 3;

private:
  void Split(std::vector<Vector3>::iterator begin, std::vector<Vector3>::iterator end, Index node,
             const Bounds3& box);

  /// A complete binary tree: the children of `n` are `2n + 1` and `2n + 2`.
  std::vector<std::pair<int, double>> Cuts;
  std::vector<Bounds3> Boxes;
};

/// A point this far outside a cell, in its own coordinates, may be in a gap between two.
constexpr double GapWidth = 0.05;
/// A point this far from a curved surface, as a share of a cell's size, is on it.
constexpr double SurfaceThickness = 0.25;

} // namespace sluice
