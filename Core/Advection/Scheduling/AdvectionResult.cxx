#include "Core/Advection/Scheduling/AdvectionResult.h"

#include "Core/Parallel/Resources.h"

namespace sluice {

void Endings::Count(const Line& line) {
  ++Total;
  if (line.Begun)
    ++Begun[line.Why];
  else
    ++Unused[line.Id % 2][line.Why == Reason::OutOfDomain ? 0 : 1];
  Stalled +=
      line.Why == Reason::Stagnation || (line.Why == Reason::OutOfTime && line.AtRest) ? 1 : 0;
}

void Endings::Add(const Endings& more) {
  for (const auto& [why, count] : more.Begun)
    Begun[why] += count;
  for (const int way : {0, 1})
    for (const int cause : {0, 1})
      Unused[way][cause] += more.Unused[way][cause];
  Stalled += more.Stalled;
  Total += more.Total;
}

AdvectionResult::AdvectionResult(ParticleId particles, int threads) : Particles(particles) {
  const std::size_t mostBytes = MemoryPerRank() / 2;
  for (int i = 0; i <= threads; ++i)
    Arenas.emplace_back(particles, mostBytes, Spares);
}

void AdvectionResult::Add(const Line& line) {
  Ended.Count(line);
  if (line.Path.Size() > 0)
    Lines[ShelfOf(line.Id)].push_back(line);
}

Shelf AdvectionResult::TakeShelf(int shelf) {
  Shelf taken{std::exchange(Lines[shelf], {}), {}};
  for (Arena& arena : Arenas)
    for (Buffer& slab : arena.TakeSlabs(shelf))
      taken.Slabs.push_back(std::move(slab));
  return taken;
}

Index AdvectionResult::Records() const {
  Index records = 0;
  for (const LineList& shelf : Lines)
    for (const Line& line : shelf)
      records += line.Path.Size();
  for (std::size_t i = 0; i < Paused.Size(); ++i)
    records += Paused[i].Path.Size();
  return records;
}

AdvectionResult AdvectionResult::TakeRecords(std::size_t recordSize) {
  AdvectionResult taken(Particles, Threads());
  std::swap(taken.Arenas, Arenas);
  std::swap(taken.Spares, Spares);
  std::swap(taken.Lines, Lines);
  Paused.Change(1, [&](ParticleState& state) {
    if (const Trail path = std::exchange(state.Path, {}); path.Size() > 0) {
      taken.Add({state.Id, Reason(), true, false, path.WithoutLast(), state.Born});
      std::copy_n(path.Last(), recordSize, state.Path.Extend(Arenas.back(), state.Id, recordSize));
    }
  });
  return taken;
}

} // namespace sluice
