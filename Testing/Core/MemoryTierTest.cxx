#include "Core/BlockIO/MemoryTier.h"
#include "Testing/Core/Support.h"

#include <list>

namespace sluice::test {
namespace {

TEST(MemoryTier, HoldsWhatAnLruListOfItsCapacityWould) {
  EXPECT_TRUE(rc::check([] {
    const auto bytesOf = [](BlockId id) { return static_cast<std::size_t>(100 + 90 * id); };
    MemoryTier tier(Pick(2000, 6000));
    std::list<BlockId> model;
    for (int i = 0; i < 100; ++i) {
      const BlockId id = Pick(0, 9);
      const bool expected = std::count(model.begin(), model.end(), id) > 0;
      RC_ASSERT((tier.Find({0, id}) != nullptr) == expected);
      if (!expected)
        tier.Publish({0, id}, *tier.Book(bytesOf(id), MemoryTier::Effort::Evict));
      model.remove(id);
      model.push_front(id);
      std::size_t used = 0;
      model.remove_if([&](BlockId each) {
        return (used += MemoryTier::Cost(bytesOf(each))) > tier.Capacity();
      });
    }
    RC_ASSERT(tier.PeakBytes() <= tier.Capacity());
  }));
}

TEST(MemoryTier, AHeldBlockIsNotEvicted) {
  MemoryTier tier(MemoryTier::Cost(1000));
  BlockRef held = tier.Publish({0, 0}, *tier.Book(1000, MemoryTier::Effort::FreeOnly));
  EXPECT_FALSE(tier.Book(1000, MemoryTier::Effort::Evict));
  held.reset();
  EXPECT_FALSE(tier.Book(1000, MemoryTier::Effort::FreeOnly));
  EXPECT_TRUE(tier.Book(1000, MemoryTier::Effort::Evict));
}

} // namespace
} // namespace sluice::test
