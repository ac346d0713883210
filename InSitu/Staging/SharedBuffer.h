#pragma once

// Memory in which a rank leaves its steps for another process of its node to read.

#include "Core/Base/Box.h"
#include "Core/Base/SharedMemory.h"

#include <deque>
#include <memory>

namespace sluice::insitu {

/// Whole pages of a buffer.
struct Slot {
  Index Offset = 0;
  Index Bytes = 0;
  SLUICE_SERIALIZE(Offset, Bytes);
};

/// Slots of some buffers, one after the other in this process's memory. Throws Error.
class Mapping {
public:
  Mapping() = default;
  Mapping(const std::vector<File>& buffers, const std::vector<Slot>& slots, bool writable = false);

  std::byte* Data() const { return Bytes.get(); }
  Index Size() const { return Bytes ? Bytes.get_deleter().Size : 0; }

private:
  struct Unmap {
    Index Size;
    void operator()(std::byte* bytes) const;
  };
  std::unique_ptr<std::byte, Unmap> Bytes{nullptr, Unmap{0}};
};

class SharedBuffer {
public:
  /// Throws Error.
  SharedBuffer();

  MemoryAddress Address() const { return MemoryAddress::Of(Memory[0]); }
  Index Size() const { return Reserved; }
  /// The first that is free, so that the same pages are used again.
  Slot SlotFor(Index bytes) const;
  /// The memory of a free slot. Throws Error if the node has too little.
  std::byte* Reserve(const Slot& slot);
  void Take(const Slot& slot) { Taken.push_back(slot); }
  void FreeOldest() { Taken.pop_front(); }

private:
  std::vector<File> Memory;
  Index Reserved = 0;
  /// Kept for the next slots in their places, since to map pages costs as much as to fill them.
  std::vector<std::pair<Slot, Mapping>> Mapped;
  std::deque<Slot> Taken;
};

} // namespace sluice::insitu
