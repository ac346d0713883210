#pragma once

#include "Core/Cache/BlockCache.h"
#include "Core/Cache/PackGuide.h"

#include <list>
#include <set>

namespace sluice {

/// The blocks of some fields at one step, out of a BlockCache.
class CachedBlocks : public BlockSource {
public:
  struct Content {
    /// Tells these blocks from others in the RAM tier.
    int Number;
    Blocking Blocks;
    Precision Type;
    /// Of the components, with no targets.
    FieldReads Reads;
    /// Per component, values that are in memory already; or empty.
    std::vector<View> Loaded;

    std::size_t BytesOf(BlockId id) const {
      return Blocks.PointsOf(id).Count() * SizeOf(Type) * Reads.FieldCount() + Block::Padding;
    }
  };

  CachedBlocks(BlockCache& cache, Content content);
  ~CachedBlocks() override;

  const Blocking& GetBlocking() const override { return What.Blocks; }
  Precision GetPrecision() const override { return What.Type; }
  bool IsResident(BlockId id) const override { return Cache.Memory.Has(KeyOf(id)); }
  BlockRef Find(BlockId id) override;
  std::vector<BlockRef> Fetch(BlockId id, const Demand& wanted) override;
  void Prefetch(BlockId id) override;
  Index Capacity() const override;

  /// Gives up the blocks that nobody holds, if the RAM tier has more than `keptBytes` and they come
  /// uncompressed from a local disk.
  void DropIfCheap(std::size_t keptBytes);

  /// Blocks that the caller is to read, along with others.
  struct Delivery {
    FieldReads Reads;
    std::vector<MemoryTier::Slot> Awaited;
    /// Those that are in memory already.
    std::vector<BlockRef> Blocks;
  };
  /// Leaves out those that find no room.
  Delivery Await(const std::vector<BlockId>& ids);
  /// Gives all its blocks, once its requests are read.
  std::vector<BlockRef> Accept(Delivery delivery, bool fromSource);

private:
  enum class Origin { Loaded, Disk, Source };
  using Slots = std::vector<MemoryTier::Slot>;

  /// The sole right to load one block of a group, or all of them. Waits for it.
  class BlockClaim {
  public:
    static constexpr BlockId WholeGroup = -1;
    BlockClaim(CachedBlocks& owner, BlockId group, BlockId block);
    /// For a claim that the caller has made.
    BlockClaim(CachedBlocks& owner, const std::pair<BlockId, BlockId>& claim)
        : Owner(owner), Claim(claim) {}
    BlockClaim(const BlockClaim&) = delete;
    ~BlockClaim();

  private:
    CachedBlocks& Owner;
    std::pair<BlockId, BlockId> Claim;
  };

  MemoryTier::Key KeyOf(BlockId id) const { return {What.Number, id}; }
  Origin OriginOf(BlockId id);
  Box GroupOf(BlockId id) const;
  std::vector<BlockRef> Load(BlockId id, const Demand& wanted, MemoryTier::Effort effort);
  bool Book(BlockId id, MemoryTier::Effort effort, Slots& slots);
  void BookNeighbours(BlockId id, const Demand& wanted, Slots& slots);
  /// As BookNeighbours, for a pack. `turns` gets one for each.
  void BookRun(BlockId id, const Demand& wanted, Slots& slots, std::list<BlockClaim>& turns);
  void FillSlots(Origin origin, const Slots& slots);

  BlockCache& Cache;
  const Content What;
  const bool CanStage;
  /// In blocks: the groups that come along with one another when read from the source.
  const Index3 GroupShape;
  /// Set if the blocks are those of a pack.
  std::optional<PackGuide> Guide;
  std::atomic<Index> Hits{0};
  std::atomic<Index> HitBytes{0};

  std::mutex Lock;
  std::condition_variable LoadEnded;
  std::set<std::pair<BlockId, BlockId>> Loading;
};

} // namespace sluice
