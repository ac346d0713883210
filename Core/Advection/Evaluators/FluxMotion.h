#pragma once

#include "Core/Advection/Evaluators/FluxColumn.h"
#include "Core/Advection/Integration/Kernels.h"
#include "Core/Advection/Integration/Particle.h"

namespace sluice {

/// What a Batch has besides on a FluxGrid. There, particles move in the fractions of their cell,
/// `Home`, which they keep throughout a step: a step that would leave it ends on the face. The
/// first two slopes are those of the fractions, and so is the third unless the motion is `Upward`.
struct alignas(64) FluxBatch {
  using Column = Batch::Column;

  Column Inner[3];
  Column NextInner[3];

  // Of the cell, at each end of the leg.
  /// Per axis and side.
  Column Transport[2][3][2];
  Column Volume[2];
  /// Of the lower and the upper face, in the nine columns around it, x fastest.
  Column Heights[2][2][9];

  /// Per axis and side: 1 if a particle can pass the face, else 0.
  Column Open[3][2];
  Column Area;
  Column Widening[2];
  Column Tangents[2][2];
  /// The x and the y of its corners.
  Column Corners[2][4];

  /// Per axis: 0 while the particle is held still along it, else 1.
  Column Free[3];
  /// Per axis: how the first stage's slope changes across the cell.
  Column Strain[3];

  /// The lanes whose place is not bilinear between the corners.
  Lanes Curved;
  /// Those whose step ends above or below their level.
  Lanes OffLevel;
  /// Those whose step ends on a face, and on which: twice the axis, plus the side.
  Lanes Crossing;
  int Face[LaneCount];
};

/// Takes one thread's particles into the cells of a FluxGrid, and from cell to cell.
class FluxMotion {
public:
  FluxMotion(const IntegrationContext& context, Batch& batch);

  void Load(int lane, const Particle& particle);
  void Unload(int lane, Particle& particle) const;

  /// For a seed whose block is held: finds its level, or says why it cannot start.
  std::optional<Reason> FindLevel(int lane);
  /// Asks the processor for what Gather will read, so that the waits of many lanes overlap.
  void Prefetch(int lane) const;
  /// Reads the lane's cell. Gives the reason if the particle cannot go on in it.
  std::optional<Reason> Gather(int lane);

  /// For a lane whose step is accepted: gives it the cell that it is in now. Gives the reason if
  /// there is none.
  std::optional<Reason> Arrive(int lane, Particle& particle);

  /// The lanes for which that has anything to do.
  Lanes Unsettled() const { return Cells.Crossing | Cells.OffLevel | Stalled; }

  /// Moves a lane by so many metres east and north, at its height, and no further than half a cell.
  /// It is reflected at coasts.
  std::optional<Reason> Jump(int lane, const Vector3& metres);
  /// Puts a lane at a fraction of a level of its column.
  void Lift(int lane, Index level, double fraction);

  /// At the time of the step's first stage, which must be sampled.
  FluxColumn ColumnOf(int lane) const { return {Grid, Numbers, lane, Trace.Type}; }
  Vector3 InnerOf(int lane) const {
    return {Cells.Inner[0][lane], Cells.Inner[1][lane], Cells.Inner[2][lane]};
  }

private:
  template <typename Stored>
  void GatherValues(int lane, const std::array<int, 2>& ends);
  void GatherPlaces(int lane);
  /// At the lane's own time.
  FluxColumn ColumnNow(int lane) const;
  bool CanLeave(int side) const;
  void SetPlace(int lane, const ColumnMap::Spot& spot);
  std::optional<Reason> Cross(int lane, int axis, int side);
  bool Reenter(int lane, int axis, int side);
  std::optional<Reason> FollowHeight(int lane);

  const IntegrationContext& Trace;
  const FluxGrid& Grid;
  Batch& Numbers;
  const std::unique_ptr<FluxBatch> Memory = std::make_unique<FluxBatch>();
  FluxBatch& Cells = *Memory;
  /// The lanes whose last step went nowhere.
  Lanes Stalled = 0;
};

/// For the kernels: shortens a lane's step, which ends beyond an open face or off its level, to end
/// there. The flow is not continuous across either.
void CutAtFace(const IntegrationContext& context, Batch& batch, int lane);

} // namespace sluice
