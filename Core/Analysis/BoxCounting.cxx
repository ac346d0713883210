#include "Core/Analysis/BoxCounting.h"

#include "Core/Base/Error.h"

#include <list>

namespace sluice {
namespace {

/// Is given the first cell of a row, and a byte for each that is not 0 if it is crossed.
using CrossingTaker = std::function<void(const Index3&, const std::vector<std::uint8_t>&)>;

/// Finds the cells with corners on both sides of `isovalue`, and no invalid one. `reach` is 0 along
/// flat axes and else 1. Rows with no such cell are left out.
void FindCrossings(const Box& cells, const Index3& reach, const std::vector<View>& sources,
                   double isovalue, const CrossingTaker& take) {
  enum Side : std::uint8_t { Below = 1, Above = 2, Invalid = 4 };
  Box plane{cells.Lo, cells.Hi + reach};
  const Index width = plane.Size(0);
  std::vector<double> values(width);
  const auto classify = [&](Index k, std::vector<std::uint8_t>& sides) {
    plane.Lo[2] = k;
    plane.Hi[2] = k + 1;
    sides.assign(plane.Count(), Invalid);
    for (const View& source : sources) {
      const Box box = Intersect(source.Extent, plane);
      ForEachRow(box, [&](const Index3& first) {
        source.ReadRow(first, box.Size(0), values.data());
        std::transform(values.data(), values.data() + box.Size(0), &sides[plane.PlaceOf(first)],
                       [isovalue](double value) {
                         return value < isovalue ? Below : value >= isovalue ? Above : Invalid;
                       });
      });
    }
  };
  std::array<std::vector<std::uint8_t>, 2> sides;
  std::vector<std::uint8_t> crossed(cells.Size(0));
  classify(cells.Lo[2], sides[1]);
  for (Index k = cells.Lo[2]; k < cells.Hi[2]; ++k) {
    sides[0].swap(sides[1]);
    classify(k + reach[2], sides[1]);
    for (Index j = 0; j < cells.Size(1); ++j) {
      const std::uint8_t* low = &sides[0][j * width];
      const std::uint8_t* high = &sides[1][j * width];
      const Index x = reach[0];
      const Index y = reach[1] * width;
      std::uint8_t* row = crossed.data();
      std::uint8_t any = 0;
      for (Index i = 0, count = cells.Size(0); i < count; ++i)
        any |= row[i] = (low[i] | low[i + x] | low[i + y] | low[i + x + y] | high[i] | high[i + x] |
                         high[i + y] | high[i + x + y]) == (Below | Above);
      if (any != 0)
        take({cells.Lo[0], cells.Lo[1] + j, k}, crossed);
    }
  }
}

/// A region cut into boxes. They are spread evenly, and so may be a little smaller than their
/// nominal size: a last row of slivers would bend the slope.
struct BoxGrid {
  Box Cells;
  Index3 Boxes;

  BoxGrid(const Box& cells, int doublings) : Cells(cells), Boxes(cells.Shape()) {
    for (Index& count : Boxes)
      count = CeilDiv(count, Index{1} << doublings);
  }
  Index BoxOf(int axis, Index cell) const {
    return (cell - Cells.Lo[axis]) * Boxes[axis] / Cells.Size(axis);
  }
};

/// A box that several patches may have crossed: its count's place, its size's, and its own.
using SharedBox = std::array<Index, 5>;

class BoxCounter {
public:
  BoxCounter(const Hierarchy& grid, const BoxCountSettings& settings)
      : Grid(grid), Regions{{}, settings.Regions} {
    for (int level = 0; level < grid.Levels(); ++level)
      Domains.push_back(CellsOf(grid.Whole(level)));
    const Box whole = grid.Whole(grid.Levels() - 1);
    if (whole.Dimensions() == 0)
      throw InputError("The grid has no cells to count.");
    for (int axis = 0; axis < 3; ++axis) {
      Reach[axis] = whole.Size(axis) > 1 ? 1 : 0;
      if (Regions.Size(axis) < 1 || Regions.Size(axis) > std::max<Index>(1, Domains[0].Size(axis)))
        throw InputError("The regions are ", Join(settings.Regions, " x "), ", and the cells ",
                         Join(Domains[0].Shape(), " x "),
                         ". Ask for one region or more along each axis, and no more than cells.");
    }
    for (const double isovalue : settings.Isovalues) {
      if (!std::isfinite(isovalue))
        throw InputError("An isovalue is ", isovalue, ". Make each a finite number.");
      ForEachIndex(Regions, [&](const Index3& region) {
        Results.push_back({isovalue, region, grid.Levels() - 1, {}});
      });
    }
  }

