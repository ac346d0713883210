#include "Core/Advection/Scheduling/Dealing.h"
#include "Core/Base/Error.h"
#include "Core/Jobs/SeedTable.h"
#include "Core/Output/TrackRows.h"
#include "Core/Parallel/Overlaps.h"
#include "Core/Parallel/Table.h"
#include "Core/Parallel/Values.h"
#include "Testing/Core/Support.h"

#include <numeric>
#include <random>

namespace sluice::test {
namespace {

TEST(CollectiveTrees, ValuesMergeInRankOrderAndShortAndLongLettersArrive) {
  const Communicator ranks(MPI_COMM_WORLD);
  std::string order = Text(ranks.Rank());
  AllReduceValue(ranks, order, [](std::string& own, const std::string& next) { own += next; });
  EXPECT_EQ(order, std::string("0123456789").substr(0, ranks.Size()));
  EXPECT_EQ(ranks.SumBefore(2), 2 * ranks.Rank());

  const auto letter = [](int from, int to) {
    return std::string((from + 2 * to) % 3 * 20'000, static_cast<char>(10 * from + to));
  };
  Letters mine;
  Letters expected;
  for (int other = 0; other < ranks.Size(); ++other) {
    if (other != 1)
      mine[other] = letter(ranks.Rank(), other);
    if (ranks.Rank() != 1)
      expected[other] = letter(other, ranks.Rank());
  }
  EXPECT_TRUE(ranks.Route(mine) == expected);
}

TEST(CollectiveOverlaps, EachRankLearnsItsOwnMovesAndNoOthers) {
  const Communicator ranks(MPI_COMM_WORLD);
  std::minstd_rand random(2);
  const auto draw = [&](Index longest) {
    Box box;
    for (int a = 0; a < 3; ++a) {
      box.Lo[a] = static_cast<Index>(random() % 12) - 6;
      box.Hi[a] = box.Lo[a] + static_cast<Index>(random()) % longest;
    }
    return box;
  };
  std::size_t found = 0;
  for (int round = 0; round < 60; ++round) {
    std::vector<std::vector<Box>> held;
    std::vector<Box> wanted;
    for (int rank = 0; rank < ranks.Size(); ++rank) {
      held.push_back({draw(20), draw(20), draw(8)});
      wanted.push_back(draw(4 + round % 12));
    }
    std::vector<std::string> expected;
    for (int from = 0; from < ranks.Size(); ++from)
      for (int to = 0; to < ranks.Size(); ++to)
        for (const Box& box : held[from])
          if (const Move move{from, to, Intersect(box, wanted[to])};
              !move.Extent.Empty() && (from == ranks.Rank() || to == ranks.Rank()))
            expected.push_back(ToBytes(move));
    std::vector<std::string> moves;
    for (const Move& move : MovesBetween(ranks, held[ranks.Rank()], wanted[ranks.Rank()]))
      moves.push_back(ToBytes(move));
    EXPECT_THAT(moves, testing::UnorderedElementsAreArray(expected));
    found += moves.size();
  }
  EXPECT_GT(found, 10);
  EXPECT_EQ(ranks.SplitBy(Text(ranks.Rank() % 2)).Size(),
            (ranks.Size() + 1 - ranks.Rank() % 2) / 2);
}

TEST(CollectiveTracks, RowsFollowTheSeedsAndEachRankNumbersItsShare) {
  const Communicator ranks(MPI_COMM_WORLD);
  constexpr int seeds = 9000;
  // Each line starts on one rank, and ends on another or the same.
  std::map<TrackKey, Track> parts;
  for (int seed = 0; seed < seeds; ++seed) {
    if (seed % ranks.Size() == ranks.Rank())
      parts[{0, 2 * seed}].Length += seed;
    if (seed * ranks.Size() / seeds == ranks.Rank())
      parts[{0, 2 * seed}] = {parts[{0, 2 * seed}].Length + 1, 4, {0.5 * seed}};
  }
  const TrackRows rows(ranks, parts);
  EXPECT_EQ(rows.Count, seeds);
  EXPECT_EQ(rows.Longest, seeds);
  EXPECT_LE(rows.Own.size(), 1.2 * seeds / ranks.Size());
  for (const auto& each : parts)
    EXPECT_EQ(rows.RowOf(each.first), each.first.Seed / 2);
  Index row = rows.First;
  for (const auto& [key, track] : rows.Own) {
    EXPECT_EQ(std::tuple(key.Seed, track.Length, track.Ending, track.Numbers.at(0)),
              std::tuple(2 * row, row + 1, 4, 0.5 * row));
    ++row;
  }
}

TEST(CollectiveTables, OneRankOfANodeComputesThemAndChangesStayPrivate) {
  const Communicator ranks(MPI_COMM_WORLD);
  Index computed = 0;
  Table<int> numbers;
  OncePerNode(ranks, [&] {
    numbers = Tabulated("numbers", [&] {
      ++computed;
      std::vector<int> all(100'000);
      std::iota(all.begin(), all.end(), 0);
      return all;
    });
  });
  EXPECT_EQ(ranks.Node().Sum(computed), 1);
  numbers[0] = ranks.Rank();
  ranks.Agree(true);
  EXPECT_EQ(std::accumulate(numbers.begin(), numbers.end(), Index{0}),
            4'999'950'000 + ranks.Rank());
  EXPECT_EQ(MessageOf([&] {
              OncePerNode(ranks, [&] {
                Tabulate(
                    "none", [] { throw InputError("bad"); }, numbers);
              });
            }),
            "bad");
}

TEST(ParticleList, KeepsEachStateWhicheverWordsComeToDiffer) {
  std::minstd_rand random(1);
  ParticleList list;
  std::deque<ParticleState> plain;
  for (Index id = 0; id < 20'000; ++id) {
    ParticleState state{id, {0, static_cast<double>(random() % 100), 0}};
    state.Inner[2] = id == 9'000 ? 0.1 : 0;
    list.Add(plain.emplace_back(state));
    if (random() % 4 == 0) {
      ASSERT_EQ(list.TakeFirst().Id, plain.front().Id);
      plain.pop_front();
    }
  }
  list.SortBy([](const ParticleState& state) { return static_cast<Index>(state.Position[1]); });
  std::stable_sort(plain.begin(), plain.end(),
                   [](const auto& a, const auto& b) { return a.Position[1] < b.Position[1]; });
  ASSERT_EQ(list.Size(), plain.size());
  for (; !plain.empty(); plain.pop_back()) {
    const ParticleState last = list.TakeLast();
    ASSERT_EQ(std::tie(last.Id, last.Position, last.Inner),
              std::tie(plain.back().Id, plain.back().Position, plain.back().Inner));
  }
}

TEST(CollectiveDealing, SharesAreEqualAndLieTogetherHoweverManyKeysAreEqual) {
  const Communicator ranks(MPI_COMM_WORLD);
  constexpr Index each = 30'000;
  for (const Index distinct : {1, 1000}) {
    const ParticleKey keyOf = [&](const ParticleState& state) { return state.Id % distinct; };
    ParticleList mine;
    for (Index i = 0; i < each * ranks.Size() && ranks.Rank() == ranks.Size() / 2; ++i)
      mine.Add({i});
    mine.SortBy(keyOf);
    Arena none(1, 0);
    DealByKeys(ranks, mine, keyOf, 0, none);
    ASSERT_EQ(mine.Size(), each);
    Index sum = 0;
    Range keys{NAN, NAN};
    for (std::size_t i = 0; i < mine.Size(); ++i) {
      sum += mine[i].Id;
      Widen(keys, static_cast<double>(keyOf(mine[i])));
    }
    EXPECT_EQ(ranks.Sum(sum), each * ranks.Size() * (each * ranks.Size() - 1) / 2);
    EXPECT_LE(keys[1] - keys[0], distinct / ranks.Size() + 2);
  }
}

TEST(CollectiveSeeds, RepeatsCountOnceAndEachRankKeepsOnlyItsRun) {
  const Communicator ranks(MPI_COMM_WORLD);
  // Each rank shares its last seed with the next.
  SeedTable mine{{}, {{{"mass"}}}};
  for (int i = 10 * ranks.Rank(); i <= 10 * ranks.Rank() + 10; ++i) {
    mine.Points.push_back({static_cast<double>(i), 0, 0});
    mine.Columns[0].Numbers.push_back(2 * i);
  }
  const SeedTable seeds = SpreadSeeds(ranks, mine);
  EXPECT_EQ(seeds.Total, 10 * ranks.Size() + 1);
  EXPECT_LE(seeds.Points.size(), 11);
  for (std::size_t i = 0; i < seeds.Points.size(); ++i)
    EXPECT_EQ(seeds.Points[i][0], seeds.First + i);

  std::array ids{10 * ranks.Size(), 0, 0, 3};
  Piece lines;
  lines.Arrays = {DataArray::Borrow({"SeedIds", true, NumberType::Int32}, ids.data(), 4)};
  seeds.CopyTo(ranks, lines);
  for (std::size_t i = 0; i < ids.size(); ++i)
    EXPECT_EQ(lines.Find("mass", true)->Data<double>()[i], 2 * ids[i]);
}

} // namespace
} // namespace sluice::test
