#pragma once

#include "Core/Cache/BlockCache.h"
#include "Core/Output/Provenance.h"

namespace sluice {

/// The true length, area or volume that each point of a grid stands for, along some of its axes.
///
/// A point's cell is as the files give it, and else reaches halfway to its neighbours. An outer
/// cell reaches as far out as in, but not past a pole, the surface, the axis of a cylinder or the
/// edge of a domain.
class CellSizes {
public:
  /// `cache` has `data`, and may be null if that is only a rectilinear grid. Both must outlive
  /// this.
  CellSizes(const DataSet& data, BlockCache* cache, const Flags3& axes);

  /// On `box`, x fastest; for a mesh, of its faces if `onCells`. Cells that move are as they are on
  /// average over `steps`. Throws Error.
  std::vector<double> On(const Box& box, const std::vector<WeightedStep>& steps,
                         bool onCells = false) const;
  /// Whether they may differ from step to step.
  bool Change() const;
  /// As "m2"; empty if they are not known.
  std::string Units() const;

private:
  std::vector<double> OfColumns(const Box& columns, Index step) const;
  std::vector<double> OnMesh(const Box& box, const std::vector<WeightedStep>& steps,
                             bool onCells) const;
  double OfColumn(Index i, Index j) const;
  bool HasOwnPlaces() const { return !Data.LonLat.empty() || Data.Grid.Structured; }
  /// From the places of the points, for a box that is one layer unless the grid bends along z.
  std::vector<double> ByTangents(const Box& box, Index step, const Flags3& axes) const;

  /// From the corners of a structured grid's cells. Nothing if the files do not have those.
  std::optional<std::vector<double>> ByCorners(const Box& box, Index step,
                                               const Flags3& axes) const;

  const DataSet& Data;
  BlockCache* Cache;
  /// Those that count, and that the grid has.
  Flags3 Along;
  /// Per axis and point: the ends of its cell. Lengths are in metres, if their units tell.
  std::array<std::vector<Range>, 3> Spans;
  std::array<std::optional<double>, 3> Metres;
  /// The files' own areas, or null.
  const Field* Areas = nullptr;
  /// Those of a mesh's nodes and faces, once they are needed.
  mutable std::array<std::vector<double>, 2> MeshAreas;
};

} // namespace sluice
