#pragma once

#include "Bridge/Pieces.h"
#include "Core/Parallel/Shuffle.h"

#include <vtkSmartPointer.h>

namespace sluice {

/// Brings a grid from the pieces that some ranks hold to those that all ranks want.
struct SLUICEBRIDGE_EXPORT Repartition {
  const Communicator& Ranks;
  const GridSurvey& Grid;
  /// The points that each of `Ranks` wants.
  std::vector<Box> Wanted;

  /// Those of this rank that give each point or cell once. `holders` has the rank that holds each
  /// of the survey's pieces.
  std::vector<Move> MovesFrom(const std::vector<int>& holders, bool onCells) const;

  /// Collective: this rank's new piece, with the survey's arrays and no ghosts. `piece` is its old
  /// one, and may be empty if it is no holder. Throws the same Error on all ranks.
  vtkSmartPointer<vtkDataSet> Copy(const std::vector<int>& holders, const Piece& piece) const;
};

/// As VTK's readers cut a grid.
SLUICEBRIDGE_EXPORT std::vector<Box> UsualPieces(const Box& whole, int count);

/// Collective: `piece` with ghost levels, which come from the other ranks' pieces.
SLUICEBRIDGE_EXPORT vtkSmartPointer<vtkDataSet> WithGhosts(const Communicator& ranks,
                                                           vtkDataSet* piece, int levels);

} // namespace sluice
