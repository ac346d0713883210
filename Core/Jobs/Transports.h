#pragma once

#include "Core/Advection/Evaluators/FluxGrid.h"
#include "Core/Catalog/Field.h"

namespace sluice {

/// Computes the components of a FluxGrid's blocks from a model's velocities. Its outputs must be
/// all the components of one block, of the inputs' type.
class Transports : public Derivation {
public:
  /// The numbers of the inputs: the first two are u and v, on the faces or the corners of the
  /// cells. The others are 0 if there is no such input.
  struct Sources {
    /// Is invalid on land.
    std::size_t Sea = 0;
    /// Both on the faces between levels.
    std::size_t Heights = 0;
    std::size_t W = 0;
    /// This and all after it are put out as they are, after the components of the FluxGrid.
    std::size_t FirstCopy = 0;
  };

  Box InputBox(std::size_t input, const Box& box) const override;
  void Compute(const Box& box, Index step, const std::vector<View>& inputs,
               const std::vector<View>& outputs) const override;

  std::shared_ptr<const FluxGrid> Grid;
  Sources From;
  /// The cells of the inputs' grid.
  Box Stored;
  /// u and v lie on the corners, as on a B-grid.
  bool OnCorners = false;
  /// Per axis and side: the files have no velocity on the outer faces.
  std::array<std::array<bool, 2>, 2> LacksRim{};
  /// From the inputs to m/s, and from W to units of z per second.
  Vector3 Factors{};
  /// W is a volume per time already, in metres.
  bool WIsTransport = false;
  /// With no W: what crosses the levels is what the faces leave over.
  bool ByContinuity = false;
  /// With no `Heights`, the faces around the levels.
  std::vector<double> LevelFaces;
};

} // namespace sluice
