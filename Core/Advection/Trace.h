#pragma once

#include "Core/Advection/Scheduling/Scheduler.h"
#include "Core/Advection/Seeds.h"

namespace sluice {

/// One run of the engine.
struct Advection {
  const IntegrationContext& Trace;
  const RecordLayout& Layout;
  BlockSource& Blocks;
  SchedulingRules Rules;
  /// Collective work for the calling thread, while the others trace.
  std::function<void()> Meanwhile;
  /// Called on the calling thread with the finished share; throw from it to stop all ranks.
  std::function<void(double)> Progress;
};

/// Collective: moves all ranks' particles until each has stopped or paused, and adds them to the
/// `advected` of the rank that has them then. Throws the same Error on all ranks.
void Advect(const Communicator& ranks, const Advection& run, ParticleList mine,
            AdvectionResult& advected, Report& report);

/// When to warn of seeds that gave no line.
enum class SeedWarning { Never, IfAllMiss, IfAnyMisses };

inline SeedWarning SeedWarningFor(const TraceSettings& settings) {
  return settings.SeedsMayMiss ? SeedWarning::IfAllMiss : SeedWarning::IfAnyMisses;
}

/// Collective: counts lines by how they ended, and warns on rank 0 of seeds that gave none.
/// `twice`: each seed has a line each way.
void CountEndings(const Communicator& ranks, const Endings& ended, const FlowDomain& domain,
                  SeedWarning warning, bool twice, Report& report);

struct TraceJob {
  const FlowDomain& Domain;
  const TraceSettings& Settings;
  /// Its components are the vector's, then those of the arrays to sample.
  BlockSource& Blocks;
  LineFormat Format;
  OwnSeeds Seeds;
  int Threads;
  /// As Advection's.
  std::function<void(double)> Progress;
};

/// Collective: traces streamlines, each rank starting with seeds that lie close together and
/// loading the blocks that they reach. A line is the same, bit for bit, whichever ranks, threads
/// and blocks make it. Counts the endings in `report`. Throws the same Error on all ranks.
Piece TraceStreamlines(const Communicator& ranks, TraceJob job, Report& report);

} // namespace sluice
