#include "Core/Catalog/CellThicknesses.h"

namespace sluice {

Box CellThicknesses::InputBox(std::size_t, const Box& box) const {
  Box columns = ColumnsOf(box);
  columns.Hi[2] = static_cast<Index>(Levels.size());
  return columns;
}

void CellThicknesses::Compute(const Box& box, Index, const std::vector<View>& inputs,
                              const std::vector<View>& outputs) const {
  const Index count = ColumnsOf(box).Count();
  const auto levels = static_cast<Index>(Levels.size());
  const auto valuesOf = [&](std::size_t input) {
    return reinterpret_cast<const double*>(inputs[input].Data);
  };
  const double* rest = valuesOf(0);
  const double* now = valuesOf(Swells ? 1 : 0);
  std::vector<double> faces(count * (levels + 1), LevelFaces.back());
  std::vector<double> points(count * (levels + 1), NAN);
  for (Index k = levels; k-- > 0;) {
    const double whole = LevelFaces[k + 1] - LevelFaces[k];
    const double share = Centred ? 0.5 : (LevelFaces[k + 1] - Levels[k]) / whole;
    for (Index at = k * count; at < (k + 1) * count; ++at) {
      const double thickness = rest[at] > 0 ? rest[at] : whole;
      faces[at] = faces[at + count] - thickness;
      const double depth = HasDepths ? valuesOf(inputs.size() - 1)[at] : NAN;
      points[at] = depth > 0 ? -depth : faces[at + count] - share * thickness;
    }
  }
  std::vector<double> lifts(count);
  for (Index at = 0; Swells && at < levels * count; ++at) {
    const double swelling = now[at] > 0 && rest[at] > 0 ? now[at] - rest[at] : 0;
    double& lift = lifts[at % count];
    points[at] += lift + swelling / 2;
    faces[at + count] += lift += swelling;
  }
  Box all = ColumnsOf(box);
  all.Hi[2] = levels + 1;
  for (std::size_t output = 0; output < outputs.size(); ++output) {
    std::vector<double>& heights = output == Points ? points : faces;
    for (double& height : heights)
      height *= Scale;
    Copy(View::Dense(all, heights.data(), Precision::Double), outputs[output]);
  }
}

} // namespace sluice