  /// Lowers the levels of the counts to those of the cells that are crossed.
  void Probe(int level, const Box& cells, const std::vector<View>& sources) {
    for (BoxCount& result : Results)
      if (const Box box = Intersect(cells, CellsIn(result.Region, level));
          level < result.Level && !box.Empty())
        FindCrossings(box, Reach, sources, result.Isovalue,
                      [&](const Index3&, const auto&) { result.Level = level; });
  }

  void Settle(const Communicator& ranks) {
    for (BoxCount& result : Results) {
      if (Grid.Levels() > 1)
        result.Level = static_cast<int>(ranks.Least(result.Level));
      const Box cells = CellsIn(result.Region, result.Level);
      // Fewer boxes along an axis are crossed by nearly anything.
      const auto fits = [&](int doublings, Index fewest) {
        const Index3 boxes = BoxGrid(cells, doublings).Boxes;
        return std::min({Reach[0] > 0 ? boxes[0] : fewest, Reach[1] > 0 ? boxes[1] : fewest,
                         Reach[2] > 0 ? boxes[2] : fewest}) >= fewest;
      };
      int sizes = fits(1, 2) ? 2 : 1;
      while (fits(sizes, 4))
        ++sizes;
      result.Counts.resize(sizes);
    }
  }

  void Count(int level, const Box& cells, const std::vector<View>& sources) {
    for (std::size_t place = 0; place < Results.size(); ++place) {
      const BoxCount& result = Results[place];
      Box box = Intersect(cells, CellsIn(result.Region, level));
      // The centres of fine cells reach a little past those of coarse ones.
      for (int axis = 0; axis < 3 && level > result.Level; ++axis) {
        const Index scale = Grid.Scale(result.Level, level);
        box.Lo[axis] = std::max(box.Lo[axis], Domains[result.Level].Lo[axis] * scale);
        box.Hi[axis] = std::min(box.Hi[axis], Domains[result.Level].Hi[axis] * scale);
      }
      if (level >= result.Level && !box.Empty())
        CountIn(place, level, box, sources);
    }
  }

  std::vector<BoxCount> Finish(const Communicator& ranks) {
    Letters letters;
    ranks.RunCollectively([&] {
      for (const SharedBox& box : Shared)
        letters[static_cast<int>((box[0] + box[1] + box[2] + 31 * box[3] + 997 * box[4]) %
                                 ranks.Size())]
            .append(reinterpret_cast<const char*>(&box), sizeof box);
    });
    letters = ranks.Route(std::move(letters));
    ranks.RunCollectively([&] {
      Shared.clear();
      for (const auto& [from, letter] : letters)
        for (std::size_t at = 0; at < letter.size(); at += sizeof(SharedBox))
          std::memcpy(&Shared.emplace_back(), &letter[at], sizeof(SharedBox));
      std::sort(Shared.begin(), Shared.end());
      Shared.erase(std::unique(Shared.begin(), Shared.end()), Shared.end());
    });
    for (const SharedBox& box : Shared)
      ++Results[box[0]].Counts[box[1]];
    std::vector<Index> all;
    for (const BoxCount& result : Results)
      all.insert(all.end(), result.Counts.begin(), result.Counts.end());
    ranks.SumEach(all);
    auto next = all.begin();
    for (BoxCount& result : Results) {
      for (Index& count : result.Counts)
        count = *next++;
      Fit(result);
    }
    return std::move(Results);
  }

private:
  /// The boxes of one size that some cells touch.
  struct Marks {
    BoxGrid Size;
    Box Touched;
    /// For each of the cells along x, its box's place in a row.
    std::vector<Index> Places;
    std::vector<std::uint8_t> Crossed;
  };

