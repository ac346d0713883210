#include "Core/Model/BlockSource.h"

#include <cstring>

namespace sluice {

Block Block::New(const Box& extent, Precision type, Index components) {
  Block block;
  block.Values = Buffer(extent.Count() * components * SizeOf(type) + Padding);
  block.Describe(0, extent, type, components);
  return block;
}

void Block::Describe(BlockId id, const Box& extent, Precision type, Index components) {
  Id = id;
  Extent = extent;
  Type = type;
  Components = components;
  std::memset(Values.Data() + Values.Size() - Padding, 0, Padding);
}

std::vector<View> Block::Targets(Index component, const Index3& gridShape) const {
  std::vector<View> views{Component(component)};
  for (int axis = 0; axis < 3; ++axis)
    for (std::size_t i = views.size(); Extent.Hi[axis] > gridShape[axis] && i-- > 0;) {
      Box layer = views[i].Extent;
      layer.Lo[axis] = gridShape[axis];
      View closing = views[i].Cut(layer);
      closing.Extent.Lo[axis] = 0;
      closing.Extent.Hi[axis] = 1;
      views[i].Extent.Hi[axis] = gridShape[axis];
      views.push_back(closing);
    }
  return views;
}

} // namespace sluice
