#include "Core/Advection/Seeds.h"

#include "Core/Advection/Evaluators/Evaluator.h"
#include "Core/Advection/Scheduling/Dealing.h"
#include "Core/Base/Buffer.h"
#include "Core/Base/Error.h"
#include "Core/Parallel/Resources.h"

#include <iomanip>

namespace sluice {

void RequireFree(double bytes, double count, const char* things) {
  // To ask the system takes longer than to trace a few particles.
  if (const std::size_t free = bytes > MiB ? FreeMemory() : MiB; bytes > static_cast<double>(free))
    throw BudgetError("", std::fixed, std::setprecision(0), count, ' ', things, " need about ",
                      bytes / MiB, " MiB on each rank, which has ", free / MiB,
                      " free. Use fewer seeds, releases or lattice points, or more nodes.");
}

void FindHomes(ParticleList& seeds, const FlowDomain& domain, int threads) {
  if (domain.Fluxes || domain.Grid->SearchedAxes > 0)
    seeds.Change(threads, [&](ParticleState& seed) {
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

ParticleList ShareOfSeeds(const Communicator& ranks, OwnSeeds seeds, const FlowDomain& domain) {
  const ParticleKey keyOf = [&](const ParticleState& seed) {
    // To find every seed's cell would be slow, and an even grid orders them as well.
    Index3 home{};
    for (int a = 0; a < 3 && (domain.Grid->SearchedAxes > 0 || domain.Fluxes); ++a) {
      const auto [least, most] = domain.Bounds[a];
      home[a] = static_cast<Index>(
          std::fmin(std::fmax((seed.Position[a] - least) / (most - least), 0), 1) *
          static_cast<double>(domain.Shape[a]));
    }
    return ZOrder(domain.Layers ? home : domain.CellOf(seed.Position, home));
  };
  ParticleList share;
  ranks.RunCollectively([&] {
    if (seeds.Total > INT32_MAX)
      throw InputError("There are ", seeds.Total, " seeds, and SeedIds count up to ", INT32_MAX,
                       ". Trace them in several runs.");
    for (std::size_t i = 0; i < seeds.Places.size(); ++i)
      if (const double time = seeds.Times.empty() ? 0 : seeds.Times[i]; !std::isnan(time))
        share.Add({seeds.First + static_cast<Index>(i), domain.Admit(seeds.Places[i]), time});
    seeds = {};
    share.SortBy(keyOf);
  });
  if (ranks.Size() == 1)
    return share;
  Arena noTrails(1, 0);
  DealByKeys(ranks, share, keyOf, 0, noTrails);
  ranks.RunCollectively([&] { share.SortBy(keyOf); });
  return share;
}

} // namespace sluice
