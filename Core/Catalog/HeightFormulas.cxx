#include "Core/Catalog/HeightFormulas.h"

namespace sluice {
namespace {

/// WRF's own value, in m/s².
constexpr double WrfGravity = 9.81;

// Each takes its formula's terms, in their order.

double LnPressure(double p0, double lev) {
  return p0 * std::exp(-lev);
}
double Sigma(double ps, double sigma, double ptop) {
  return ptop + sigma * (ps - ptop);
}
double HybridPressure(double ps, double a, double b, double p0, double ap) {
  return a * p0 + ap + b * ps;
}
double HybridHeight(double orog, double a, double b) {
  return a + b * orog;
}
double Sleve(double zsurf1, double zsurf2, double a, double b1, double b2, double ztop) {
  return a * ztop + b1 * zsurf1 + b2 * zsurf2;
}
double OceanSigma(double depth, double eta, double sigma) {
  return eta + sigma * (depth + eta);
}
double OceanS(double depth, double eta, double s, double a, double b, double depthC) {
  const double stretched = a == 0 ? s
                                  : (1 - b) * std::sinh(a * s) / std::sinh(a) +
                                        b * (std::tanh(a * (s + 0.5)) / std::tanh(a / 2) - 1) / 2;
  return eta * (1 + s) + depthC * s + (depth - depthC) * stretched;
}
double OceanG1(double depth, double eta, double s, double stretched, double depthC) {
  const double still = depthC * s + (depth - depthC) * stretched;
  return still + eta * (1 + still / depth);
}
double OceanG2(double depth, double eta, double s, double stretched, double depthC) {
  return eta + (eta + depth) * (depthC * s + depth * stretched) / (depthC + depth);
}
/// Since CF 1.9, the term that does not apply to a level is invalid there. Before, `nsigma` told.
double OceanSigmaZ(double depth, double eta, double sigma, double depthC, double nsigma,
                   double zlev, double k) {
  const bool follows = std::isnan(zlev) || (k <= nsigma && !std::isnan(sigma));
  return follows ? eta + sigma * (std::min(depthC, depth) + eta) : zlev;
}
/// As CF writes it, this is a depth.
double OceanDoubleSigma(double depth, double sigma, double z1, double z2, double a, double href,
                        double kC, double k) {
  const double between =
      (z1 + z2) / 2 +
      (z1 == z2 ? 0 : (z1 - z2) / 2 * std::tanh(2 * a / (z1 - z2) * (depth - href)));
  return -(k <= kC ? sigma * between : between + (sigma - 1) * (depth - between));
}
double Geopotential(double ph, double phb) {
  return (ph + phb) / WrfGravity;
}

double First(double first) {
  return first;
}
double Second(double, double second) {
  return second;
}
double Negated(double first) {
  return -first;
}
double Sum(double first, double second) {
  return first + second;
}

template <typename... Terms>
constexpr auto TermsOf(double (*)(Terms...)) {
  return std::index_sequence_for<Terms...>();
}

template <auto Formula, std::size_t... Term>
void Evaluate(const TermRuns terms, Index count, double* __restrict result,
              std::index_sequence<Term...>) {
  for (Index i = 0; i < count; ++i)
    result[i] = Formula(terms[Term][i]...);
}

template <auto Formula>
void Run(const TermRuns& terms, Index count, double* result) {
  Evaluate<Formula>(terms, count, result, TermsOf(Formula));
}

/// A name stands before any that it starts with.
const std::array<HeightFormula, 12> HeightFormulas{{
    {"atmosphere_ln_pressure_coordinate", "p0 lev", true, Run<LnPressure>, nullptr, nullptr},
    {"atmosphere_sigma_coordinate", "ps sigma ptop", true, Run<Sigma>, Run<First>, nullptr},
    {"atmosphere_hybrid_sigma_pressure_coordinate", "ps a b p0 ap", true, Run<HybridPressure>,
     Run<First>, nullptr},
    {"atmosphere_hybrid_height_coordinate", "orog a b", false, Run<HybridHeight>, Run<First>,
     nullptr},
    {"atmosphere_sleve_coordinate", "zsurf1 zsurf2 a b1 b2 ztop", false, Run<Sleve>, Run<Sum>,
     nullptr},
    {"atmosphere_geopotential", "ph phb", false, Run<Geopotential>, nullptr, nullptr},
    {"ocean_sigma_coordinate", "depth eta sigma", false, Run<OceanSigma>, Run<Negated>,
     Run<Second>},
    {"ocean_s_coordinate_g1", "depth eta s c depth_c", false, Run<OceanG1>, Run<Negated>,
     Run<Second>},
    {"ocean_s_coordinate_g2", "depth eta s c depth_c", false, Run<OceanG2>, Run<Negated>,
     Run<Second>},
    {"ocean_s_coordinate", "depth eta s a b depth_c", false, Run<OceanS>, Run<Negated>,
     Run<Second>},
    {"ocean_sigma_z_coordinate", "depth eta sigma depth_c nsigma zlev k", false, Run<OceanSigmaZ>,
     nullptr, Run<Second>},
    {"ocean_double_sigma_coordinate", "depth sigma z1 z2 a href k_c k", false,
     Run<OceanDoubleSigma>, Run<Negated>, nullptr},
}};

Box LayerOf(Box box, Index k) {
  box.Lo[2] = k;
  box.Hi[2] = k + 1;
  return box;
}

const double* LayerIn(const View& values, Index k) {
  return reinterpret_cast<const double*>(values.At(LayerOf(values.Extent, k).Lo));
}

} // namespace

const HeightFormula* FindHeightFormula(const std::string& standardName) {
  const auto found = FindIf(HeightFormulas, [&](const HeightFormula& formula) {
    return StartsWith(standardName, formula.StandardName);
  });
  return found == HeightFormulas.end() ? nullptr : &*found;
}

void FormulaHeights::Compute(const Box& box, Index, const std::vector<View>& inputs,
                             const std::vector<View>& outputs) const {
  const Index count = ColumnsOf(box).Count();
  std::vector<double> memory((Terms.size() + 1) * count);
  double* const heights = &memory[Terms.size() * count];
  TermRuns runs{};
  for (Index k = box.Lo[2]; k < box.Hi[2]; ++k) {
    for (std::size_t number = 0, input = 0; number < Terms.size(); ++number) {
      const Term& term = Terms[number];
      double* run = &memory[number * count];
      runs[number] = run;
      if (!term.ByLevel.empty()) {
        if (k == box.Lo[2] || term.ByLevel.size() > 1)
          std::fill_n(run, count, term.ByLevel[term.ByLevel.size() > 1 ? k : 0]);
        continue;
      }
      const bool flat = Inputs[input].Flat;
      const double* values = LayerIn(inputs[input++], flat ? 0 : k);
      for (Index i = 0; i < count && (k == box.Lo[2] || !flat); ++i)
        run[i] = std::isnan(values[i])
                     ? term.Invalid
                     : term.Factor * (term.Logarithm ? std::exp(values[i]) : values[i]);
    }
    Kernel(runs, count, heights);
    for (Index i = 0; i < count && Factor != 1; ++i)
      heights[i] *= Factor;
    Copy(View::Dense(LayerOf(box, k), heights, Precision::Double), outputs[0]);
  }
}

Box MidwayFaces::InputBox(std::size_t input, const Box& box) const {
  Box needed = ColumnsOf(box);
  if (input == 0) {
    needed.Lo[2] = std::clamp<Index>(box.Lo[2] - 1, 0, Levels - 2);
    needed.Hi[2] = std::clamp<Index>(box.Hi[2], 2, Levels);
  }
  return needed;
}

void MidwayFaces::Compute(const Box& box, Index, const std::vector<View>& inputs,
                          const std::vector<View>& outputs) const {
  std::vector<double> faces(ColumnsOf(box).Count());
  for (Index k = box.Lo[2]; k < box.Hi[2]; ++k) {
    const Index lower = std::clamp<Index>(k - 1, 0, Levels - 2);
    const double share = static_cast<double>(k - lower) - 0.5;
    const double* below = LayerIn(inputs[0], lower);
    const double* above = LayerIn(inputs[0], lower + 1);
    for (std::size_t i = 0; i < faces.size(); ++i)
      faces[i] = below[i] + share * (above[i] - below[i]);
    if (const std::size_t end = k == 0 ? Ends[0] : k == Levels ? Ends[1] : 0; end > 0)
      std::copy_n(LayerIn(inputs[end], 0), faces.size(), faces.begin());
    Copy(View::Dense(LayerOf(box, k), faces.data(), Precision::Double), outputs[0]);
  }
}

} // namespace sluice
