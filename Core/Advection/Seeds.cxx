#include "Core/Advection/Seeds.h"

#include "Core/Base/Buffer.h"
#include "Core/Base/Error.h"
#include "Core/Parallel/Resources.h"

#include <cstring>
#include <iomanip>
#include <string_view>
#include <unordered_map>

namespace sluice {
namespace {

void RequireFree(double bytes, double count, const char* things) {
  // To ask the system takes longer than to trace a few particles.
  if (const std::size_t free = bytes > MiB ? FreeMemory() : MiB; bytes > static_cast<double>(free))
    throw BudgetError("", std::fixed, std::setprecision(0), count, ' ', things, " need about ",
                      bytes / MiB, " MiB on each rank, which has ", free / MiB,
                      " free. Use fewer seeds, releases or lattice points, or more nodes.");
}

} // namespace

std::vector<Vector3> GatherSeeds(const Communicator& ranks, const std::vector<Vector3>& mine) {
  if (ranks.Size() == 1)
    return mine;
  // Every rank holds them all, with a table to find those that repeat.
  constexpr double bytesEach = 128;
  const auto count = static_cast<double>(ranks.Sum(static_cast<Index>(mine.size())));
  ranks.RunCollectively([&] { RequireFree(count * bytesEach, count, "seeds"); });
  const auto parts =
      ranks.AllGather({reinterpret_cast<const char*>(mine.data()), mine.size() * sizeof(Vector3)});
  const bool spread = std::count(parts.begin(), parts.end(), "") + 1 < ranks.Size();
  std::vector<Vector3> seeds;
  std::unordered_map<std::string_view, const std::string*> firstHolder;
  for (const std::string& part : parts)
    for (std::size_t at = 0; at < part.size(); at += sizeof(Vector3))
      if (!spread ||
          firstHolder.try_emplace({&part[at], sizeof(Vector3)}, &part).first->second == &part)
        std::memcpy(seeds.emplace_back().data(), &part[at], sizeof(Vector3));
  return seeds;
}

void DropOntoGlobe(std::vector<Vector3>& seeds, const FlowDomain& domain) {
  if (!domain.Sphere)
    return;
  const Globe& globe = *domain.Sphere;
  const double least = domain.Axes[2].Points.front();
  const double most = domain.Axes[2].Points.back();
  for (Vector3& seed : seeds)
    if (Vector3 place = domain.Admit(globe.Locate(seed)); place[2] < least || place[2] > most) {
      place[2] = std::clamp((1 - globe.Base) / globe.PerZ, least, most);
      seed = globe.Place(place);
    }
}

void RequireRoomFor(double particles, int ranks, double bytesEach) {
  RequireFree(particles / ranks * bytesEach, particles, "particles");
}

std::uint64_t ZOrder(const Index3& cell) {
  constexpr int bits = 21;
  std::uint64_t code = 0;
  for (int a = 0; a < 3; ++a)
    for (int bit = 0; bit < bits && cell[a] >> bit != 0; ++bit)
      code |= static_cast<std::uint64_t>(cell[a] >> bit & 1) << (3 * bit + a);
  return code;
}

std::vector<ParticleState> ShareOfSeeds(const std::vector<Vector3>& seeds, const FlowDomain& domain,
                                        int rank, int ranks) {
  if (seeds.size() > INT32_MAX)
    throw InputError("There are ", seeds.size(), " seeds, and SeedIds count up to ", INT32_MAX,
                     ". Trace them in several runs.");
  RequireRoomFor(static_cast<double>(seeds.size()), ranks, StreamlineBytes);
  const auto startOf = [&](Index seed) {
    return domain.Admit(domain.Sphere ? domain.Sphere->Locate(seeds[seed]) : seeds[seed]);
  };
  std::vector<std::pair<std::uint64_t, Index>> order;
  order.reserve(seeds.size());
  for (Index seed = 0; seed < static_cast<Index>(seeds.size()); ++seed) {
    const Vector3 start = startOf(seed);
    // To find every seed on every rank would be slow, and an even grid orders them as well.
    Index3 home{};
    for (int a = 0; a < 3 && domain.Grid->Cells(); ++a) {
      const auto [least, most] = domain.Bounds[a];
      home[a] = static_cast<Index>(std::fmin(std::fmax((start[a] - least) / (most - least), 0), 1) *
                                   static_cast<double>(domain.Shape[a]));
    }
    order.emplace_back(ZOrder(domain.CellOf(start, home)), seed);
  }
  std::sort(order.begin(), order.end());
  std::vector<ParticleState> share;
  for (std::size_t i = order.size() * rank / ranks; i < order.size() * (rank + 1) / ranks; ++i)
    share.push_back({order[i].second, startOf(order[i].second)});
  return share;
}

} // namespace sluice
