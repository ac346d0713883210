#pragma once

#include "Core/Advection/Scheduling/Scheduler.h"

namespace sluice {

/// One rank's pathlines between two windows of time: the paused particles of an AdvectionResult,
/// and where they are.
class ParticleBalancer {
public:
  ParticleBalancer(const FlowDomain& domain, const Blocking& blocks, AdvectionResult& advected,
                   std::size_t recordSize);

  /// Collective: puts the particles in an order that keeps neighbours together. If some ranks have
  /// too many, or the flow has mixed those of different ranks, it deals them out anew, and says so.
  bool Arrange(const Communicator& ranks);

  /// The blocks that the particles may reach before a time, and those near `seeds`. With no time,
  /// only those that they are in.
  std::vector<BlockId> Foresee(std::optional<double> time, const ParticleList& seeds) const;

private:
  /// The particles in one block.
  struct Occupants {
    Box Cells;
    /// The most cells per unit of time along each axis, and the earliest time, of those under way.
    std::array<float, 3> Pace{};
    double Time = INFINITY;
    bool HasUnbegun = false;
  };
  using Occupancy = std::map<BlockId, Occupants>;

  /// Gives the particle's cell.
  Index3 Note(const ParticleState& state, Occupancy& occupancy) const;
  /// The cells that they may reach before a time.
  Box ReachOf(Occupants block, double time) const;
  void Sort();
  void Compact();

  const FlowDomain& Domain;
  const Blocking Blocks;
  AdvectionResult& Own;
  const std::size_t RecordSize;
  Occupancy Occupied;
  /// The blocks that had particles after the last deal, summed over the ranks.
  Index DealtBlocks = 0;
  /// Of the trails that have left for other ranks since the arenas were new.
  std::size_t LostBytes = 0;
};

} // namespace sluice
