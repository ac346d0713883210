#pragma once

#include "Core/Advection/Scheduling/ParticleBalancer.h"
#include "Core/Advection/Scheduling/Releases.h"
#include "Core/Advection/Trace.h"
#include "Core/Model/StepSource.h"

#include <map>

namespace sluice {

/// How a window's blocks are read. The values are those of the filters' `Fetching` property.
enum class Fetching { Auto, Collective, OnDemand };

struct PathSettings {
  /// Only the integrator, its error, the invalid rule and what to record count.
  TraceSettings Trace;
  /// The duration of a step; 0 if steps adapt.
  double TimeStep = 0;
  /// Seeds are released again at every n-th step of the data; 0 means only at the start.
  Index ReleaseEvery = 0;
  Fetching Reading = Fetching::Auto;
  /// Of those that give no line.
  bool WarnsOfSeeds = true;
  DriftSettings Drift;
};

/// A second flow, and the steps of it that span the same time as the first's.
struct AddedSeries {
  FlowDomain Domain;
  TimeSchedule Schedule;
};

/// How many particles a rank traces at once within so many bytes.
Index ParticlesWithin(std::size_t bytes);

/// What one call is to work with.
struct PathCall {
  const Communicator& Ranks;
  StepSource& Steps;
  Report& Counts;
  /// Called with the finished share; throw from it to stop all ranks.
  std::function<void(double)> Progress;
  /// Those of the AddedSeries, if there is one.
  StepSource* AddedSteps = nullptr;
  /// If set, it is given the points that are final whenever they take `OutletBytes` on some rank.
  /// Collective.
  std::function<void(AdvectionResult)> Outlet;
  std::size_t OutletBytes = 0;
  /// For the particles that are under way on one rank. More go in batches, each through all steps.
  std::size_t ParticleBytes = SIZE_MAX;
};

/// Traces particles through a series, a window of steps at a time. While one window is traced, the
/// blocks that the next is likely to need are read; any others are fetched on demand. A path is the
/// same, bit for bit, whichever ranks, threads, windows and blocks make it.
///
/// All that takes a PathCall is collective, and throws the same Error on all ranks. After that,
/// the object is of no use.
class Pathlines {
public:
  /// `seeds` are this rank's share of `seedCount`, each with its number as its id, and the
  /// time at which it starts.
  Pathlines(const PathCall& call, FlowDomain domain, TimeSchedule schedule,
            const PathSettings& settings, int sampleCount, ParticleList seeds, Index seedCount,
            int threads, std::optional<AddedSeries> added = {});

  const FlowDomain& GetDomain() const { return Domain; }
  const TimeSchedule& GetSchedule() const { return Schedule; }
  const RecordLayout& GetLayout() const { return Layout; }
  Index ReleasesPerSeed() const { return Releases::CountFor(Schedule, Settings.ReleaseEvery); }

  /// Traces to the end, and gives all lines. It works once.
  AdvectionResult Finish(const PathCall& call);

  /// Whether PositionsAt can still give this time.
  bool CanReach(double elapsed) const;
  /// The particles that are under way at a time, each as a line of one point. It goes on from the
  /// last step of the data that an earlier call passed, so earlier calls never change the result.
  AdvectionResult PositionsAt(const PathCall& call, double elapsed);

private:
  struct Window {
    Index First;
    Index Legs;
    bool Collective;
    /// To be read for each step.
    std::vector<BlockId> Blocks;
  };

  /// Starts the next `count` of the seeds, at the first leg.
  void Begin(const PathCall& call, std::size_t count);
  std::shared_ptr<BlockSource> StepAt(const PathCall& call, Index place);
  Index LegAt(double elapsed) const;
  /// Particles that start from this time on are released in a leg.
  double StartOf(Index leg) const;

  Window Plan(const PathCall& call, Index first, Index stop);
  void Load(const PathCall& call, const Window& window, Index firstPlace);
  void Run(const PathCall& call, const Window& window, double limit, AdvectionResult& advected,
           const std::function<void()>& meanwhile);
  /// Passes the records on if there is an outlet, and they have grown from `before` in `legs`.
  void Drain(const PathCall& call, Index before, Index legs);
  void Travel(const PathCall& call, Index stop, double limit);
  /// Lets go of the steps before a place in the schedule.
  void Close(Index place);
  /// Lets go of all steps when the result goes out of scope.
  std::shared_ptr<void> CloseAtExit() {
    return {nullptr, [this](void*) { Close(Schedule.Legs() + 1); }};
  }

  const FlowDomain Domain;
  const TimeSchedule Schedule;
  const PathSettings Settings;
  const std::optional<AddedSeries> Added;
  /// Those that are left for later batches, and those of this one.
  ParticleList Seeds;
  std::optional<Releases> Starts;
  RecordLayout Layout;
  AdvectionResult Traced;
  std::optional<ParticleBalancer> Moving;
  /// The first that is not traced yet.
  Index Leg = 0;
  /// The legs that the present call is to trace.
  Index FirstLeg = 0;
  Index StopLeg = 0;
  bool HasTold = false;
  /// The most that this rank's records have grown in one leg; negative until that is known.
  double BytesPerLeg = -1;
  /// By place in the schedule.
  std::map<Index, std::shared_ptr<BlockSource>> Open;
  std::map<Index, std::vector<BlockRef>> Held;
};

} // namespace sluice
