#include "Core/Advection/Meshes/MeshBlock.h"

#include "Core/Advection/Scheduling/Dealing.h"

#include <xxhash.h>

#include <cstring>

namespace sluice {
namespace {

using PointId = CellSet::Id;

/// A new point amid others, with the mean of their values. So a linear field stays linear.
PointId AddMeanOf(const std::vector<PointId>& others, CellSet& cells) {
  const PointId mean = cells.AddPoints(1);
  const double share = 1 / static_cast<double>(others.size());
  for (const Index other : others) {
    cells.Points[mean] = cells.Points[mean] + share * cells.Points[other];
    for (int c = 0; c < cells.PointWidth; ++c)
      cells.PointValues[Index{mean} * cells.PointWidth + c] +=
          share * cells.PointValues[other * cells.PointWidth + c];
  }
  return mean;
}

/// The arrays of a block while they are made.
class BlockDraft {
public:
  BlockDraft(CellSet& source, const MeshLayout& layout) : Source(source), Layout(layout) {
    Origin = source.Count() > 0 ? source.BoundsOf(0)[0] : Vector3();
    Cells.reserve(source.Count());
    Corners.reserve(source.Corners.size());
    for (const PointId cell : InOrder())
      Take(cell);
    while (!Tiers.empty() && Tiers.back().size() > 1)
      AddTier();
  }

  CellSet& Source;
  const MeshLayout& Layout;
  Vector3 Origin;
  std::vector<MeshBlock::Cell> Cells;
  std::vector<PointId> Corners;
  std::vector<double> CellValues;
  std::vector<Vector3> Centres;
  std::vector<std::vector<MeshBlock::Node>> Tiers;

private:
  /// Along a Z-order curve, which keeps the tree's boxes small.
  std::vector<PointId> InOrder() {
    std::vector<Vector3> centres(Source.Count());
    Vector3 top = Origin;
    for (Index cell = 0; cell < Source.Count(); ++cell) {
      centres[cell] = Source.CentreOf(cell);
      for (int a = 0; a < 3; ++a) {
        Origin[a] = cell == 0 ? centres[0][a] : std::min(Origin[a], centres[cell][a]);
        top[a] = cell == 0 ? centres[0][a] : std::max(top[a], centres[cell][a]);
      }
    }
    std::vector<std::pair<std::uint64_t, PointId>> keys(centres.size());
    for (std::size_t cell = 0; cell < keys.size(); ++cell) {
      Index3 at{};
      for (int a = 0; a < 3; ++a)
        at[a] = top[a] > Origin[a] ? static_cast<Index>((centres[cell][a] - Origin[a]) /
                                                        (top[a] - Origin[a]) * ((1 << 21) - 1))
                                   : 0;
      keys[cell] = {ZOrder(at), static_cast<PointId>(cell)};
    }
    std::sort(keys.begin(), keys.end(), [&](const auto& a, const auto& b) {
      return a.first != b.first ? a.first < b.first
                                : std::pair(centres[a.second], Source.Levels[a.second]) <
                                      std::pair(centres[b.second], Source.Levels[b.second]);
    });
    std::vector<PointId> order(keys.size());
    std::transform(keys.begin(), keys.end(), order.begin(),
                   [](const auto& key) { return key.second; });
    return order;
  }

  void Take(Index cell) {
    const PointId* const first = &Source.Corners[Source.Offsets[cell]];
    const PointId* const end = first + (Source.Offsets[cell + 1] - Source.Offsets[cell]);
    const CellShape shape = Source.Shapes[cell];
    const Vector3 centre = Source.CellWidth > 0 ? Source.CentreOf(cell) : Vector3();
    if (shape != CellShape::Polygon && shape != CellShape::Polyhedron)
      return Add(cell, centre, shape, first, end - first);
    const PointId middle = AddMeanOf(Source.CornersOf(cell), Source);
    const auto addFan = [&](const PointId* ring, Index count, CellShape simplex, PointId hub) {
      for (Index i = 0; i < count; ++i)
        Add(cell, centre, simplex, std::array{ring[i], ring[(i + 1) % count], hub, middle}.data(),
            simplex == CellShape::Tetra ? 4 : 3);
    };
    if (shape == CellShape::Polygon)
      return addFan(first, end - first, CellShape::Triangle, middle);
    for (const PointId* face = first; face < end; face += 1 + *face)
      if (*face == 3)
        Add(cell, centre, CellShape::Tetra, std::array{face[1], face[2], face[3], middle}.data(),
            4);
      else if (*face > 3)
        addFan(face + 1, *face, CellShape::Tetra, AddMeanOf({face + 1, face + 1 + *face}, Source));
  }

