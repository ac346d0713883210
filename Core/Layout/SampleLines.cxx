#include "Core/Layout/SampleLines.h"

#include <numeric>
#include <random>
#include <set>

namespace sluice {

SampleLines::SampleLines(const Blocking& blocks, const Flags3& round,
                         const std::vector<PassageShares>& shares) {
  constexpr int lineCount = 4096;
  const Index3 counts = blocks.Counts();
  const auto longest = std::min<std::size_t>(256, counts[0] + counts[1] + counts[2]);
  // Its numbers are the same on all platforms, so packs are too.
  std::mt19937 random(1);
  for (int number = 0; number < lineCount; ++number) {
    std::vector<std::uint32_t>& line = Lines.emplace_back();
    auto block = static_cast<BlockId>(random() % blocks.Count());
    for (int entry = -1; block >= 0 && line.size() < longest;) {
      line.push_back(static_cast<std::uint32_t>(block));
      const PassageShares& passages = shares[block];
      // The survey may have seen no line come this way.
      const bool isKnown =
          entry >= 0 && AnyOf(passages[entry], [](int share) { return share > 0; });
      std::array<unsigned, FaceCount + 1> upTo{};
      for (int from = 0; from <= FaceCount; ++from)
        for (int exit = 0; exit <= FaceCount && (!isKnown || from == entry); ++exit)
          upTo[exit] += passages[from][exit];
      std::partial_sum(upTo.begin(), upTo.end(), upTo.begin());
      const auto exit = static_cast<int>(
          std::upper_bound(upTo.begin(), upTo.end(), random() % std::max(1U, upTo.back())) -
          upTo.begin());
      block = exit < FaceCount ? BlockBeyond(blocks, round, block, exit) : -1;
      entry = exit ^ 1;
    }
  }
}

double SampleLines::CostOf(const Order& order, const SeekTimes& seeks) const {
  std::vector<Index> slots(order.size());
  for (std::size_t slot = 0; slot < order.size(); ++slot)
    slots[order[slot]] = static_cast<Index>(slot);
  double seconds = 0;
  double entered = 0;
  for (const std::vector<std::uint32_t>& line : Lines) {
    Index last = slots[line[0]];
    std::set<Index> read{last};
    for (const std::uint32_t block : line) {
      const Index slot = slots[block];
      if (!read.insert(slot).second)
        continue;
      seconds += seeks.Over(slot - last);
      for (Index between = last + 1; between < slot && seeks.ReadsThrough(slot - last); ++between)
        read.insert(between);
      last = slot;
    }
    entered += static_cast<double>(line.size());
  }
  return seconds / entered;
}

} // namespace sluice
