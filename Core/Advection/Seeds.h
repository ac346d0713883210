#pragma once

#include "Core/Advection/Evaluators/FlowDomain.h"
#include "Core/Advection/Scheduling/ParticleList.h"
#include "Core/Parallel/Communicator.h"

namespace sluice {

/// What a particle takes at the peak of a trace, as measured with one point recorded.
/// Further points are counted as they come.
constexpr double StreamlineBytes = 170;
constexpr double PathlineBytes = 200;

/// Throws BudgetError unless this rank has the memory free for its share of so many particles.
void RequireRoomFor(double particles, int ranks, double bytesEach = PathlineBytes);

/// Throws BudgetError unless this rank has `bytes` free for `count` such things.
void RequireFree(double bytes, double count, const char* things);

/// Finds the cells of seeds, where that takes a search.
void FindHomes(ParticleList& seeds, const FlowDomain& domain, int threads);

/// Seeds on this rank, which are not on the globe.
struct OwnSeeds {
  std::vector<Vector3> Places;
  /// When each starts, or empty. One that is NaN is left out.
  std::vector<double> Times;
  /// The number of the first, and how many all ranks have.
  Index First = 0;
  Index Total = 0;
};

/// Collective: one rank's equal share of all seeds, close together and in an order that keeps them
/// so. Each is admitted to the space, and has its number as its id. Throws Error if they are too
/// many.
ParticleList ShareOfSeeds(const Communicator& ranks, OwnSeeds seeds, const FlowDomain& domain);

} // namespace sluice
