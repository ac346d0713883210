#pragma once

// Image data, rectilinear and structured grids that are spread over ranks.

#include "Core/Grid/Box.h"
#include "Core/Parallel/Communicator.h"
#include "SluiceExecutiveModule.h"

#include <vtkDataSet.h>

namespace sluice {

/// Null unless it is one of those three.
SLUICEEXECUTIVE_EXPORT vtkDataSet* AsGrid(vtkDataObject* data);

/// Its points; and those of its cells that are no ghosts.
SLUICEEXECUTIVE_EXPORT Box HeldExtent(vtkDataSet* grid);
SLUICEEXECUTIVE_EXPORT Box OwnExtent(vtkDataSet* grid);

/// Forgets which points and cells are other ranks' too. Those that are hidden stay so. Arrays that
/// it shares are not changed.
SLUICEEXECUTIVE_EXPORT void ClearDuplicateFlags(vtkDataSet* data);

struct ArrayForm {
  std::string Name;
  bool OnCells = false;
  int Type = VTK_VOID;
  int Components = 1;

  template <typename Archive>
  void serialize(Archive& archive) {
    archive(Name, OnCells, Type, Components);
  }
};

/// The named point and cell arrays of numbers.
SLUICEEXECUTIVE_EXPORT std::vector<ArrayForm> ArraysOf(vtkDataSet* data);

/// A grid as a whole.
struct GridSurvey {
  int DataType = VTK_IMAGE_DATA;
  /// Empty if no rank has a point.
  Box Whole;
  /// Each rank's OwnExtent.
  std::vector<Box> Own;
  /// One number per index of `Whole` along each axis; none for a structured grid.
  std::array<std::vector<double>, 3> Axes;
  /// Of image data.
  Vector3 Origin{};
  Vector3 Spacing{};
  std::array<double, 9> Direction{1, 0, 0, 0, 1, 0, 0, 0, 1};
  /// Of a structured grid.
  int PointType = VTK_DOUBLE;
  /// Those that any rank has.
  std::vector<ArrayForm> Arrays;

  bool IsTurned() const { return Direction != GridSurvey().Direction; }
  /// The points or the cells of a piece; no cells if it is flatter than the grid.
  Box PlacesOf(const Box& piece, bool onCells) const {
    return !onCells ? piece : piece.Dimensions() == Whole.Dimensions() ? CellsOf(piece) : Box();
  }
  /// Boxes with no overlap that cover the points or cells, each with a rank that has it.
  SLUICEEXECUTIVE_EXPORT std::vector<std::pair<int, Box>> Owners(bool onCells) const;

  template <typename Archive>
  void serialize(Archive& archive) {
    archive(DataType, Whole, Own, Axes, Origin, Spacing, Direction, PointType, Arrays);
  }
};

/// Of this rank's piece alone, ghosts and all.
SLUICEEXECUTIVE_EXPORT GridSurvey SurveyPiece(vtkDataSet* grid);
/// Collective.
SLUICEEXECUTIVE_EXPORT GridSurvey Survey(const Communicator& ranks, vtkDataSet* grid);

} // namespace sluice
