#include "Core/Advection/Scheduling/ParticleBalancer.h"

#include "Core/Advection/Scheduling/Dealing.h"
#include "Core/Base/EventLog.h"

#include <numeric>
#include <set>

namespace sluice {

ParticleBalancer::ParticleBalancer(const FlowDomain& domain, const Blocking& blocks,
                                   AdvectionResult& advected, std::size_t recordSize)
    : Domain(domain), Blocks(blocks), Own(advected), RecordSize(recordSize) {}

Index3 ParticleBalancer::Note(const ParticleState& state, Occupancy& occupancy) const {
  const Index3 cell = Domain.CellOf(state.Position, state.Home);
  Occupants& block = occupancy[Blocks.BlockOfCell(cell)];
  block.Cells = Enclose(block.Cells, {cell, cell + Index3{1, 1, 1}});
  block.HasUnbegun = block.HasUnbegun || !state.Begun;
  block.Time = state.Begun ? std::min(block.Time, state.Time) : block.Time;
  for (int a = 0; a < 3; ++a)
    block.Pace[a] = std::max(block.Pace[a], state.Pace[a]);
  return cell;
}

void ParticleBalancer::Sort() {
  Occupied.clear();
  Own.Paused.SortBy([&](const ParticleState& state) { return ZOrder(Note(state, Occupied)); });
}

bool ParticleBalancer::Arrange(const Communicator& ranks) {
  const Span span("arrange particles", Activity::Compute);
  ranks.RunCollectively([&] { Sort(); });
  if (ranks.Size() == 1)
    return false;
  const auto occupied = [&] {
    return ranks.Sum(static_cast<Index>(Foresee(std::nullopt, {}).size()));
  };
  const auto mine = static_cast<Index>(Own.Paused.Size());
  const Index mean = ranks.Sum(mine) / ranks.Size();
  const bool mixed = occupied() > DealtBlocks * 3 / 2 + ranks.Size();
  if (ranks.Agree(mine <= mean + mean / 5 + 2) && !mixed)
    return false;
  LostBytes += DealByKeys(
      ranks, Own.Paused,
      [&](const ParticleState& state) { return ZOrder(Domain.CellOf(state.Position, state.Home)); },
      RecordSize, Own.Arenas.back());
  ranks.RunCollectively([&] {
    Compact();
    Sort();
  });
  DealtBlocks = occupied();
  return true;
}

void ParticleBalancer::Compact() {
  if (LostBytes < 16 * MiB || LostBytes < Own.Records() * RecordSize)
    return;
  AdvectionResult fresh(Own.Particles, Own.Threads());
  const auto move = [&](auto& particle) {
    std::exchange(particle.Path, {})
        .ForEachRun(RecordSize, [&](const std::byte* records, Index count) {
          for (Index i = 0; i < count; ++i)
            std::copy_n(records + i * RecordSize, RecordSize,
                        particle.Path.Extend(fresh.Arenas.back(), particle.Id, RecordSize));
        });
  };
  Own.Paused.Change(1, move);
  for (LineList& shelf : Own.Lines)
    std::for_each(shelf.begin(), shelf.end(), move);
  Own.Arenas = std::move(fresh.Arenas);
  LostBytes = 0;
}

Box ParticleBalancer::ReachOf(Occupants block, double time) const {
  // Along axes that are searched, the pace is along x, y and z, and not along the grid.
  const int searched = Domain.Fluxes ? 0 : Domain.Grid->SearchedAxes;
  std::fill_n(block.Pace.begin(), searched,
              std::accumulate(block.Pace.begin(), block.Pace.begin() + searched, 0.0F));
  for (int a = 0; a < 3; ++a) {
    const auto edge = static_cast<double>(Blocks.Edge[a]);
    const double cells =
        std::max(block.HasUnbegun ? edge / 4 : 0,
                 std::isinf(block.Time) ? 0 : 1 + 1.25 * block.Pace[a] * (time - block.Time));
    const bool moves = a < searched || Domain.Axes[a].Rate != 0;
    const Index reach = moves ? static_cast<Index>(cells < 2 * edge ? cells : 2 * edge) : 0;
    block.Cells.Lo[a] -= reach;
    block.Cells.Hi[a] += reach;
  }
  return block.Cells;
}

std::vector<BlockId> ParticleBalancer::Foresee(std::optional<double> time,
                                               const ParticleList& seeds) const {
  Occupancy occupancy = Occupied;
  for (std::size_t i = 0; i < seeds.Size(); ++i)
    Note(seeds[i], occupancy);
  const Flags3 round{Domain.IsRound(0), Domain.IsRound(1), Domain.IsRound(2)};
  std::set<BlockId> blocks;
  for (const auto& [id, block] : occupancy) {
    const Box box = time ? ReachOf(block, *time) : block.Cells;
    std::array<std::vector<Index>, 3> places;
    for (int a = 0; a < 3; ++a)
      for (Index cell = box.Lo[a], count = Blocks.Cells(a); cell < box.Hi[a]; ++cell) {
        const Index within =
            round[a] ? (cell % count + count) % count : std::clamp<Index>(cell, 0, count - 1);
        if (places[a].empty() || places[a].back() != within / Blocks.Edge[a])
          places[a].push_back(within / Blocks.Edge[a]);
      }
    for (const Index k : places[2])
      for (const Index j : places[1])
        for (const Index i : places[0])
          blocks.insert(Blocks.IdAt({i, j, k}));
  }
  return {blocks.begin(), blocks.end()};
}

} // namespace sluice
