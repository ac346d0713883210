#pragma once

#include "Core/Base/Box.h"

namespace sluice {

// The values are those of the filters' properties, and VTK's where it has the same.
enum class Direction { Forward, Backward, Both };
enum class Method { RungeKutta2, RungeKutta4, RungeKutta45 };
enum class StepUnit { Length = 1, CellLength = 2, Time = 3 };
enum class Recording { Lines, EndPoints, Punctures, Particles };
/// Which way the vector points, against the normal of a Poincaré section, where it punctures it.
enum class Passage { Along, Against, Both };
/// What a particle does at a missing value, such as land.
enum class InvalidRule { Stop, Zero };

/// Why a particle stopped.
enum class Reason : int {
  OutOfDomain = 1,
  OutOfLength = 4,
  OutOfSteps = 5,
  Stagnation = 6,
  InvalidValue = 100,
  OutOfTime = 101,
  /// By the top or the bottom.
  OutOfColumn = 102,
  OutOfAge = 103,
  OutOfPunctures = 104
};

struct TraceSettings {
  Direction Way = Direction::Both;
  Method Integrator = Method::RungeKutta45;
  StepUnit Unit = StepUnit::CellLength;
  double InitialStep = 0.2;
  /// These three control the adaptive steps of RungeKutta45. As in VTK, a limit of 0 means the
  /// initial step, and an error of 0 turns the control off.
  double MinimumStep = 0.01;
  double MaximumStep = 0.5;
  double MaximumError = 1e-6;

  Index MaximumSteps = 2000;
  /// The job of streamlines takes 0 for the size of the domain.
  double MaximumLength = 0;
  /// 0 means no limit.
  double MaximumTime = 0;
  double TerminalSpeed = 1e-12;
  InvalidRule Invalid = InvalidRule::Stop;
  /// Some seeds are expected to lie outside or on land, so warn only if all do.
  bool SeedsMayMiss = false;
  /// A seed in a cell with invalid corners starts, if the nearest corner is valid.
  bool StartsInshore = true;
  /// 0 means no limit.
  Index MaximumPunctures = 0;
  /// `MaximumSteps` counts from the last puncture.
  bool StepsPerPuncture = false;

  Recording Record = Recording::Lines;
  Index RecordEvery = 1;
  bool Vorticity = false;
  Vector3 PunctureOrigin{};
  Vector3 PunctureNormal{0, 1, 0};
  Passage PunctureWay = Passage::Along;

  /// Throws InputError that names the property.
  void Validate() const;
};

} // namespace sluice
