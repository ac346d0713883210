#pragma once

#include "Core/Advection/Integration/Kernels.h"
#include "Core/Advection/Meshes/MeshQueries.h"
#include "Core/Advection/Meshes/TetraBatch.h"

namespace sluice {

/// Samples a mesh of any cells for one thread's lanes. A lane keeps its cell while it stays in it,
/// and else searches its block's tree. So nothing needs to know which cells are neighbours, and no
/// broken cell can trap a particle.
///
/// A lane's `Home` has its cells at the two ends of the leg, whose meshes may differ, and its bin.
class MeshSampler : public CellSampler {
public:
  MeshSampler(const IntegrationContext& context, Batch& batch);

  /// For a lane that holds another block, or none, or has another particle.
  void Forget(int lane) { SetBin(lane, {}); }
  /// The lane must hold the bin's block.
  void EnterBin(int lane, Index bin);
  /// Where it was last sampled, which a particle takes with it.
  Vector3 LastPlaceOf(int lane) const { return TupleOf(Columns.LastPlace, lane); }
  void SetLastPlace(int lane, const Vector3& place) { SetTuple(Columns.LastPlace, lane, place); }
  /// Where a lane is sampled.
  Vector3 ProbeOf(int lane) const { return {Probes[0][lane], Probes[1][lane], Probes[2][lane]}; }
  struct Misses {
    /// They must enter another bin first.
    Lanes Elsewhere = 0;
    /// No cell has their place.
    Lanes Outside = 0;
  };
  /// Sets a stage's samples.
  Misses Sample(int stage, Lanes lanes);

  double ValueOf(int lane, int component) const override;
  Curl CurlOf(int lane) const override;

private:
  /// A lane at one end of its leg.
  struct End {
    Vector3 At;
    bool MayBeCovered;
    MeshCell Cell;
    /// At the cell's corners.
    std::array<Vector3, 8> Vectors;
  };
  struct Spot {
    bool IsOneMesh = true;
    std::array<End, 2> Ends;
  };

  static Vector3 TupleOf(const Batch::Column* columns, int lane) {
    return {columns[0][lane], columns[1][lane], columns[2][lane]};
  }
  static void SetTuple(Batch::Column* columns, int lane, const Vector3& tuple) {
    for (int a = 0; a < 3; ++a)
      columns[a][lane] = tuple[a];
  }
  Bounds3 BinOf(int lane) const {
    return {TupleOf(Columns.Bin[0], lane), TupleOf(Columns.Bin[1], lane)};
  }
  void SetBin(int lane, const Bounds3& box);
  /// Of the last sample, in the cell's own coordinates.
  Vector3 OwnPlaceOf(int lane, int end) const {
    return TupleOf(Columns.At[Spots[lane].IsOneMesh ? 0 : end], lane);
  }
  const MeshBlock& BlockOf(int lane, int end) const {
    return *reinterpret_cast<const MeshBlock*>(Numbers.Blocks[lane].Data[end]);
  }
  /// The end that has the cell and the place in it.
  const End& PlaceOf(int lane, int end) const {
    return Spots[lane].Ends[Spots[lane].IsOneMesh ? 0 : end];
  }
  double ShareOf(int lane, int end) const {
    return EndCount == 1 ? 1 : end == 0 ? 1 - Numbers.Blend[lane] : Numbers.Blend[lane];
  }
  bool SampleAt(int lane, int stage, const Vector3& point);
  bool Locate(int lane, int end, const Vector3& point);
  bool Search(int lane, int end, const Vector3& point);
  /// For an end whose cell is new.
  void Arrive(int lane, int end);
  void Gather(const MeshBlock& block, const MeshCell& cell, std::array<Vector3, 8>& vectors) const;
  Vector3 VectorAt(int lane, int end) const;

  const IntegrationContext& Trace;
  const MeshLayout& Layout;
  Batch& Numbers;
  const int EndCount;
  const bool HasAllAxes;
  /// The batch has them, but for an axis that is flat.
  std::array<const double*, 3> Probes{};
  std::array<std::array<double, LaneCount>, 3> Planes{};
  std::vector<Spot> Spots{LaneCount};
  const Kernels Run = Kernels::ForThisCpu();
  TetraBatch Columns{};
};

} // namespace sluice
