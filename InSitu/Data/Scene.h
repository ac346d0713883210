#pragma once

#include "Core/Model/Patches.h"
#include "InSitu/Data/Snapshot.h"

namespace sluice::insitu {

using Axes = std::array<std::vector<double>, 3>;

/// Those of `piece`, from those of `whole`.
Axes CutAxes(Axes axes, const Box& whole, const Box& piece);

/// A snapshot with the communicator that it is distributed over. It answers questions about the
/// whole mesh, and caches the layout of the blocks for all analyses of the step.
class Scene {
public:
  Scene(const Communicator& ranks, const Snapshot& data) : Ranks(ranks), Data(data) {}

  const Communicator& Ranks;
  const Snapshot& Data;

  // These are collective, and only for a grid. They throw the same Error on all ranks.

  /// The patches are the parts, by their numbers.
  const Hierarchy& Grid(bool onCells);
  /// Of a grid with no levels: the places of all its points, or of its cells' centres.
  Axes AxesOf(bool onCells);
  /// A field on a box of such a grid. It is the simulation's own memory if one part has it all.
  Array Collect(std::size_t field, const Box& box, Scratch& scratch);
  /// The same, always into `to`, whose type may be another.
  void Collect(std::size_t field, int component, const View& to);
  /// Whether two blocks of one level share cells.
  bool BlocksOverlap();
  /// Whether VTK's AMR can stand for it: its blocks are uniform, and level 0 has no hole.
  bool IsNested();

  /// The places of a block's points.
  Axes AxesOf(const Part& block) const;
  /// Of one component, by part.
  std::vector<View> ViewsOf(std::size_t field, int component) const;

  // These need the Grid of the cells.

  /// VTK's AMR counts cells from the grid's lowest corner, and has none along a flat axis.
  Vector3 AmrOrigin() const;
  std::array<int, 6> AmrBoxOf(const Patch& patch) const;
  /// VTK's ghost array for a patch, with `flag` where others stand in for it.
  Array CoverFlags(std::size_t patch, std::uint8_t flag, Scratch& scratch) const;

private:
  std::array<std::optional<Hierarchy>, 2> Grids;
};

} // namespace sluice::insitu
