#include "Core/Parallel/Overlaps.h"

#include "Core/Parallel/Values.h"

namespace sluice {
namespace {

/// As large as the largest wanted box, so that each of those reaches into eight at most.
struct RendezvousBins {
  Box Whole;
  Index3 Edge{1, 1, 1};
  SLUICE_SERIALIZE(Whole, Edge);

  void Merge(const RendezvousBins& other) {
    Whole = Enclose(Whole, other.Whole);
    for (int a = 0; a < 3; ++a)
      Edge[a] = std::max(Edge[a], other.Edge[a]);
  }
  Index3 BinOf(const Index3& index) const {
    const Index3 at = index - Whole.Lo;
    return {at[0] / Edge[0], at[1] / Edge[1], at[2] / Edge[2]};
  }
  Box BinsOf(const Box& box) const {
    const Box part = Intersect(box, Whole);
    const Index3 one{1, 1, 1};
    return part.Empty() ? Box() : Box{BinOf(part.Lo), BinOf(part.Hi - one) + one};
  }
};

} // namespace

std::vector<Move> MovesBetween(const Communicator& ranks, const std::vector<Box>& held,
                               const Box& wanted) {
  RendezvousBins bins;
  bins.Merge({wanted, wanted.Empty() ? Index3() : wanted.Shape()});
  AllReduceValue(ranks, bins, std::mem_fn(&RendezvousBins::Merge));
  const Box all = bins.BinsOf(bins.Whole);
  // By the rank of a bin, the bin, and whether they are wanted.
  std::map<int, std::map<Index3, std::array<std::vector<Box>, 2>>> posted;
  const auto post = [&](const Box& box, bool isWanted) {
    ForEachIndex(bins.BinsOf(box), [&](const Index3& bin) {
      posted[static_cast<int>(all.PlaceOf(bin) % ranks.Size())][bin][isWanted].push_back(box);
    });
  };
  for (const Box& box : held)
    post(box, false);
  post(wanted, true);
  posted = RouteValues(ranks, std::move(posted));

  std::map<Index3, std::vector<std::pair<int, Box>>> wishes;
  for (const auto& [from, theirs] : posted)
    for (const auto& [bin, boxes] : theirs)
      for (const Box& box : boxes[true])
        wishes[bin].emplace_back(from, box);
  std::map<int, std::vector<Move>> found;
  for (const auto& [from, theirs] : posted)
    for (const auto& [bin, boxes] : theirs)
      for (const Box& box : boxes[false])
        for (const auto& [to, wish] : wishes[bin]) {
          // Two boxes may meet in several bins.
          const Move move{from, to, Intersect(box, wish)};
          if (move.Extent.Empty() || bins.BinOf(move.Extent.Lo) != bin)
            continue;
          found[from].push_back(move);
          if (to != from)
            found[to].push_back(move);
        }
  std::vector<Move> moves;
  for (const auto& [from, some] : RouteValues(ranks, std::move(found)))
    moves.insert(moves.end(), some.begin(), some.end());
  std::stable_sort(moves.begin(), moves.end(), [](const Move& a, const Move& b) {
    return std::pair(a.From, a.To) < std::pair(b.From, b.To);
  });
  return moves;
}

} // namespace sluice
