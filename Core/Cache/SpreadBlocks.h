#pragma once

#include "Core/Base/Report.h"
#include "Core/BlockIO/MemoryTier.h"
#include "Core/Parallel/RequestQueue.h"

namespace sluice {

/// The blocks of a field that is in memory already, in pieces on several ranks. A block is put
/// together from the ranks that hold its parts, and kept within a budget.
class SpreadBlocks : public BlockSource {
public:
  /// Collective. `own` is this rank's piece. `holders` are boxes with no overlap, each with a rank
  /// whose piece has it; points in none are invalid. With `columns`, blocks have all levels.
  SpreadBlocks(const Communicator& ranks, const Index3& shape, const Flags3& wraps, bool columns,
               Block own, std::vector<std::pair<int, Box>> holders, std::size_t budget,
               Report& report);

  const Blocking& GetBlocking() const override { return Blocks; }
  Precision GetPrecision() const override { return Own->Type; }
  bool IsResident(BlockId id) const override { return IsWhole || Memory.Has({0, id}); }
  BlockRef Find(BlockId id) override { return IsWhole ? Own : Memory.Find({0, id}); }
  std::vector<BlockRef> Fetch(BlockId id, const Demand& wanted) override;
  /// A guess would cost another rank time.
  void Prefetch(BlockId /*id*/) override {}

  void Connect() override { Post.Open(); }
  bool Serve() override { return Post.Poll(); }
  void Disconnect() override { Post.Close(); }

private:
  std::size_t BytesOn(const Box& box) const {
    return box.Count() * Own->Components * SizeOf(Own->Type);
  }
  std::string Answer(const std::string& question) const;

  const BlockRef Own;
  const std::vector<std::pair<int, Box>> Holders;
  /// There is one rank, and its piece serves as the only block.
  const bool IsWhole;
  const Blocking Blocks;
  MemoryTier Memory;
  RequestQueue Post;
  Report& Counts;
};

} // namespace sluice
