#pragma once

#include "Core/Model/Piece.h"
#include "Core/Parallel/Communicator.h"

namespace sluice {

/// A grid that is spread over ranks, as a whole, and which rank has which part of it.
struct GridSurvey : MeshDescriptor {
  /// Each rank's Piece::Own.
  std::vector<Box> Own;
  /// Of a structured grid.
  NumberType PointType = NumberType::Float64;
  /// The arrays of numbers that any rank has.
  std::vector<ArrayDescriptor> Arrays;

  /// The points or the cells of a piece; no cells if it is flatter than the grid.
  Box PlacesOf(const Box& piece, bool onCells) const {
    return !onCells ? piece : piece.Dimensions() == Extent.Dimensions() ? CellsOf(piece) : Box();
  }
  /// Boxes with no overlap that cover the points or cells, each with a rank that has it.
  std::vector<std::pair<int, Box>> Owners(bool onCells) const;
  SLUICE_SERIALIZE(static_cast<MeshDescriptor&>(*this), Own, PointType, Arrays);
};

/// Collective.
GridSurvey Survey(const Communicator& ranks, const Piece& mine);

} // namespace sluice
