#pragma once

// The formulas of parametric vertical coordinates: those of Appendix D of the CF conventions, and
// WRF's geopotential.

#include "Core/Catalog/Field.h"

namespace sluice {

constexpr std::size_t MostTerms = 8;
/// The values of a formula's terms at a run of points.
using TermRuns = std::array<const double*, MostTerms>;

struct HeightFormula {
  /// Computes a run of heights, or of pressures.
  using Kernel = void (*)(const TermRuns& terms, Index count, double* result);

  const char* StandardName;
  /// With spaces between them. `k` is the number of the stored level, from 1.
  const char* Terms;
  bool Pressure;
  Kernel Level;
  /// The sea floor or the ground, and the sea surface; null if it does not tell them.
  Kernel Floor;
  Kernel Surface;
};

/// The formula of a standard name, which may go on with where the levels lie; or null.
const HeightFormula* FindHeightFormula(const std::string& standardName);

/// Computes one of a formula's kernels, times `Factor`.
class FormulaHeights : public Derivation {
public:
  struct Term {
    /// One value per level, or one for all; or none if the term is the next of the `Inputs`.
    std::vector<double> ByLevel;
    /// From the input's units to the formula's.
    double Factor = 1;
    /// What an invalid value counts as.
    double Invalid = NAN;
    bool Logarithm = false;
  };

  void Compute(const Box& box, Index step, const std::vector<View>& inputs,
               const std::vector<View>& outputs) const override;

  HeightFormula::Kernel Kernel = nullptr;
  std::vector<Term> Terms;
  double Factor = 1;
};

/// The faces around `Levels` levels, whose heights are the first input: each midway between two.
/// The outer ones are the further inputs where `Ends` says so, and else as far from their level as
/// the next face is.
class MidwayFaces : public Derivation {
public:
  Box InputBox(std::size_t input, const Box& box) const override;
  void Compute(const Box& box, Index step, const std::vector<View>& inputs,
               const std::vector<View>& outputs) const override;

  Index Levels = 0;
  /// The numbers of the inputs that are the first and the last face, or 0.
  std::array<std::size_t, 2> Ends{};
};

} // namespace sluice
