#pragma once

#include "Core/Advection/Scheduling/ParticleList.h"
#include "Core/Advection/Scheduling/TimeSchedule.h"

namespace sluice {

/// When one rank's seeds become particles: each at its own time, and again at some later steps.
class Releases {
public:
  /// Each of the `seeds` has its number as its id, and its own time. They are released again at
  /// every n-th step, unless `every` is 0. `model` has what all particles start with.
  Releases(ParticleList seeds, const TimeSchedule& schedule, Index every, double tick,
           const ParticleState& model);

  /// How often a seed is released. The particle of the seed `s` at its `r`-th has the number
  /// `s * CountFor() + r`.
  static Index CountFor(const TimeSchedule& schedule, Index every) {
    return every > 0 ? std::max<Index>(1, CeilDiv(schedule.Legs(), every)) : 1;
  }

  /// Adds the particles that start from the time `from` on, and before `to`.
  void Add(double from, double to, ParticleList& into) const;
  /// The seeds of those.
  ParticleList SeedsOf(double from, double to) const;
  /// Whether any starts at `time` or later.
  bool HasFrom(double time) const;
  /// Frees the seeds if none starts at `time` or later.
  void Forget(double time);

private:
  std::size_t FirstFrom(double time) const;

  /// By time.
  ParticleList Seeds;
  std::vector<double> Repeats;
  const bool Backward;
  const double Tick;
  const ParticleState Model;
};

} // namespace sluice
