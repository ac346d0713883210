#include "Core/Cache/CachedBlocks.h"

#include "Core/BlockIO/Records.h"
#include "Core/BlockIO/Segments.h"
#include "Core/Parallel/Resources.h"

namespace sluice {
namespace {

using Effort = MemoryTier::Effort;

/// A cube of a row-major file is thousands of short rows, so it is read as the long runs that
/// cover it; a chunk is inflated whole. Either way the neighbours come at little extra cost.
Index3 ChooseGroupShape(const CachedBlocks::Content& content, std::size_t capacity) {
  Index3 shape{1, 1, 1};
  if (content.Reads.Requests().empty() || content.Reads.Requests()[0].Slices.empty())
    return shape;
  const Slice& slice = content.Reads.Requests()[0].Slices[0];
  const Blocking& blocks = content.Blocks;
  if (slice.Source->Stored.InPack)
    return shape;
  if (ChunkBytes(slice) > 0) {
    const Index3 chunk = NaturalLattice(slice, 0).LargestShape();
    for (int axis = 0; axis < 3; ++axis)
      shape[axis] = CeilDiv(chunk[axis], blocks.Edge[axis]);
    return shape;
  }
  const Index3 strides = ByteStrides(slice);
  const auto blocksIn = [&](Index bytes, int axis) {
    return std::clamp<Index>(bytes /
                                 std::max<Index>(1, std::abs(strides[axis]) * blocks.Edge[axis]),
                             1, blocks.Counts()[axis]);
  };
  const auto [row, column, layer] = slice.AxesByStride();
  shape[row] = blocksIn(CheapGap + std::abs(strides[row]) * blocks.Edge[row], row);
  // Longer runs still, if the memory for what they bring is easily spared.
  const auto affordable = static_cast<Index>(capacity / 16 / content.BytesOf(0)) / shape[row];
  if (shape[row] == blocks.Counts()[row])
    shape[column] = std::clamp<Index>(affordable, 1, blocksIn(MiB / 2, column));
  return shape;
}

} // namespace

CachedBlocks::CachedBlocks(BlockCache& cache, Content content)
    : Cache(cache), What(std::move(content)), CanStage(cache.CanStage(What.Reads.Requests())),
      GroupShape(ChooseGroupShape(What, cache.Memory.Capacity())) {
  if (What.Reads.Requests().empty())
    return;
  const std::vector<Slice>& slices = What.Reads.Requests()[0].Slices;
  if (slices.size() == 1 && IsWholePack(slices[0]) &&
      slices[0].File->Pack->Blocks.Edge == What.Blocks.Edge)
    Guide.emplace(*slices[0].File->Pack, slices[0].Source->Stored.InPack->RecordBytes(),
                  What.Blocks, cache.Counts);
}

CachedBlocks::~CachedBlocks() {
  Cache.Counts.Add("memory_hits", static_cast<double>(Hits));
  Cache.Counts.Add("memory_bytes", static_cast<double>(HitBytes));
}

BlockRef CachedBlocks::Find(BlockId id) {
  BlockRef block = Cache.Memory.Find(KeyOf(id));
  if (block) {
    Hits.fetch_add(1, std::memory_order_relaxed);
    HitBytes.fetch_add(block->Bytes(), std::memory_order_relaxed);
  }
  if (block && Guide)
    Guide->NoteUse(id);
  return block;
}

std::vector<BlockRef> CachedBlocks::Fetch(BlockId id, const Demand& wanted) {
  if (Guide)
    Guide->NoteUse(id);
  return Load(id, wanted, Effort::Wait);
}

void CachedBlocks::Prefetch(BlockId id) {
  // A pack has better guesses of its own, which cost no seek.
  if (Guide)
    return;
  // In a small cache, a guess would push out blocks that are about to be used.
  constexpr std::size_t roomyBlocks = 32;
  const bool roomy = Cache.Memory.Capacity() / What.BytesOf(0) >= roomyBlocks;
  const bool cheap = OriginOf(id) != Origin::Source;
  if (!IsResident(id) &&
      !Load(
           id, [](BlockId) { return false; }, roomy && cheap ? Effort::Evict : Effort::FreeOnly)
           .empty())
    Cache.Counts.Add("prefetches");
}

Index CachedBlocks::Capacity() const {
  return static_cast<Index>(Cache.Memory.Capacity() / MemoryTier::Cost(What.BytesOf(0)));
}

void CachedBlocks::DropIfCheap(std::size_t keptBytes) {
  if (Cache.Memory.BlockBytes() > keptBytes && Cache.Disk.AreLocal(What.Reads.Requests()))
    Cache.Memory.DropAll(What.Number);
}

CachedBlocks::Delivery CachedBlocks::Await(const std::vector<BlockId>& ids) {
  Delivery delivery{What.Reads, {}, {}};
  for (const BlockId id : ids)
    if (BlockRef block = Cache.Memory.Find(KeyOf(id)))
      delivery.Blocks.push_back(std::move(block));
    else
      Book(id, Effort::Evict, delivery.Awaited);
  for (std::size_t component = 0; component < What.Reads.FieldCount(); ++component)
    for (const MemoryTier::Slot& slot : delivery.Awaited)
      for (const View& target :
           slot.Content.Targets(static_cast<Index>(component), What.Blocks.GridShape))
        delivery.Reads.Add(component, target);
  return delivery;
}

std::vector<BlockRef> CachedBlocks::Accept(Delivery delivery, bool fromSource) {
  delivery.Reads.Finish(ThreadsPerRank());
  Cache.Counts.Add(fromSource ? "source_fetches" : "disk_fetches",
                   static_cast<double>(delivery.Awaited.size()));
  for (MemoryTier::Slot& slot : delivery.Awaited) {
    const MemoryTier::Key key = KeyOf(slot.Content.Id);
    delivery.Blocks.push_back(Cache.Memory.Publish(key, std::move(slot)));
  }
  return std::move(delivery.Blocks);
}

CachedBlocks::Origin CachedBlocks::OriginOf(BlockId id) {
  if (!What.Loaded.empty()) {
    Box needed = What.Blocks.PointsOf(id);
    for (int axis = 0; axis < 3; ++axis)
      if (needed.Hi[axis] > What.Blocks.GridShape[axis]) {
        needed.Lo[axis] = 0;
        needed.Hi[axis] = What.Blocks.GridShape[axis];
      }
    if (Intersect(needed, What.Loaded[0].Extent) == needed)
      return Origin::Loaded;
  }
  // The disk tier would read a pack out of order, which pays only for blocks that are read again.
  if (Guide && Cache.Settings.Disk == DiskMode::Auto && !Guide->WasRead(id))
    return Origin::Source;
  return CanStage && Cache.Disk.Serves(What.Reads.Requests()) ? Origin::Disk : Origin::Source;
}

Box CachedBlocks::GroupOf(BlockId id) const {
  const Index3 place = What.Blocks.PlaceOf(id);
  Box group;
  for (int axis = 0; axis < 3; ++axis) {
    group.Lo[axis] = place[axis] / GroupShape[axis] * GroupShape[axis];
    group.Hi[axis] = group.Lo[axis] + GroupShape[axis];
  }
  return Intersect(group, {{}, What.Blocks.Counts()});
}

std::vector<BlockRef> CachedBlocks::Load(BlockId id, const Demand& wanted, Effort effort) {
  const Origin origin = OriginOf(id);
  const BlockId group = What.Blocks.IdAt(GroupOf(id).Lo);
  const BlockClaim turn(*this, group, origin == Origin::Source ? BlockClaim::WholeGroup : id);
  if (BlockRef block = Cache.Memory.Find(KeyOf(id)))
    return {std::move(block)};

  Slots slots;
  if (!Book(id, effort, slots))
    return {};
  std::list<BlockClaim> turns;
  if (origin == Origin::Source && Guide)
    BookRun(id, wanted, slots, turns);
  else if (origin == Origin::Source)
    BookNeighbours(id, wanted, slots);
  FillSlots(origin, slots);
  std::vector<BlockRef> blocks;
  for (MemoryTier::Slot& slot : slots) {
    const MemoryTier::Key key = KeyOf(slot.Content.Id);
    blocks.push_back(Cache.Memory.Publish(key, std::move(slot)));
  }
  return blocks;
}

CachedBlocks::BlockClaim::BlockClaim(CachedBlocks& owner, BlockId group, BlockId block)
    : Owner(owner), Claim(group, block) {
  std::unique_lock lock(Owner.Lock);
  Owner.LoadEnded.wait(lock, [&] {
    return !AnyOf(Owner.Loading, [&](const auto& other) {
      return other.first == group &&
             (other.second == block || other.second == WholeGroup || block == WholeGroup);
    });
  });
  Owner.Loading.insert(Claim);
}

CachedBlocks::BlockClaim::~BlockClaim() {
  const std::lock_guard lock(Owner.Lock);
  Owner.Loading.erase(Claim);
  Owner.LoadEnded.notify_all();
}

bool CachedBlocks::Book(BlockId id, Effort effort, Slots& slots) {
  auto slot = Cache.Memory.Book(What.BytesOf(id), effort);
  if (!slot)
    return false;
  slot->Content.Describe(id, What.Blocks.PointsOf(id), What.Type,
                         static_cast<Index>(What.Reads.FieldCount()));
  slots.push_back(std::move(*slot));
  return true;
}

void CachedBlocks::BookNeighbours(BlockId id, const Demand& wanted, Slots& slots) {
  const Index3 centre = What.Blocks.PlaceOf(id);
  // Those that somebody waits for come first, then the nearest.
  std::vector<std::tuple<bool, Index, BlockId>> neighbours;
  ForEachIndex(GroupOf(id), [&](const Index3& place) {
    const BlockId other = What.Blocks.IdAt(place);
    if (other != id && !IsResident(other))
      neighbours.emplace_back(!wanted(other), Dot(place - centre, place - centre), other);
  });
  std::sort(neighbours.begin(), neighbours.end());
  const std::size_t fitting = Cache.Memory.Capacity() / What.BytesOf(0);
  for (const auto& [guess, distance, other] : neighbours) {
    // The other terms of staggered fields need room beside the blocks.
    const std::size_t others =
        std::max(What.Reads.Requests().size(), What.Reads.FieldCount()) - What.Reads.StoredCount();
    if (slots.size() * others * What.BytesOf(0) > What.Reads.FieldCount() * Cache.Share.Staging)
      return;
    const bool mayEvict = slots.size() < (guess ? fitting / 8 : fitting / 2);
    if (!Book(other, mayEvict ? Effort::Evict : Effort::FreeOnly, slots))
      return;
  }
}

void CachedBlocks::BookRun(BlockId id, const Demand& wanted, Slots& slots,
                           std::list<BlockClaim>& turns) {
  Cache.Source.OpenPack(What.Reads.Requests()[0].Slices[0]);
  // In a pack, each block is a group of its own.
  const auto claimOf = [](BlockId block) { return std::pair(block, BlockClaim::WholeGroup); };
  const std::vector<BlockId> run = Guide->RunAround(id, wanted, [&](BlockId other) {
    const std::lock_guard lock(Lock);
    return Loading.count(claimOf(other)) > 0 || IsResident(other);
  });
  Guide->NoteRead(id, false);
  for (const BlockId other : run) {
    const bool guess = wanted(other) == 0;
    if (const std::lock_guard lock(Lock); !Loading.insert(claimOf(other)).second)
      continue;
    turns.emplace_back(*this, claimOf(other));
    const bool mayEvict = static_cast<Index>(slots.size()) < Capacity() / (guess ? 8 : 2);
    if (!Book(other, mayEvict ? Effort::Evict : Effort::FreeOnly, slots))
      return;
    Guide->NoteRead(other, guess);
  }
}

void CachedBlocks::FillSlots(Origin origin, const Slots& slots) {
  FieldReads reads = What.Reads;
  for (std::size_t component = 0; component < reads.FieldCount(); ++component)
    for (const MemoryTier::Slot& slot : slots)
      for (const View& target :
           slot.Content.Targets(static_cast<Index>(component), What.Blocks.GridShape))
        if (origin == Origin::Loaded)
          Copy(What.Loaded[component], target);
        else
          reads.Add(component, target);
  if (origin == Origin::Source)
    Cache.Source.Read(reads.Requests());
  const bool fromSource =
      origin == Origin::Source || (origin == Origin::Disk && Cache.Disk.Read(reads.Requests()));
  reads.Finish();
  Cache.Counts.Add(fromSource               ? "source_fetches"
                   : origin == Origin::Disk ? "disk_fetches"
                                            : "memory_hits",
                   static_cast<double>(slots.size()));
  for (const MemoryTier::Slot& slot : slots)
    HitBytes += origin == Origin::Loaded ? slot.Content.Bytes() : 0;
}

} // namespace sluice
