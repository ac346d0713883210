#pragma once

#include "Core/Advection/Scheduling/ParticleList.h"
#include "Core/Parallel/Communicator.h"

namespace sluice {

/// A cell's place along a Z-order curve.
std::uint64_t ZOrder(const Index3& cell);

using ParticleKey = std::function<std::uint64_t(const ParticleState&)>;

/// Collective: gives each rank an equal share of all particles, of which it has `mine` in the order
/// of their keys. A share has keys that lie together, in no order. Trails travel along, into
/// `arena`. Gives the bytes that have left this rank.
std::size_t DealByKeys(const Communicator& ranks, ParticleList& mine, const ParticleKey& keyOf,
                       std::size_t recordSize, Arena& arena);

} // namespace sluice
