#include "Core/BlockIO/Segments.h"

#include <cstdlib>

namespace sluice {
namespace {

/// Cuts `box` along `axis` wherever the stored index passes a multiple of `size`.
std::vector<Index> CutsEvery(const Slice& slice, const Box& box, int axis, Index size) {
  std::vector<Index> cuts{box.Lo[axis]};
  if (const int dimension = slice.Dimension[axis]; dimension >= 0 && size > 0) {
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

std::vector<Index> ChunkCuts(const Slice& slice, const Box& box, int axis, Index chunks) {
  const int dimension = slice.Dimension[axis];
  return CutsEvery(slice, box, axis,
                   dimension < 0 ? 0 : slice.Source->Stored.ChunkShape[dimension] * chunks);
}

/// Takes in axis after axis, from the fastest, while the run stays short and its gaps cheap.
Lattice RunLattice(const Slice& slice, const Box& box, Index runBytes) {
  const Index3 strides = ByteStrides(slice);
  Lattice lattice;
  Index span = SizeOf(slice.Source->Type);
  bool open = true;
  Index rowGap = 0;
  const std::array<int, 3> order = slice.AxesByStride();
  for (const int axis : order) {
    const Index stride = std::max<Index>(1, std::abs(strides[axis]));
    // Rows are too short to be worth a request each; layers are not.
    const bool thinned = axis != order[0] && std::abs(slice.Step[axis]) > 1;
    const Index cheap = thinned            ? SmallGap
                        : axis == order[2] ? std::max({SmallGap, rowGap, span / 8})
                                           : CheapGap;
    rowGap = stride - span;
    const Index most =
        open && rowGap <= cheap ? 1 + std::max<Index>(0, runBytes - span) / stride : 1;
    // No run reaches from one chunk into the next.
    const Lattice chunks = slice.Source->Stored.PlainChunks
                               ? Lattice{{ChunkCuts(slice, box, axis, 1)}}
                               : Lattice{{std::vector{box.Lo[axis], box.Hi[axis]}}};
    const Index size = chunks.LargestShape()[0];
    open = most >= size;
    // At the same stored indices for each slice, so that those of one variable share their runs.
    lattice.Cuts[axis] = CutsEvery(slice, box, axis, open ? 0 : most * std::abs(slice.Step[axis]));
    Lattice ends;
    ends.Cuts[axis] = chunks.Cuts[0];
    lattice.Refine(ends);
    span += (std::min(most, size) - 1) * stride;
  }
  return lattice;
}

} // namespace

Box Lattice::Places() const {
  const auto along = [&](int axis) { return static_cast<Index>(Cuts[axis].size()) - 1; };
  return {{}, {along(0), along(1), along(2)}};
}

Box Lattice::CellAt(const Index3& place) const {
  return {{Cuts[0][place[0]], Cuts[1][place[1]], Cuts[2][place[2]]},
          {Cuts[0][place[0] + 1], Cuts[1][place[1] + 1], Cuts[2][place[2] + 1]}};
}

std::vector<Box> Lattice::CellsOver(const Box& box) const {
  Box places;
  for (int axis = 0; axis < 3; ++axis) {
    const std::vector<Index>& cuts = Cuts[axis];
    places.Lo[axis] =
        std::upper_bound(cuts.begin() + 1, cuts.end(), box.Lo[axis]) - cuts.begin() - 1;
    places.Hi[axis] = std::lower_bound(cuts.begin(), cuts.end() - 1, box.Hi[axis]) - cuts.begin();
  }
  std::vector<Box> cells;
  ForEachIndex(places, [&](const Index3& place) { cells.push_back(CellAt(place)); });
  return cells;
}

Index3 Lattice::LargestShape() const {
  Index3 shape{};
  for (int axis = 0; axis < 3; ++axis)
    for (std::size_t i = 1; i < Cuts[axis].size(); ++i)
      shape[axis] = std::max(shape[axis], Cuts[axis][i] - Cuts[axis][i - 1]);
  return shape;
}

/// Halves the ranks and the box, at the cut that is fairest, until one rank is left.
Box Lattice::ShareOf(Box box, int rank, int ranks) const {
  while (ranks > 1) {
    const int lower = ranks / 2;
    double leastLoad = std::numeric_limits<double>::infinity();
    std::pair<int, Index> best{2, box.Hi[2]};
    for (int axis = 2; axis >= 0; --axis)
      for (const Index cut : Cuts[axis]) {
        const double part = static_cast<double>(cut - box.Lo[axis]) /
                            static_cast<double>(std::max<Index>(1, box.Size(axis)));
        if (const double load = std::max(part / lower, (1 - part) / (ranks - lower));
            part > 0 && part < 1 && load < leastLoad) {
          leastLoad = load;
          best = {axis, cut};
        }
      }
    (rank < lower ? box.Hi : box.Lo)[best.first] = best.second;
    ranks = rank < lower ? lower : ranks - lower;
    rank -= rank < lower ? 0 : lower;
  }
  return box.Empty() ? Box() : box;
}

void Lattice::Refine(const Lattice& other) {
  for (int axis = 0; axis < 3; ++axis) {
    const std::vector<Index> own = std::exchange(Cuts[axis], {});
    std::set_union(own.begin(), own.end(), other.Cuts[axis].begin(), other.Cuts[axis].end(),
                   std::back_inserter(Cuts[axis]));
  }
}

Index3 ByteStrides(const Slice& slice, const std::vector<Index>& along) {
  Index3 strides{};
  for (int axis = 0; axis < 3; ++axis)
    strides[axis] = slice.Dimension[axis] < 0 ? 0 : slice.Step[axis] * along[slice.Dimension[axis]];
  return strides;
}

Index Lead(const Box& box, const Index3& strides) {
  Index lead = 0;
  for (int axis = 0; axis < 3; ++axis)
    lead += (box.Size(axis) - 1) * std::max<Index>(0, -strides[axis]);
  return lead;
}

Index ChunkBufferBytes(const Slice& slice) {
  // Deflate may have made it slightly larger.
  const Index bytes = ChunkBytes(slice);
  return bytes == 0 ? 0 : 2 * bytes + bytes / 256 + Index{KiB};
}

Index ChunkBytes(const Slice& slice) {
  const std::vector<Index>& shape = slice.Source->Stored.ChunkShape;
  Index bytes = !slice.Source->Stored.InChunks() ? 0 : SizeOf(slice.Source->Type);
  for (const Index size : shape)
    bytes *= size;
  return bytes;
}

Lattice NaturalLattice(const Slice& slice, Index runBytes) {
  if (const std::optional<Packed>& packed = slice.Source->Stored.InPack) {
    // Cubes, since any order keeps near blocks near.
    const double records = static_cast<double>(runBytes) /
                           static_cast<double>(packed->RecordBytes()) *
                           static_cast<double>(packed->Components);
    const auto along =
        static_cast<Index>(std::pow(records, 1.0 / std::max(1, slice.Extent.Dimensions())));
    Lattice lattice;
    for (int axis = 0; axis < 3; ++axis)
      lattice.Cuts[axis] = CutsEvery(slice, slice.Extent, axis,
                                     packed->Blocks.Edge[axis] * std::max<Index>(1, along));
    return lattice;
  }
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

Lattice SegmentLattice(const Slice& slice, const Box& box, Index runBytes) {
  if (ChunkBytes(slice) == 0)
    return RunLattice(slice, box, runBytes);
  return {{ChunkCuts(slice, box, 0, 1), ChunkCuts(slice, box, 1, 1), ChunkCuts(slice, box, 2, 1)}};
}

} // namespace sluice
