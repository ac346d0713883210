#include "Core/Advection/Swarm.h"

#include "Core/Advection/Parcel.h"
#include "Core/Advection/Seeds.h"
#include "Core/Base/EventLog.h"
#include "Core/Parallel/Threads.h"
#include "Core/Parallel/Values.h"

#include <set>

namespace sluice {

Swarm::Swarm(const Space& space, const Blocking& blocks, Harvest& harvest, std::size_t recordSize)
    : Where(space), Blocks(blocks), Own(harvest), RecordSize(recordSize) {}

void Swarm::Sort() {
  std::deque<Walker>& walkers = Own.Paused;
  std::vector<Index3> cells(walkers.size());
  std::vector<std::pair<Key, std::size_t>> order(walkers.size());
  ParallelFor(Own.Threads(), walkers.size(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      cells[i] = Where.CellOf(walkers[i].Position, walkers[i].Home);
      order[i] = {{ZOrder(cells[i]), walkers[i].Id}, i};
    }
  });
  std::sort(order.begin(), order.end());
  Cells.clear();
  for (const auto& [key, place] : order)
    Cells.push_back(cells[place]);
  // In place, cycle by cycle: the particles may take most of the memory.
  for (std::size_t start = 0; start < order.size(); ++start)
    for (std::size_t at = start; std::exchange(order[at].first.second, -1) >= 0;)
      if (const std::size_t from = order[at].second; from != start)
        std::swap(walkers[std::exchange(at, from)], walkers[from]);
}

bool Swarm::Arrange(const Communicator& ranks) {
  const Span span("arrange particles", Activity::Compute);
  ranks.Together([&] { Sort(); });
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

void Swarm::Deal(const Communicator& ranks) {
  std::deque<Walker>& walkers = Own.Paused;
  const auto keyOf = [&](std::size_t i) { return Key{ZOrder(Cells[i]), walkers[i].Id}; };
  // Each sample stands for the particles from it to the next.
  const Index total = ranks.Sum(static_cast<Index>(walkers.size()));
  const std::size_t stride = total / ranks.Size() / 256 + 1;
  std::vector<std::pair<Key, Index>> samples;
  for (std::size_t i = 0; i < walkers.size(); i += stride)
    samples.emplace_back(keyOf(i), std::min(stride, walkers.size() - i));
  for (const auto& theirs : AllGatherValues(ranks, std::exchange(samples, {})))
    samples.insert(samples.end(), theirs.begin(), theirs.end());
  std::sort(samples.begin(), samples.end());

  std::vector<std::string> parcels(ranks.Size());
  ranks.Together([&] {
    std::vector<Parcel> leaving(ranks.Size());
    std::size_t kept = 0;
    std::size_t sample = 0;
    Index before = 0;
    for (std::size_t i = 0; i < walkers.size(); ++i) {
      for (; sample + 1 < samples.size() && samples[sample + 1].first <= keyOf(i); ++sample)
        before += samples[sample].second;
      if (const Index rank = before * ranks.Size() / total; rank == ranks.Rank())
        walkers[kept++] = walkers[i];
      else
        leaving[rank].Unstarted.push_back(walkers[i]);
    }
    walkers.resize(kept);
    for (int rank = 0; rank < ranks.Size(); ++rank)
      if (!leaving[rank].Unstarted.empty()) {
        parcels[rank] = std::exchange(leaving[rank], {}).Pack(RecordSize);
        LostBytes += parcels[rank].size();
      }
    Compact();
  });
  parcels = ranks.AllToAll(parcels);
  ranks.Together([&] {
    for (std::string& bytes : parcels)
      for (const Walker& walker :
           Parcel::Unpack(std::exchange(bytes, {}), RecordSize, Own.Arenas.back()).Unstarted)
        walkers.push_back(walker);
    Sort();
  });
}

void Swarm::Compact() {
  const auto forEachTrail = [&](auto visit) {
    for (Walker& walker : Own.Paused)
      visit(walker.Id, walker.Path);
    for (Line& line : Own.Lines)
      visit(line.Id, line.Path);
  };
  std::size_t used = 0;
  forEachTrail([&](ParticleId, const Trail& trail) { used += trail.Size() * RecordSize; });
  if (LostBytes < std::max(used, 16 * MiB))
    return;
  Harvest fresh(Own.Particles, Own.Threads());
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

std::vector<BlockId> Swarm::Foresee(std::optional<double> time,
                                    const std::vector<Walker>& seeds) const {
  // Per block, the cells that the particles in it may reach.
  std::map<BlockId, Box> reaches;
  auto last = reaches.end();
  const auto add = [&](const Walker& walker, const Index3& cell) {
    std::array<float, 3> pace = walker.Pace;
    // There the pace is along x, y and z, and not along the grid.
    if (Where.GetMesh())
      std::fill_n(pace.begin(), Where.Solid ? 3 : 2,
                  pace[0] + pace[1] + (Where.Solid ? pace[2] : 0));
    Box box;
    for (int a = 0; a < 3; ++a) {
      const auto edge = static_cast<double>(Blocks.Edge[a]);
      const double cells =
          walker.Begun ? 1 + 1.25 * pace[a] * (time.value_or(0) - walker.Time) : edge / 4;
      const bool moves = time && (Where.Solid || Where.Axes[a].Rate != 0);
      const Index reach = moves ? static_cast<Index>(std::fmin(cells, 2 * edge)) : 0;
      box.Lo[a] = cell[a] - reach;
      box.Hi[a] = cell[a] + reach + 1;
    }
    if (const BlockId id = Blocks.BlockOfCell(cell); last == reaches.end() || last->first != id)
      last = reaches.try_emplace(id).first;
    last->second = Enclose(last->second, box);
  };
  for (std::size_t i = 0; i < Cells.size(); ++i)
    add(Own.Paused[i], Cells[i]);
  for (const Walker& seed : seeds)
    add(seed, Where.CellOf(seed.Position, seed.Home));

  const Flags3 round{Where.IsRound(0), Where.IsRound(1), Where.IsRound(2)};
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
