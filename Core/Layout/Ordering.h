#pragma once

// The order of a pack's blocks. After Chen, Xu, Lee and Shen, "A Flow-Guided File Layout for
// Out-of-Core Streamline Computation".

#include "Core/Formats/Pack.h"
#include "Core/Planning/Profile.h"

namespace sluice {

/// The block in each slot.
using Order = std::vector<std::uint32_t>;

/// How often particles go between blocks.
struct FlowGraph {
  struct Edge {
    std::uint32_t To;
    /// Downstream: from this block to that, and from that to this.
    float Out;
    float In;
  };
  /// Each edge is listed at both its ends. Neighbours have one even if nothing passes.
  std::vector<std::vector<Edge>> Edges;

  static FlowGraph Of(const Blocking& blocks, const Flags3& round, const std::vector<Exits>& exits);
};

/// The seconds that it takes to get from one slot to another.
class SeekTimes {
public:
  /// A profile with no seek curve stands for a spinning disk.
  SeekTimes(const Profile& profile, Index recordBytes, Index slots);

  /// 0 to the next slot; and never more than to read through what lies between. A block that lies
  /// behind must be read on a guess, which counts as one block more.
  double Over(Index distance) const {
    return distance >= 0 ? Seconds[distance] : Seconds[-distance] + RecordSeconds;
  }
  /// Whether the blocks between are read rather than sought over.
  bool ReadsThrough(Index distance) const {
    return Seconds[distance] >= 0.999 * static_cast<double>(distance - 1) * RecordSeconds;
  }
  /// The bytes that could be read in the time of a short seek.
  double SeekBytes() const { return ShortSeekBytes; }

private:
  std::vector<double> Seconds;
  double RecordSeconds;
  double ShortSeekBytes;
};

/// The seek time for a particle to go on to its next block, as a mean over the blocks.
double CostOf(const FlowGraph& graph, const SeekTimes& seeks, const Order& order);

/// x fastest.
Order SerialOrder(const Blocking& blocks);
Order HilbertOrder(const Blocking& blocks);
/// Ribbons of `width` blocks along the second of `axes`, each of which runs the whole way along the
/// first. With a width of 1 that is a serial order. A line that sways within a ribbon needs no
/// seek.
Order RibbonOrder(const Blocking& blocks, const std::array<int, 3>& axes, Index width,
                  bool backward);
/// By recursive minimum cuts, and then the best of the ways to turn each part. Throws Error.
Order FlowOrder(const FlowGraph& graph, const SeekTimes& seeks);

} // namespace sluice
