#include "Core/Layout/Ordering.h"

#include "Core/Base/Buffer.h"

#include <numeric>

namespace sluice {
namespace {

/// Linear between the measured distances, and level beyond them.
double Measured(const std::vector<std::array<double, 2>>& curve, double bytes) {
  const auto next = std::partition_point(curve.begin(), curve.end(),
                                         [&](const auto& point) { return point[0] < bytes; });
  if (next == curve.begin() || next == curve.end())
    return next == curve.end() ? curve.back()[1] : curve.front()[1];
  const auto& last = *(next - 1);
  return last[1] + ((*next)[1] - last[1]) * (bytes - last[0]) / ((*next)[0] - last[0]);
}

/// Skilling, "Programming the Hilbert Curve": undoes the curve's turns, and then its Gray code.
std::uint64_t HilbertPlace(std::vector<std::uint64_t> point, int bits) {
  const std::uint64_t top = std::uint64_t{1} << (bits - 1);
  for (std::uint64_t bit = top; bit > 1; bit /= 2)
    for (std::uint64_t& along : point) {
      const std::uint64_t differing = (point[0] ^ along) & (bit - 1);
      const bool set = (along & bit) != 0;
      point[0] ^= set ? bit - 1 : differing;
      along ^= set ? 0 : differing;
    }
  std::uint64_t place = 0;
  std::uint64_t parity = 0;
  for (std::uint64_t bit = top; bit > 0; bit /= 2)
    for (const std::uint64_t along : point)
      place = 2 * place + (parity ^= (along & bit) != 0 ? 1 : 0);
  return place;
}

} // namespace

FlowGraph FlowGraph::Of(const Blocking& blocks, const Flags3& round,
                        const std::vector<Exits>& exits) {
  FlowGraph graph;
  graph.Edges.resize(blocks.Count());
  for (BlockId id = 0; id < blocks.Count(); ++id)
    for (int face = 0; face < FaceCount; ++face) {
      const BlockId other = BlockBeyond(blocks, round, id, face);
      if (other < 0)
        continue;
      // What leaves one block forward enters the other, so each flux is measured twice.
      const auto passing = [&](int way) {
        return static_cast<float>(exits[id][way][face] + exits[other][1 - way][face ^ 1]) /
               (2 * 255);
      };
      std::vector<Edge>& edges = graph.Edges[id];
      // Two blocks around an axis meet twice.
      if (edges.empty() || edges.back().To != other)
        edges.push_back({static_cast<std::uint32_t>(other), 0, 0});
      edges.back().Out += passing(0);
      edges.back().In += passing(1);
    }
  return graph;
}

SeekTimes::SeekTimes(const Profile& profile, Index recordBytes, Index slots) {
  std::vector<std::array<double, 2>> curve = profile.SeekCurve;
  // A head's travel takes the root of the distance.
  for (int power = 16; profile.SeekCurve.empty() && power <= 28; ++power)
    curve.push_back({std::ldexp(1, power), 1e-3 + 9e-3 * std::sqrt(std::ldexp(1, power - 28))});
  // Measurements are noisy, and no longer seek is quicker.
  std::sort(curve.begin(), curve.end());
  for (std::size_t i = curve.size() - 1; i-- > 0;)
    curve[i][1] = std::max(0.0, std::min(curve[i][1], curve[i + 1][1]));
  const double bandwidth = profile.SeekCurve.empty() ? 200e6 : profile.RankBandwidth;
  RecordSeconds = static_cast<double>(recordBytes) / bandwidth;
  ShortSeekBytes = Measured(curve, MiB) * bandwidth;
  for (Index distance = 0; distance <= slots; ++distance) {
    const auto gap = static_cast<double>(std::max<Index>(0, distance - 1) * recordBytes);
    Seconds.push_back(std::min(Measured(curve, gap), gap / bandwidth));
  }
}

double CostOf(const FlowGraph& graph, const SeekTimes& seeks, const Order& order) {
  std::vector<Index> slots(order.size());
  for (std::size_t slot = 0; slot < order.size(); ++slot)
    slots[order[slot]] = static_cast<Index>(slot);
  double cost = 0;
  for (std::size_t block = 0; block < order.size(); ++block)
    for (const FlowGraph::Edge& edge : graph.Edges[block])
      cost += edge.Out * seeks.Over(slots[edge.To] - slots[block]);
  return cost / static_cast<double>(order.size());
}

Order SerialOrder(const Blocking& blocks) {
  Order order(blocks.Count());
  std::iota(order.begin(), order.end(), 0);
  return order;
}

Order RibbonOrder(const Blocking& blocks, const std::array<int, 3>& axes, Index width,
                  bool backward) {
  const auto [along, across, above] = axes;
  const Index3 counts = blocks.Counts();
  Order order;
  Index3 place{};
  for (place[above] = 0; place[above] < counts[above]; ++place[above])
    for (Index first = 0; first < counts[across]; first += width)
      for (Index step = 0; step < counts[along]; ++step)
        for (place[across] = first; place[across] < std::min(first + width, counts[across]);
             ++place[across]) {
          place[along] = backward ? counts[along] - 1 - step : step;
          order.push_back(static_cast<std::uint32_t>(blocks.IdAt(place)));
        }
  return order;
}

Order HilbertOrder(const Blocking& blocks) {
  const Index3 counts = blocks.Counts();
  int bits = 1;
  while (Index{1} << bits < *std::max_element(counts.begin(), counts.end()))
    ++bits;
  std::vector<std::uint64_t> places;
  for (BlockId id = 0; id < blocks.Count(); ++id) {
    std::vector<std::uint64_t> point;
    for (int a = 0; a < 3; ++a)
      if (counts[a] > 1)
        point.push_back(blocks.PlaceOf(id)[a]);
    places.push_back(point.size() > 1 ? HilbertPlace(point, bits) : id);
  }
  Order order = SerialOrder(blocks);
  std::stable_sort(order.begin(), order.end(),
                   [&](std::uint32_t a, std::uint32_t b) { return places[a] < places[b]; });
  return order;
}

} // namespace sluice
