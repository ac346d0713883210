#pragma once

// The cells of an unstructured piece.

#include "InSitu/Data/Snapshot.h"

namespace sluice::insitu {

/// 0 for a shape with any number. Throws InputError for one that is not known.
int PointsOfShape(int shape);

/// A piece's cells as VTK has them: numbered from 0, and each with its shape and offset.
struct PlainCells {
  /// Both int32 or both int64.
  Array Connectivity;
  Array Offsets;
  Array Shapes;

  /// What is so already is not copied.
  PlainCells(const Part& piece, Scratch& scratch);
};

/// Throws InputError if a cell names a point that is not there, or has not the points of its shape.
void CheckCells(const Part& piece);

/// VTK's ghost array for a piece's points or cells; empty if it has no ghosts.
Array GhostFlagsOf(const Part& piece, bool onCells, Scratch& scratch);

} // namespace sluice::insitu
