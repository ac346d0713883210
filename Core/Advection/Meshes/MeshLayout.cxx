#include "Core/Advection/Meshes/MeshLayout.h"

#include "Core/Base/Error.h"
#include "Core/Parallel/Values.h"

#include <xxhash.h>

namespace sluice {
namespace {

/// A bin has about as many corners: small enough to build and send in some milliseconds.
constexpr Index CornersPerBin = 1 << 16;
constexpr Index SamplesPerBin = 64;
constexpr Index MostBins = 1 << 14;

} // namespace

MeshLayout::MeshLayout(const Communicator& ranks, const CellSet& own) {
  const Index corners = ranks.Sum(own.Offsets.back());
  if (corners == 0)
    throw InputError("The input has no cell with a surface or a volume.");
  Index bins = 1;
  while (bins < MostBins && bins * CornersPerBin < corners)
    bins *= 2;
  // A cell is chosen by its place, so that any ranks choose the same.
  const auto stride =
      static_cast<std::uint64_t>(std::max<Index>(1, corners / (bins * SamplesPerBin)));
  std::vector<Vector3> samples;
  Bounds = {{{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}}};
  for (Index cell = 0; cell < own.Count(); ++cell) {
    const Bounds3 box = own.BoundsOf(cell);
    for (int a = 0; a < 3; ++a) {
      Bounds[0][a] = std::min(Bounds[0][a], box[0][a]);
      Bounds[1][a] = std::max(Bounds[1][a], box[1][a]);
    }
    if (XXH3_64bits(&box, sizeof box) % stride <
        static_cast<std::uint64_t>(own.Offsets[cell + 1] - own.Offsets[cell]))
      samples.push_back(0.5 * (box[0] + box[1]));
  }
  Dimensions = ranks.Agree(own.Count() == 0 || own.Shapes[0] < CellShape::Tetra) ? 2 : 3;
  IsCurved = Dimensions == 2;
  for (int a = 0; a < 3; ++a) {
    Bounds[0][a] = ranks.Least(Bounds[0][a]);
    Bounds[1][a] = -ranks.Least(-Bounds[1][a]);
    IsCurved = IsCurved && Bounds[0][a] < Bounds[1][a];
  }
  for (const std::vector<Vector3>& theirs : AllGatherValues(ranks, std::exchange(samples, {})))
    samples.insert(samples.end(), theirs.begin(), theirs.end());
  Cuts.resize(bins - 1);
  Boxes.resize(bins);
  Split(samples.begin(), samples.end(), 0,
        {{{-INFINITY, -INFINITY, -INFINITY}, {INFINITY, INFINITY, INFINITY}}});
}

void MeshLayout::Split(std::vector<Vector3>::iterator begin, std::vector<Vector3>::iterator end,
                       Index node, const Bounds3& box) {
  if (node >= static_cast<Index>(Cuts.size())) {
    Boxes[node - Cuts.size()] = box;
    return;
  }
  auto& [axis, at] = Cuts[node] = {0, box[0][0]};
  double widest = 0;
  for (int a = 0; a < 3 && begin != end; ++a) {
    const auto less = [a](const Vector3& p, const Vector3& q) { return p[a] < q[a]; };
    const auto [least, most] = std::minmax_element(begin, end, less);
    if (const double width = (*most)[a] - (*least)[a]; width > widest) {
      std::nth_element(begin, begin + (end - begin) / 2, end, less);
      std::tie(widest, axis, at) = std::tuple(width, a, begin[(end - begin) / 2][a]);
    }
  }
  const auto middle = std::partition(
      begin, end, [cut = Cuts[node]](const Vector3& p) { return p[cut.first] < cut.second; });
  std::array halves{box, box};
  halves[0][1][axis] = halves[1][0][axis] = at;
  Split(begin, middle, 2 * node + 1, halves[0]);
  Split(middle, end, 2 * node + 2, halves[1]);
}

Index MeshLayout::BinAt(const Vector3& point) const {
  std::size_t node = 0;
  while (node < Cuts.size())
    node = 2 * node + (point[Cuts[node].first] < Cuts[node].second ? 1 : 2);
  return static_cast<Index>(node - Cuts.size());
}

Bounds3 MeshLayout::ReachOf(const Bounds3& cell) const {
  const Vector3 size = cell[1] - cell[0];
  const double thickness = IsCurved ? SurfaceThickness * Norm(size) : 0;
  const Vector3 margin = GapWidth * size + Vector3{thickness, thickness, thickness};
  return {cell[0] - margin, cell[1] + margin};
}

} // namespace sluice
