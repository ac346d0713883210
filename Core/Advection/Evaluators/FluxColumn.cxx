#include "Core/Advection/Evaluators/FluxColumn.h"

namespace sluice {

FluxColumn::State FluxColumn::StateOf(const Index3& at) const {
  if (at[2] < 0 || at[2] >= Grid.Cells[2])
    return State::Outside;
  return StateBy(At(FluxGrid::Volume, at, 0), At(FluxGrid::Volume, at, 1));
}

std::array<Index, 2> FluxColumn::WetLevels() const {
  if (Grid.Slopes)
    return {0, Grid.Cells[2]};
  std::array levels{Level, Level + 1};
  while (IsWet({0, 0, levels[0] - 1}))
    --levels[0];
  while (IsWet({0, 0, levels[1]}))
    ++levels[1];
  return levels;
}

double FluxColumn::Around(int component, Index level, const Vector3& fraction) const {
  return Between(component, level, {fraction[0] < 0.5 ? -1 : 1, fraction[1] < 0.5 ? -1 : 1, 0},
                 {std::abs(fraction[0] - 0.5), std::abs(fraction[1] - 0.5), 0});
}

double FluxColumn::FaceAt(Index level, const Vector3& fraction) const {
  // As in the kernels, the column itself stands in for a neighbour that has no height.
  const double own = Now(FluxGrid::Z, {0, 0, level});
  const Index3 toward{fraction[0] < 0.5 ? -1 : 1, fraction[1] < 0.5 ? -1 : 1, 0};
  const double x = std::abs(fraction[0] - 0.5);
  const double y = std::abs(fraction[1] - 0.5);
  const auto rise = [&](Index i, Index j) {
    const double difference = Now(FluxGrid::Z, {i, j, level}) - own;
    return std::isnan(difference) ? 0 : difference;
  };
  return !Grid.Slopes ? own
                      : own + x * (1 - y) * rise(toward[0], 0) + (1 - x) * y * rise(0, toward[1]) +
                            x * y * rise(toward[0], toward[1]);
}

double FluxColumn::HeightAt(Index level, const Vector3& fraction) const {
  const double lower = FaceAt(level, fraction);
  return lower + fraction[2] * (FaceAt(level + 1, fraction) - lower);
}

Index FluxColumn::Find(double z, const std::array<Index, 2>& levels, Vector3& fraction) const {
  Index level = std::clamp(Level, levels[0], levels[1] - 1);
  double lower = FaceAt(level, fraction);
  double upper = FaceAt(level + 1, fraction);
  while (z < lower && level > levels[0])
    upper = std::exchange(lower, FaceAt(--level, fraction));
  while (z > upper && level + 1 < levels[1])
    lower = std::exchange(upper, FaceAt(++level + 1, fraction));
  fraction[2] = (z - lower) / (upper - lower);
  return level;
}

double FluxColumn::Sample(int component, Index level, const Vector3& fraction) const {
  const double own = Around(component, level, fraction);
  if (Grid.PointHeights < 0)
    return own;
  const auto pointAt = [&](Index k) {
    return Grid.Slopes ? Around(Grid.PointHeights, k, fraction) : Now(Grid.PointHeights, {0, 0, k});
  };
  const double above = HeightAt(level, fraction) - pointAt(level);
  const Index other = level + (above < 0 ? -1 : 1);
  const double value = IsWet({0, 0, other}) ? Around(component, other, fraction) : NAN;
  return std::isnan(value) ? own : own + (value - own) * above / (pointAt(other) - pointAt(level));
}

} // namespace sluice
