#pragma once

#include "Core/Advection/Particle.h"
#include "Core/Advection/Space.h"
#include "Core/Parallel/Communicator.h"

namespace sluice {

/// Collective: all ranks' seeds, in rank order. A point that an earlier rank has too counts once,
/// since sources repeat points on the faces between pieces, or give every rank all of them.
std::vector<Vector3> GatherSeeds(const Communicator& ranks, const std::vector<Vector3>& mine);

/// One rank's equal share of the particles, close together and in an order that keeps them so.
std::vector<ParticleId> ShareOfSeeds(const std::vector<Vector3>& seeds, Direction way,
                                     const Space& space, int rank, int ranks);

} // namespace sluice
