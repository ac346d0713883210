#pragma once

#include "Core/Advection/Integration/Particle.h"
#include "Core/Advection/Scheduling/TimeSchedule.h"

#include <deque>

namespace sluice {

/// When one rank's seeds become particles: each at its own time, and again at some later steps.
class Releases {
public:
  /// Each of the `seeds` has its number as its id, and its own time. They are released again at
  /// every n-th step, unless `every` is 0. `model` has what all particles start with.
  Releases(std::vector<ParticleState> seeds, const TimeSchedule& schedule, Index every, double tick,
           const ParticleState& model);

  /// The particle of the seed `s` at its `r`-th has the number `s * Count() + r`.
  Index Count() const { return static_cast<Index>(Repeats.size()) + 1; }

  /// Adds the particles that start from the time `from` on, and before `to`.
  void Add(double from, double to, std::deque<ParticleState>& into) const;
  /// The seeds of those.
  std::vector<ParticleState> SeedsOf(double from, double to) const;
  /// Whether any starts at `time` or later.
  bool HasFrom(double time) const;
  /// Frees the seeds if none starts at `time` or later.
  void Forget(double time);

private:
  using Seed = std::vector<ParticleState>::const_iterator;
  Seed FirstFrom(double time) const;

  /// By time.
  std::vector<ParticleState> Seeds;
  std::vector<double> Repeats;
  const bool Backward;
  const double Tick;
  const ParticleState Model;
};

} // namespace sluice
