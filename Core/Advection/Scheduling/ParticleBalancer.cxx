#include "Core/Advection/Scheduling/ParticleBalancer.h"

#include "Core/Advection/Scheduling/ParticleMessage.h"
#include "Core/Advection/Seeds.h"
#include "Core/Base/EventLog.h"
#include "Core/Parallel/Threads.h"
#include "Core/Parallel/Values.h"

#include <set>

#include <numeric>

namespace sluice {

ParticleBalancer::ParticleBalancer(const FlowDomain& domain, const Blocking& blocks,
                                   AdvectionResult& advected, std::size_t recordSize)
    : Domain(domain), Blocks(blocks), Own(advected), RecordSize(recordSize) {}

void ParticleBalancer::Sort() {
  std::deque<ParticleState>& states = Own.Paused;
  std::vector<Index3> cells(states.size());
  std::vector<std::pair<Key, std::size_t>> order(states.size());
  ParallelForEach(Own.Threads(), states.size(), [&](std::size_t i) {
    cells[i] = Domain.CellOf(states[i].Position, states[i].Home);
    order[i] = {{ZOrder(cells[i]), states[i].Id}, i};
  });
  std::sort(order.begin(), order.end());
  Cells.clear();
  for (const auto& [key, place] : order)
    Cells.push_back(cells[place]);
  // In place, cycle by cycle: the particles may take most of the memory.
  for (std::size_t start = 0; start < order.size(); ++start)
    for (std::size_t at = start; std::exchange(order[at].first.second, -1) >= 0;)
      if (const std::size_t from = order[at].second; from != start)
        std::swap(states[std::exchange(at, from)], states[from]);
}

bool ParticleBalancer::Arrange(const Communicator& ranks) {
  const Span span("arrange particles", Activity::Compute);
  ranks.RunCollectively([&] { Sort(); });
  if (ranks.Size() == 1)
    return false;
  const auto occupied = [&] {
    return ranks.Sum(static_cast<Index>(Foresee(std::nullopt, {}).size()));
  };
  const auto mine = static_cast<Index>(Cells.size());
  const Index mean = ranks.Sum(mine) / ranks.Size();
  const bool mixed = occupied() > DealtBlocks * 3 / 2 + ranks.Size();
  if (ranks.Agree(mine <= mean + mean / 5 + 2) && !mixed)
    return false;
  Deal(ranks);
  DealtBlocks = occupied();
  return true;
}

void ParticleBalancer::Deal(const Communicator& ranks) {
  std::deque<ParticleState>& states = Own.Paused;
  const auto keyOf = [&](std::size_t i) { return Key{ZOrder(Cells[i]), states[i].Id}; };
  // Each sample stands for the particles from it to the next.
  const Index total = ranks.Sum(static_cast<Index>(states.size()));
  const std::size_t stride = total / ranks.Size() / 256 + 1;
  std::vector<std::pair<Key, Index>> samples;
  for (std::size_t i = 0; i < states.size(); i += stride)
    samples.emplace_back(keyOf(i), std::min(stride, states.size() - i));
  for (const auto& theirs : AllGatherValues(ranks, std::exchange(samples, {})))
    samples.insert(samples.end(), theirs.begin(), theirs.end());
  std::sort(samples.begin(), samples.end());

  std::vector<std::string> messages(ranks.Size());
  ranks.RunCollectively([&] {
    std::vector<ParticleMessage> leaving(ranks.Size());
    std::size_t kept = 0;
    std::size_t sample = 0;
    Index before = 0;
    for (std::size_t i = 0; i < states.size(); ++i) {
      for (; sample + 1 < samples.size() && samples[sample + 1].first <= keyOf(i); ++sample)
        before += samples[sample].second;
      if (const Index rank = before * ranks.Size() / total; rank == ranks.Rank())
        states[kept++] = states[i];
      else
        leaving[rank].Unstarted.push_back(states[i]);
    }
    states.resize(kept);
    for (int rank = 0; rank < ranks.Size(); ++rank)
      if (!leaving[rank].Unstarted.empty()) {
        messages[rank] = std::exchange(leaving[rank], {}).Pack(RecordSize);
        LostBytes += messages[rank].size();
      }
    Compact();
  });
  messages = ranks.AllToAll(messages);
  ranks.RunCollectively([&] {
    for (std::string& bytes : messages)
      for (const ParticleState& state :
           ParticleMessage::Unpack(std::exchange(bytes, {}), RecordSize, Own.Arenas.back())
               .Unstarted)
        states.push_back(state);
    Sort();
  });
}

void ParticleBalancer::Compact() {
  const auto forEachTrail = [&](auto visit) {
    for (ParticleState& state : Own.Paused)
      visit(state.Id, state.Path);
    for (Line& line : Own.Lines)
      visit(line.Id, line.Path);
  };
  std::size_t used = 0;
  forEachTrail([&](ParticleId, const Trail& trail) { used += trail.Size() * RecordSize; });
  if (LostBytes < std::max(used, 16 * MiB))
    return;
  AdvectionResult fresh(Own.Particles, Own.Threads());
  forEachTrail([&](ParticleId id, Trail& trail) {
    std::exchange(trail, {}).ForEachRun([&](const std::byte* records, Index count) {
      for (Index i = 0; i < count; ++i)
        std::copy_n(records + i * RecordSize, RecordSize,
                    trail.Extend(fresh.Arenas.back(), id, RecordSize));
    });
  });
  Own.Arenas = std::move(fresh.Arenas);
  LostBytes = 0;
}

std::vector<BlockId> ParticleBalancer::Foresee(std::optional<double> time,
                                               const std::vector<ParticleState>& seeds) const {
  // Per block, the cells that the particles in it may reach.
  std::map<BlockId, Box> reaches;
  auto last = reaches.end();
  Box lastCells;
  const auto add = [&](const ParticleState& state, const Index3& cell) {
    std::array<float, 3> pace = state.Pace;
    // Along axes that are searched, the pace is along x, y and z, and not along the grid.
    const int searched = Domain.Fluxes ? 0 : Domain.Grid->SearchedAxes;
    std::fill_n(pace.begin(), searched,
                std::accumulate(pace.begin(), pace.begin() + searched, 0.0F));
    Box box;
    for (int a = 0; a < 3; ++a) {
      const auto edge = static_cast<double>(Blocks.Edge[a]);
      const double cells =
          state.Begun ? 1 + 1.25 * pace[a] * (time.value_or(0) - state.Time) : edge / 4;
      const bool moves = time && (a < searched || Domain.Axes[a].Rate != 0);
      const Index reach = moves ? static_cast<Index>(cells < 2 * edge ? cells : 2 * edge) : 0;
      box.Lo[a] = cell[a] - reach;
      box.Hi[a] = cell[a] + reach + 1;
    }
    if (!lastCells.Holds(cell)) {
      last = reaches.try_emplace(Blocks.BlockOfCell(cell), box).first;
      for (int a = 0; a < 3; ++a) {
        lastCells.Lo[a] = cell[a] / Blocks.Edge[a] * Blocks.Edge[a];
        lastCells.Hi[a] = lastCells.Lo[a] + Blocks.Edge[a];
      }
    }
    for (int a = 0; a < 3; ++a) {
      last->second.Lo[a] = std::min(last->second.Lo[a], box.Lo[a]);
      last->second.Hi[a] = std::max(last->second.Hi[a], box.Hi[a]);
    }
  };
  // With no time only the cells count, and the particles need not be fetched from memory.
  const ParticleState anywhere;
  for (std::size_t i = 0; i < Cells.size(); ++i)
    add(time ? Own.Paused[i] : anywhere, Cells[i]);
  for (const ParticleState& seed : seeds)
    add(seed, Domain.CellOf(seed.Position, seed.Home));

  const Flags3 round{Domain.IsRound(0), Domain.IsRound(1), Domain.IsRound(2)};
  std::set<BlockId> blocks;
  for (const auto& [id, box] : reaches) {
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