  /// Regions end where cells of the coarsest level do.
  Box CellsIn(const Index3& region, int level) const {
    Box box = Domains[level];
    for (int axis = 0; axis < 3; ++axis) {
      const auto start = [&](Index part) {
        return (Domains[0].Lo[axis] + Domains[0].Size(axis) * part / Regions.Size(axis)) *
               Grid.Scale(0, level);
      };
      box.Lo[axis] = region[axis] > 0 ? start(region[axis]) : box.Lo[axis];
      box.Hi[axis] = region[axis] + 1 < Regions.Size(axis) ? start(region[axis] + 1) : box.Hi[axis];
    }
    return box;
  }

  void CountIn(std::size_t place, int level, const Box& cells, const std::vector<View>& sources) {
    BoxCount& result = Results[place];
    const Index scale = Grid.Scale(result.Level, level);
    const Box region = CellsIn(result.Region, result.Level);
    const auto boxOf = [&](const BoxGrid& size, int axis, Index cell) {
      return size.BoxOf(axis, FloorDiv(cell, scale));
    };
    // Boxes of one cell need no marks, unless finer cells share them.
    const int first = scale == 1 ? 1 : 0;
    std::vector<Marks> sizes;
    for (int size = first; size < static_cast<int>(result.Counts.size()); ++size) {
      Marks& marks = sizes.emplace_back(Marks{BoxGrid(region, size)});
      for (int axis = 0; axis < 3; ++axis) {
        marks.Touched.Lo[axis] = boxOf(marks.Size, axis, cells.Lo[axis]);
        marks.Touched.Hi[axis] = boxOf(marks.Size, axis, cells.Hi[axis] - 1) + 1;
      }
      for (Index i = cells.Lo[0]; i < cells.Hi[0]; ++i)
        marks.Places.push_back(boxOf(marks.Size, 0, i) - marks.Touched.Lo[0]);
      marks.Crossed.resize(marks.Touched.Count());
    }
    std::vector<Index> hits;
    FindCrossings(cells, Reach, sources, result.Isovalue, [&](const Index3& at, const auto& row) {
      hits.clear();
      for (Index i = 0; i < cells.Size(0); ++i)
        if (row[i] != 0)
          hits.push_back(i);
      result.Counts[0] += scale == 1 ? static_cast<Index>(hits.size()) : 0;
      for (Marks& marks : sizes) {
        const Index start = marks.Touched.PlaceOf(
            {marks.Touched.Lo[0], boxOf(marks.Size, 1, at[1]), boxOf(marks.Size, 2, at[2])});
        for (const Index i : hits)
          marks.Crossed[start + marks.Places[i]] = 1;
      }
    });
    const Box limits = CellsIn(result.Region, level);
    for (Index size = first; size < static_cast<Index>(result.Counts.size()); ++size) {
      const Marks& marks = sizes[size - first];
      Box alone = marks.Touched;
      for (int axis = 0; axis < 3; ++axis) {
        alone.Lo[axis] += cells.Lo[axis] > limits.Lo[axis] ? 1 : 0;
        alone.Hi[axis] -= cells.Hi[axis] < limits.Hi[axis] ? 1 : 0;
      }
      ForEachIndex(marks.Touched, [&, at = Index{0}](const Index3& box) mutable {
        if (marks.Crossed[at++] == 0)
          return;
        if (alone.Holds(box))
          ++result.Counts[size];
        else
          Shared.push_back({static_cast<Index>(place), size, box[0], box[1], box[2]});
      });
    }
  }

