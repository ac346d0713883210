#include "Bridge/Repartition.h"
#include "Core/Base/EventLog.h"
#include "Core/Parallel/Values.h"
#include "Filters/TemporalAccumulator.h"

#include <cereal/types/tuple.hpp>

#include <numeric>

namespace sluice {

namespace {

/// `busy` lists the compartments that had steps. The first always does.
void MergeGrids(const Compartments& teams, const std::vector<int>& busy,
                const AccumulationRule& rule, TemporalAccumulator& accumulator) {
  vtkDataSet* piece = AsGrid(accumulator.Mesh);
  GridSurvey grid;
  std::vector<Operands> arrays;
  if (teams.Number == 0) {
    grid = Survey(teams.Mine, PieceOf(piece));
    for (const ArrayStatistics& sums : accumulator.Leaves[0].Arrays)
      arrays.emplace_back(sums.Of, sums.Partner);
    ReduceValue(teams.Mine, arrays, [](auto& own, const auto& theirs) {
      own = theirs.size() > own.size() ? theirs : own;
    });
  }
  BroadcastValues(teams.All, grid, arrays);
  const Repartition repartition{teams.All, grid, UsualPieces(grid.Extent, teams.All.Size())};
  TemporalAccumulator merged{repartition.Copy(teams.Members[0], piece ? PieceOf(piece) : Piece()),
                             {}};
  TemporalAccumulator::Leaf& leaf =
      merged.Leaves.emplace_back(TemporalAccumulator::Leaf{merged.Mesh, {}});
  for (const Operands& operands : arrays) {
    const ArrayDescriptor& array = operands.first;
    const bool onCells = array.OnCells;
    const Box wanted = grid.PlacesOf(repartition.Wanted[teams.All.Rank()], onCells);
    const Box held = piece ? grid.PlacesOf(HeldExtent(piece), onCells) : Box();
    std::optional<ArrayStatistics> own;
    teams.All.RunCollectively([&] {
      for (std::size_t i = 0; piece && i < accumulator.Leaves[0].Arrays.size() && !own; ++i)
        if (ArrayStatistics& sums = accumulator.Leaves[0].Arrays[i];
            ToBytes(sums.Of, sums.Partner) == ToBytes(operands))
          own = std::move(sums);
      if (!held.Empty() && (!own || own->Tuples != held.Count()))
        throw InputError("The array ", array.Name, " does not cover the grid on all ranks.");
      leaf.Arrays.emplace_back(array, wanted.Count(), rule, operands.second);
    });
    std::vector<Move> moves;
    for (const int number : busy)
      for (const Move& move : repartition.MovesFrom(teams.Members[number], onCells))
        moves.push_back(move);
    leaf.Arrays.back().Merge(teams.All, moves, own ? &*own : nullptr, held, wanted);
  }
  accumulator = std::move(merged);
}

/// Ranks that hold the same piece merge it in a tree.
void MergePeers(const Compartments& teams, TemporalAccumulator& accumulator) {
  const Communicator peers =
      teams.All.Split(accumulator.Mesh ? teams.Mine.Rank() : teams.All.Size() + teams.All.Rank());
  const std::vector<int> numbers = AllGatherValues(peers, teams.Number);
  std::vector<int> order(numbers.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](int a, int b) { return numbers[a] < numbers[b]; });
  teams.All.RunCollectively([&] {
    for (TemporalAccumulator::Leaf& leaf : accumulator.Leaves)
      for (ArrayStatistics& sums : leaf.Arrays)
        for (std::size_t reach = 1; reach < order.size(); reach *= 2) {
          const Box all{{}, {sums.Tuples, 1, 1}};
          std::vector<Move> moves;
          for (std::size_t to = 0; to + reach < order.size(); to += 2 * reach)
            moves.push_back({order[to + reach], order[to], all});
          sums.Merge(peers, moves, &sums, all, all);
        }
  });
  if (accumulator.Mesh && teams.Number != 0)
    accumulator = {};
}

} // namespace

void MergeAccumulators(const Compartments& teams, const AccumulationRule& rule,
                       TemporalAccumulator& accumulator) {
  if (teams.Count() == 1 && static_cast<int>(teams.Members[0].size()) == teams.All.Size())
    return;
  const Span span("merge");
  const auto states = AllGatherValues(teams.All, std::tuple(accumulator.Mesh != nullptr,
                                                            accumulator.Time, accumulator.Prints,
                                                            AsGrid(accumulator.Mesh) != nullptr));
  std::vector<int> busy;
  bool moved = accumulator.Moved;
  for (int number = 0; number < teams.Count(); ++number) {
    const std::vector<int>& members = teams.Members[number];
    if (!std::get<0>(states[members[0]]))
      continue;
    busy.push_back(number);
    for (std::size_t i = 0; i < members.size(); ++i) {
      const auto& model = states[teams.Members[0][i]];
      const auto& other = states[members[i]];
      moved = CompareSteps(std::get<2>(model), std::get<1>(model), std::get<2>(other),
                           std::get<1>(other), rule) ||
              moved;
    }
  }
  if (std::get<3>(states[0]))
    MergeGrids(teams, busy, rule, accumulator);
  else
    MergePeers(teams, accumulator);
  accumulator.Moved = moved;
}

} // namespace sluice
