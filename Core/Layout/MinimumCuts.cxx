#include "Core/Base/Error.h"
#include "Core/Base/EventLog.h"
#include "Core/Layout/Ordering.h"

#include <metis.h>

#include <numeric>
#include <utility>

namespace sluice {
namespace {

/// All orders of so few blocks are tried.
constexpr Index FewBlocks = 4;

class MinimumCutOrdering {
public:
  MinimumCutOrdering(const FlowGraph& graph, const SeekTimes& seeks, int attempt)
      : Graph(graph), Seeks(seeks), Attempt(attempt), Blocks(graph.Edges.size()),
        Slots(Blocks.size()) {
    std::iota(Blocks.begin(), Blocks.end(), 0);
    std::iota(Slots.begin(), Slots.end(), 0);
  }

  Order Run() {
    const auto count = static_cast<Index>(Blocks.size());
    Split(0, count);
    constexpr int mostPasses = 4;
    for (int pass = 0; pass < mostPasses && std::exchange(Improved, false); ++pass)
      Orient(0, 0);
    // The cuts are not all where they should be: let blocks cross them.
    Improved = true;
    for (int pass = 0; pass < mostPasses && std::exchange(Improved, false); ++pass)
      for (Index first = 0; first < count; ++first) {
        Permute(first, std::min(FewBlocks, count - first));
        const std::uint32_t block = Blocks[first];
        for (const FlowGraph::Edge& edge : Graph.Edges[block])
          if (edge.Out > 0)
            Join(Slots[block], Slots[edge.To]);
      }
    return Blocks;
  }

private:
  /// A stretch of slots, and the two that a cut makes of it; 0 if it is not cut.
  struct Part {
    Index Size;
    std::array<std::size_t, 2> Sides{};
  };

  /// The side of a minimum cut that each block of a stretch is on.
  std::vector<idx_t> Cut(Index first, Index size) const {
    std::vector<idx_t> starts{0};
    std::vector<idx_t> ends;
    std::vector<idx_t> weights;
    // Their sum must fit METIS's integers.
    const double scale = std::min(1000.0, 2e8 / static_cast<double>(size));
    for (Index slot = first; slot < first + size; ++slot) {
      for (const auto& [to, out, in] : Graph.Edges[Blocks[slot]])
        if (Slots[to] >= first && Slots[to] < first + size) {
          ends.push_back(static_cast<idx_t>(Slots[to] - first));
          weights.push_back(1 + static_cast<idx_t>(scale * (out + in)));
        }
      starts.push_back(static_cast<idx_t>(ends.size()));
    }
    std::array<idx_t, METIS_NOPTIONS> options{};
    METIS_SetDefaultOptions(options.data());
    // The paper lets a side have only a third. Nearly even cuts mostly give cheaper orders.
    options[METIS_OPTION_UFACTOR] = Attempt % 2 == 0 ? 30 : 333;
    options[METIS_OPTION_NCUTS] = 4;
    options[METIS_OPTION_SEED] = 1 + Attempt;
    auto count = static_cast<idx_t>(size);
    idx_t constraints = 1;
    idx_t two = 2;
    idx_t cut = 0;
    std::vector<idx_t> sides(size);
    if (!ends.empty() &&
        METIS_PartGraphRecursive(&count, &constraints, starts.data(), ends.data(), nullptr, nullptr,
                                 weights.data(), &two, nullptr, nullptr, options.data(), &cut,
                                 sides.data()) != METIS_OK)
      throw BudgetError("METIS could not cut the graph of ", size,
                        " blocks. Use a larger block size, or Hilbert order.");
    if (const Index second = std::count(sides.begin(), sides.end(), 1);
        second == 0 || second == size)
      for (Index i = 0; i < size; ++i)
        sides[i] = 2 * i >= size ? 1 : 0;
    return sides;
  }

  std::size_t Split(Index first, Index size) {
    const std::size_t own = Parts.size();
    Parts.push_back({size});
    if (size <= FewBlocks)
      return own;
    const std::vector<idx_t> sides = Cut(first, size);
    Order order = Stretch(first, size);
    const Index left = std::stable_partition(
                           order.begin(), order.end(),
                           [&](std::uint32_t block) { return sides[Slots[block] - first] == 0; }) -
                       order.begin();
    Place(first, order);
    const std::array<std::size_t, 2> parts{Split(first, left), Split(first + left, size - left)};
    Parts[own].Sides = parts;
    return own;
  }

  Order Stretch(Index first, Index size) const {
    return {Blocks.begin() + first, Blocks.begin() + first + size};
  }

  void Place(Index first, const Order& order) {
    for (const std::uint32_t block : order) {
      Blocks[first] = block;
      Slots[block] = first++;
    }
  }

