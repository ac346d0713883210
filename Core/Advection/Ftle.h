#pragma once

// The finite-time Lyapunov exponent, after Haller, "Distinguished Material Surfaces and Coherent
// Structures in Three-Dimensional Fluid Flows", and Shadden, Lekien and Marsden, "Definition and
// Properties of Lagrangian Coherent Structures from Finite-Time Lyapunov Exponents".

#include "Core/Advection/Pathlines.h"

namespace sluice {

struct FtleJob {
  const FlowDomain& Domain;
  const TimeSchedule& Schedule;
  PathSettings Settings;
  /// The lattice's coordinates along each axis.
  std::array<std::vector<double>, 3> Axes;
  /// The points whose exponents this rank wants.
  Box Own;
  int Threads;
};

/// Collective: traces a particle from each point of the lattice, and gives the exponents on
/// `Own`, x fastest, from the differences between neighbours. NaN where the particle, or both its
/// neighbours along an axis, did not last. A lattice that exceeds the `ParticleBytes` is traced a
/// part at a time. Throws the same Error on all ranks.
std::vector<double> ComputeFtle(const PathCall& call, const FtleJob& job);

} // namespace sluice
