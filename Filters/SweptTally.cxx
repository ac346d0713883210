#include "Filters/SweptTally.h"

#include "Core/Base/EventLog.h"
#include "Core/Parallel/Threads.h"
#include "Core/Parallel/Values.h"
#include "Executive/Recut.h"

namespace sluice {

void SweptTally::Add(const Compartments& teams, std::vector<Index> steps,
                     std::vector<double> weights) {
  const bool alone = teams.All.Size() == 1;

  if (!Blocks) {
    Blocks.emplace(Cache, FirstStep, teams.Mine.Rank(), teams.Mine.Size(), Rule.Threads);
    for (std::size_t i = 0; !alone && i < Whole.Leaves.at(0).Arrays.size(); ++i)
      Own.emplace_back(Whole.Leaves[0].Arrays[i].Of, Blocks->Extent().Count(), Rule);
  }
  Whole.Moved = Whole.Moved || Blocks->Moves(steps);
  std::vector<Tally::Sums>& arrays = alone ? Whole.Leaves.at(0).Arrays : Own;
  const Box& held = Blocks->Extent();
  const auto add = [&](const std::string& name, const Box& block,
                       const std::vector<const void*>& values) {
    Tally::Sums& sums = *std::find_if(arrays.begin(), arrays.end(), [&](const Tally::Sums& each) {
      return each.Of.Name == name;
    });
    std::vector<Accumulator::Sample> samples;
    for (std::size_t i = 0; i < values.size(); ++i)
      samples.push_back({values[i], weights[i]});
    const Index components = sums.Of.Components;
    // With few blocks, the other threads have nothing else to do.
    const auto threads = static_cast<int>(CeilDiv(Rule.Threads * block.Count(), held.Count()));
    ParallelFor(threads, block.Size(1) * block.Size(2), [&](std::size_t row, std::size_t end) {
      for (auto at = static_cast<Index>(row); at < static_cast<Index>(end); ++at) {
        const Index3 first{block.Lo[0], block.Lo[1] + at % block.Size(1),
                           block.Lo[2] + at / block.Size(1)};
        sums.Values.AddPart(samples, block.PlaceOf(first) * components,
                            held.PlaceOf(first) * components, block.Size(0) * components);
      }
    });
  };
  while (!steps.empty()) {
    const auto count = static_cast<Index>(Blocks->Read(steps, add));
    for (Tally::Sums& sums : arrays)
      sums.Values.EndParts();
    steps.erase(steps.begin(), steps.begin() + count);
    weights.erase(weights.begin(), weights.begin() + count);
  }
}

void SweptTally::Merge(const Compartments& teams) {
  const Communicator& ranks = teams.All;
  const Box held = Blocks ? Blocks->Extent() : Box();
  Blocks.reset();
  Cache.EndRun();
  if (ranks.Size() == 1)
    return;
  const Span span("merge");
  const Box wanted = HeldExtent(AsGrid(Whole.Mesh));
  const auto boxes = AllGatherValues(ranks, std::pair(held, wanted));
  std::vector<Move> moves;
  for (int from = 0; from < ranks.Size(); ++from)
    if (from != ranks.Rank())
      moves.push_back({from, ranks.Rank(), Intersect(boxes[from].first, wanted)});
    else
      for (int to = 0; to < ranks.Size(); ++to)
        moves.push_back({from, to, Intersect(held, boxes[to].second)});
  for (std::size_t i = 0; i < Whole.Leaves[0].Arrays.size(); ++i) {
    const std::optional<Tally::Sums> own =
        Own.empty() ? std::nullopt : std::optional(std::move(Own[i]));
    MergeMoves(ranks, moves, own ? &*own : nullptr, held, Whole.Leaves[0].Arrays[i], wanted);
  }
}

} // namespace sluice
