#pragma once

#include "Core/Base/Buffer.h"
#include "Core/Catalog/Slice.h"

namespace sluice {

// How slices are cut into boxes that one request reads: runs of the file, or chunks.

/// To read through a gap of up to this many bytes costs less than to seek over it.
constexpr Index CheapGap = 64 * KiB;
/// Rows and layers that the user has left out are only read through up to this many.
constexpr Index SmallGap = KiB;

/// A grid cut along each axis. The cuts rise from the grid's first index to one past its last.
struct Lattice {
  std::array<std::vector<Index>, 3> Cuts;

  /// The indices of its cells, and the cell at one.
  Box Places() const;
  Box CellAt(const Index3& place) const;
  /// The cells that overlap `box`, whole, in the order x fastest.
  std::vector<Box> CellsOver(const Box& box) const;
  /// The largest size of a cell along each axis.
  Index3 LargestShape() const;
  /// One of `ranks` parts of `box` that split no cell. It is empty if there are too few cells.
  Box ShareOf(Box box, int rank, int ranks) const;
  /// Adds the cuts of another.
  void Refine(const Lattice& other);
};

/// The bytes between neighbouring points along each axis, given those along each dimension;
/// negative where the file runs backwards.
Index3 ByteStrides(const Slice& slice, const std::vector<Index>& along);
/// In the file, for a slice that is not in chunks.
inline Index3 ByteStrides(const Slice& slice) {
  const Storage& stored = slice.Source->Stored;
  return stored.PlainChunks
             ? ByteStrides(slice, DenseStrides(stored.ChunkShape, SizeOf(slice.Source->Type)))
             : ByteStrides(slice, stored.Strides);
}

/// How far the first byte of `box` lies before that of its point `Lo`.
Index Lead(const Box& box, const Index3& strides);

/// The memory for reading one chunk: it as stored, and inflated. 0 if the slice is not in chunks.
Index ChunkBufferBytes(const Slice& slice);

/// The bytes of one inflated chunk; 0 if the slice is not in chunks.
Index ChunkBytes(const Slice& slice);

/// Cuts a slice into parts that take about `runBytes` to read whole, and split no chunk.
Lattice NaturalLattice(const Slice& slice, Index runBytes);

/// Cuts `box`, which lies in the slice, into chunks, or into runs of at most `runBytes`.
Lattice SegmentLattice(const Slice& slice, const Box& box, Index runBytes);

} // namespace sluice
