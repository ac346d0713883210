#pragma once

#include "Core/Advection/Integration/Kernels.h"
#include "Core/Advection/Integration/Particle.h"
#include "Core/Advection/Layers/LayeredMesh.h"
#include "Core/Advection/Layers/Walk.h"

namespace sluice {

/// Samples a LayeredMesh for one thread's lanes: it walks in two dimensions, and then searches the
/// column. Each stage walks from where the step started, so a wait for a block changes nothing.
class LayerSampler : public CellSampler {
public:
  LayerSampler(const IntegrationContext& context, Batch& batch);

  void Load(int lane, const Particle& particle);
  void Unload(int lane, ParticleState& particle) const;
  /// For the lanes whose step is accepted.
  void NoteMoves(Lanes lanes) { Moved |= lanes; }
  /// Those that wait through this step on a face that has fallen dry.
  Lanes Stranded() const { return Dry; }

  /// When faces fall dry or are flooded next: midway between two steps of the data.
  double TurnOfTide(int lane) const;

  /// Puts a lane into the triangle that has its place. False if none has.
  bool Start(int lane);
  /// For a lane that holds any block of its leg: finds a stage's triangle, and moves its probe
  /// there if a coast is in the way. A lane that `jumped` must not meet one. Gives the reason if it
  /// fails.
  std::optional<Reason> Locate(int lane, int stage, bool jumped);
  /// That of the triangle last found.
  Index PatchOf(int lane) const { return Spots[lane].Here.Triangle / Mesh.PatchSize; }
  /// Once it holds that patch's block: sets its sample. Gives the reason if there is none.
  std::optional<Reason> Sample(int lane, int stage, bool begun, bool jumped);

  double ValueOf(int lane, int component) const override;
  Curl CurlOf(int lane) const override;
  /// Calls `add` with the height and a component of each row of a lane's column; or for the
  /// component -1, with its ends.
  void ForEachRow(int lane, int component, const std::function<void(double, double)>& add) const;

private:
  /// Where a particle's step starts. Its `Home` has the triangle and the level.
  struct Spot {
    Vector3 Start{};
    /// The row and the fraction above it, in units of `PerRow`.
    Index Level = 0;
    WalkEnd Here{};
    /// The share of the leg's end in the last sample.
    double Blend = 0;
  };
  static constexpr Index PerRow = Index{1} << 32;

  template <typename Value>
  class Column;
  template <typename Value>
  std::optional<Reason> SampleAs(int lane, int stage, bool begun, bool jumped);
  /// Whether a particle at `z` may stay at the end of its column, at `end`.
  bool IsHeld(double z, double end, int stage, bool begun, bool jumped) const;
  bool IsLate(int lane) const;
  /// The patch at the end of the leg that is nearer when a lane's step starts, or at the other.
  const PatchView& ViewOf(int lane, bool nearer = true) const;
  bool IsWet(int lane, bool nearer = true) const;
  void SetWidths(int lane);
  /// East, north and up, from the numbers after z.
  Vector3 VectorOf(int lane, const std::array<double, 4>& values) const;
  /// Calls `use` with the Column of a lane that has these weights.
  template <typename Use>
  auto WithColumn(int lane, const Vector3& weights, Use use) const;

  const IntegrationContext& Trace;
  const LayeredMesh& Mesh;
  Batch& Numbers;
  std::array<Spot, LaneCount> Spots;
  Lanes Moved = 0;
  Lanes Dry = 0;
};

} // namespace sluice
