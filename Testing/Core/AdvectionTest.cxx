#include "Core/Advection/Drift/RandomWalk.h"
#include "Core/Advection/Trace.h"
#include "Testing/Core/Support.h"

#include <hwy/targets.h>

#include <mutex>
#include <numeric>
#include <set>

namespace sluice::test {
namespace {

/// Rigid rotation about the middle of a grid of whole numbers. A block is resident only while
/// it is held, so particles wait at every face.
class Rotation : public BlockSource {
public:
  static constexpr Index Middle = 20;
  BlockId Broken = -1;

  explicit Rotation(Index edge) : Blocks{{2 * Middle + 1, 2 * Middle + 1, 1}, {edge, edge, edge}} {}

  const Blocking& GetBlocking() const override { return Blocks; }
  Precision GetPrecision() const override { return Precision::Double; }
  bool IsResident(BlockId /*id*/) const override { return false; }
  BlockRef Find(BlockId /*id*/) override { return nullptr; }
  void Prefetch(BlockId /*id*/) override {}

  std::vector<BlockRef> Fetch(BlockId id, const Demand& /*wanted*/) override {
    if (id == Broken)
      throw IoError("block ", id, " is unreadable");
    const Box box = Blocks.PointsOf(id);
    const auto block = std::make_shared<Block>(
        Block{id, box, Precision::Double, 2, Buffer(box.Count() * 16 + Block::Padding)});
    auto* value = reinterpret_cast<double*>(block->Values.Data());
    ForEachIndex(box, [&](const Index3& point) {
      *value++ = static_cast<double>(Middle - point[1]);
      *value++ = static_cast<double>(point[0] - Middle);
    });
    std::fill_n(value, Block::Padding / sizeof(double), 0);
    return {block};
  }

  /// Where this rank's particles are after half a turn, by seed.
  std::map<int, Vector3> HalfTurn(const Communicator& ranks, int seedCount, int threads) {
    Geometry grid;
    std::vector<double> points(2 * Middle + 1);
    std::iota(points.begin(), points.end(), 0);
    grid.Axes[0].Points = grid.Axes[1].Points = points;
    Report report;
    const Quantity velocity;
    const FlowDomain domain(grid, {&velocity, &velocity, nullptr}, report);
    TraceSettings settings;
    settings.Way = Direction::Forward;
    settings.Record = Recording::EndPoints;
    settings.MaximumError = 1e-10;
    settings.MaximumLength = 1e9;
    settings.MaximumTime = M_PI;
    OwnSeeds seeds{{}, {}, 0, seedCount};
    for (int i = 0; i < seedCount && ranks.Rank() == 0; ++i)
      seeds.Places.push_back({Middle + Radius(i), Middle, 0});
    const Piece lines = TraceStreamlines(
        ranks, {domain, settings, *this, {settings.Record, "v"}, seeds, threads, [](double) {}},
        report);
    std::map<int, Vector3> bySeed;
    for (Index i = 0; i < lines.CellCount(); ++i)
      bySeed[lines.Find("SeedIds", true)->Data<int>()[i]] = lines.Points->Data<Vector3>()[i];
    return bySeed;
  }

  static double Radius(int seed) { return 1 + seed % 170 * 0.1; }

private:
  Blocking Blocks;
};

TEST(Philox, GivesWhatRandom123Gives) {
  const std::array<std::uint32_t, 4> expected{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1};
  EXPECT_EQ(Philox({0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, {0xa4093822, 0x299f31d0}),
            expected);
}

TEST(Advection, TheKernelOfEachCpuTypeFollowsTheCircle) {
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    hwy::GetChosenTarget().Update(target);
    const auto ends = Rotation(7).HalfTurn({}, 100, 2);
    EXPECT_EQ(ends.size(), 100);
    for (const auto& [seed, end] : ends)
      EXPECT_NEAR(
          std::hypot(end[0] - Rotation::Middle + Rotation::Radius(seed), end[1] - Rotation::Middle),
          0, 1e-7)
          << hwy::TargetName(target);
  }
  hwy::SetSupportedTargetsForTest(0);
  hwy::GetChosenTarget().Update(hwy::SupportedTargets());
}

TEST(CollectiveAdvection, EachSeedEndsOnOneRankExactlyWhereItWouldInOneBlock) {
  const Communicator ranks(MPI_COMM_WORLD);
  for (const int seeds : {0, 1, 2, 300}) {
    const auto expected = Rotation(64).HalfTurn({}, seeds, 1);
    std::vector<int> holders(seeds);
    for (const auto& [seed, end] : Rotation(3).HalfTurn(ranks, seeds, 2)) {
      EXPECT_EQ(end, expected.at(seed));
      ++holders[seed];
    }
    MPI_Allreduce(MPI_IN_PLACE, holders.data(), seeds, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    EXPECT_THAT(holders, testing::Each(1));
  }
}

TEST(CollectiveAdvection, AFailedFetchOnOneRankIsTheSameErrorOnAll) {
  Rotation field(20);
  field.Broken = 2;
  EXPECT_EQ(MessageOf<IoError>([&] { field.HalfTurn(Communicator(MPI_COMM_WORLD), 1, 1); }),
            "block 2 is unreadable");
}

} // namespace
} // namespace sluice::test
