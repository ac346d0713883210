#include "Core/Advection/Recording/Trail.h"

#include "Core/Base/Error.h"

#include <algorithm>
#include <atomic>

namespace sluice {
namespace {

std::atomic<std::size_t> TrailBytes{0};

}

Buffer SpareSlabs::Take(std::size_t least, std::size_t size) {
  const std::lock_guard lock(Lock);
  if (Slabs.empty() || Slabs.back().Size() < least)
    return Buffer(std::max(least, size));
  Buffer slab = std::move(Slabs.back());
  Slabs.pop_back();
  return slab;
}

void SpareSlabs::Give(std::vector<Buffer> slabs) {
  const std::lock_guard lock(Lock);
  std::move(slabs.begin(), slabs.end(), std::back_inserter(Slabs));
}

Arena::~Arena() {
  TrailBytes -= Booked;
}

/// Linux grants memory that it lacks, and later kills the job with no word of why.
void Arena::Book() {
  Booked += Unbooked;
  if ((TrailBytes += std::exchange(Unbooked, 0)) > MostBytes)
    throw BudgetError("The lines take over ", MostBytes / MiB,
                      " MiB on one rank, half of the memory that it has. Raise RecordEvery, set "
                      "Record to \"End Points\", or use fewer seeds or more nodes.");
}

std::byte* Arena::Allocate(std::int64_t particle, std::size_t size) {
  auto& [slabs, used] = Shelves[ShelfOf(particle)];
  if ((Unbooked += size) >= MiB)
    Book();
  if (slabs.empty() || used + size > slabs.back().Size()) {
    // Each is a quarter larger than the last, since what is unused of it may take memory too.
    slabs.push_back(Spares->Take(
        size,
        slabs.empty() ? 32 * KiB : std::min(slabs.back().Size() / 4 * 5 + 32 * KiB, 4 * MiB)));
    used = 0;
  }
  used += size;
  return slabs.back().Data() + used - size;
}

std::byte* Trail::Grow(Arena& arena, std::int64_t particle, std::size_t recordSize,
                       std::int64_t capacity) {
  std::byte* chunk = arena.Allocate(particle, capacity * recordSize + sizeof chunk);
  if (Latest)
    std::memcpy(Latest + recordSize, &chunk, sizeof chunk);
  else
    Head = chunk;
  return Latest = chunk;
}

} // namespace sluice
