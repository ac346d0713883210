#include "Core/Jobs/FileAccumulator.h"

#include "Core/Base/EventLog.h"
#include "Core/Jobs/MeanHeights.h"
#include "Core/Jobs/ReadPiece.h"
#include "Core/Parallel/Overlaps.h"
#include "Core/Parallel/Threads.h"
#include "Core/Parallel/Values.h"

namespace sluice {
namespace {

/// A run of whole layers, or of rows if there are few layers, or of the columns of one row.
Box DisjointShare(Box whole, int rank, int ranks) {
  const int axis = whole.Size(1) == 1                                                  ? 0
                   : whole.Size(2) >= std::min<Index>(4 * Index{ranks}, whole.Size(1)) ? 2
                                                                                       : 1;
  const Index length = whole.Size(axis);
  whole.Lo[axis] = length * rank / ranks;
  whole.Hi[axis] = length * (rank + 1) / ranks;
  return whole.Empty() ? Box() : whole;
}

/// Ranks that have sums on the same box merge them by recursive halving, so that none hears from
/// all the others. Gives the part for which this rank then has the sums of all.
Box MergeAmongPeers(const Communicator& peers, std::vector<ArrayStatistics>& arrays,
                    const Box& held) {
  const int rank = peers.Rank();
  const auto merge = [&](const std::vector<Move>& moves) {
    for (ArrayStatistics& sums : arrays)
      sums.Merge(peers, moves, &sums, held, held);
  };
  int halving = 1;
  while (2 * halving <= peers.Size())
    halving *= 2;
  if (halving < peers.Size())
    merge({{rank % halving + halving, rank % halving,
            rank % halving + halving < peers.Size() ? held : Box()}});
  // Along the axis that the result's slabs are cut on.
  Box own = rank < halving ? held : Box();
  int axis = 2;
  for (const int other : {1, 0})
    axis = held.Size(other) > held.Size(axis) ? other : axis;
  for (int reach = halving / 2; reach > 0; reach /= 2) {
    Box given = own;
    const Index middle = (own.Lo[axis] + own.Hi[axis]) / 2;
    const bool upper = (rank & reach) != 0;
    (upper ? own.Lo : own.Hi)[axis] = (upper ? given.Hi : given.Lo)[axis] = middle;
    merge({{rank, rank ^ reach, given}, {rank ^ reach, rank, own}});
  }
  return own.Empty() ? Box() : own;
}

} // namespace

void FileAccumulator::Add(const Compartments& teams, std::vector<Index> steps,
                          std::vector<double> weights) {
  const bool alone = teams.All.Size() == 1;
  if (!Share)
    teams.Mine.RunCollectively([&] {
      const int rank = teams.Mine.Rank();
      Share = Sweep::Suits(Cache.Data()) && !Cache.KeepsSteps()
                  ? Blocks.emplace(Cache, FirstStep, rank, teams.Mine.Size(), Rule.Threads).Extent()
                  : DisjointShare(Cache.Data().Grid.Extent(), rank, teams.Mine.Size());
      for (std::size_t i = 0; !alone && i < Results.size(); ++i)
        Own.emplace_back(Results[i].Of, Share->Count(), Rule);
    });
  const Geometry& grid = Cache.Data().Grid;
  if (!Motion)
    Motion.emplace(Cache, FirstStep,
                   grid.Structured || (grid.Curvilinear && Share->Lo[2] == 0) ? *Share : Box());
  for (const Index step : steps)
    Moved = Moved || Motion->HasMovedAt(step);
  if (Blocks)
    AddBlocks(alone ? Results : Own, std::move(steps), std::move(weights));
  else
    AddWholeSteps(teams.Mine, alone ? Results : Own, steps, weights);
}

void FileAccumulator::AddWholeSteps(const Communicator& ranks, std::vector<ArrayStatistics>& arrays,
                                    const std::vector<Index>& steps,
                                    const std::vector<double>& weights) {
  for (std::size_t i = 0; i < steps.size(); ++i) {
    Cache.Expect(i + 1 < steps.size() ? std::optional(steps[i + 1]) : std::nullopt);
    Piece step = ReadPiece(Cache, steps[i], *Share, ranks, Columns);
    if (HasMovingHeights(&Cache.Data()))
      TakeHeights(Cache.Data().Grid, step);
    for (ArrayStatistics& sums : arrays)
      sums.Add({{step.Find(sums.Of.Name, sums.Of.OnCells)->Data(), weights[i]}});
  }
  Cache.GuessAgain();
}

void FileAccumulator::AddBlocks(std::vector<ArrayStatistics>& arrays, std::vector<Index> steps,
                                std::vector<double> weights) {
  const Box& held = *Share;
  const auto add = [&](const std::string& name, const Box& block,
                       const std::vector<const void*>& values) {
    ArrayStatistics& sums =
        *FindIf(arrays, [&](const ArrayStatistics& each) { return each.Of.Name == name; });
    std::vector<Sample> samples;
    for (std::size_t i = 0; i < values.size(); ++i)
      samples.push_back({values[i], weights[i]});
    const Index components = sums.Of.Components;
    // With few blocks, the other threads have nothing else to do.
    const auto threads = static_cast<int>(CeilDiv(Rule.Threads * block.Count(), held.Count()));
    ParallelFor(threads, block.Size(1) * block.Size(2), [&](std::size_t row, std::size_t end) {
      for (auto at = static_cast<Index>(row); at < static_cast<Index>(end); ++at) {
        const Index3 first{block.Lo[0], block.Lo[1] + at % block.Size(1),
                           block.Lo[2] + at / block.Size(1)};
        sums.AddPart(samples, block.PlaceOf(first) * components, held.PlaceOf(first) * components,
                     block.Size(0) * components);
      }
    });
  };
  while (!steps.empty()) {
    const auto count = static_cast<Index>(Blocks->Read(steps, add));
    for (ArrayStatistics& sums : arrays)
      sums.EndParts();
    steps.erase(steps.begin(), steps.begin() + count);
    weights.erase(weights.begin(), weights.begin() + count);
  }
}

void FileAccumulator::Merge(const Compartments& teams) {
  const Communicator& ranks = teams.All;
  const Box held = Share.value_or(Box());
  Blocks.reset();
  Cache.EndRun();
  if (ranks.Size() == 1)
    return;
  const Span span("merge");
  const Communicator peers = ranks.SplitBy(ToBytes(held));
  Box merged;
  ranks.RunCollectively([&] { merged = held.Empty() ? Box() : MergeAmongPeers(peers, Own, held); });
  const std::vector<Move> moves = MovesBetween(ranks, {merged}, Extent);
  for (std::size_t i = 0; i < Results.size(); ++i) {
    const std::optional<ArrayStatistics> own =
        Own.empty() ? std::nullopt : std::optional(std::move(Own[i]));
    Results[i].Merge(ranks, moves, own ? &*own : nullptr, held, Extent);
  }
}

} // namespace sluice
