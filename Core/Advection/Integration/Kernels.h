#pragma once

#include "Core/Advection/Drift/DriftSettings.h"
#include "Core/Advection/Evaluators/Evaluator.h"
#include "Core/Model/View.h"

namespace sluice {

struct TetraBatch;

/// A second flow that is added to the first, through the same stretch of time.
struct AddedWindow {
  const FlowDomain& Domain;
  /// Of its own steps, and their blocks leg by leg.
  std::vector<double> Times;
  BlockSource& Blocks;
};

/// The stretch of time that pathlines cover in one run. All times are elapsed since their start.
struct TimeWindow {
  /// Of the steps of the data; between each two lies a leg. Particles pause at the last.
  std::vector<double> Times;
  /// Where the pathlines end; infinite if that is not known yet.
  double Limit = 0;
  /// The duration of a step; 0 if steps adapt.
  double Tick = 0;
  DriftSettings Drift;
  const AddedWindow* Added = nullptr;
};

/// What the kernels need to know of a trace. It does not change while particles move.
struct IntegrationContext {
  IntegrationContext(const FlowDomain& domain, const TraceSettings& settings, Precision type,
                     TimeWindow window = {});

  bool IsSteady() const { return Window.Times.empty(); }

  /// What a step's size measures.
  enum class Measure { Time, Length, Cells };

  const FlowDomain& Domain;
  const TraceSettings Settings;
  const Precision Type;
  /// Has no times for streamlines. On pathlines, step sizes count cells.
  const TimeWindow Window;
  const Tableau Scheme;
  /// Its rows.
  std::array<Weights, MostStages> ToStage;
  const Weights ToEnd{Scheme.B};
  const Weights ToError{Scheme.Error};
  const Weights ToLastSlope{Scheme.LastSlope};
  /// On a uniform axis, the cells in a unit of it.
  Vector3 CellsPerUnit{};
  const Measure By;
  const bool Adaptive;
  const double SmallestStep;
  const double LargestStep;
  /// Infinite if there is no limit.
  const double TimeLimit;
  /// How fast particles sink, in units of z. It is 0 where that is part of their random walk.
  const double Settling;
  /// How a line ends at the top or the bottom of the domain.
  const Reason LeavingVertically;
};

/// A particle this near to its limit of time or length, as a share of it, has reached it.
constexpr double LimitTolerance = 1e-12;
/// Likewise for the times at which a drifting particle's steps must end.
constexpr double HorizonTolerance = 1e-9;

/// The lanes whose step had too large an error, and those whose step reached a limit.
struct StepOutcome {
  Lanes Inaccurate;
  Lanes Overshot;
};

/// The lanes whose step ends with their leg, and those whose step is a whole one.
struct LegSteps {
  Lanes Last;
  Lanes Whole;
};

/// The vectorized parts of a step, for this CPU. Each lane's result depends on that lane alone,
/// and never on its block.
struct Kernels {
  /// Sets each stage's position, cell and fractions. Gives the lanes outside the domain.
  Lanes (*Locate)(const IntegrationContext&, Batch&, int stage, Lanes active);
  /// Gives the lanes that have left their known cell.
  Lanes (*FindMoved)(const Batch&);
  /// Reads the corners of the known cell.
  void (*Gather)(const IntegrationContext&, Batch&, Lanes lanes);
  /// Sets the samples of `lanes`, linearly in space and time.
  void (*Interpolate)(const IntegrationContext&, Batch&, int stage, Lanes lanes);
  /// Sets the size and measure of the step, from the first stage's cell.
  void (*BeginStep)(const IntegrationContext&, Batch&);
  /// Turns samples into slopes. Gives the lanes with an invalid sample.
  Lanes (*Differentiate)(const IntegrationContext&, Batch&, int stage);
  /// In place of BeginStep on pathlines, after the first Differentiate.
  LegSteps (*BeginLegStep)(const IntegrationContext&, Batch&);
  /// Gives the lanes that meet a rule for stopping, by their state and first sample.
  Lanes (*FindStopped)(const IntegrationContext&, const Batch&);
  StepOutcome (*EndStep)(const IntegrationContext&, Batch&);
  /// Moves the `accepted` lanes, counts a step for the `whole` ones, and adapts the step size of
  /// the `tried` ones.
  void (*Commit)(const IntegrationContext&, Batch&, Lanes tried, Lanes accepted, Lanes whole);

  // On a FluxGrid, in place of all but BeginLegStep, FindStopped and Commit.
  void (*FluxSlopes)(const IntegrationContext&, Batch&, int stage);
  /// Sets the step of a streamline, and shortens any step to end just past the cell.
  void (*BeginFluxStep)(const IntegrationContext&, Batch&, LegSteps& planned);
  /// Ends steps on the faces of their cells.
  StepOutcome (*EndFluxStep)(const IntegrationContext&, Batch&, Lanes active, LegSteps& planned);

  /// Sets the samples of those `lanes` that are still in their tetrahedra, and gives them.
  Lanes (*SampleTetrahedra)(const IntegrationContext&, Batch&, TetraBatch&, int stage, Lanes lanes);

  static Kernels ForThisCpu();
};

} // namespace sluice
