#pragma once

#include "Core/Advection/Evaluators/CurvilinearCellLocator.h"
#include "Core/Advection/Integration/Tableau.h"
#include "Core/Advection/Recording/Trail.h"

#include <memory>

namespace sluice {

/// A seed's number times two, plus one for the backward direction. Lines are put out in this order.
/// A seed that is released several times counts as that many seeds.
using ParticleId = std::int64_t;

/// A particle between two steps.
struct ParticleState {
  ParticleId Id = 0;
  /// Not wrapped on periodic axes.
  Vector3 Position{};
  /// Elapsed, so never negative. On a pathline, since the first release.
  double Time = 0;
  double Length = 0;
  double Steps = 0;
  /// In the user's step unit.
  double StepSize = 0;
  /// On a curvilinear grid or a mesh, the cell where its last step started.
  Index3 Home = NoCell;
  /// The cells that it crossed per unit of time when it last paused.
  std::array<float, 3> Pace{};
  /// If set, it ends for this reason once its present position is recorded.
  Reason Fate{};
  /// On a FluxGrid, `Home` is the cell that it is in, and these are the fractions of that. On a
  /// mesh, where it was last sampled.
  Vector3 Inner{};

  /// When it was released, and for how long it has moved since it last diffused.
  double Born = 0;
  double Undiffused = 0;
  /// The intervals at whose ends it has been recorded, and its punctures.
  std::int32_t Intervals = 0;
  std::int32_t Punctures = 0;

  /// On a FluxGrid: its steps in a row that went nowhere, and along which axes they crossed a face.
  std::uint8_t Stalls = 0;
  Flags3 StalledAlong{};
  /// It started beside a coast, and has not yet been in a cell whose corners are all valid.
  bool Inshore = false;
  /// Its next record ends an interval, and is kept.
  bool Keeps = false;

  /// Its seed was within the domain, and on valid values.
  bool Begun = false;
  /// The present position is to be recorded, and is not yet.
  bool Fresh = true;
  /// The records to overwrite before one is kept.
  Index Skip = 0;
  Trail Path;

  bool IsBackward() const { return Id % 2 == 1; }
};

/// A step size, and how far above the section that step ends.
struct Trial {
  double Step = 0;
  double Height = 0;
};

/// Two steps that end on either side of a section.
struct Bracket {
  Trial Other;
  Trial Last;
  int Tries = 0;
};

/// All that a particle's future depends on, so that it can wait for a block or move to another
/// thread or rank at any stage of a step, and go on exactly as it would have.
struct Particle : ParticleState {
  /// The trial step while it closes in on a limit or a section, or 0; and the trials at a limit.
  double LandingStep = 0;
  int LandingTries = 0;
  Bracket Crossing;

  /// Where it was before a random jump that may have ended on land.
  std::optional<std::array<double, 2>> Before;
  /// On true heights, the thickness of the cell where this step started; on a mesh, its width.
  double Thickness = 1;

  /// The stages of this step that are sampled already, and their samples.
  int Stage = 0;
  std::array<Vector3, MostStages - 1> Samples{};
};

using ParticlePtr = std::unique_ptr<Particle>;

/// What is left of a particle that has stopped.
struct Line {
  ParticleId Id;
  Reason Why;
  bool Begun;
  /// Its last sample was zero.
  bool AtRest;
  Trail Path;
  double Born;
};

} // namespace sluice
