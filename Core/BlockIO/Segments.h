#pragma once

#include "Core/Base/Buffer.h"
#include "Core/Catalog/Slice.h"

namespace sluice {

// A segment is a box of a slice that one request reads: a run of the file, or a chunk.

/// To read through a gap of up to this many bytes costs less than to seek over it.
constexpr Index CheapGap = 64 * KiB;

/// A grid cut along each axis. The cuts rise from the grid's first index to one past its last.
struct Lattice {
  std::array<std::vector<Index>, 3> Cuts;

  /// The cells that overlap `box`, whole, in the order x fastest.
  std::vector<Box> CellsOver(const Box& box) const;
  /// The largest size of a cell along each axis.
  Index3 LargestShape() const;
};

/// The bytes between neighbouring points along each axis; negative where the file runs backwards.
/// For a chunked slice, within an inflated chunk.
Index3 ByteStrides(const Slice& slice);

/// The bytes of one inflated chunk; 0 if the slice is not in chunks.
Index ChunkBytes(const Slice& slice);

/// Cuts a slice into parts that take about `runBytes` to read whole, and split no chunk.
Lattice NaturalLattice(const Slice& slice, Index runBytes);

/// The segments that cover `box`, which lies in the slice. Runs are at most `runBytes` long.
std::vector<Box> PlanSegments(const Slice& slice, const Box& box, Index runBytes);

} // namespace sluice
