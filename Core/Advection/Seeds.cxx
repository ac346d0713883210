#include "Core/Advection/Seeds.h"

#include "Core/Advection/Evaluators/Evaluator.h"
#include "Core/Base/Buffer.h"
#include "Core/Base/Error.h"
#include "Core/Parallel/Resources.h"
#include "Core/Parallel/Threads.h"

#include <iomanip>

namespace sluice {

void RequireFree(double bytes, double count, const char* things) {
  // To ask the system takes longer than to trace a few particles.
  if (const std::size_t free = bytes > MiB ? FreeMemory() : MiB; bytes > static_cast<double>(free))
    throw BudgetError("", std::fixed, std::setprecision(0), count, ' ', things, " need about ",
                      bytes / MiB, " MiB on each rank, which has ", free / MiB,
                      " free. Use fewer seeds, releases or lattice points, or more nodes.");
}

void FindHomes(std::vector<ParticleState>& seeds, const FlowDomain& domain, int threads) {
  ParallelForEach(threads, domain.Fluxes || domain.Grid->SearchedAxes > 0 ? seeds.size() : 0,
                  [&](std::size_t i) {
                    ParticleState& seed = seeds[i];
                    if (!domain.Fluxes) {
                      seed.Home = domain.Grid->HomeOf(domain, seed.Position);
                    } else if (const auto spot = domain.Fluxes->Chart.Find(seed.Position)) {
                      seed.Home = domain.Fluxes->Wrapped(spot->Cell);
                      seed.Inner = spot->Fraction;
                    }
                  });
}

void RequireRoomFor(double particles, int ranks, double bytesEach) {
  RequireFree(particles / ranks * bytesEach, particles, "particles");
}

std::uint64_t ZOrder(const Index3& cell) {
  // Puts two zeros after each of the lowest 21 bits.
  const auto spread = [](Index index) {
    auto bits = static_cast<std::uint64_t>(index) & 0x1FFFFF;
    bits = (bits | bits << 32) & 0x1F00000000FFFF;
    bits = (bits | bits << 16) & 0x1F0000FF0000FF;
    bits = (bits | bits << 8) & 0x100F00F00F00F00F;
    bits = (bits | bits << 4) & 0x10C30C30C30C30C3;
    return (bits | bits << 2) & 0x1249249249249249;
  };
  return spread(cell[0]) | spread(cell[1]) << 1 | spread(cell[2]) << 2;
}

std::vector<ParticleState> ShareOfSeeds(const std::vector<Vector3>& seeds, const FlowDomain& domain,
                                        int rank, int ranks) {
  if (seeds.size() > INT32_MAX)
    throw InputError("There are ", seeds.size(), " seeds, and SeedIds count up to ", INT32_MAX,
                     ". Trace them in several runs.");
  RequireRoomFor(static_cast<double>(seeds.size()), ranks, StreamlineBytes);
  const auto startOf = [&](Index seed) { return domain.Admit(seeds[seed]); };
  std::vector<std::pair<std::uint64_t, Index>> order;
  order.reserve(seeds.size());
  for (Index seed = 0; seed < static_cast<Index>(seeds.size()); ++seed) {
    const Vector3 start = startOf(seed);
    // To find every seed on every rank would be slow, and an even grid orders them as well.
    Index3 home{};
    for (int a = 0; a < 3 && (domain.Grid->SearchedAxes > 0 || domain.Fluxes); ++a) {
      const auto [least, most] = domain.Bounds[a];
      home[a] = static_cast<Index>(std::fmin(std::fmax((start[a] - least) / (most - least), 0), 1) *
                                   static_cast<double>(domain.Shape[a]));
    }
    order.emplace_back(ZOrder(domain.Layers ? home : domain.CellOf(start, home)), seed);
  }
  std::sort(order.begin(), order.end());
  std::vector<ParticleState> share;
  for (std::size_t i = order.size() * rank / ranks; i < order.size() * (rank + 1) / ranks; ++i)
    share.push_back({order[i].second, startOf(order[i].second)});
  return share;
}

} // namespace sluice
