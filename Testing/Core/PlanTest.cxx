#include "Core/BlockIO/CollectivePlan.h"
#include "Testing/Core/Support.h"

#include <set>

namespace sluice::test {
namespace {

/// One variable of floats in a file that does not exist: planning reads nothing.
Request ImaginaryFile(const Index3& shape, const std::vector<Index>& chunk = {}) {
  const auto file = std::make_shared<FileHeader>();
  Variable& variable = file->Variables.emplace_back(
      Variable{"a", {}, {shape[2], shape[1], shape[0]}, NumberType::Float32});
  variable.Stored.Offset = 1000;
  variable.Stored.ChunkShape = chunk;
  if (chunk.empty())
    variable.Stored.Strides = DenseStrides(variable.Shape, 4);
  return {{{file, &variable, {}, {{}, shape}, {0, 0, 0}, {2, 1, 0}}}, {}};
}

/// A box with one more point on each side that has a neighbour, of `parts` along x and y.
Box PieceOf(const Index3& shape, Index parts, Index number) {
  const Index i = number % parts;
  const Index j = number / parts;
  return Intersect({{shape[0] * i / parts - 1, shape[1] * j / parts - 1, 0},
                    {shape[0] * (i + 1) / parts + 1, shape[1] * (j + 1) / parts + 1, shape[2]}},
                   {{}, shape});
}

/// What each rank of a job ends up with, when one process plays them all.
struct PlayedJob {
  /// `wantsOf(rank)` gives a rank's wants. Checks that each is served exactly once.
  PlayedJob(const std::vector<Request>& requests, int ranks, Index bufferBytes, Index stripeBytes,
            const std::function<std::vector<Want>(int)>& wantsOf) {
    const auto demand = Reduced<Demand>(
        ranks, [&](int rank) { return Demand(requests, wantsOf(rank), bufferBytes, stripeBytes); });
    const auto plannerOf = [&](int rank) {
      return RankPlanner(requests, wantsOf(rank), demand, rank, ranks);
    };
    auto stripes = Reduced<Quantiles<RankPlanner::Stripe>>(
        ranks, [&](int rank) { return plannerOf(rank).Stripes(); });
    std::vector<Index> costs(stripes.Keys.size());
    for (int rank = 0; rank < ranks && !stripes.IsExact; ++rank) {
      const std::vector<Index> own = plannerOf(rank).CostsAmong(stripes);
      std::transform(own.begin(), own.end(), costs.begin(), costs.begin(), std::plus());
    }
    for (std::size_t i = 0; i < costs.size() && !stripes.IsExact; ++i)
      stripes.Keys[i].second = costs[i];

    std::map<int, std::vector<WantedCell>> cells;
    for (int rank = 0; rank < ranks; ++rank)
      for (const auto& [aggregator, some] : plannerOf(rank).Deal(stripes))
        cells[aggregator].insert(cells[aggregator].end(), some.begin(), some.end());
    std::vector<Index> served(ranks);
    for (auto& [rank, theirs] : cells) {
      MostCells = std::max(MostCells, theirs.size());
      RankPlanner planner(requests, {}, demand, rank, ranks);
      for (const auto& [to, notices] : planner.Aggregate({{0, std::exchange(theirs, {})}}))
        for (const RankPlanner::Notice& notice : notices)
          served[to] += notice.Wanted.Extent.Count();
      const CollectivePlan plan = planner.Finish({});
      for (const Want& want : plan.Wants)
        served[rank] += want.Rank == rank ? want.Extent.Count() : 0;
      Add(rank, plan);
    }
    for (int rank = 0; rank < ranks; ++rank)
      for (const Want& want : wantsOf(rank))
        served[rank] -= want.Extent.Count();
    EXPECT_EQ(served, std::vector<Index>(ranks));
    EXPECT_GE(BytesOf.begin()->first, 0);
    EXPECT_LT(BytesOf.rbegin()->first, ranks);
  }

  /// In the tree of Communicator::Merge.
  template <typename Value, typename Make>
  static Value Reduced(int ranks, const Make& make, int first = 0) {
    if (ranks == 1)
      return make(first);
    auto value = Reduced<Value>(ranks / 2, make, first);
    value.Merge(Reduced<Value>(ranks - ranks / 2, make, first + ranks / 2));
    return value;
  }

  void Add(int rank, const CollectivePlan& plan) {
    for (const Round& round : plan.Rounds) {
      Index bytes = 0;
      for (const Fetch* fetch : round.Fetches) {
        ++Fetches;
        Bytes += fetch->Bytes;
        BytesOf[rank] += fetch->Bytes;
        FilesOf[rank].insert(fetch->First().File.get());
        bytes += fetch->BufferBytes();
      }
      LargestRound = std::max(LargestRound, bytes);
    }
  }

  Index Fetches = 0;
  Index Bytes = 0;
  Index LargestRound = 0;
  std::size_t MostCells = 0;
  std::map<int, Index> BytesOf;
  std::map<int, std::set<const FileHeader*>> FilesOf;
};

constexpr Index3 Ocean{3600, 2400, 42};
constexpr Index OceanBytes = Ocean[0] * Ocean[1] * Ocean[2] * 4;
constexpr int ManyRanks = 16'384;

std::vector<Want> PieceOfOneFile(int rank) {
  return {{0, 0, PieceOf(Ocean, 128, rank), rank}};
}

TEST(Plan, SixteenThousandRanksReadManyFilesAtOnceEachByteOnce) {
  constexpr int fileCount = 128;
  std::vector<Request> files(fileCount);
  std::generate(files.begin(), files.end(), [] { return ImaginaryFile(Ocean); });
  // Each rank wants a third of a layer.
  const PlayedJob job(files, ManyRanks, 32 * MiB, 4 * MiB, [](int rank) {
    const Index part = rank / fileCount;
    const Box box{{0, part % 3 * 800, part / 3}, {3600, (part % 3 + 1) * 800, part / 3 + 1}};
    return std::vector<Want>{
        {static_cast<std::size_t>(rank % fileCount), 0, Intersect(box, {{}, Ocean}), rank}};
  });
  EXPECT_EQ(job.Bytes, fileCount * OceanBytes);
  EXPECT_GT(job.BytesOf.size(), 0.95 * ManyRanks);
  EXPECT_LE(job.LargestRound, 16 * MiB);
  // Of 60,000 in all.
  EXPECT_LE(job.MostCells, 16);
  for (const auto& [rank, bytes] : job.BytesOf) {
    EXPECT_LT(bytes, 2.5 * fileCount * OceanBytes / ManyRanks);
    EXPECT_LE(job.FilesOf.at(rank).size(), 2);
  }
}

TEST(Plan, FewerRanksReadWhenThereAreFewerStripesThanRanks) {
  const PlayedJob job({ImaginaryFile(Ocean)}, ManyRanks, 256 * MiB, 16 * MiB, PieceOfOneFile);
  EXPECT_EQ(job.Bytes, OceanBytes);
  EXPECT_EQ(job.BytesOf.size(), CeilDiv(OceanBytes, 16 * MiB));
  // They are spread over the job, and so over its nodes.
  EXPECT_GT(job.BytesOf.rbegin()->first, 16'000);
}

TEST(Plan, AChunkThatManyRanksWantIsFetchedOnce) {
  const PlayedJob job({ImaginaryFile(Ocean, {6, 600, 900})}, ManyRanks, 256 * MiB, MiB,
                      PieceOfOneFile);
  EXPECT_EQ(job.Fetches, 7 * 4 * 4);
  EXPECT_EQ(job.BytesOf.size(), job.Fetches);
}

} // namespace
} // namespace sluice::test
