#include "Core/BlockIO/Segments.h"

#include <cstdlib>

namespace sluice {
namespace {

std::vector<Index> EvenCuts(Index begin, Index end, Index size) {
  std::vector<Index> cuts;
  for (Index at = begin; at < end; at += size)
    cuts.push_back(at);
  cuts.push_back(end);
  return cuts;
}

/// Cuts `box` along `axis` wherever it passes from one group of `chunks` chunks to the next.
std::vector<Index> ChunkCuts(const Slice& slice, const Box& box, int axis, Index chunks) {
  std::vector<Index> cuts{box.Lo[axis]};
  if (const int dimension = slice.Dimension[axis]; dimension >= 0) {
    const Index size = slice.Source->Stored.ChunkShape[dimension] * chunks;
    const Index step = slice.Step[axis];
    for (;;) {
      const Index within =
          (slice.Start[dimension] + step * (cuts.back() - slice.Extent.Lo[axis])) % size;
      const Index next =
          cuts.back() + (step > 0 ? CeilDiv(size - within, step) : within / -step + 1);
      if (next >= box.Hi[axis])
        break;
      cuts.push_back(next);
    }
  }
  cuts.push_back(box.Hi[axis]);
  return cuts;
}

/// Takes in axis after axis, from the fastest, while the run stays short and its gaps cheap.
Lattice RunLattice(const Slice& slice, const Box& box, Index runBytes) {
  const Index3 strides = ByteStrides(slice);
  Lattice lattice;
  Index span = SizeOf(slice.Source->Type);
  bool open = true;
  for (const int axis : slice.AxesByStride()) {
    const Index stride = std::max<Index>(1, std::abs(strides[axis]));
    const Index most =
        open && stride - span <= CheapGap ? 1 + std::max<Index>(0, runBytes - span) / stride : 1;
    lattice.Cuts[axis] = EvenCuts(box.Lo[axis], box.Hi[axis], most);
    open = most >= box.Size(axis);
    span += (std::min(most, box.Size(axis)) - 1) * stride;
  }
  return lattice;
}

} // namespace

std::vector<Box> Lattice::CellsOver(const Box& box) const {
  Box places;
  for (int axis = 0; axis < 3; ++axis) {
    const std::vector<Index>& cuts = Cuts[axis];
    places.Lo[axis] =
        std::upper_bound(cuts.begin() + 1, cuts.end(), box.Lo[axis]) - cuts.begin() - 1;
    places.Hi[axis] = std::lower_bound(cuts.begin(), cuts.end() - 1, box.Hi[axis]) - cuts.begin();
  }
  std::vector<Box> cells;
  ForEachIndex(places, [&](const Index3& at) {
    cells.push_back({{Cuts[0][at[0]], Cuts[1][at[1]], Cuts[2][at[2]]},
                     {Cuts[0][at[0] + 1], Cuts[1][at[1] + 1], Cuts[2][at[2] + 1]}});
  });
  return cells;
}

Index3 Lattice::LargestShape() const {
  Index3 shape{};
  for (int axis = 0; axis < 3; ++axis)
    for (std::size_t i = 1; i < Cuts[axis].size(); ++i)
      shape[axis] = std::max(shape[axis], Cuts[axis][i] - Cuts[axis][i - 1]);
  return shape;
}

Index3 ByteStrides(const Slice& slice) {
  const Variable& variable = *slice.Source;
  const Storage& stored = variable.Stored;
  const std::vector<Index>& shape = stored.ChunkShape.empty() ? variable.Shape : stored.ChunkShape;
  Index3 strides{};
  for (int axis = 0; axis < 3; ++axis)
    if (const int dimension = slice.Dimension[axis]; dimension >= 0) {
      Index stride = SizeOf(variable.Type);
      for (std::size_t d = dimension + 1; d < shape.size(); ++d)
        stride *= shape[d];
      strides[axis] =
          slice.Step[axis] * (stored.Strides.empty() ? stride : stored.Strides[dimension]);
    }
  return strides;
}

Index ChunkBytes(const Slice& slice) {
  const std::vector<Index>& shape = slice.Source->Stored.ChunkShape;
  Index bytes = shape.empty() ? 0 : SizeOf(slice.Source->Type);
  for (const Index size : shape)
    bytes *= size;
  return bytes;
}

Lattice NaturalLattice(const Slice& slice, Index runBytes) {
  Index bytes = ChunkBytes(slice);
  if (bytes == 0)
    return RunLattice(slice, slice.Extent, runBytes);
  Lattice lattice;
  for (const int axis : slice.AxesByStride()) {
    const auto along = static_cast<Index>(ChunkCuts(slice, slice.Extent, axis, 1).size()) - 1;
    const Index chunks = std::max<Index>(1, runBytes / bytes);
    lattice.Cuts[axis] = ChunkCuts(slice, slice.Extent, axis, chunks);
    bytes *= std::min(chunks, along);
  }
  return lattice;
}

std::vector<Box> PlanSegments(const Slice& slice, const Box& box, Index runBytes) {
  if (ChunkBytes(slice) == 0)
    return RunLattice(slice, box, runBytes).CellsOver(box);
  return Lattice{
      {ChunkCuts(slice, box, 0, 1), ChunkCuts(slice, box, 1, 1), ChunkCuts(slice, box, 2, 1)}}
      .CellsOver(box);
}

} // namespace sluice
