#include "Core/Advection/Scheduling/ParticleList.h"

#include "Core/Parallel/Threads.h"

#include <cstring>

namespace sluice {

// It has no padding, which would differ by chance.
static_assert(std::is_trivially_copyable_v<ParticleState> && sizeof(ParticleState) == 192);

ParticleState ParticleList::operator[](std::size_t place) const {
  Words words = Model;
  const Word* row = RowAt(place);
  for (const std::uint8_t word : Varying)
    words[word] = *row++;
  ParticleState state;
  std::memcpy(static_cast<void*>(&state), words.data(), sizeof state);
  return state;
}

void ParticleList::Add(const ParticleState& state) {
  Words words{};
  std::memcpy(words.data(), &state, sizeof state);
  if (Empty()) {
    *this = {};
    Model = words;
    Fixed.fill(~Word{0});
  }
  Word differing = 0;
  for (std::size_t word = 0; word < words.size(); ++word)
    differing |= (words[word] ^ Model[word]) & Fixed[word];
  for (std::size_t word = 0; differing != 0 && word < words.size(); ++word)
    if (Fixed[word] != 0 && words[word] != Model[word])
      AddColumn(word);
  if (First + Count == Pages.size() * RowsPerPage)
    Pages.emplace_back(RowsPerPage * Varying.size() * sizeof(Word));
  Word* row = RowAt(Count++);
  for (const std::uint8_t word : Varying)
    *row++ = words[word];
}

void ParticleList::AddColumn(std::size_t word) {
  const std::size_t width = Varying.size();
  for (std::size_t page = 0; page < Pages.size(); ++page) {
    Buffer wider(RowsPerPage * (width + 1) * sizeof(Word));
    const auto* from = reinterpret_cast<const Word*>(Pages[page].Data());
    auto* to = reinterpret_cast<Word*>(wider.Data());
    for (std::size_t row = 0; row < std::min(RowsPerPage, First + Count - page * RowsPerPage);
         ++row) {
      to = std::copy_n(from + row * width, width, to);
      *to++ = Model[word];
    }
    Pages[page] = std::move(wider);
  }
  Varying.push_back(static_cast<std::uint8_t>(word));
  Fixed[word] = 0;
}

ParticleState ParticleList::TakeFirst() {
  const ParticleState state = (*this)[0];
  --Count;
  if (++First == RowsPerPage) {
    Pages.pop_front();
    First = 0;
  }
  return state;
}

ParticleState ParticleList::TakeLast() {
  const ParticleState state = (*this)[--Count];
  if (First + Count == (Pages.size() - 1) * RowsPerPage)
    Pages.pop_back();
  return state;
}

void ParticleList::Change(int threads, const std::function<void(ParticleState&)>& change) {
  ParticleList rest = std::exchange(*this, {});
  std::vector<ParticleState> some;
  while (!rest.Empty()) {
    some.resize(std::min(rest.Size(), RowsPerPage));
    std::generate(some.begin(), some.end(), [&] { return rest.TakeFirst(); });
    ParallelForEach(threads, some.size(), [&](std::size_t i) { change(some[i]); });
    for (const ParticleState& state : some)
      Add(state);
  }
}

void ParticleList::SortBy(const std::function<std::uint64_t(const ParticleState&)>& keyOf) {
  std::vector<std::pair<std::uint64_t, std::size_t>> order(Count);
  for (std::size_t place = 0; place < Count; ++place)
    order[place] = {keyOf((*this)[place]), place};
  std::sort(order.begin(), order.end());
  // In place, cycle by cycle: the particles may take most of the memory.
  for (std::size_t start = 0; start < Count; ++start)
    for (std::size_t at = start, from = 0;
         (from = std::exchange(order[at].second, at)) != start && from != at; at = from)
      std::swap_ranges(RowAt(at), RowAt(at) + Varying.size(), RowAt(from));
}

} // namespace sluice
