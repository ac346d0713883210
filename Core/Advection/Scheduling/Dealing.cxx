#include "Core/Advection/Scheduling/Dealing.h"

#include "Core/Advection/Scheduling/ParticleMessage.h"
#include "Core/Parallel/Quantiles.h"
#include "Core/Parallel/Values.h"

#include <numeric>

namespace sluice {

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

std::size_t DealByKeys(const Communicator& ranks, ParticleList& mine, const ParticleKey& keyOf,
                       std::size_t recordSize, Arena& arena) {
  const Index total = ranks.Sum(static_cast<Index>(mine.Size()));
  if (ranks.Size() == 1 || total == 0)
    return 0;
  using Splitters = Quantiles<std::uint64_t>;
  // Each sample stands for the particles from it to the next.
  Splitters splitters{{}, false};
  const std::size_t stride = std::min(total / Splitters::MostKept / 4, mine.Size() / 8) + 1;
  for (std::size_t i = 0; i < mine.Size(); i += stride)
    splitters.Add(keyOf(mine[i]), static_cast<Index>(stride));
  splitters.Thin();
  AllReduceValue(ranks, splitters,
                 [](Splitters& own, const Splitters& other) { own.Merge(other); });

  // Between two splitters, particles count in the order of their ranks.
  std::vector<Index> counts(splitters.Keys.size());
  for (std::size_t i = 0; i < mine.Size(); ++i)
    ++counts[splitters.PlaceOf(keyOf(mine[i]))];
  std::vector<Index> places = ranks.SumEachBefore(counts);
  ranks.SumEach(counts);
  std::exclusive_scan(counts.begin(), counts.end(), counts.begin(), Index{0});

  // In turns, since a particle takes more room in a message than in a list.
  const std::size_t mostAtOnce = std::max<std::size_t>(1 << 16, mine.Size() / 8);
  ParticleList rest = std::exchange(mine, {});
  std::size_t sent = 0;
  do {
    Letters letters;
    ranks.RunCollectively([&] {
      std::map<int, ParticleMessage> leaving;
      for (std::size_t count = 0; count < mostAtOnce && !rest.Empty();) {
        const ParticleState state = rest.TakeFirst();
        const std::size_t between = splitters.PlaceOf(keyOf(state));
        const auto rank =
            static_cast<int>((counts[between] + places[between]++) * ranks.Size() / total);
        count += rank == ranks.Rank() ? 0 : 1;
        (rank == ranks.Rank() ? mine : leaving[rank].Unstarted).Add(state);
      }
      for (auto& [rank, message] : leaving)
        sent += (letters[rank] = std::exchange(message, {}).Pack(recordSize)).size();
    });
    letters = ranks.Route(std::move(letters));
    ranks.RunCollectively([&] {
      for (auto& [rank, bytes] : letters)
        for (ParticleList came =
                 ParticleMessage::Unpack(std::exchange(bytes, {}), recordSize, arena).Unstarted;
             !came.Empty();)
          mine.Add(came.TakeFirst());
    });
  } while (!ranks.Agree(rest.Empty()));
  return sent;
}

} // namespace sluice
