#pragma once

#include "Core/Parallel/Shuffle.h"

namespace sluice {

/// Collective: the moves from and to this rank that bring each rank what is `held` of its `wanted`
/// box, by sender and then by receiver.
///
/// No rank learns all boxes. Space is cut into bins, each of which one rank looks after, and boxes
/// meet there, as in Plimpton et al., "A Parallel Rendezvous Algorithm for Interpolation Between
/// Multiple Grids".
std::vector<Move> MovesBetween(const Communicator& ranks, const std::vector<Box>& held,
                               const Box& wanted);

} // namespace sluice