  /// Puts a stretch in an order, and gives the cost of all its edges.
  double Try(Index first, const Order& order) {
    Place(first, order);
    const auto end = first + static_cast<Index>(order.size());
    double cost = 0;
    for (const std::uint32_t block : order)
      for (const auto& [to, out, in] : Graph.Edges[block])
        if (Slots[to] > Slots[block] || Slots[to] < first || Slots[to] >= end)
          cost += out * Seeks.Over(Slots[to] - Slots[block]) +
                  in * Seeks.Over(Slots[block] - Slots[to]);
    return cost;
  }

  /// Takes the cheapest of the orders that `change` makes of a stretch, for each number from 1 up
  /// to `count`, and gives its number; 0 if none beats the present one.
  template <typename Change>
  int Choose(Index first, Index size, int count, Change change) {
    const Order present = Stretch(first, size);
    Order best = present;
    double least = Try(first, present) * (1 - 1e-9);
    int chosen = 0;
    for (int number = 1; number < count; ++number) {
      const Order order = change(present, number);
      if (const double cost = Try(first, order); cost < least) {
        least = cost;
        best = order;
        chosen = number;
      }
    }
    Place(first, best);
    Improved = Improved || chosen != 0;
    return chosen;
  }

  void Permute(Index first, Index size) {
    const int orders = std::array{1, 1, 2, 6, 24}[size];
    Choose(first, size, orders, [next = Stretch(first, size)](const Order&, int) mutable {
      std::next_permutation(next.begin(), next.end());
      return next;
    });
  }

  /// Tries to make the block in `other`, if it is near, follow the one in `slot`: by reversing what
  /// lies between, or by moving either over with up to two of its neighbours.
  void Join(Index slot, Index other) {
    constexpr Index furthest = 24;
    constexpr Index mostMoved = 3;
    if (other == slot + 1 || std::abs(other - slot) > furthest)
      return;
    const Index first = std::max<Index>(0, std::min(slot, other) - mostMoved);
    const Index size =
        std::min<Index>(Blocks.size(), std::max(slot, other) + mostMoved + 1) - first;
    const Index a = slot - first;
    const Index b = other - first;
    Choose(first, size, 2 + 2 * mostMoved, [&](Order order, int number) {
      const auto at = [&](Index place) { return order.begin() + place; };
      const Index moved = number / 2;
      if (number == 1)
        std::reverse(at(a < b ? a + 1 : b), at(std::max(a, b) + 1));
      else if (number % 2 == 0 && a < b)
        std::rotate(at(a + 1), at(b), at(std::min(size, b + moved)));
      else if (number % 2 == 0)
        std::rotate(at(b), at(std::min(a, b + moved)), at(a + 1));
      else if (a < b)
        std::rotate(at(std::max<Index>(0, a + 1 - moved)), at(a + 1), at(b));
      else
        std::rotate(at(b), at(std::max(b + 1, a + 1 - moved)), at(a + 1));
      return order;
    });
  }

  void Mirror(std::size_t part) {
    std::array<std::size_t, 2>& sides = Parts[part].Sides;
    if (sides[0] == 0)
      return;
    std::swap(sides[0], sides[1]);
    Mirror(sides[0]);
    Mirror(sides[1]);
  }

  /// Either side of a cut may come first, and either may be reversed.
  void Orient(std::size_t part, Index first) {
    std::array<std::size_t, 2>& sides = Parts[part].Sides;
    if (sides[0] == 0)
      return Permute(first, Parts[part].Size);
    const Index left = Parts[sides[0]].Size;
    const int chosen = Choose(first, Parts[part].Size, 8, [&](Order order, int number) {
      if ((number & 1) != 0)
        std::reverse(order.begin(), order.begin() + left);
      if ((number & 2) != 0)
        std::reverse(order.begin() + left, order.end());
      if ((number & 4) != 0)
        std::rotate(order.begin(), order.begin() + left, order.end());
      return order;
    });
    for (const int side : {0, 1})
      if ((chosen >> side & 1) != 0)
        Mirror(sides[side]);
    if ((chosen & 4) != 0)
      std::swap(sides[0], sides[1]);
    Orient(sides[0], first);
    Orient(sides[1], first + Parts[sides[0]].Size);
  }

  const FlowGraph& Graph;
  const SeekTimes& Seeks;
  const int Attempt;
  Order Blocks;
  std::vector<Index> Slots;
  std::vector<Part> Parts;
  bool Improved = true;
};

} // namespace

Order FlowOrder(const FlowGraph& graph, const SeekTimes& seeks) {
  const Span span("order blocks");
  // As many attempts as take a second or two.
  const auto attempts = static_cast<int>(std::clamp<std::size_t>(8192 / graph.Edges.size(), 1, 8));
  Order best;
  for (int attempt = 0; attempt < attempts; ++attempt)
    if (Order order = MinimumCutOrdering(graph, seeks, attempt).Run();
        best.empty() || CostOf(graph, seeks, order) < CostOf(graph, seeks, best))
      best = std::move(order);
  return best;
}

} // namespace sluice
