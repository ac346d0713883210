#include "Core/Advection/Drift/RandomWalk.h"

#include <cstring>

namespace sluice {

std::array<std::uint32_t, 4> Philox(std::array<std::uint32_t, 4> counter,
                                    std::array<std::uint32_t, 2> key) {
  for (int round = 0; round < 10; ++round) {
    const std::uint64_t a = std::uint64_t{0xD2511F53} * counter[0];
    const std::uint64_t b = std::uint64_t{0xCD9E8D57} * counter[2];
    counter = {
        static_cast<std::uint32_t>(b >> 32) ^ counter[1] ^ key[0], static_cast<std::uint32_t>(b),
        static_cast<std::uint32_t>(a >> 32) ^ counter[3] ^ key[1], static_cast<std::uint32_t>(a)};
    key = {key[0] + 0x9E3779B9, key[1] + 0xBB67AE85};
  }
  return counter;
}

RandomDraws::RandomDraws(int seed, ParticleId particle, double time)
    : Key{static_cast<std::uint32_t>(seed), 0} {
  std::memcpy(Counter.data(), &particle, sizeof particle);
  std::memcpy(Counter.data() + 2, &time, sizeof time);
}

double RandomDraws::Next() {
  if (Used == Drawn.size()) {
    Drawn = Philox(Counter, Key);
    ++Key[1];
    Used = 0;
  }
  return (Drawn[Used++] + 0.5) / 0x1p31 - 1;
}

double MixedColumn::Walk(double z, double duration, double settling, RandomDraws& draws) const {
  const double floor = Heights.front();
  const double depth = Heights.back() - floor;
  if (!(depth > 0))
    return z;
  const auto reflected = [&](double height) {
    const double above = std::abs(height - floor);
    return above <= depth ? floor + above : floor + std::abs(std::remainder(above, 2 * depth));
  };
  const auto gradientIn = [&](std::size_t i) {
    const double thickness = Heights[i + 1] - Heights[i];
    return thickness > 0 ? (Diffusivities[i + 1] - Diffusivities[i]) / thickness : 0;
  };

  // A step must be short beside 1 / K''. At the ends, reflection makes a kink of any gradient.
  double curvature = 0;
  double most = 0;
  for (std::size_t i = 0, last = Heights.size() - 1; i <= last; ++i) {
    const double below = i == 0 ? -gradientIn(0) : gradientIn(i - 1);
    const double above = i == last ? -below : gradientIn(i);
    const double span = Heights[std::min(i + 1, last)] - Heights[i == 0 ? 0 : i - 1];
    curvature = std::fmax(curvature, span > 0 ? 2 * std::abs(above - below) / span : 0);
    most = std::max(most, Diffusivities[i]);
  }
  // And a particle must sink much less than it jumps, or it would bounce off the floor.
  const double rate = std::max(curvature, most > 0 ? settling * settling / most : 0);
  constexpr double share = 0.02;
  constexpr double mostSteps = 4096;
  const int steps =
      static_cast<int>(std::clamp(std::ceil(duration * rate / share), 1.0, mostSteps));
  const double step = duration / steps;

  for (int i = 0; i < steps; ++i) {
    const double drift = gradientIn(IntervalOf(z)) * step;
    const double midway = reflected(z + drift / 2);
    const std::size_t interval = IntervalOf(midway);
    const double diffusivity =
        Diffusivities[interval] + gradientIn(interval) * (midway - Heights[interval]);
    z = reflected(z + drift - settling * step +
                  draws.Next() * JumpFor(std::max(0.0, diffusivity), step));
  }
  return z;
}

} // namespace sluice
