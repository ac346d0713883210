#pragma once

// The columns of chosen nodes or faces of a mesh. Files number those in any order, so the ones of a
// region are read as runs that cover them.

#include "Core/Cache/BlockCache.h"

namespace sluice {

/// Ascending numbers of nodes or of faces.
using PlaceList = std::vector<FaceMesh::Id>;

/// Sorts them, and drops those that repeat.
void SortPlaces(PlaceList& places);
/// The index of one that the list has.
inline Index SlotOf(const PlaceList& places, FaceMesh::Id place) {
  return std::lower_bound(places.begin(), places.end(), place) - places.begin();
}

/// The slots of some places that lie near one another.
struct PlaceRun {
  Index First;
  Index End;
};
/// Those of the places from `first` to before `end`. A run has no gap longer than `gap`.
std::vector<PlaceRun> RunsOf(const PlaceList& places, Index first, Index end, Index gap);

/// Copies a run's columns from a view whose x are places to one whose x are slots.
void GatherRun(const View& from, const PlaceList& places, const PlaceRun& run, const View& to);

struct ColumnTarget {
  const Field* Of;
  const PlaceList* At;
  /// Its x are the slots of `At`.
  View Values;
};

/// Collective. All ranks name the same fields. On one rank, any thread may call it. Throws the same
/// Error on all.
void ReadColumns(BlockCache& cache, Index step, const std::vector<ColumnTarget>& targets,
                 const Communicator& ranks = {});

} // namespace sluice
