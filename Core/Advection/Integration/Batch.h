#pragma once

#include "Core/Advection/Evaluators/FlowDomain.h"
#include "Core/Advection/Integration/CellSampler.h"
#include "Core/Advection/Integration/Tableau.h"
#include "Core/Model/BlockSource.h"

#include <utility>

namespace sluice {

/// The particles that one thread has in flight: enough to hide the latency of a step, and few
/// enough to stay in the first-level cache.
constexpr int LaneCount = 64;

/// One bit per lane.
using Lanes = std::uint64_t;

constexpr Lanes Bit(int lane) {
  return Lanes{1} << lane;
}

template <typename Visit>
inline __attribute__((always_inline)) void ForEachLane(Lanes lanes, Visit visit) {
  for (; lanes != 0; lanes &= lanes - 1)
    visit(__builtin_ctzll(lanes));
}

inline void Assign(Lanes& lanes, int lane, bool value) {
  lanes = value ? lanes | Bit(lane) : lanes & ~Bit(lane);
}

struct FluxBatch;

/// The block that a lane holds, and its cell there.
struct Holding {
  Box Cells;
  /// In bytes; 0 along a flat axis.
  Index3 Strides;
  /// The values at each end of the leg; a streamline has only the first.
  std::array<const std::byte*, 2> Data;
  /// Of the cell's first corner, in bytes.
  Index Offset;

  /// `halo` are the layers of points that a block has before its first cell.
  void Take(const Block& block, const Index3& halo) {
    const View view = block.Component(0);
    Cells = CellsOf({view.Extent.Lo + halo, view.Extent.Hi});
    for (int a = 0; a < 3; ++a)
      Strides[a] = view.Extent.Size(a) > 1 ? view.Strides[a] : 0;
    const Index first = Dot(halo, Strides);
    Data = {view.Data + first, block.Later ? block.Later + first : nullptr};
  }

  Index OffsetOf(int corner) const {
    return Offset + Dot(Index3{corner & 1, corner >> 1 & 1, corner >> 2}, Strides);
  }
};

/// The numbers of the particles in flight, one array per quantity. Whole numbers are held as
/// doubles, so that all arrays have one vector width. Kernels work through the first `Count`
/// lanes rounded up, so they meet junk, which must never be used as an address.
struct alignas(64) Batch {
  /// With a cache line to spare: else one lane of all columns would fall into a few sets of the
  /// cache.
  using Column = double[LaneCount + 8];

  // As in Particle.
  Column Position[3];
  Column Time;
  Column Length;
  Column Steps;
  Column StepSize;
  Column LandingStep;
  /// 1 forward, -1 backward.
  Column Sign;
  Index3 Home[LaneCount];

  // On a pathline: the leg between two steps of the data that it is on, and the times of its ends.
  Index Leg[LaneCount];
  Column LegStart;
  Column LegEnd;
  /// No step reaches past this, if the particles drift.
  Column Horizon;
  /// When this step is to end.
  Column Arrival;
  /// The share of the leg that is past at the stage being sampled.
  Column Blend;

  // The stage being sampled: its wrapped position, its cell, and where in the cell it is.
  Column Probe[3];
  Column Cell[3];
  Column Fraction[3];
  // The faces of the cell, remembered from stage to stage. On a uniform axis, of the first cell.
  Column CellLo[3];
  Column CellHi[3];
  Column InverseWidth[3];

  /// Where the space turns vectors: how, at each of the cell's four columns.
  BasisTransform Transforms[LaneCount][4];
  /// Where the polar map puts the stage, or the end of the step.
  Column PolarPoint[2];

  Holding Blocks[LaneCount];
  /// The cell that `Corners` and the holding's offset are of; -1 along x if there is none.
  Column KnownCell[3];
  /// The vector at its corners: at each end of the leg, per component, x
  /// fastest. A particle stays in a cell for many stages, which then need no gathering.
  Column Corners[2][3][8];

  /// Per stage, the vector's components.
  Column Samples[MostStages][3];
  /// Per stage, the derivatives of x, y, z and time along the path.
  Column Slope[MostStages][4];
  /// Of the first sample, as stored.
  Column SquareSpeed;
  /// How much each axis counts in the measure of this step.
  Column Weight[3];
  /// The step's size in that measure, never negative.
  Column Step;

  // The step's outcome, before it is accepted.
  Column NextPosition[3];
  Column NextTime;
  Column NextLength;
  Column NextStepSize;

  // Last, so that all arrays are aligned.
  /// The lanes that take this step on the polar map.
  Lanes Polar;
  int Count;
  /// Null unless the domain has Fluxes.
  FluxBatch* Fluxes;
  /// Null unless it has a Mesh or Layers.
  const CellSampler* Mesh;

  /// For a batch that is all zero.
  void Prepare(const FlowDomain& domain) {
    std::fill_n(KnownCell[0], LaneCount, -1);
    for (int a = 0; a < 3; ++a)
      if (const std::vector<double>& points = domain.Axes[a].Points; !domain.Axes[a].IsFlat()) {
        std::fill_n(CellLo[a], LaneCount, points[0]);
        std::fill_n(CellHi[a], LaneCount, points[1]);
        std::fill_n(InverseWidth[a], LaneCount, 1 / (points[1] - points[0]));
      }
  }

  Index3 CellOf(int lane) const {
    const auto along = [&](int a) { return static_cast<Index>(Cell[a][lane]); };
    return {along(0), along(1), along(2)};
  }
  Vector3 PositionOf(int lane) const {
    return {Position[0][lane], Position[1][lane], Position[2][lane]};
  }
  Vector3 FractionsOf(int lane) const {
    return {Fraction[0][lane], Fraction[1][lane], Fraction[2][lane]};
  }
  /// Makes a lane's cell the known one. Its block must be held.
  void Know(int lane) {
    Blocks[lane].Offset = Dot(CellOf(lane) - Blocks[lane].Cells.Lo, Blocks[lane].Strides);
    for (int a = 0; a < 3; ++a)
      KnownCell[a][lane] = Cell[a][lane];
  }
};

} // namespace sluice
