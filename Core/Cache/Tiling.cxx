#include "Core/Cache/Tiling.h"

#include <numeric>

namespace sluice {

Tiling::Tiling(const DataSet& data) : Whole(data.Grid.Extent()) {
  const std::vector<const Field*> fields = data.FieldsOf(data.Selected);
  HasHalo = NeedNeighbours(fields);
  const Lattice ends{{std::vector{Index{0}, Whole.Hi[0]}, {0, Whole.Hi[1]}, {0, Whole.Hi[2]}}};
  for (const Field* field : StoredFieldsOf(fields)) {
    Lattice own = ends;
    Index chunk = 1;
    for (const Slice& slice : field->Flat ? std::vector<Slice>() : data.SlicesOf(*field, 0)) {
      Order = slice.AxesByStride();
      if (ChunkBytes(slice) == 0 && !slice.Source->Stored.InPack)
        continue;
      const Lattice chunks = NaturalLattice(slice, 1);
      chunk = std::max(chunk, Box{{}, chunks.LargestShape()}.Count());
      own.Refine(chunks);
    }
    if (chunk > Chunk)
      std::tie(Chunk, Cuts) = std::pair(chunk, own);
  }
  // Heights take whole columns, and a mesh's one row is long.
  if (data.Grid.Mesh)
    Order = {2, 1, 0};
  for (int axis = 0; axis < 3 && Chunk == 1; ++axis) {
    Cuts.Cuts[axis].resize(Whole.Hi[axis] + 1);
    std::iota(Cuts.Cuts[axis].begin(), Cuts.Cuts[axis].end(), 0);
  }
  if (Chunk == 1)
    Cuts.Cuts[Order[0]] = ends.Cuts[Order[0]];
}

void Tiling::Split(const Box& box, Index mostPoints, std::vector<Box>& tiles) const {
  const Index parts = CeilDiv(box.Count(), mostPoints);
  if (parts <= 1)
    return tiles.push_back(box);
  const auto fairCut = [&](int axis) {
    return box.Lo[axis] + std::max<Index>(1, box.Size(axis) * (parts / 2) / parts);
  };
  std::array<int, 3> axes{Order[2], Order[1], Order[0]};
  if (HasHalo && box.Size(axes[1]) > box.Size(axes[0]))
    std::swap(axes[0], axes[1]);
  // Within a chunk or a row, if there is no cut between them.
  int along = *std::max_element(axes.begin(), axes.end(),
                                [&](int a, int b) { return box.Size(a) < box.Size(b); });
  Index at = fairCut(along);
  for (const int axis : axes) {
    const std::vector<Index>& cuts = Cuts.Cuts[axis];
    const auto first = std::upper_bound(cuts.begin(), cuts.end(), box.Lo[axis]);
    const auto end = std::lower_bound(first, cuts.end(), box.Hi[axis]);
    if (first == end)
      continue;
    along = axis;
    at = *std::lower_bound(first, end - 1, fairCut(axis));
    break;
  }
  Box lower = box;
  Box upper = box;
  lower.Hi[along] = upper.Lo[along] = at;
  Split(lower, mostPoints, tiles);
  Split(upper, mostPoints, tiles);
}

std::vector<Box> Tiling::Cut(const Box& box, Index mostPoints) const {
  std::vector<Box> tiles;
  if (!box.Empty())
    Split(box, std::max<Index>(1, mostPoints), tiles);
  return tiles;
}

Box Tiling::Cover(const Box& box) const {
  Box cover = box;
  for (const Box& chunk : Chunk > 1 && !box.Empty() ? Cuts.CellsOver(box) : std::vector<Box>())
    cover = Enclose(cover, chunk);
  return cover;
}

} // namespace sluice
