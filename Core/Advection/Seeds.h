#pragma once

#include "Core/Advection/Evaluators/FlowDomain.h"
#include "Core/Advection/Integration/Particle.h"

namespace sluice {

/// What a particle takes at the peak of a trace, as measured with up to two points recorded.
/// Further points are counted as they come.
constexpr double StreamlineBytes = 560;
constexpr double PathlineBytes = 900;

/// Throws BudgetError unless this rank has the memory free for its share of so many particles.
void RequireRoomFor(double particles, int ranks, double bytesEach = PathlineBytes);

/// Throws BudgetError unless this rank has `bytes` free for `count` such things.
void RequireFree(double bytes, double count, const char* things);

/// Finds the cells of seeds, where that takes a search.
void FindHomes(std::vector<ParticleState>& seeds, const FlowDomain& domain, int threads);

/// A cell's place along a Z-order curve.
std::uint64_t ZOrder(const Index3& cell);

/// One rank's equal share of the seeds, which are not on the globe; close together and in an order
/// that keeps them so. Each is admitted to the space, and has its number as its id. Throws Error if
/// they are too many.
std::vector<ParticleState> ShareOfSeeds(const std::vector<Vector3>& seeds, const FlowDomain& domain,
                                        int rank, int ranks);

} // namespace sluice
