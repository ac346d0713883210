#include "Preload/RingBuffer.h"

#include "Preload/Real.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>
#include <tuple>

namespace sluice::preload {

bool RingBuffer::Map() {
  if (std::string name = Folder + "/sluice-XXXXXX";
      !Folder.empty() && (File = mkostemp(name.data(), O_CLOEXEC)) >= 0)
    unlink(name.c_str());
  void* memory =
      !Folder.empty() && File < 0
          ? MAP_FAILED
          : mmap(nullptr, Capacity, PROT_READ | PROT_WRITE,
                 File < 0 ? MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE : MAP_SHARED, File, 0);
  if (memory == MAP_FAILED) {
    const std::string cause = std::generic_category().message(errno);
    Say("The queue cannot use " + (Folder.empty() ? "its RAM" : Folder) + ": " + cause + ".");
    Capacity = 0;
    return false;
  }
  Memory = static_cast<std::byte*>(memory);
  // Faults on small pages would cost more than the copy.
  madvise(Memory, Capacity, MADV_HUGEPAGE);
  madvise(Memory, Capacity, MADV_DONTFORK);
  return true;
}

std::byte* RingBuffer::Allocate(Offset bytes) {
  // Small writes must count for what it takes to remember them.
  constexpr Offset grain = 256;
  Run run{Allocations.empty() ? 0 : Allocations.back().End(), (bytes / grain + 1) * grain};
  const bool wrapped = !Allocations.empty() && Allocations.back().Start < Allocations.front().Start;
  Offset limit = wrapped ? Allocations.front().Start : Capacity;
  if (!wrapped && !Allocations.empty() && run.End() > Capacity) {
    run.Start = 0;
    limit = Allocations.front().Start;
  }
  // A full disk must show now, and not as a fault when a page is touched.
  if (run.End() > limit || (!Memory && !Map()) ||
      (File >= 0 && fallocate(File, 0, run.Start, run.Bytes) != 0))
    return nullptr;
  Allocations.push_back(run);
  End = std::max(End, run.End());
  return Memory + run.Start;
}

bool RingBuffer::Prefault(Offset limit) {
  constexpr Offset hugePage = 2 << 20;
  const Offset start = (End + hugePage - 1) / hugePage * hugePage;
  if (start + hugePage > std::min(limit, Capacity) || (!Memory && !Map()))
    return false;
  for (Offset at = start; at < start + hugePage; at += 4096)
    Memory[at] = {};
  madvise(Memory + start, hugePage, MADV_FREE);
  End = start + hugePage;
  return true;
}

void RingBuffer::FreeOldest() {
  Allocations.pop_front();
  // This drops what the system has not written out yet.
  if (File >= 0 && Allocations.empty())
    std::ignore = ftruncate(File, 0);
}

} // namespace sluice::preload
