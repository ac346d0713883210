#pragma once

#include "Core/Advection/Integration/Particle.h"

#include <deque>
#include <functional>

namespace sluice {

/// Particles between two steps, in little memory. Most of their state is the same for all, so it
/// keeps for each only the words in which any differs from the first. Not thread-safe.
class ParticleList {
public:
  std::size_t Size() const { return Count; }
  bool Empty() const { return Count == 0; }

  ParticleState operator[](std::size_t place) const;
  void Add(const ParticleState& state);
  /// The memory goes back as the list shrinks.
  ParticleState TakeFirst();
  ParticleState TakeLast();

  /// Calls `change` for each, on some threads.
  void Change(int threads, const std::function<void(ParticleState&)>& change);
  /// Stable. `keyOf` is called once for each, in order.
  void SortBy(const std::function<std::uint64_t(const ParticleState&)>& keyOf);

private:
  using Word = std::uint32_t;
  using Words = std::array<Word, sizeof(ParticleState) / sizeof(Word)>;
  static constexpr std::size_t RowsPerPage = 4096;

  Word* RowAt(std::size_t place) const {
    return reinterpret_cast<Word*>(Pages[(First + place) / RowsPerPage].Data()) +
           (First + place) % RowsPerPage * Varying.size();
  }
  void AddColumn(std::size_t word);

  Words Model{};
  /// The words that a row has; and for each word, all bits unless it is one of those.
  std::vector<std::uint8_t> Varying;
  Words Fixed{};
  std::deque<Buffer> Pages;
  std::size_t First = 0;
  std::size_t Count = 0;
};

} // namespace sluice
