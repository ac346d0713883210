#include "Core/Cache/SpreadBlocks.h"

#include "Core/Base/Bytes.h"

namespace sluice {
namespace {

Blocking BlockingOf(const Index3& shape, const Flags3& wraps, bool columns, bool whole) {
  const Index edge = Box{{}, shape}.Dimensions() == 3 ? 32 : 128;
  return {shape, whole ? shape : Index3{edge, edge, columns ? shape[2] : edge}, wraps};
}

} // namespace

SpreadBlocks::SpreadBlocks(const Communicator& ranks, const Index3& shape, const Flags3& wraps,
                           bool columns, Block own, std::vector<std::pair<int, Box>> holders,
                           std::size_t budget, Report& report)
    : Own(std::make_shared<const Block>(std::move(own))), Holders(std::move(holders)),
      IsWhole(ranks.Size() == 1 && wraps == Flags3{} && Own->Extent == Box{{}, shape}),
      Blocks(BlockingOf(shape, wraps, columns, IsWhole)),
      Memory(std::max(budget, 8 * MemoryTier::Cost(BytesOn(Blocks.PointsOf(0)) + Block::Padding))),
      Post(ranks, [this](const std::string& question) { return Answer(question); }),
      Counts(report) {}

std::string SpreadBlocks::Answer(const std::string& question) const {
  Box box;
  FromBytes(question, box);
  std::string values(BytesOn(box), '\0');
  for (Index c = 0; c < Own->Components; ++c)
    Copy(Own->Component(c), View::Dense(box, values.data(), Own->Type, Own->Components, c));
  return values;
}

std::vector<BlockRef> SpreadBlocks::Fetch(BlockId id, const Demand& /*wanted*/) {
  if (BlockRef block = Find(id))
    return {std::move(block)};
  const Box extent = Blocks.PointsOf(id);
  MemoryTier::Slot slot =
      Memory.Book(BytesOn(extent) + Block::Padding, MemoryTier::Effort::Wait).value();
  Block& block = slot.Content;
  block.Describe(id, extent, Own->Type, Own->Components);
  std::vector<std::vector<View>> targets;
  for (Index c = 0; c < block.Components; ++c) {
    Fill(block.Component(c), NAN);
    targets.push_back(block.Targets(c, Blocks.GridShape));
  }
  for (std::size_t part = 0; part < targets[0].size(); ++part)
    for (const auto& [rank, held] : Holders) {
      const Box box = Intersect(held, targets[0][part].Extent);
      if (box.Empty())
        continue;
      const bool local = Intersect(box, Own->Extent) == box;
      std::string values = local ? "" : Post.Ask(rank, ToBytes(box));
      for (Index c = 0; c < block.Components; ++c)
        Copy(local ? Own->Component(c).Cut(box)
                   : View::Dense(box, values.data(), block.Type, block.Components, c),
             targets[c][part]);
      Counts.Add("bytes_from_ranks", static_cast<double>(values.size()));
    }
  return {Memory.Publish({0, id}, std::move(slot))};
}

} // namespace sluice
