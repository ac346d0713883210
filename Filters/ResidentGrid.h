#pragma once

#include "Bridge/Pieces.h"
#include "Core/Jobs/FieldSource.h"

namespace sluice {

class BlockCache;

/// Where the points are of a grid that is in memory, in pieces on several ranks.
class ResidentGrid {
public:
  /// Collective. `piece` is this rank's part of `survey`. If the points are those of `origin` at
  /// `time`, the grid has its units; `origin` may be null. Throws the same Error on all ranks.
  ResidentGrid(const Communicator& ranks, const GridSurvey& survey, vtkDataSet* piece,
               BlockCache* origin, double time);

  /// Collective: whether each rank's piece lies where this says.
  bool Fits(const Communicator& ranks, const GridSurvey& survey, vtkDataSet* piece) const;

  /// If the grid has true heights: the z of a piece's points; and collective, their ends for the
  /// domain.
  std::vector<double> HeightsOf(vtkDataSet* piece) const;
  void MeasureHeights(const Communicator& ranks, vtkDataSet* piece);

  /// Works once. Throws InputError.
  FlowDomain MakeDomain(const Velocity& velocity, VectorBasis basis, const FieldRequest& request,
                        Report& report);

  /// It has the points and units of its origin.
  bool IsKnown() const { return Known; }
  const Geometry& GetGeometry() const { return Grid; }
  /// Longitude, latitude and z, or else x, y and z. The index counts from the grid's first point.
  Vector3 CoordinatesAt(const Index3& index) const;

private:
  bool Adopt(const Communicator& ranks, const GridSurvey& survey, BlockCache& origin, double time);
  void GatherPoints(const Communicator& ranks, const GridSurvey& survey, vtkDataSet* piece);

  Box Whole;
  bool Known = false;
  /// The origin has true heights, so z is whatever each step's points have.
  bool FreeHeights = false;
  Geometry Grid;
  ColumnLonLat LonLat;
  Range HeightRange{};
  /// In place of those two, if the grid is curvilinear and not known; and later the evaluator has
  /// them.
  Table<Vector3> Points;
  std::shared_ptr<const Evaluator> Curvilinear;
};

} // namespace sluice
