#pragma once

#include "Core/BlockIO/Plan.h"
#include "Core/Parallel/Communicator.h"

namespace sluice {

/// Collective. `requests` are the same on all ranks, but for their targets.
Demand GatherDemand(const Communicator& ranks, const std::vector<Request>& requests,
                    Index bufferBytes, Index stripeBytes);

/// One rank's part in one round of two-phase I/O: what it reads or writes, and what it exchanges.
struct Round {
  /// What one target shares with one segment.
  struct Piece {
    int Aggregator;
    const Slice* Source;
    const Want* Wanted;
    Box Extent;
  };

  /// Those for which this rank is the aggregator.
  std::vector<const Fetch*> Fetches;
  /// This rank's pieces of other ranks' fetches, in the order in which those come to them.
  std::vector<Piece> Pieces;
};

std::vector<Round> RoundsOf(const std::vector<Fetch>& plan, const Demand& demand, int rank);

} // namespace sluice
