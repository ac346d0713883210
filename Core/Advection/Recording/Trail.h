#pragma once

#include "Core/Base/Buffer.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

namespace sluice {

/// Slabs whose trails have been written out. To use them again saves page faults, and they may
/// still be in the cache. Thread-safe.
class SpareSlabs {
public:
  /// One of at least `least` bytes; or a new one of `size`.
  Buffer Take(std::size_t least, std::size_t size);
  void Give(std::vector<Buffer> slabs);
  void Clear() { Slabs.clear(); }

private:
  std::mutex Lock;
  std::vector<Buffer> Slabs;
};

/// Memory for trails. For one thread.
///
/// Particles with near numbers share a shelf. The output is written in that order, so each shelf
/// can be freed as soon as it is copied, and trails and output never both take their full size.
class Arena {
public:
  static constexpr int ShelfCount = 64;

  /// For the particles numbered below `particles`. All arenas of the process may hold `mostBytes`.
  Arena(std::int64_t particles, std::size_t mostBytes,
        std::shared_ptr<SpareSlabs> spares = std::make_shared<SpareSlabs>())
      : PerShelf(particles / ShelfCount / 2 * 2 + 2), MostBytes(mostBytes),
        Spares(std::move(spares)) {}
  Arena(const Arena&) = delete;
  ~Arena();

  int ShelfOf(std::int64_t particle) const { return static_cast<int>(particle / PerShelf); }
  /// Not aligned. Throws BudgetError.
  std::byte* Allocate(std::int64_t particle, std::size_t size);
  /// Another thread may call it, while no particle of that shelf is under way.
  std::vector<Buffer> TakeSlabs(int shelf) { return std::exchange(Shelves[shelf], {}).Slabs; }

private:
  struct Shelf {
    std::vector<Buffer> Slabs;
    std::size_t Used = 0;
  };
  void Book();

  /// Even, so that a seed's two directions share a shelf.
  const std::int64_t PerShelf;
  const std::size_t MostBytes;
  const std::shared_ptr<SpareSlabs> Spares;
  /// Of what it has given out: what counts in the process's total, and the rest.
  std::size_t Booked = 0;
  std::size_t Unbooked = 0;
  std::array<Shelf, ShelfCount> Shelves;
};

/// The records that one particle has left, all of one size, in a chain of growing chunks. Each
/// chunk ends with the address of the next. A plain value that points into an Arena.
class Trail {
public:
  std::int64_t Size() const { return Count; }
  std::byte* Last() const { return Latest; }

  /// Adds a record, and gives the place to write it.
  std::byte* Extend(Arena& arena, std::int64_t particle, std::size_t recordSize) {
    // Chunks start at powers of two, and at multiples of the largest.
    if (const std::int64_t record = Count++; (record & (record < 128 ? record - 1 : 127)) == 0)
      return Grow(arena, particle, recordSize, CapacityAt(record));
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
  void ForEachRun(std::size_t recordSize, Visit visit) const {
    const std::byte* chunk = Head;
    for (std::int64_t first = 0; first < Count; first += CapacityAt(first)) {
      visit(chunk, std::min(Count - first, CapacityAt(first)));
      if (first + CapacityAt(first) < Count)
        std::memcpy(&chunk, chunk + CapacityAt(first) * recordSize, sizeof chunk);
    }
  }

private:
  /// Of the chunk that has a record: 1, 1, 2, 4 and so on, up to 128.
  static std::int64_t CapacityAt(std::int64_t record) {
    return record >= 128 ? 128 : std::int64_t{1} << (63 - __builtin_clzll(record | 1));
  }
  std::byte* Grow(Arena& arena, std::int64_t particle, std::size_t recordSize,
                  std::int64_t capacity);

  std::byte* Head = nullptr;
  std::byte* Latest = nullptr;
  std::int64_t Count = 0;
};

} // namespace sluice
