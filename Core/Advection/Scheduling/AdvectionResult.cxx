#include "Core/Advection/Scheduling/AdvectionResult.h"

#include "Core/Parallel/Resources.h"

namespace sluice {

AdvectionResult::AdvectionResult(ParticleId particles, int threads) : Particles(particles) {
  const std::size_t mostBytes = MemoryPerRank() / 2;
  for (int i = 0; i <= threads; ++i)
    Arenas.emplace_back(particles, mostBytes);
}

Index AdvectionResult::Records() const {
  Index records = 0;
  for (const Line& line : Lines)
    records += line.Path.Size();
  for (const ParticleState& state : Paused)
    records += state.Path.Size();
  return records;
}

AdvectionResult AdvectionResult::TakeRecords(std::size_t recordSize) {
  AdvectionResult taken(Particles, Threads());
  std::swap(taken.Arenas, Arenas);
  for (Line& line : Lines)
    if (line.Path.Size() > 0) {
      taken.Lines.push_back(line);
      line.Path = {};
    }
  for (ParticleState& state : Paused)
    if (const Trail path = std::exchange(state.Path, {}); path.Size() > 0) {
      taken.Lines.push_back({state.Id, Reason(), true, false, path.WithoutLast(), state.Born});
      std::copy_n(path.Last(), recordSize, state.Path.Extend(Arenas.back(), state.Id, recordSize));
    }
  return taken;
}

} // namespace sluice
