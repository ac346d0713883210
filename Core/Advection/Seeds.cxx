#include "Core/Advection/Seeds.h"

#include <cstring>
#include <string_view>
#include <unordered_map>

namespace sluice {
namespace {

/// The place along a Z-order curve through the grid's cells.
std::uint64_t ZOrder(const Vector3& seed, const Space& space) {
  constexpr int bits = 21;
  std::uint64_t code = 0;
  for (int a = 0; a < 3; ++a) {
    const std::vector<double>& points = space.Axes[a].Points;
    const auto cell = static_cast<std::uint64_t>(
        std::upper_bound(points.begin() + 1, points.end(), seed[a]) - points.begin() - 1);
    for (int bit = 0; bit < bits && cell >> bit != 0; ++bit)
      code |= (cell >> bit & 1) << (3 * bit + a);
  }
  return code;
}

} // namespace

std::vector<Vector3> GatherSeeds(const Communicator& ranks, const std::vector<Vector3>& mine) {
  if (ranks.Size() == 1)
    return mine;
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

std::vector<ParticleId> ShareOfSeeds(const std::vector<Vector3>& seeds, Direction way,
                                     const Space& space, int rank, int ranks) {
  std::vector<std::pair<std::uint64_t, Index>> order;
  order.reserve(seeds.size());
  for (const Vector3& seed : seeds)
    order.emplace_back(ZOrder(seed, space), order.size());
  std::sort(order.begin(), order.end());
  std::vector<ParticleId> share;
  for (std::size_t i = order.size() * rank / ranks; i < order.size() * (rank + 1) / ranks; ++i) {
    if (way != Direction::Backward)
      share.push_back(2 * order[i].second);
    if (way != Direction::Forward)
      share.push_back(2 * order[i].second + 1);
  }
  return share;
}

} // namespace sluice
