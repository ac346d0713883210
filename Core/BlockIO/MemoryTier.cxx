#include "Core/BlockIO/MemoryTier.h"

namespace sluice {

std::size_t MemoryTier::Cost(std::size_t bytes) {
  // With tiny blocks the bookkeeping would otherwise break the budget.
  constexpr std::size_t bookkeeping = 256;
  return bytes + bookkeeping;
}

MemoryTier::Slot::~Slot() {
  if (!Tier)
    return;
  const std::lock_guard lock(Tier->Lock);
  Tier->Used -= Cost(Content.Values.Size());
  Tier->Freed.notify_all();
}

std::size_t MemoryTier::PeakBytes() const {
  const std::lock_guard lock(Lock);
  return Peak;
}

std::size_t MemoryTier::BlockBytes() const {
  const std::lock_guard lock(Lock);
  std::size_t bytes = Used;
  for (const Buffer& spare : Spare)
    bytes -= Cost(spare.Size());
  return bytes;
}

bool MemoryTier::Has(const Key& key) const {
  const std::lock_guard lock(Lock);
  return Entries.count(key) > 0;
}

BlockRef MemoryTier::Hold(Entry& entry, std::unique_lock<std::mutex>& lock) {
  if (entry.Holders++ == 0)
    Held.splice(Held.end(), Unheld, entry.Place);
  lock.unlock();
  return {&entry.Content, [this, &entry](const Block*) {
            const std::lock_guard release(Lock);
            if (--entry.Holders == 0) {
              Unheld.splice(Unheld.end(), Held, entry.Place);
              Freed.notify_all();
            }
          }};
}

BlockRef MemoryTier::Find(const Key& key) {
  std::unique_lock lock(Lock);
  const auto found = Entries.find(key);
  return found == Entries.end() ? nullptr : Hold(found->second, lock);
}

std::optional<MemoryTier::Slot> MemoryTier::Book(std::size_t bytes, Effort effort) {
  Buffer values;
  std::unique_lock lock(Lock);
  // One spare goes either way, so that those of other sizes do not pile up.
  const auto fitting = std::find_if(Spare.rbegin(), Spare.rend(),
                                    [&](const Buffer& spare) { return spare.Size() == bytes; });
  if (fitting != Spare.rend())
    std::swap(*fitting, Spare.back());
  for (bool first = true; !Spare.empty() && (first || Used + Cost(bytes) > Limit); first = false) {
    Used -= Cost(Spare.back().Size());
    if (Spare.back().Size() == bytes)
      values = std::move(Spare.back());
    Spare.pop_back();
  }
  while (Used + Cost(bytes) > Limit) {
    if (effort == Effort::FreeOnly || (effort == Effort::Evict && Unheld.empty()))
      return std::nullopt;
    if (Unheld.empty()) {
      Freed.wait(lock);
      continue;
    }
    const auto oldest = Entries.find(Unheld.front());
    Buffer& evicted = oldest->second.Content.Values;
    Used -= Cost(evicted.Size());
    // Reusing its pages is much cheaper than faulting in new ones.
    if (evicted.Size() == bytes)
      values = std::move(evicted);
    Entries.erase(oldest);
    Unheld.pop_front();
  }
  if (values.Size() == 0)
    values = Buffer(bytes);
  Used += Cost(bytes);
  Peak = std::max(Peak, Used);
  Slot slot(*this);
  slot.Content.Values = std::move(values);
  return slot;
}

void MemoryTier::Drop(const Key& key) {
  const std::lock_guard lock(Lock);
  if (const auto found = Entries.find(key); found != Entries.end() && found->second.Holders == 0) {
    Spare.push_back(std::move(found->second.Content.Values));
    Unheld.erase(found->second.Place);
    Entries.erase(found);
  }
}

void MemoryTier::DropAll(Index content) {
  std::vector<Key> keys;
  std::unique_lock lock(Lock);
  for (auto at = Entries.lower_bound({content, 0});
       at != Entries.end() && at->first.first == content; ++at)
    keys.push_back(at->first);
  lock.unlock();
  for (const Key& key : keys)
    Drop(key);
}

BlockRef MemoryTier::Publish(const Key& key, Slot slot) {
  std::unique_lock lock(Lock);
  const auto [place, isNew] = Entries.try_emplace(key);
  Entry& entry = place->second;
  if (!isNew)
    return Hold(entry, lock);
  entry.Place = Unheld.insert(Unheld.end(), key);
  entry.Content = std::move(slot.Content);
  slot.Tier = nullptr;
  return Hold(entry, lock);
}

} // namespace sluice
