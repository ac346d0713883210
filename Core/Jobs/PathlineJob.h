#pragma once

#include "Core/Jobs/Tracing.h"
#include "Core/Output/Sink.h"

namespace sluice {

/// The time value at which to take the seeds from their source; NaN if the field has no time.
double TimeOfSeeds(const FieldSource& field, const TimeSettings& times);

/// Particles on their way through a field. All that takes `ranks` is collective, and throws the
/// same Error on all of them.
class PathlineJob {
public:
  /// `seeds` are as SpreadSeeds gives them. If they have times and `times` has no start, it is the
  /// first of those. `added` is a second flow or null. Both fields must outlive this.
  PathlineJob(const Communicator& ranks, FieldSource& field, FieldSource* added, TimeSettings times,
              PathSettings settings, SeedTable seeds, SeedCoordinates coordinates);

  const TimeSchedule& GetSchedule() const { return Paths->GetSchedule(); }
  bool CanReach(double elapsed) const { return Paths->CanReach(elapsed); }

  /// Traces to the end. It works once. An `outlet` gets the earlier parts of the lines on the way,
  /// and the result then has only the rest.
  Piece Finish(const Communicator& ranks, const LineOutlet& outlet = {});
  /// As Pathlines::PositionsAt.
  Piece ParticlesAt(const Communicator& ranks, double elapsed);

private:
  Piece PieceOf(const Communicator& ranks, AdvectionResult advected) const;

  PathCall Call(const Communicator& ranks) const;

  FieldSource& Field;
  FieldSource* const Added;
  SeedTable Seeds;
  const Recording Record;
  std::optional<Pathlines> Paths;
};

} // namespace sluice
