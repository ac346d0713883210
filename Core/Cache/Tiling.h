#pragma once

#include "Core/BlockIO/Segments.h"
#include "Core/Catalog/DataSet.h"

namespace sluice {

/// Cuts a data set's grid into boxes that are cheap to read: whole chunks, or long runs of the
/// files.
class Tiling {
public:
  explicit Tiling(const DataSet& data);

  /// One of `ranks` parts of the grid. They do not overlap, and some may be empty.
  Box ShareOf(int rank, int ranks) const { return Cuts.ShareOf(Whole, rank, ranks); }
  /// Boxes of at most `mostPoints` that cover `box`. The parts of a chunk follow one another.
  std::vector<Box> Cut(const Box& box, Index mostPoints) const;
  /// `box`, grown to whole chunks.
  Box Cover(const Box& box) const;
  /// The points of the largest chunk; 1 if there are none.
  Index ChunkPoints() const { return Chunk; }

private:
  void Split(const Box& box, Index mostPoints, std::vector<Box>& tiles) const;

  Box Whole;
  Lattice Cuts;
  Index Chunk = 1;
  /// From the axis that the files run through fastest.
  std::array<int, 3> Order{0, 1, 2};
  /// A tile is read with its neighbouring points, so it must not be thin.
  bool HasHalo = false;
};

} // namespace sluice