  /// Least squares of the logarithms.
  void Fit(BoxCount& result) const {
    // Smaller counts depend more on where the boxes happen to lie than on the shape.
    constexpr Index fewest = 100;
    const Box cells = CellsIn(result.Region, result.Level);
    std::vector<std::array<double, 2>> points;
    for (const Index count : result.Counts) {
      if (count < (points.size() < 2 ? 1 : fewest))
        break;
      const Index3 boxes = BoxGrid(cells, static_cast<int>(points.size())).Boxes;
      points.push_back({(std::log(boxes[0]) + std::log(boxes[1]) + std::log(boxes[2])) /
                            static_cast<double>(Dot(Reach, Reach)),
                        std::log(count)});
    }
    if (points.size() < 2)
      return;
    std::array<double, 2> mean{};
    for (const auto& point : points)
      for (const int i : {0, 1})
        mean[i] += point[i] / static_cast<double>(points.size());
    double xx = 0;
    double xy = 0;
    double yy = 0;
    for (const auto& [x, y] : points) {
      xx += (x - mean[0]) * (x - mean[0]);
      xy += (x - mean[0]) * (y - mean[1]);
      yy += (y - mean[1]) * (y - mean[1]);
    }
    result.Dimension = xy / xx;
    result.RSquared = yy > 0 ? std::min(1.0, xy * xy / (xx * yy)) : 1;
  }

  const Hierarchy& Grid;
  const Box Regions;
  /// Per level, all its cells.
  std::vector<Box> Domains;
  Index3 Reach{};
  std::vector<BoxCount> Results;
  std::vector<SharedBox> Shared;
};

} // namespace

std::vector<BoxCount> CountBoxes(const Communicator& ranks, const Hierarchy& grid,
                                 const std::function<void(const CellVisitor&)>& cells,
                                 const BoxCountSettings& settings) {
  std::optional<BoxCounter> counter;
  ranks.RunCollectively([&] {
    counter.emplace(grid, settings);
    if (grid.Levels() > 1)
      cells([&](const auto&... each) { counter->Probe(each...); });
  });
  counter->Settle(ranks);
  ranks.RunCollectively([&] { cells([&](const auto&... each) { counter->Count(each...); }); });
  return counter->Finish(ranks);
}

std::vector<BoxCount> CountBoxes(const Communicator& ranks, const Hierarchy& grid,
                                 const std::vector<View>& mine, const BoxCountSettings& settings) {
  struct Leaf {
    int Level;
    Box Cells;
    std::vector<View> Sources;
  };
  std::vector<Leaf> leaves;
  std::list<std::vector<double>> memory;
  std::vector<LevelSamples> rims;
  ranks.RunCollectively([&] {
    for (std::size_t place = 0; place < grid.Patches().size(); ++place) {
      const Patch& patch = grid.Patches()[place];
      if (patch.Rank != ranks.Rank())
        continue;
      const Box whole = grid.Whole(patch.Level);
      for (const Box& box : grid.Leaves(place, true)) {
        Leaf& leaf = leaves.emplace_back(Leaf{patch.Level, box, {mine[patch.Number].Cut(box)}});
        for (const Box& rim : Subtract({box.Lo, Grow(box, 1, whole).Hi}, box)) {
          leaf.Sources.push_back(
              View::Dense(rim, memory.emplace_back(rim.Count()).data(), NumberType::Float64));
          rims.push_back({patch.Level, leaf.Sources.back()});
        }
      }
    }
  });
  FetchSamples(ranks, grid, mine, rims);
  const auto cells = [&](const CellVisitor& take) {
    for (const Leaf& leaf : leaves)
      take(leaf.Level, leaf.Cells, leaf.Sources);
  };
  return CountBoxes(ranks, grid, cells, settings);
}

} // namespace sluice
