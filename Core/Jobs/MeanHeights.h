#pragma once

// Statistics on levels that move are by level, and are drawn at the mean heights. For that, the
// heights leave the points while the steps are added up, and are averaged as an array.

#include "Core/Analysis/Reducer.h"
#include "Core/Catalog/DataSet.h"
#include "Core/Model/Piece.h"

namespace sluice {

/// Whether that is called for.
inline bool HasMovingHeights(const DataSet* data) {
  return data && data->Grid.Heights && data->Grid.Heights->Move;
}

/// Moves the z of a piece's points to its array HeightName; on a globe, all three coordinates.
void TakeHeights(const Geometry& grid, Piece& piece);

/// `rule`, and the average if it lacks that.
AccumulationRule WithAverage(AccumulationRule rule);

/// Puts the mean heights back into the points, and removes the statistics that `asked` lacks.
void PutMeanHeights(const AccumulationRule& asked, Piece& piece);

} // namespace sluice
