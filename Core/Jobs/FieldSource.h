#pragma once

#include "Core/Advection/Evaluators/Domains.h"
#include "Core/Model/StepSource.h"
#include "Core/Model/TimeAxis.h"
#include "Core/Parallel/Resources.h"

namespace sluice {

/// The values are those of the tracers' `Interpolation` property.
enum class Interpolation { Auto, Linear };

/// Those of `MeshRim`.
enum class MeshRim { Auto, Closed, Open };

/// What a tracer's properties say of the field to trace.
struct FieldRequest {
  std::string Vector;
  /// Where to look first, if the input has it on both points and cells.
  bool VectorOnCells = false;
  /// Arrays to interpolate along the lines.
  std::vector<std::string> Samples;
  Flags3 Periodic{};
  Vector3 Periods{};
  /// Allow for the distortion of a map projection.
  bool MapFactor = true;
  Interpolation Method = Interpolation::Auto;
  MeshRim Rim = MeshRim::Auto;
  /// The array that has the vertical diffusivity, or empty.
  std::string Mixing;
  // The jobs set these from their settings.
  bool MixesVertically = false;
  bool Vorticity = false;
  /// It is the second flow of a drift. It is then in longitude and latitude if it has any.
  bool IsAdded = false;
  /// Is called with the progress, from 0 to 1. It may throw to stop the job.
  std::function<void(double)> Progress = [](double) {};
};

/// A vector field through time, as the tracing jobs take it: the domain that particles move in, and
/// the blocks of its steps. Behind it are files, any VTK pipeline, or a simulation's memory.
class FieldSource {
public:
  explicit FieldSource(FieldRequest request) : Request(std::move(request)) {}
  virtual ~FieldSource() = default;

  /// Collective: sets `Domain` for the steps that will be opened. Throws the same Error on all
  /// ranks.
  virtual void Prepare(const Communicator& ranks, const std::vector<Index>& steps) = 0;
  /// Needs Prepare. The `Domain` says what its blocks hold.
  virtual StepSource& Steps() = 0;
  virtual Report& GetReport() = 0;
  /// The bytes that its blocks may take on this rank.
  virtual std::size_t Budget() const { return DefaultMemoryBudget(); }

  /// Ends one execution of a filter: hands over the figures and warnings, and releases the reader's
  /// cache. No blocks may be in use.
  virtual void Pause(Report& into) { into.Absorb(GetReport()); }
  /// Continues after Pause, in a later execution. False if the input has changed meanwhile.
  virtual bool Resume() { return true; }

  /// Runs `work`, and puts the input's name before any InputError.
  void WithNameInErrors(const std::function<void()>& work) const;

  FieldRequest Request;
  /// For messages.
  std::string Name;
  TimeAxis Clock;
  /// A filter has changed the times, and they may have another unit than `Clock` says.
  bool TimeUnitIsGuessed = false;
  /// The time steps at which the data has the vector.
  std::vector<Index> UsableSteps;
  std::optional<FlowDomain> Domain;

protected:
  using Opener = std::function<std::shared_ptr<BlockSource>()>;

  /// Collective: makes the requested axes periodic. To find their periods it calls `open`, which
  /// must give the blocks as they are stored. On a cylinder, a sector that fits a whole number of
  /// times into a turn repeats too, and the domain then becomes the Cartesian one.
  void ApplyPeriods(const Communicator& ranks, const Geometry& grid, const Velocity& velocity,
                    const Opener& open);

private:
  double MeasurePeriod(const Communicator& ranks, int axis, const Opener& open, Report& report);
  void RepeatSector(const Communicator& ranks, const Axis& angle, const Opener& open);
};

} // namespace sluice
