#pragma once

#include "Core/BlockIO/Segments.h"
#include "Core/Cache/BlockCache.h"

namespace sluice {

/// Reads several steps block by block, and hands each block over while it is still in the CPU's
/// cache. No whole step is ever in memory, which makes it the fastest way through a series.
class Sweep {
public:
  /// More would keep more files open than OpenFiles does.
  static constexpr Index MostSteps = 12;

  /// False where blocks would share chunks with other blocks or steps, or the arrays are more than
  /// what is stored.
  static bool Suits(const DataSet& data);
  /// How many ranks can have a share of a step that suits: none is smaller than a chunk.
  static Index MostSharers(const DataSet& data, Index step);

  /// Where each group of `steps` starts that one of some compartments reads at once, and their end.
  static std::vector<Index> LotsOf(Index steps, int compartments);

  /// For one of `ranks` ranks that share the grid. Blocks follow the storage of `step`.
  Sweep(BlockCache& cache, Index step, int rank, int ranks, int threads);

  /// This rank's points. They overlap no other rank's, and may be none.
  const Box& Extent() const { return Share; }

  /// Is given an array's name, a block, and its interleaved values there at each step.
  using Use = std::function<void(const std::string&, const Box&, const std::vector<const void*>&)>;
  /// Calls `use` on several threads, once for each of the ArraysToAverage and block, with as many
  /// of the `steps` as the budget allows. Gives that number. Throws Error.
  std::size_t Read(const std::vector<Index>& steps, const Use& use);

private:
  /// Arrays that have fields in common, and so are read together.
  struct Group {
    std::vector<std::string> Arrays;
    std::vector<Box> Blocks;
    Index BytesPerPoint = 0;
  };
  void ReadBlock(const Group& group, const Box& block, const std::vector<Index>& steps,
                 std::byte* memory, const Use& use);

  BlockCache& Cache;
  const DataSet& Data;
  Box Share;
  std::vector<Group> Groups;
  /// Of the largest block at one step.
  Index BlockBytes = 1;
  /// One for each thread that works on a block.
  std::vector<Buffer> Scratch;
};

} // namespace sluice
