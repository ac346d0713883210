#include "Core/Base/EventLog.h"
#include "Core/Parallel/Values.h"
#include "Executive/Recut.h"
#include "Filters/Tally.h"

#include <cereal/types/tuple.hpp>

#include <numeric>

namespace sluice {

void MergeMoves(const Communicator& ranks, const std::vector<Move>& moves, const Tally::Sums* from,
                const Box& held, Tally::Sums& into, const Box& wanted) {
  const Index components = into.Of.Components;
  std::vector<Plane> planes;
  for (int part = 0; part < Accumulator::PartCount; ++part)
    planes.push_back(
        {from ? from->Values.Data()[part] : nullptr, into.Values.Sizes()[part] * components});
  Shuffle(ranks, moves, held, planes,
          [&](const std::vector<std::byte*>& came, Index at, const Index3& first, Index count) {
            Accumulator::Parts parts{};
            std::copy(came.begin(), came.end(), parts.begin());
            into.Values.Merge(parts, at * components, wanted.PlaceOf(first) * components,
                              count * components);
          });
}

namespace {

/// `busy` lists the compartments that had steps. The first always does.
void MergeGrids(const Compartments& teams, const std::vector<int>& busy, const TallyRule& rule,
                Tally& tally) {
  vtkDataSet* piece = AsGrid(tally.Mesh);
  GridSurvey grid;
  std::vector<Tallied> arrays;
  if (teams.Number == 0) {
    grid = Survey(teams.Mine, piece);
    for (const Tally::Sums& sums : tally.Leaves[0].Arrays)
      arrays.push_back(sums.Of);
    for (const std::vector<Tallied>& theirs : AllGatherValues(teams.Mine, arrays))
      arrays = theirs.size() > arrays.size() ? theirs : arrays;
  }
  BroadcastValues(teams.All, grid, arrays);
  const Recut recut{teams.All, grid, UsualPieces(grid.Whole, teams.All.Size())};
  Tally merged{recut.Copy(teams.Members[0], piece), {}};
  Tally::Leaf& leaf = merged.Leaves.emplace_back(Tally::Leaf{merged.Mesh, {}});
  for (const Tallied& array : arrays) {
    const bool onCells = array.Place == vtkDataObject::CELL;
    const Box wanted = grid.PlacesOf(recut.Wanted[teams.All.Rank()], onCells);
    const Box held = piece ? grid.PlacesOf(HeldExtent(piece), onCells) : Box();
    std::optional<Tally::Sums> own;
    teams.All.Together([&] {
      for (std::size_t i = 0; piece && i < tally.Leaves[0].Arrays.size() && !own; ++i)
        if (Tally::Sums& sums = tally.Leaves[0].Arrays[i]; ToBytes(sums.Of) == ToBytes(array))
          own = std::move(sums);
      if (!held.Empty() && (!own || own->Tuples != held.Count()))
        throw InputError("The array ", array.Name, " does not cover the grid on all ranks.");
      leaf.Arrays.emplace_back(array, wanted.Count(), rule);
    });
    std::vector<Move> moves;
    for (const int number : busy)
      for (const Move& move : recut.MovesFrom(teams.Members[number], onCells))
        moves.push_back(move);
    MergeMoves(teams.All, moves, own ? &*own : nullptr, held, leaf.Arrays.back(), wanted);
  }
  tally = std::move(merged);
}

/// Ranks that hold the same piece merge it in a tree.
void MergePeers(const Compartments& teams, Tally& tally) {
  const Communicator peers =
      teams.All.Split(tally.Mesh ? teams.Mine.Rank() : teams.All.Size() + teams.All.Rank());
  const std::vector<int> numbers = AllGatherValues(peers, teams.Number);
  std::vector<int> order(numbers.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](int a, int b) { return numbers[a] < numbers[b]; });
  teams.All.Together([&] {
    for (Tally::Leaf& leaf : tally.Leaves)
      for (Tally::Sums& sums : leaf.Arrays)
        for (std::size_t reach = 1; reach < order.size(); reach *= 2) {
          const Box all{{}, {sums.Tuples, 1, 1}};
          std::vector<Move> moves;
          for (std::size_t to = 0; to + reach < order.size(); to += 2 * reach)
            moves.push_back({order[to + reach], order[to], all});
          MergeMoves(peers, moves, &sums, all, sums, all);
        }
  });
  if (tally.Mesh && teams.Number != 0)
    tally = {};
}

} // namespace

void MergeTallies(const Compartments& teams, const TallyRule& rule, Tally& tally) {
  if (teams.Count() == 1 && static_cast<int>(teams.Members[0].size()) == teams.All.Size())
    return;
  const Span span("merge");
  const auto states =
      AllGatherValues(teams.All, std::tuple(tally.Mesh != nullptr, tally.Time, tally.Prints,
                                            AsGrid(tally.Mesh) != nullptr));
  std::vector<int> busy;
  bool moved = tally.Moved;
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
    MergeGrids(teams, busy, rule, tally);
  else
    MergePeers(teams, tally);
  tally.Moved = moved;
}

} // namespace sluice
