#pragma once

#include "Core/Model/BlockSource.h"

#include <condition_variable>
#include <list>
#include <map>
#include <mutex>
#include <optional>
#include <utility>

namespace sluice {

/// The cache of blocks in RAM. Their bytes never exceed the capacity: the least recently used block
/// with no reference is evicted. Thread-safe. It must outlive the references that it gives.
class MemoryTier {
public:
  /// Which variables and step, and which block of them. Negative first numbers are SourceReader's,
  /// for stored bytes.
  using Key = std::pair<Index, BlockId>;

  /// How to get room: use only free space, evict too, or also wait for blocks to be released.
  enum class Effort { FreeOnly, Evict, Wait };

  /// Room that is booked for a block that is being filled.
  class Slot {
  public:
    Slot(Slot&& other) noexcept
        : Content(std::move(other.Content)), Tier(std::exchange(other.Tier, nullptr)) {}
    ~Slot();
    Block Content;

  private:
    friend class MemoryTier;
    explicit Slot(MemoryTier& tier) : Tier(&tier) {}
    MemoryTier* Tier;
  };

  explicit MemoryTier(std::size_t capacity) : Limit(capacity) {}

  /// What a block of `bytes` counts against the capacity.
  static std::size_t Cost(std::size_t bytes);

  std::size_t Capacity() const { return Limit; }
  std::size_t PeakBytes() const;
  /// Of the blocks that it has now.
  std::size_t BlockBytes() const;

  bool Has(const Key& key) const;
  BlockRef Find(const Key& key);
  /// A slot whose block has `bytes` of values. With Effort::Wait, its cost must fit the capacity.
  std::optional<Slot> Book(std::size_t bytes, Effort effort);
  /// Forgets a block, unless somebody holds it. Its memory goes to the next of its size.
  void Drop(const Key& key);
  /// The same for all blocks whose key has this first number.
  void DropAll(Index content);
  /// If the key has a block already, that one stays.
  BlockRef Publish(const Key& key, Slot slot);

private:
  struct Entry {
    Block Content;
    int Holders = 0;
    /// Its place in `Unheld` or `Held`.
    std::list<Key>::iterator Place;
  };
  BlockRef Hold(Entry& entry, std::unique_lock<std::mutex>& lock);

  mutable std::mutex Lock;
  std::condition_variable Freed;
  std::map<Key, Entry> Entries;
  /// Oldest first.
  std::list<Key> Unheld;
  std::list<Key> Held;
  /// Of dropped blocks; they count as used.
  std::vector<Buffer> Spare;
  const std::size_t Limit;
  std::size_t Used = 0;
  std::size_t Peak = 0;
};

} // namespace sluice
