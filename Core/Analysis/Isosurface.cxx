#include "Core/Analysis/Isosurface.h"

#include "Core/Analysis/ClassifyRow.h"
#include "Core/Base/Error.h"
#include "Core/Parallel/Threads.h"

#include <limits>
#include <numeric>

namespace sluice {
namespace {

using Word = std::uint64_t;

template <typename Visit>
void ForEachBit(Word bits, Visit visit) {
  for (; bits != 0; bits &= bits - 1)
    visit(__builtin_ctzll(bits));
}

/// The builtin is a call to a library unless the build assumes a CPU type.
int CountBits(Word bits) {
  bits -= bits >> 1 & 0x5555'5555'5555'5555;
  bits = (bits & 0x3333'3333'3333'3333) + (bits >> 2 & 0x3333'3333'3333'3333);
  return static_cast<int>(((bits + (bits >> 4)) & 0x0F0F'0F0F'0F0F'0F0F) * 0x0101'0101'0101'0101 >>
                          56);
}

/// Each edge of a hexahedron: its axis, and the corner at its lower end.
constexpr std::array<std::array<int, 4>, 12> CubeEdges{{{0, 0, 0, 0},
                                                        {1, 1, 0, 0},
                                                        {0, 0, 1, 0},
                                                        {1, 0, 0, 0},
                                                        {0, 0, 0, 1},
                                                        {1, 1, 0, 1},
                                                        {0, 0, 1, 1},
                                                        {1, 0, 0, 1},
                                                        {2, 0, 0, 0},
                                                        {2, 1, 0, 0},
                                                        {2, 0, 1, 0},
                                                        {2, 1, 1, 0}}};

/// It works along axes i, j, k, which are x, y, z but with a flat one last. A row runs along i.
class Marcher {
public:
  Marcher(const ScalarPiece& piece, double level, const CaseTable& cases, int threads)
      : Scalars(piece), Level(level), Cases(cases), Threads(threads), Solid(piece.Dimensions == 3) {
    std::stable_partition(Axes.begin(), Axes.end(),
                          [&](int axis) { return piece.Extent.Size(axis) > 1; });
    for (int axis = 0; axis < 3; ++axis)
      Shape[axis] = piece.Own.Size(Axes[axis]);
    // One word more, so that each has a next one to shift from.
    Words = CeilDiv(Shape[0], 64) + 1;
    Rows = Shape[1] * Shape[2];
    for (std::vector<Word>* bits : {&Above, &Valid, &Cut})
      bits->resize(Rows * Words);
    Edges.resize(3 * Rows * Words);
    FirstPoint.resize(3 * Rows * Words);
    PointsBefore.resize(Rows + 1);
    CornersBefore.resize(Rows + 1);
    for (std::size_t number = 0; number < cases.size(); ++number)
      Lengths[number] = static_cast<int>(std::find(cases[number].begin(), cases[number].end(), -1) -
                                         cases[number].begin());
  }

  void Run(bool withCells, Isosurface& surface) {
    ForEachOwnRow(&Marcher::Classify);
    ForEachOwnRow(&Marcher::FindCutCells);
    ForEachOwnRow(&Marcher::FindCutEdges);
    std::partial_sum(PointsBefore.begin(), PointsBefore.end(), PointsBefore.begin());
    std::partial_sum(CornersBefore.begin(), CornersBefore.end(), CornersBefore.begin());
    if (PointsBefore.back() > std::numeric_limits<std::int32_t>::max())
      throw BudgetError("One rank's isosurface has ", PointsBefore.back(),
                        " points, which is too many. Use more ranks, or a Stride.");
    surface.Points.resize(PointsBefore.back());
    surface.Corners.resize(CornersBefore.back());
    surface.Cells.resize(withCells ? CornersBefore.back() / Scalars.Dimensions : 0);
    Result = &surface;
    ForEachOwnRow(&Marcher::PutPoints);
    ForEachOwnRow(&Marcher::PutCells);
  }

private:
  void ForEachOwnRow(void (Marcher::*work)(Index)) {
    ParallelForEach(Threads, Rows,
                    [&](std::size_t row) { (this->*work)(static_cast<Index>(row)); });
  }

  Index3 PointAt(Index i, Index row) const {
    Index3 point = Scalars.Own.Lo;
    point[Axes[0]] += i;
    point[Axes[1]] += row % Shape[1];
    point[Axes[2]] += row / Shape[1];
    return point;
  }

  double ValueAt(Index place) const {
    return Scalars.Type == Precision::Single ? static_cast<const float*>(Scalars.Values)[place]
                                             : static_cast<const double*>(Scalars.Values)[place];
  }

  /// The row `dj` and `dk` on.
  Index Beside(Index row, int dj, int dk) const { return row + dj + dk * Shape[1]; }
  /// The bits of the points one further along i.
  static Word Onward(const Word* bits) { return bits[0] >> 1 | bits[1] << 63; }

  void Classify(Index row) {
    const Index first = Scalars.Extent.PlaceOf(PointAt(0, row));
    Word* valid = &Valid[row * Words];
    ClassifyRow(static_cast<const std::byte*>(Scalars.Values) + first * SizeOf(Scalars.Type),
                Scalars.Type, Shape[0], Level, &Above[row * Words], valid);
    for (Index i = 0; Scalars.PointFlags && i < Shape[0]; ++i)
      if ((Scalars.PointFlags[first + i] & Scalars.PointMask) != 0)
        valid[i / 64] &= ~(Word{1} << i % 64);
  }

  /// The bits of each corner of the 64 cells of a word.
  std::array<Word, 8> CornerBits(Index row, Index word) const {
    std::array<Word, 8> corners{};
    for (int dk = 0; dk < (Solid ? 2 : 1); ++dk) {
      const Word* near = &Above[Beside(row, 0, dk) * Words + word];
      const Word* far = near + Words;
      corners[4 * dk] = *near;
      corners[4 * dk + 1] = Onward(near);
      corners[4 * dk + 2] = Onward(far);
      corners[4 * dk + 3] = *far;
    }
    return corners;
  }

  static std::size_t CaseOf(const std::array<Word, 8>& corners, int bit) {
    std::size_t number = 0;
    for (std::size_t corner = 0; corner < 8; ++corner)
      number |= (corners[corner] >> bit & 1) << corner;
    return number;
  }

  void FindCutCells(Index row) {
    if (row % Shape[1] + 1 == Shape[1] || (Solid && row / Shape[1] + 1 == Shape[2]))
      return;
    const Index firstCell = CellsOf(Scalars.Extent).PlaceOf(PointAt(0, row));
    Index length = 0;
    for (Index word = 0; word + 1 < Words; ++word) {
      const std::array<Word, 8> corners = CornerBits(row, word);
      Word cut = 0;
      for (int corner = 1; corner < (Solid ? 8 : 4); ++corner)
        cut |= corners[corner] ^ corners[0];
      for (int side = 0; side < (Solid ? 4 : 2); ++side) {
        const Word* valid = &Valid[Beside(row, side % 2, side / 2) * Words + word];
        cut &= *valid & Onward(valid);
      }
      ForEachBit(cut, [&](int bit) {
        if (Scalars.CellFlags &&
            (Scalars.CellFlags[firstCell + 64 * word + bit] & Scalars.CellMask) != 0)
          cut &= ~(Word{1} << bit);
        else
          length += Lengths[CaseOf(corners, bit)];
      });
      Cut[row * Words + word] = cut;
    }
    CornersBefore[row + 1] = length;
  }

  /// An edge gets a point if the level crosses it and a cut cell has it.
  void FindCutEdges(Index row) {
    const bool south = row % Shape[1] > 0;
    const bool below = row >= Shape[1];
    std::int32_t count = 0;
    std::array<Word, 2> carry{};
    for (Index word = 0; word + 1 < Words; ++word) {
      const Index at = row * Words + word;
      const auto cells = [&](int dj, int dk) {
        return (dj == 0 || south) && (dk == 0 || below) ? Cut[Beside(row, -dj, -dk) * Words + word]
                                                        : 0;
      };
      const std::array<Word, 2> beside{cells(0, 0) | cells(0, 1), cells(0, 0) | cells(1, 0)};
      std::array<Word, 3> edges{(beside[0] | cells(1, 0) | cells(1, 1)) &
                                (Above[at] ^ Onward(&Above[at]))};
      for (int axis = 1; axis < Scalars.Dimensions; ++axis) {
        const Word used = beside[axis - 1] | beside[axis - 1] << 1 | carry[axis - 1];
        carry[axis - 1] = beside[axis - 1] >> 63;
        const Index next = Beside(row, axis == 1, axis == 2);
        edges[axis] =
            used != 0 && next < Rows ? used & (Above[at] ^ Above[next * Words + word]) : 0;
      }
      for (int axis = 0; axis < 3; ++axis) {
        Edges[3 * at + axis] = edges[axis];
        FirstPoint[3 * at + axis] = count;
        count += CountBits(edges[axis]);
      }
    }
    PointsBefore[row + 1] = count;
  }

  void PutPoints(Index row) {
    Crossing* next = Result->Points.data() + PointsBefore[row];
    const Index3 start = PointAt(0, row);
    const Index first = Scalars.Extent.PlaceOf(start);
    const Index3 strides = Scalars.Extent.Strides();
    for (Index word = 0; word + 1 < Words; ++word)
      for (int axis = 0; axis < 3; ++axis)
        ForEachBit(Edges[3 * (row * Words + word) + axis], [&](int bit) {
          const Index i = 64 * word + bit;
          const double low = ValueAt(first + i);
          const double high = ValueAt(first + i + strides[Axes[axis]]);
          for (int each = 0; each < 3; ++each)
            next->From[each] = static_cast<std::int32_t>(start[each] + (each == Axes[0] ? i : 0));
          next->Axis = Axes[axis];
          next++->Fraction = (Level - low) / (high - low);
        });
  }

  void PutCells(Index row) {
    Index next = CornersBefore[row];
    if (next == CornersBefore[row + 1])
      return;
    const Index firstCell = CellsOf(Scalars.Extent).PlaceOf(PointAt(0, row));
    for (Index word = 0; word + 1 < Words; ++word) {
      if (Cut[row * Words + word] == 0)
        continue;
      const std::array<Word, 8> corners = CornerBits(row, word);
      ForEachBit(Cut[row * Words + word], [&](int bit) {
        const std::size_t number = CaseOf(corners, bit);
        for (int corner = 0; corner < Lengths[number]; ++corner, ++next) {
          const auto& [axis, di, dj, dk] = CubeEdges[Cases[number][corner]];
          const Index i = 64 * word + bit + di;
          const Index edgeRow = Beside(row, dj, dk);
          const Index at = 3 * (edgeRow * Words + (i >> 6)) + axis;
          Result->Corners[next] =
              static_cast<std::int32_t>(PointsBefore[edgeRow] + FirstPoint[at] +
                                        CountBits(Edges[at] & ((Word{1} << (i & 63)) - 1)));
          if (!Result->Cells.empty())
            Result->Cells[next / Scalars.Dimensions] = firstCell + 64 * word + bit;
        }
      });
    }
  }

  const ScalarPiece& Scalars;
  const double Level;
  const CaseTable& Cases;
  const int Threads;
  const bool Solid;
  std::array<int, 3> Axes{0, 1, 2};
  Index3 Shape{};
  Index Words = 0;
  Index Rows = 0;
  std::array<int, 256> Lengths{};
  /// Per row and word: of points, and of the cells that start at them.
  std::vector<Word> Above;
  std::vector<Word> Valid;
  std::vector<Word> Cut;
  /// Per row, word and axis: the edges that get a point, and the number of the first in its row.
  std::vector<Word> Edges;
  std::vector<std::int32_t> FirstPoint;
  std::vector<Index> PointsBefore;
  std::vector<Index> CornersBefore;
  Isosurface* Result = nullptr;
};

} // namespace

void FindIsosurface(const ScalarPiece& piece, double level, const CaseTable& cases, bool withCells,
                    int threads, Isosurface& surface) {
  if (piece.Own.Dimensions() == piece.Dimensions)
    Marcher(piece, level, cases, threads).Run(withCells, surface);
  else
    surface = {};
}

} // namespace sluice
