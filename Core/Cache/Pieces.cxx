#include "Core/Cache/Pieces.h"

#include "Core/Formats/Pack.h"
#include "Core/Storage/Store.h"

namespace sluice {
namespace {
constexpr Index Checksum = Store::ChecksumSize;
}

Pieces::Pieces(const Box& extent, const Blocking& blocking, Precision type)
    : Extent(extent), Blocks(blocking), ValueBytes(SizeOf(type)) {
  for (int axis = 0; axis < 3; ++axis) {
    const Index edge = blocking.Edge[axis];
    // The faces of cells reach one point further than the grid of their centres.
    Blocks.GridShape[axis] = std::max(Blocks.GridShape[axis], extent.Hi[axis]);
    Places.Lo[axis] = std::max<Index>(0, extent.Lo[axis] - 1) / edge;
    Places.Hi[axis] = std::min((extent.Hi[axis] - 1) / edge + 1, Blocks.Counts()[axis]);
    Before[axis] = {0};
    for (Index place = Places.Lo[axis]; place < Places.Hi[axis]; ++place)
      Before[axis].push_back(Before[axis].back() +
                             std::min(extent.Hi[axis], (place + 1) * edge + 1) -
                             std::max(extent.Lo[axis], place * edge));
  }
}

std::vector<Pieces::Piece> Pieces::Covering(const Box& box) const {
  return In(Intersect(BlockPlacesOver(Blocks, Intersect(box, Extent)), Places));
}

std::vector<Pieces::Piece> Pieces::In(const Box& places) const {
  std::vector<Piece> pieces;
  ForEachIndex(places, [&](const Index3& place) {
    const Index3 at = place - Places.Lo;
    const Box box = Intersect(Blocks.PointsOf(Blocks.IdAt(place)), Extent);
    const Index row = Before[0].back();
    const Index values = Before[2][at[2]] * Before[1].back() * row +
                         box.Size(2) * (Before[1][at[1]] * row + box.Size(1) * Before[0][at[0]]);
    const Index earlier = at[0] + Places.Size(0) * (at[1] + Places.Size(1) * at[2]);
    pieces.push_back({box, values * ValueBytes + earlier * Checksum, box.Count() * ValueBytes});
  });
  return pieces;
}

Index Pieces::EntryBytes() const {
  return Before[0].back() * Before[1].back() * Before[2].back() * ValueBytes +
         Places.Count() * Checksum;
}

Index Pieces::LargestPieceBytes() const {
  Index bytes = ValueBytes;
  for (int axis = 0; axis < 3; ++axis)
    bytes *= std::min(Extent.Size(axis), Blocks.Edge[axis] + 1);
  return bytes;
}

} // namespace sluice
