#pragma once

#include "Core/Catalog/Field.h"

namespace sluice {

/// The heights in an ocean whose cells each have a thickness of their own, as NEMO's partial cells
/// at the floor have. At rest they hang from z = 0. As they swell and shrink, the floor stays.
///
/// The inputs, each in metres, are the thicknesses at rest; then, if `Swells`, those at the step,
/// invalid on land; then, if `HasDepths`, the depths of the points at rest.
class CellThicknesses : public Derivation {
public:
  /// The outputs.
  enum { Points, Faces };

  Box InputBox(std::size_t input, const Box& box) const override;
  void Compute(const Box& box, Index step, const std::vector<View>& inputs,
               const std::vector<View>& outputs) const override;

  /// The z of each level and of the faces around them, where the cells are whole; ascending.
  std::vector<double> Levels;
  std::vector<double> LevelFaces;
  /// `LevelFaces` are a guess, so a point is taken to be in the middle of its cell.
  bool Centred = false;
  bool Swells = false;
  bool HasDepths = false;
  double Scale = 1;
};

} // namespace sluice
