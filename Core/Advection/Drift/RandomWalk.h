#pragma once

// Diffusion as a random walk, after Visser, "Using random walk models to simulate the vertical
// distribution of particles in a turbulent water column".

#include "Core/Advection/Integration/Particle.h"

namespace sluice {

/// Philox4x32-10, of Salmon et al., "Parallel random numbers: as easy as 1, 2, 3". Their library is
/// not on conda-forge.
std::array<std::uint32_t, 4> Philox(std::array<std::uint32_t, 4> counter,
                                    std::array<std::uint32_t, 2> key);

/// Numbers between -1 and 1 that depend only on the user's seed, the particle and its time.
class RandomDraws {
public:
  RandomDraws(int seed, ParticleId particle, double time);
  double Next();

private:
  std::array<std::uint32_t, 4> Counter{};
  std::array<std::uint32_t, 2> Key;
  std::array<std::uint32_t, 4> Drawn{};
  std::size_t Used = 4;
};

/// The longest jump in a duration. Uniform jumps up to this have the variance 2 K t.
inline double JumpFor(double diffusivity, double duration) {
  return std::sqrt(6 * diffusivity * duration);
}

/// A column of water, from its floor to its surface, with a diffusivity that is linear between its
/// levels.
struct MixedColumn {
  /// Where a particle at `z` is after a `duration`, in which it also sinks at the speed `settling`.
  /// Both ends reflect it.
  double Walk(double z, double duration, double settling, RandomDraws& draws) const;
  /// The interval between two levels that holds `z`, or is nearest.
  std::size_t IntervalOf(double z) const {
    return std::upper_bound(Heights.begin() + 1, Heights.end() - 1, z) - Heights.begin() - 1;
  }

  /// Two or more, ascending.
  std::vector<double> Heights;
  std::vector<double> Diffusivities;
};

} // namespace sluice
