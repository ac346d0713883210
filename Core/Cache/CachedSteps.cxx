#include "Core/Cache/CachedSteps.h"

#include "Core/Cache/CachedBlocks.h"

namespace sluice {

CachedSteps::CachedSteps(BlockCache& cache, std::vector<const Field*> fields,
                         const Blocking& blocks, Index firstStep, bool isFixed,
                         std::vector<FieldView> loaded, std::function<void(double)> progress)
    : Cache(cache), Fields(std::move(fields)), Blocks(blocks), FirstStep(firstStep),
      Loaded(std::move(loaded)), Progress(std::move(progress)),
      Motion(GridMotion::Of(cache, firstStep, isFixed)) {}

std::shared_ptr<BlockSource> CachedSteps::Open(const Communicator& ranks, Index step) {
  std::shared_ptr<BlockSource> blocks;
  ranks.RunCollectively([&] {
    if (step % ranks.Size() == ranks.Rank() && Motion.HasMovedAt(step))
      Motion.Refuse(step, "Tracing through time needs a fixed grid");
    Cache.Stage(Fields, step, Progress);
    blocks =
        Cache.Open(Fields, step, Blocks, step == FirstStep ? Loaded : std::vector<FieldView>());
  });
  return blocks;
}

bool CachedSteps::AreJoined(Index step, Index other) const {
  return Cache.Data().ShareChunks(Fields, step, other);
}

Index CachedSteps::Room(const BlockSource& step) const {
  std::size_t terms = 0;
  for (const Field* field : Fields)
    terms += field->Footprint();
  // While they are read, the other terms of staggered fields, and masks, take room too.
  const Index all = step.Capacity() * static_cast<Index>(Fields.size()) / static_cast<Index>(terms);
  return std::max<Index>(0, all - std::max<Index>(8, all / 8));
}

void CachedSteps::Pass(BlockSource& step) {
  // The first steps stay for the next run. For the others, fresh pages cost more than to read them
  // again does.
  constexpr std::size_t keptBytes = 256 * MiB;
  if (auto* blocks = dynamic_cast<CachedBlocks*>(&step))
    blocks->DropIfCheap(keptBytes);
}

std::vector<std::vector<BlockRef>> CachedSteps::Load(const Communicator& ranks,
                                                     const std::vector<Order>& orders) {
  std::vector<CachedBlocks::Delivery> deliveries;
  std::vector<Request> requests;
  ranks.RunCollectively([&] {
    for (const Order& order : orders) {
      deliveries.push_back(dynamic_cast<CachedBlocks&>(*order.Step).Await(order.Blocks));
      const std::vector<Request>& own = deliveries.back().Reads.Requests();
      requests.insert(requests.end(), own.begin(), own.end());
    }
  });
  const bool fromSource = Cache.ReadAside(requests, ranks);
  std::vector<std::vector<BlockRef>> blocks;
  ranks.RunCollectively([&] {
    for (std::size_t i = 0; i < orders.size(); ++i)
      blocks.push_back(dynamic_cast<CachedBlocks&>(*orders[i].Step)
                           .Accept(std::move(deliveries[i]), fromSource));
  });
  return blocks;
}

} // namespace sluice
