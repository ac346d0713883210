#include "Core/Layout/Ordering.h"
#include "Testing/Core/Support.h"

#include <random>

namespace sluice::test {
namespace {

Blocking BlocksOf(const Index3& counts) {
  return {{counts[0] + 1, counts[1] + 1, counts[2] + 1}, {1, 1, 1}};
}

TEST(Ordering, FlowOrderIsNearTheOptimumThatBruteForceFinds) {
  std::mt19937 random(1);
  double sum = 0;
  double worst = 0;
  constexpr int trials = 40;
  for (int trial = 0; trial < trials; ++trial) {
    const Blocking blocks =
        BlocksOf(std::array<Index3, 4>{{{2, 2, 1}, {2, 2, 2}, {4, 2, 1}, {1, 2, 3}}}[trial % 4]);
    std::vector<Exits> exits(blocks.Count());
    for (Exits& each : exits)
      for (auto& way : each)
        for (std::uint8_t& share : way)
          share = random() % 3 == 0 ? random() % 128 : 1;
    const FlowGraph graph = FlowGraph::Of(blocks, {}, exits);
    // Records so large that both parts of the curve count.
    const SeekTimes seeks(Profile(), 100'000, blocks.Count());
    Order order = SerialOrder(blocks);
    const Order found = FlowOrder(graph, seeks);
    ASSERT_TRUE(std::is_permutation(found.begin(), found.end(), order.begin(), order.end()));
    double least = CostOf(graph, seeks, order);
    while (std::next_permutation(order.begin(), order.end()))
      least = std::min(least, CostOf(graph, seeks, order));
    const double ratio = CostOf(graph, seeks, found) / least;
    EXPECT_GE(ratio, 1 - 1e-9);
    EXPECT_TRUE(blocks.Count() > 4 || ratio < 1 + 1e-6);
    sum += ratio;
    worst = std::max(worst, ratio);
  }
  RecordProperty("mean", std::to_string(sum / trials));
  RecordProperty("worst", std::to_string(worst));
  EXPECT_LT(sum / trials, 1.05);
  EXPECT_LT(worst, 1.25);
}

TEST(Ordering, AStraightFlowIsLaidOutDownstreamAtNoCost) {
  const Blocking blocks = BlocksOf({4, 4, 8});
  std::vector<Exits> exits(blocks.Count(), Exits{{{0, 0, 0, 0, 255, 0}, {0, 0, 0, 0, 0, 255}}});
  const FlowGraph graph = FlowGraph::Of(blocks, {}, exits);
  const SeekTimes seeks(Profile(), 60'000, blocks.Count());
  EXPECT_EQ(CostOf(graph, seeks, FlowOrder(graph, seeks)), 0);
  // Seven blocks in eight go on to one that is 16 slots back, past 900,000 bytes.
  EXPECT_NEAR(CostOf(graph, seeks, SerialOrder(blocks)),
              7.0 / 8 * (1e-3 + 9e-3 * std::sqrt(9e5 / 0x1p28) + 3e-4), 1e-5);
}

TEST(Ordering, HilbertOrderGoesFromEachBlockToANeighbour) {
  for (const Index3& counts : {Index3{8, 8, 8}, Index3{16, 1, 16}, Index3{1, 5, 1}}) {
    const Blocking blocks = BlocksOf(counts);
    const Order order = HilbertOrder(blocks);
    for (std::size_t slot = 1; slot < order.size(); ++slot) {
      const Index3 step = blocks.PlaceOf(order[slot]) - blocks.PlaceOf(order[slot - 1]);
      ASSERT_EQ(Dot(step, step), 1);
    }
  }
}

} // namespace
} // namespace sluice::test
