#pragma once

#include "Core/Catalog/DataSet.h"

namespace sluice {

/// The derivatives of a vector or a scalar in true lengths, by differences that are of second order
/// inside the grid, and of first order at its rim and beside invalid values.
///
/// They are along east, north and up on the Earth; along R, the angle and z on a cylinder; and else
/// along x, y and z. Those along x and y are at a constant height or pressure, also where levels
/// slope.
class Derivatives : public Derivation {
public:
  enum Output {
    VorticityX,
    VorticityY,
    VorticityZ,
    Divergence,
    QCriterion,
    VorticityMagnitude,
    AlongX,
    AlongY,
    AlongZ
  };
  /// As formulas name them. `vorticity` is VorticityZ.
  static std::optional<Output> OutputNamed(const std::string& name);

  /// Of one field; or of a vector's three components, of which some may be null.
  Derivatives(const DataSet& data, const std::vector<const Field*>& of);

  Box InputBox(std::size_t input, const Box& box) const override;
  void Compute(const Box& box, Index step, const std::vector<View>& inputs,
               const std::vector<View>& outputs) const override;

  /// Whether there are levels whose z is a length.
  bool HasDepth() const { return Grid.Axes[2].Size() > 1 && PerZ[1] != 0; }
  bool HasThirdComponent() const { return Components[2] >= 0; }
  /// Those of an output; empty if they are not known.
  std::string UnitsOf(Output output) const;

private:
  template <typename Real>
  class Stencil;

  Geometry Grid;
  /// The numbers of the inputs, or -1: the components; x and y of the places; z.
  std::array<int, 3> Components{-1, -1, -1};
  std::array<int, 3> Places{-1, -1, -1};
  bool IsVector;
  bool OnEarth;
  /// The vector's first two components lie along the grid's lines, and those are not x and y.
  bool AlongGrid;
  /// What turns the components into m/s, and x and y into metres, where their units tell.
  Vector3 Factors{1, 1, 1};
  Vector3 Metres{1, 1, 1};
  /// What z is multiplied by; and again, or 0 if it is no length.
  std::array<double, 2> PerZ{};
  std::string InputUnits;
  bool InMetres;
};

} // namespace sluice
