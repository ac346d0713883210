#pragma once

#include "Core/Advection/Tableau.h"
#include "Core/Advection/Trail.h"

#include <memory>

namespace sluice {

/// A seed's number times two, plus one for the backward direction. Lines are put out in this order.
using ParticleId = std::int64_t;

/// All that a particle's future depends on, so that it can wait for a block or move to another
/// thread or rank at any stage of a step, and go on exactly as it would have.
struct Particle {
  ParticleId Id = 0;
  /// Not wrapped on periodic axes.
  Vector3 Position{};
  /// Elapsed, so never negative.
  double Time = 0;
  double Length = 0;
  double Steps = 0;
  /// In the user's step unit.
  double StepSize = 0;
  /// The trial step while it closes in on a limit, or 0; and the trials so far.
  double LandingStep = 0;
  int LandingTries = 0;

  /// The stages of this step that are sampled already, and their samples.
  int Stage = 0;
  std::array<std::array<double, 4>, MostStages - 1> Samples{};

  /// The present position is not recorded yet.
  bool Fresh = true;
  /// The records to overwrite before one is kept.
  Index Skip = 0;
  Trail Path;

  bool IsBackward() const { return Id % 2 == 1; }
};

using ParticlePtr = std::unique_ptr<Particle>;

/// What is left of a particle that has stopped.
struct Line {
  ParticleId Id;
  Reason Why;
  /// Empty if the seed was outside the domain or on invalid values.
  Trail Path;
};

} // namespace sluice
