#pragma once

#include "Core/Advection/Integration/Particle.h"

#include <deque>

namespace sluice {

/// What a rank's threads have traced.
struct AdvectionResult {
  /// For the particles numbered below `particles`.
  AdvectionResult(ParticleId particles, int threads);

  int Threads() const { return static_cast<int>(Arenas.size()) - 1; }

  /// Of all trails.
  Index Records() const;
  /// Takes out the records that are final: all of the lines, and all but the last of the paused
  /// particles', which come as lines that have no reason.
  AdvectionResult TakeRecords(std::size_t recordSize);

  ParticleId Particles;
  std::vector<Line> Lines;
  /// Those that have reached the end of a window of time.
  std::deque<ParticleState> Paused;
  /// The memory of the trails: one for each thread, and the last for trails from other ranks.
  std::deque<Arena> Arenas;
};

} // namespace sluice