  void Add(Index parent, const Vector3& centre, CellShape shape, const PointId* corners,
           Index count) {
    Bounds3 box{Source.Points[corners[0]], Source.Points[corners[0]]};
    for (Index i = 1; i < count; ++i)
      for (int a = 0; a < 3; ++a) {
        box[0][a] = std::min(box[0][a], Source.Points[corners[i]][a]);
        box[1][a] = std::max(box[1][a], Source.Points[corners[i]][a]);
      }
    box = Layout.ReachOf(box);
    const std::size_t slot = Cells.size() % MeshBlock::Fan;
    MeshBlock::Node& node = NodeFor(0, Cells.size());
    // A point is rounded in the same way, so it stays within.
    for (int a = 0; a < 3; ++a) {
      node.Lo[a][slot] = static_cast<float>(box[0][a] - Origin[a]);
      node.Hi[a][slot] = static_cast<float>(box[1][a] - Origin[a]);
    }
    Cells.push_back({static_cast<PointId>(Corners.size()), shape, Source.Levels[parent]});
    Corners.insert(Corners.end(), corners, corners + count);
    if (Source.CellWidth == 0)
      return;
    const auto values = Source.CellValues.begin() + parent * Source.CellWidth;
    CellValues.insert(CellValues.end(), values, values + Source.CellWidth);
    Centres.push_back(centre);
  }

  MeshBlock::Node& NodeFor(std::size_t tier, std::size_t child) {
    Tiers.resize(std::max(Tiers.size(), tier + 1));
    if (child % MeshBlock::Fan == 0) {
      MeshBlock::Node& empty = Tiers[tier].emplace_back();
      for (int a = 0; a < 3; ++a) {
        empty.Lo[a].fill(INFINITY);
        empty.Hi[a].fill(-INFINITY);
      }
    }
    return Tiers[tier].back();
  }

  void AddTier() {
    const std::size_t tier = Tiers.size();
    for (std::size_t child = 0; child < Tiers[tier - 1].size(); ++child) {
      MeshBlock::Node& node = NodeFor(tier, child);
      const MeshBlock::Node& below = Tiers[tier - 1][child];
      for (int a = 0; a < 3; ++a) {
        node.Lo[a][child % MeshBlock::Fan] =
            *std::min_element(below.Lo[a].begin(), below.Lo[a].end());
        node.Hi[a][child % MeshBlock::Fan] =
            *std::max_element(below.Hi[a].begin(), below.Hi[a].end());
      }
    }
  }
};

template <typename Value>
std::uint64_t HashOfValues(const std::vector<Value>& values) {
  return XXH3_64bits(values.data(), values.size() * sizeof(Value));
}

} // namespace

void MeshBlock::Build(CellSet cells, const MeshLayout& layout,
                      const std::function<std::byte*(std::size_t)>& allocate) {
  const BlockDraft draft(cells, layout);
  MeshBlock block{};
  block.Count = static_cast<Index>(draft.Cells.size());
  block.PointWidth = cells.PointWidth;
  block.CellWidth = cells.CellWidth;
  if (const auto [least, most] = std::minmax_element(cells.Levels.begin(), cells.Levels.end());
      block.Count > 0)
    std::tie(block.LowestLevel, block.HighestLevel) = std::pair(*least, *most);
  block.MeshHash = HashOfValues(cells.Points) + 3 * HashOfValues(draft.Corners);
  block.Origin = draft.Origin;
  block.Depth = static_cast<int>(draft.Tiers.size());
  // First to count the bytes, and then to fill them.
  const auto lay = [&](std::byte* memory) {
    std::size_t size = sizeof block;
    const auto put = [&](const auto& values, auto*& place) {
      const std::size_t bytes = values.size() * sizeof values[0];
      if (memory && bytes > 0)
        place = static_cast<std::remove_reference_t<decltype(place)>>(
            std::memcpy(memory + size, values.data(), bytes));
      size += (bytes + 7) / 8 * 8;
    };
    put(draft.Cells, block.Cells);
    put(draft.Corners, block.Corners);
    put(cells.Points, block.Points);
    put(cells.PointValues, block.PointValues);
    put(draft.CellValues, block.CellValues);
    put(draft.Centres, block.Centres);
    for (int tier = 0; tier < block.Depth; ++tier)
      put(draft.Tiers[tier], block.Tiers[tier]);
    return size;
  };
  std::byte* const memory = allocate(lay(nullptr));
  lay(memory);
  new (memory) MeshBlock(block);
}

} // namespace sluice
