#pragma once

// Judges an order of blocks by what it takes to read the blocks of typical lines. A line that has
// read through a block has that for free if it turns to it next, so the cost depends on the way
// that it came, and the flux between two blocks does not tell it.

#include "Core/Layout/ExitSurvey.h"
#include "Core/Layout/Ordering.h"

namespace sluice {

/// A block's Passages in 255ths.
using PassageShares = std::array<std::array<std::uint8_t, FaceCount + 1>, FaceCount + 1>;

class SampleLines {
public:
  /// Lines start anywhere, and leave each block as those do that came by the same face.
  SampleLines(const Blocking& blocks, const Flags3& round,
              const std::vector<PassageShares>& shares);

  /// The seconds of seeking and of reading through, for each block that a line enters.
  double CostOf(const Order& order, const SeekTimes& seeks) const;

private:
  /// The blocks that each passes.
  std::vector<std::vector<std::uint32_t>> Lines;
};

} // namespace sluice
