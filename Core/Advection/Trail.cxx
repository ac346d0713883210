#include "Core/Advection/Trail.h"

#include <algorithm>
#include <new>

namespace sluice {

std::byte* Arena::Allocate(std::size_t size) {
  size = (size + sizeof(double) - 1) / sizeof(double) * sizeof(double);
  if (Slabs.empty() || Used + size > Slabs.back().Size()) {
    const std::size_t grown =
        Slabs.empty() ? 256 * KiB : std::min(4 * Slabs.back().Size(), 64 * MiB);
    Slabs.emplace_back(std::max(size, grown));
    Used = 0;
  }
  Used += size;
  return Slabs.back().Data() + Used - size;
}

std::byte* Trail::Grow(Arena& arena, std::size_t recordSize) {
  constexpr std::int64_t largest = 128;
  const std::int64_t capacity = Tail ? std::min(4 * Tail->Capacity, largest) : 1;
  auto* chunk =
      new (arena.Allocate(sizeof(Chunk) + capacity * recordSize)) Chunk{nullptr, capacity};
  (Tail ? Tail->Next : Head) = chunk;
  Tail = chunk;
  Room = capacity - 1;
  return Latest = reinterpret_cast<std::byte*>(chunk + 1);
}

} // namespace sluice
