#include "Core/BlockIO/Records.h"

namespace sluice {
namespace {

/// The pack's axis that an axis of the slice runs along; -1 if there is none.
int PackAxisOf(const Slice& slice, int axis) {
  const std::array<int, 5>& all = slice.Source->Stored.InPack->Dimensions;
  const auto found = std::find(all.begin(), all.begin() + 3, slice.Dimension[axis]) - all.begin();
  return slice.Dimension[axis] < 0 || found == 3 ? -1 : static_cast<int>(found);
}

} // namespace

std::vector<RecordPart> RecordsOver(const Slice& slice, const Box& box) {
  const Packed& packed = slice.Source->Stored.InPack.value();
  const Index3 one{1, 1, 1};
  const Index3 first = packed.PointOf(slice.StoredIndex(box.Lo));
  const Index3 last = packed.PointOf(slice.StoredIndex(box.Hi - one));
  const Box places = BlockPlacesOver(packed.Blocks, {first, last + one});
  std::vector<RecordPart> parts;
  ForEachIndex(places, [&](const Index3& place) {
    Box part = box;
    for (int axis = 0; axis < 3; ++axis)
      if (const int a = PackAxisOf(slice, axis); a >= 0) {
        // A pack's axes ascend, so steps are positive.
        const auto reaching = [&](Index at) {
          return box.Lo[axis] + CeilDiv(at * packed.Blocks.Edge[a] - first[a], slice.Step[axis]);
        };
        part.Lo[axis] = place[a] > places.Lo[a] ? reaching(place[a]) : box.Lo[axis];
        part.Hi[axis] = place[a] + 1 < places.Hi[a] ? reaching(place[a] + 1) : box.Hi[axis];
      }
    if (!part.Empty())
      parts.push_back({packed.Blocks.IdAt(place), part});
  });
  return parts;
}

Index3 RecordStrides(const Slice& slice) {
  const Packed& packed = slice.Source->Stored.InPack.value();
  Index3 strides{};
  for (int axis = 0; axis < 3; ++axis)
    if (const int a = PackAxisOf(slice, axis); a >= 0)
      strides[axis] =
          slice.Step[axis] * packed.Room().Strides()[a] * packed.Components * packed.ValueBytes;
  return strides;
}

bool IsWholePack(const Slice& slice) {
  const std::optional<Packed>& packed = slice.Source->Stored.InPack;
  return packed && packed->Ordered && slice.Extent == Box{{}, packed->Blocks.GridShape} &&
         packed->PointOf(slice.Start) == Index3{};
}

} // namespace sluice
