// ROMS's and CROCO's s-coordinates, where a file has their parameters and no formula_terms. The
// stretching functions are those of Song and Haidvogel (1994) and of Shchepetkin and McWilliams
// (2009), as ROMS numbers them in Vstretching.

#include "Core/Base/Error.h"
#include "Core/Catalog/Conventions/Conventions.h"
#include "Core/Formats/Dimensions.h"
#include "Core/Formats/Formats.h"

namespace sluice {
namespace {

/// ROMS has its parameters as variables, and CROCO as attributes.
std::optional<double> RomsParameter(const FileHeader& file, const char* name) {
  if (const Variable* scalar = file.Find(name);
      scalar && scalar->Shape.empty() && IsNumeric(scalar->Type))
    return ReadNumbers(file, *scalar, {}, {})[0];
  return file.Attrs.NumberOf(name);
}

/// NaN for a function that is not known.
double Stretched(double s, double function, double surface, double bottom) {
  if (function == 1 && surface != 0)
    return (1 - bottom) * std::sinh(surface * s) / std::sinh(surface) +
           bottom * (std::tanh(surface * (s + 0.5)) / std::tanh(surface / 2) - 1) / 2;
  if (function == 1 || (function == 2 && surface <= 0))
    return s;
  const double upper =
      surface > 0 ? (1 - std::cosh(surface * s)) / (std::cosh(surface) - 1) : -s * s;
  if (function == 2 && bottom > 0) {
    const double lower = std::sinh(bottom * (s + 1)) / std::sinh(bottom) - 1;
    return upper + s * s * (lower - upper);
  }
  if (function == 4 && bottom > 0)
    return std::expm1(bottom * upper) / -std::expm1(-bottom);
  return function == 2 || function == 4 ? upper : NAN;
}

void Invent(FileHeader& file, const std::string& name, const std::string& dimension,
            const std::vector<double>& values) {
  Variable& variable = file.Variables.emplace_back(Variable{name, {}, {}, NumberType::Float64});
  if (!dimension.empty()) {
    variable.Dimensions = {dimension};
    variable.Shape = {static_cast<Index>(values.size())};
  }
  variable.Values = values;
  variable.Stored.Invented = true;
}

} // namespace

void AddRomsFormula(FileHeader& file, const std::string& dimension, Index size) {
  const bool faces = EndsWith(dimension, "w");
  const Variable given = SetAxis(file, dimension, "Z");
  if (given.Attrs.Find("formula_terms"))
    return;
  const bool croco = Lower(file.Attrs.TextOf("VertCoordType")) == "new";
  const double transform = RomsParameter(file, "Vtransform").value_or(croco ? 2 : 1);
  const std::optional<double> surface = RomsParameter(file, "theta_s");
  const std::optional<double> bottom = RomsParameter(file, "theta_b");
  const auto listed = [&](const std::string& name) {
    const std::vector<double> values = file.Attrs.NumbersOf(name);
    return static_cast<Index>(values.size()) == size ? values : std::vector<double>();
  };

  std::string levels = given.Name;
  std::vector<double> s = given.Values;
  const auto isS = [](double value) { return value >= -1 && value <= 0; };
  if (s.empty() || !AllOf(s, isS)) {
    s = listed(faces ? "sc_w" : "sc_r");
    for (Index k = static_cast<Index>(s.size()); k < size; ++k)
      s.push_back((static_cast<double>(k) + (faces ? 0 : 0.5)) /
                      static_cast<double>(size - (faces ? 1 : 0)) -
                  1);
    Invent(file, levels = faces ? "sw_of_level" : "sr_of_level", dimension, s);
  }
  const std::string curve = faces ? "Cs_w" : file.Find("Cs_rho") ? "Cs_rho" : "Cs_r";
  std::vector<double> stretched = listed(curve);
  if (stretched.empty() && !faces)
    stretched = listed("Cs_rho");
  for (std::size_t k = stretched.size(); k < s.size() && surface && bottom; ++k)
    stretched.push_back(
        Stretched(s[k], RomsParameter(file, "Vstretching").value_or(transform == 2 ? 4 : 1),
                  *surface, *bottom));
  if (!file.Find(curve) && !stretched.empty() && !std::isnan(stretched[0]))
    Invent(file, curve, dimension, stretched);
  if (const std::optional<double> depth = file.Attrs.NumberOf("hc"); depth && !file.Find("hc"))
    Invent(file, "hc", "", {*depth});

  const bool traces = file.Find(curve) || file.Find("hc") || surface || file.Find("Vtransform");
  Attributes& attributes = file.Find(given.Name)->Attrs;
  attributes.Set("standard_name", Text("ocean_s_coordinate_g", transform == 2 ? 2 : 1));
  attributes.Set("formula_terms",
                 Text("s: ", levels, " C: ", curve, " eta: zeta depth: h depth_c: hc"));
  attributes.Set(AssumedAttribute, traces ? "some" : "all");
}

} // namespace sluice
