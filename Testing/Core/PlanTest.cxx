#include "Core/BlockIO/Rounds.h"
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

struct Totals {
  Index Bytes = 0;
  Index LargestRound = 0;
  std::map<int, Index> BytesOf;
  std::map<int, std::set<const FileHeader*>> FilesOf;
};

/// Also checks that each want is served exactly once, and that no stripe starts two ranks' runs.
Totals Add(const std::vector<Fetch>& plan, const Demand& demand) {
  Totals totals;
  std::vector<Index> served(demand.Wants.size());
  std::map<std::pair<int, Index>, Index> rounds;
  std::map<std::pair<const FileHeader*, Index>, int> owners;
  for (const Fetch& fetch : plan) {
    totals.Bytes += fetch.Bytes;
    totals.BytesOf[fetch.Aggregator] += fetch.Bytes;
    totals.FilesOf[fetch.Aggregator].insert(fetch.First().File.get());
    totals.LargestRound = std::max(totals.LargestRound,
                                   rounds[{fetch.Aggregator, fetch.Round}] += fetch.BufferBytes());
    const auto owner =
        owners.try_emplace({fetch.First().File.get(),
                            fetch.IsChunk() ? fetch.Offset : fetch.Offset / demand.StripeBytes},
                           fetch.Aggregator);
    EXPECT_EQ(owner.first->second, fetch.Aggregator);
    for (const Segment& segment : fetch.Segments)
      for (const std::size_t want : segment.Wants)
        served[want] += Intersect(segment.Extent, demand.Wants[want].Extent).Count();
  }
  for (std::size_t want = 0; want < served.size(); ++want)
    EXPECT_EQ(served[want], demand.Wants[want].Extent.Count());
  EXPECT_LT(totals.BytesOf.rbegin()->first, demand.Ranks);
  return totals;
}

constexpr Index3 Ocean{3600, 2400, 42};
constexpr Index OceanBytes = Ocean[0] * Ocean[1] * Ocean[2] * 4;

TEST(Plan, SixteenThousandRanksReadManyFilesAtOnceEachByteOnce) {
  std::vector<Request> files;
  Demand demand{{}, 16'384, 32 * MiB, 4 * MiB};
  for (int rank = 0; rank < demand.Ranks; ++rank) {
    if (rank % 64 == 0)
      files.push_back(ImaginaryFile(Ocean));
    demand.Wants.push_back({files.size() - 1, 0, PieceOf(Ocean, 8, rank % 64), rank});
  }
  const Totals totals = Add(PlanCollective(files, demand), demand);
  EXPECT_EQ(totals.Bytes, 256 * OceanBytes);
  EXPECT_EQ(totals.BytesOf.size(), demand.Ranks);
  EXPECT_LE(totals.LargestRound, demand.BufferBytes / 2);
  for (const auto& [rank, bytes] : totals.BytesOf) {
    EXPECT_LT(bytes, 1.5 * OceanBytes / 64);
    EXPECT_LE(totals.FilesOf.at(rank).size(), 2);
  }
}

TEST(Plan, FewerRanksReadWhenThereAreFewerStripesThanRanks) {
  const std::vector<Request> file{ImaginaryFile(Ocean)};
  Demand demand{{}, 16'384, 256 * MiB, 16 * MiB};
  for (int rank = 0; rank < demand.Ranks; ++rank)
    demand.Wants.push_back({0, 0, PieceOf(Ocean, 128, rank), rank});
  const Totals totals = Add(PlanCollective(file, demand), demand);
  EXPECT_EQ(totals.Bytes, OceanBytes);
  EXPECT_EQ(totals.BytesOf.size(), CeilDiv(OceanBytes, demand.StripeBytes));
  // They are spread over the job, and so over its nodes.
  EXPECT_GT(totals.BytesOf.rbegin()->first, 16'000);
}

TEST(Plan, AChunkThatManyRanksWantIsFetchedOnce) {
  const std::vector<Request> file{ImaginaryFile(Ocean, {6, 600, 900})};
  Demand demand{{}, 16'384, 256 * MiB, MiB};
  for (int rank = 0; rank < demand.Ranks; ++rank)
    demand.Wants.push_back({0, 0, PieceOf(Ocean, 128, rank), rank});
  const std::vector<Fetch> plan = PlanCollective(file, demand);
  EXPECT_EQ(plan.size(), 7 * 4 * 4);
  EXPECT_EQ(Add(plan, demand).BytesOf.size(), plan.size());
}

} // namespace
} // namespace sluice::test
