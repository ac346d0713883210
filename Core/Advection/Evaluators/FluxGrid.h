#pragma once

// A staggered grid, on which velocity is interpolated by its fluxes: along each direction of a
// cell, linearly between the transports through its two faces. A closed face then lets nothing
// through, and a flow without divergence stays so. After Döös, Jönsson and Kjellsson, "Evaluation
// of oceanic and atmospheric trajectory schemes in the TRACMASS trajectory model v6.0", and
// Delandmeter and van Sebille, "The Parcels v2.0 Lagrangian framework: new field interpolation
// schemes".

#include "Core/Advection/Evaluators/ColumnMap.h"

namespace sluice {

/// The cells are the model's own, around the points of the data set's grid.
struct FluxGrid {
  /// What a block has for each cell: the transports through its lower faces along x, y and z; the z
  /// of the last; and its volume. Volumes and transports are in square metres times units of z.
  /// The domain's other components follow. Blocks hold whole columns, with one more layer for the
  /// top, and one more cell on each side.
  enum Component { U, V, W, Z, Volume, Count };
  /// In place of a volume. It is 0 on land, and NaN where the flow is invalid.
  static constexpr double Outside = -1;

  enum class Motion {
    KeepLevel,
    /// W crosses the levels.
    AcrossLevels,
    /// W is the true upward speed, times the area.
    Upward
  };

  /// In metres. Past the last cell along an axis, only the length of its last face is set.
  struct Column {
    /// Of its lower faces along x and y.
    std::array<double, 2> FaceLength;
    double Area;
    /// The area's change across the cell along x and y, as a share of it.
    std::array<float, 2> Widening;
    /// The cell's two directions at its centre, along the output's x and y.
    std::array<std::array<float, 2>, 2> Tangents;
  };

  /// `ground` has the true longitudes and latitudes of a map's cells. `mapFactor`: their true
  /// lengths count, and not the map's.
  FluxGrid(ColumnMap chart, std::optional<ColumnMap> ground, bool mapFactor, Index levels);

  /// Gives east and north where there are such, and else x and y.
  const ColumnMap& Compass() const { return Ground ? *Ground : Chart; }
  const Column& ColumnAt(const Index3& cell) const {
    return Columns[cell[0] + (Cells[0] + 1) * cell[1]];
  }
  /// The cell that stands for one along a periodic axis.
  Index3 Wrapped(Index3 cell) const;
  bool HasLevels() const { return Cells[2] > 1; }

  /// Gives the output's x and y.
  ColumnMap Chart;
  std::optional<ColumnMap> Ground;
  Index3 Cells;
  /// Along an axis where it is not empty, the cells that repeat.
  Box Period;
  /// A particle that leaves by the rim may come back elsewhere, as at the fold of a tripolar grid.
  bool Folds = false;

  Motion Vertical = Motion::KeepLevel;
  /// Heights are interpolated between the columns. Else each cell is level.
  bool Slopes = false;
  /// Nothing flows through the lowest face, and the highest.
  std::array<bool, 2> Closed{};
  /// If arrays are sampled on levels: the component that has the z of the cells' own points.
  int PointHeights = -1;
  /// If the vorticity is wanted: the first of those that have the vector at these points.
  int PointVector = -1;

private:
  std::vector<Column> Measure(const ColumnMap& metric) const;

  Table<Column> Columns;
};

} // namespace sluice
