#pragma once

#include "Core/Base/Box.h"
#include "Core/Parallel/Communicator.h"

namespace sluice {

/// One array on a box of the grid, x fastest, that Shuffle redistributes among the ranks.
struct Plane {
  std::byte* Data;
  /// Per index of the box; 0 if there are no such values.
  Index Bytes;
};

/// Values that go from one rank to another, or to itself.
struct Move {
  int From;
  int To;
  Box Extent;
  SLUICE_SERIALIZE(From, To, Extent);
};

/// Is given one row: the planes as they came, the place of its first index in those, that index,
/// and its length.
using RowVisitor = std::function<void(const std::vector<std::byte*>&, Index, const Index3&, Index)>;

/// Collective. Sends parts of `planes`, which lie on `held`, and hands what comes to `take`, in the
/// order of `moves`. Each rank lists at least the moves that it is part of, in one order, and gives
/// planes of the same sizes. Only a few MiB are received at a time. `take` must not throw.
void Shuffle(const Communicator& ranks, const std::vector<Move>& moves, const Box& held,
             const std::vector<Plane>& planes, const RowVisitor& take);

} // namespace sluice
