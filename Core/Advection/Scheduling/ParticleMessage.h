#pragma once

#include "Core/Advection/Scheduling/ParticleList.h"

#include <string>

namespace sluice {

/// Work that one rank hands to another. A particle takes its trail along, so that each line ends
/// up whole on one rank.
struct ParticleMessage {
  ParticleList Unstarted;
  std::vector<ParticlePtr> Started;

  std::string Pack(std::size_t recordSize) const;
  /// The trails go into `arena`.
  static ParticleMessage Unpack(const std::string& bytes, std::size_t recordSize, Arena& arena);
};

} // namespace sluice
