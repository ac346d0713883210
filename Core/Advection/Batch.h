#pragma once

#include "Core/Advection/Space.h"
#include "Core/Advection/Tableau.h"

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

/// The numbers of the particles in flight, one array per quantity. Whole numbers are held as
/// doubles, so that all arrays have one vector width. Kernels work through the first `Count`
/// lanes rounded up, so they meet junk, which must never be used as an address.
struct alignas(64) Batch {
  using Column = double[LaneCount];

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
  Turn Turns[LaneCount][4];
  /// Where the polar map puts the stage, or the end of the step.
  Column PolarPoint[2];

  // The block that the lane holds: its range of cells, and its strides in bytes.
  Column BlockLo[3];
  Column BlockHi[3];
  Column BlockStride[3];
  std::int64_t RowBytes[LaneCount];
  std::int64_t LayerBytes[LaneCount];
  const std::byte* BlockData[LaneCount];
  const std::byte* LaterData[LaneCount];
  /// Of the cell's first corner in the block, in bytes.
  std::int64_t Offset[LaneCount];

  /// Per stage and lane, a block's first four components.
  double Samples[MostStages][LaneCount][4];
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
  /// From one point of a block to the next along x; 0 if x is flat.
  std::int64_t PointBytes;
  int Count;
};

} // namespace sluice
