#pragma once

// The tracing jobs: streamlines and FTLE, from any FieldSource, and what they share with pathlines.
// All that takes `ranks` is collective, and throws the same Error on all of them. Lines have the
// array names of VTK's stream tracer.

#include "Core/Advection/Lattice.h"
#include "Core/Advection/Pathlines.h"
#include "Core/Jobs/FieldSource.h"
#include "Core/Jobs/SeedTable.h"
#include "Core/Output/Provenance.h"

namespace sluice {

/// `seeds` are as SpreadSeeds gives them. A `MaximumLength` of 0 means the size of the domain.
Piece TraceStreamlines(const Communicator& ranks, FieldSource& field, Index step,
                       TraceSettings settings, SeedTable seeds, SeedCoordinates coordinates);

PathCall CallOf(const Communicator& ranks, FieldSource& field);
/// Collective, since a bad setting of the threads is an error.
int ThreadsOf(const Communicator& ranks);

/// The time through which particles move.
struct TimeSettings {
  double Start = -EndOfData;
  double End = EndOfData;
  /// Of the data's times; empty to take what the data says.
  std::string Unit;
};

/// Prepares `field` for the steps that particles will pass, and gives those.
TimeSchedule ScheduleSteps(const Communicator& ranks, FieldSource& field,
                           const TimeSettings& times);

/// The finite-time Lyapunov exponent on the points `wanted` of a lattice of `shape`, in a field
/// that is scheduled. It is an image; or a structured grid, if the field is drawn on a globe.
Piece ComputeFtle(const Communicator& ranks, FieldSource& field, const TimeSchedule& schedule,
                  const PathSettings& settings, const LatticeRequest& lattice, const Index3& shape,
                  const Box& wanted);

/// Tells `provenance`, whose `Source` and `InSourceSpace` are set, what the array of FTLE is.
void DescribeFtle(const std::string& timeUnit, Provenance& provenance);

} // namespace sluice
