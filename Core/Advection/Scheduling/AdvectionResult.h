#pragma once

#include "Core/Advection/Scheduling/ParticleList.h"

#include <map>

namespace sluice {

/// How many particles have stopped, and why.
struct Endings {
  void Count(const Line& line);
  void Add(const Endings& more);

  std::map<Reason, Index> Begun;
  /// Of those that gave no line, forward and backward: outside the domain, and on invalid values.
  std::array<std::array<Index, 2>, 2> Unused{};
  Index Stalled = 0;
  Index Total = 0;
};

using LineList = std::vector<Line, PageAllocator<Line>>;

/// The finished lines of one shelf, with the memory of their trails.
struct Shelf {
  LineList Lines;
  std::vector<Buffer> Slabs;
};

/// What a rank's threads have traced.
struct AdvectionResult {
  /// For the particles numbered below `particles`.
  AdvectionResult(ParticleId particles, int threads);

  int Threads() const { return static_cast<int>(Arenas.size()) - 1; }
  int ShelfOf(ParticleId id) const { return Arenas[0].ShelfOf(id); }

  /// Counts it, and keeps it if it has a point.
  void Add(const Line& line);
  /// No particle of that shelf may be under way.
  Shelf TakeShelf(int shelf);
  /// Of all trails.
  Index Records() const;
  /// Takes out the records that are final: all of the lines, and all but the last of the paused
  /// particles', which come as lines that have no reason.
  AdvectionResult TakeRecords(std::size_t recordSize);

  ParticleId Particles;
  /// By shelf.
  std::vector<LineList> Lines{Arena::ShelfCount};
  Endings Ended;
  /// Those that have reached the end of a window of time.
  ParticleList Paused;
  std::shared_ptr<SpareSlabs> Spares = std::make_shared<SpareSlabs>();
  /// The memory of the trails: one for each thread, and the last for trails from other ranks.
  std::deque<Arena> Arenas;
};

} // namespace sluice
