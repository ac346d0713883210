#include "InSitu/Staging/SharedBuffer.h"

#include "Core/Base/Buffer.h"
#include "Core/Base/Error.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

namespace sluice::insitu {
namespace {

Error LackOfMemory(Index bytes) {
  const std::string cause = std::generic_category().message(errno);
  return Error("Cannot get ", CeilMiB(bytes), " MiB to stage a step in: ", cause,
               ". Lower buffer_mib, or stage fewer fields.");
}

} // namespace

void Mapping::Unmap::operator()(std::byte* bytes) const {
  munmap(bytes, Size);
}

Mapping::Mapping(const std::vector<File>& buffers, const std::vector<Slot>& slots, bool writable) {
  Index size = 0;
  for (const Slot& slot : slots)
    size += slot.Bytes;
  void* all = mmap(nullptr, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (all == MAP_FAILED)
    throw LackOfMemory(size);
  Bytes = {static_cast<std::byte*>(all), Unmap{size}};
  std::byte* at = Data();
  for (std::size_t i = 0; i < slots.size(); at += slots[i++].Bytes)
    if (mmap(at, slots[i].Bytes, PROT_READ | (writable ? PROT_WRITE : 0),
             MAP_SHARED | MAP_FIXED | MAP_POPULATE, buffers[i].Descriptor(),
             slots[i].Offset) == MAP_FAILED)
      throw LackOfMemory(size);
}

SharedBuffer::SharedBuffer() {
  if (!Memory.emplace_back(NewSharedMemory("the staging buffer")).IsOpen())
    throw LackOfMemory(1);
}

Slot SharedBuffer::SlotFor(Index bytes) const {
  const Index page = sysconf(_SC_PAGESIZE);
  Slot slot{0, CeilDiv(bytes, page) * page};
  std::vector<Slot> taken(Taken.begin(), Taken.end());
  std::sort(taken.begin(), taken.end(), [](Slot a, Slot b) { return a.Offset < b.Offset; });
  for (const Slot& other : taken)
    if (slot.Offset + slot.Bytes > other.Offset)
      slot.Offset = other.Offset + other.Bytes;
  return slot;
}

std::byte* SharedBuffer::Reserve(const Slot& slot) {
  const Index end = slot.Offset + slot.Bytes;
  // A page that is missing when it is first touched would end the process.
  if (end > Reserved && fallocate(Memory[0].Descriptor(), 0, Reserved, end - Reserved) != 0)
    throw LackOfMemory(slot.Bytes);
  Reserved = std::max(Reserved, end);
  const auto holds = [&](const auto& each) {
    return each.first.Offset <= slot.Offset && end <= each.first.Offset + each.first.Bytes;
  };
  auto found = FindIf(Mapped, holds);
  if (found == Mapped.end()) {
    const auto overlaps = [&](const auto& each) {
      return each.first.Offset < end && slot.Offset < each.first.Offset + each.first.Bytes;
    };
    Mapped.erase(std::remove_if(Mapped.begin(), Mapped.end(), overlaps), Mapped.end());
    found = Mapped.emplace(Mapped.end(), slot, Mapping(Memory, {slot}, true));
  }
  return found->second.Data() + (slot.Offset - found->first.Offset);
}

} // namespace sluice::insitu
