#pragma once

#include "Core/Advection/Integration/Particle.h"
#include "Core/Model/Blocking.h"

#include <set>
#include <unordered_map>

namespace sluice {

/// Particles queued by the block that they need. Not thread-safe.
class WaitingRoom {
public:
  Index Count() const { return Total; }
  /// As BlockSource::Demand.
  int Headings(BlockId id) const {
    const auto found = Queues.find(id);
    return found == Queues.end() ? 0 : found->second.Headings;
  }
  bool HasUnclaimed() const { return !Unclaimed.empty(); }

  void Add(BlockId id, ParticlePtr particle);
  /// The unclaimed block that most particles wait for, now claimed until it is released.
  BlockId Claim();
  /// Takes out all that wait for a block.
  std::vector<ParticlePtr> Release(BlockId id);
  /// Takes out one particle, from the shortest unclaimed queue if there is one. Needs a particle.
  ParticlePtr TakeOne();

private:
  struct Queue {
    std::vector<ParticlePtr> Particles;
    bool Claimed = false;
    int Headings = 0;
  };
  /// Sorts the longest queue first, and equals in the order of the file.
  using Rank = std::pair<Index, BlockId>;
  static Rank RankOf(BlockId id, const Queue& queue) {
    return {-static_cast<Index>(queue.Particles.size()), id};
  }

  std::unordered_map<BlockId, Queue> Queues;
  std::set<Rank> Unclaimed;
  Index Total = 0;
};

} // namespace sluice
