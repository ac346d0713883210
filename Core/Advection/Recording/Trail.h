#pragma once

#include "Core/Base/Buffer.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>
#include <vector>

namespace sluice {

/// Memory for trails. For one thread.
///
/// Particles with near numbers share a shelf. The output is written in that order, so each shelf
/// can be freed as soon as it is copied, and trails and output never both take their full size.
class Arena {
public:
  static constexpr int ShelfCount = 32;

  /// For the particles numbered below `particles`. All arenas of the process may hold `mostBytes`.
  Arena(std::int64_t particles, std::size_t mostBytes)
      : PerShelf(particles / ShelfCount + 1), MostBytes(mostBytes) {}
  Arena(const Arena&) = delete;
  ~Arena();

  int ShelfOf(std::int64_t particle) const { return static_cast<int>(particle / PerShelf); }
  /// Aligned for doubles. Throws BudgetError.
  std::byte* Allocate(std::int64_t particle, std::size_t size);
  void Free(int shelf) { Shelves[shelf] = {}; }

private:
  struct Shelf {
    std::vector<Buffer> Slabs;
    std::size_t Used = 0;
  };
  void Book();

  const std::int64_t PerShelf;
  const std::size_t MostBytes;
  /// Of what it has given out: what counts in the process's total, and the rest.
  std::size_t Booked = 0;
  std::size_t Unbooked = 0;
  std::array<Shelf, ShelfCount> Shelves;
};

/// The records that one particle has left, all of one size, in a chain of growing chunks.
/// A plain value that points into an Arena.
class Trail {
public:
  std::int64_t Size() const { return Count; }
  std::byte* Last() const { return Latest; }

  /// Adds a record, and gives the place to write it.
  std::byte* Extend(Arena& arena, std::int64_t particle, std::size_t recordSize) {
    ++Count;
    if (Room-- == 0)
      return Grow(arena, particle, recordSize);
    return Latest += recordSize;
  }

  /// All but its last record, to be read and not to be extended.
  Trail WithoutLast() const {
    Trail rest = *this;
    rest.Count = std::max<std::int64_t>(0, Count - 1);
    return rest;
  }

  /// Calls `visit(records, count)` for each run of records, in order.
  template <typename Visit>
  void ForEachRun(Visit visit) const {
    std::int64_t left = Count;
    for (const Chunk* chunk = Head; left > 0; chunk = chunk->Next) {
      visit(reinterpret_cast<const std::byte*>(chunk + 1), std::min(left, chunk->Capacity));
      left -= chunk->Capacity;
    }
  }

private:
  struct Chunk {
    Chunk* Next;
    std::int64_t Capacity;
  };
  std::byte* Grow(Arena& arena, std::int64_t particle, std::size_t recordSize);

  Chunk* Head = nullptr;
  Chunk* Tail = nullptr;
  std::byte* Latest = nullptr;
  std::int64_t Room = 0;
  std::int64_t Count = 0;
};

} // namespace sluice
