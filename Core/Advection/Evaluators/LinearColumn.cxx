#include "Core/Advection/Evaluators/LinearColumn.h"

namespace sluice {

bool LinearColumn::IsValid(Index level, bool inAll) const {
  const Index3 nearest{Fraction[0] < 0.5 ? 0 : 1, Fraction[1] < 0.5 ? 0 : 1, level};
  double sum = 0;
  for (int corner = 0; corner < (inAll ? 4 : 1); ++corner)
    for (int component = 0; component < Domain.Components(); ++component)
      sum += Now(component, inAll ? Index3{corner % 2, corner / 2, level} : nearest);
  return std::isfinite(sum);
}

std::optional<Reason> FindLevel(const IntegrationContext& context, Batch& batch, int lane,
                                int stage, bool begun) {
  const LinearColumn column(context, batch, lane);
  const TrueHeights& heights = *context.Domain.Heights;
  // Heights times this rise with the levels.
  const double way = heights.Descend ? -1 : 1;
  const double given = stage == 0 ? batch.Position[2][lane] : batch.Probe[2][lane];
  const double z = way * given;
  Index level = column.Level;
  double lower = way * column.HeightOf(level);
  double upper = way * column.HeightOf(level + 1);
  while ((z < lower || lower == upper) && level > 0)
    upper = std::exchange(lower, way * column.HeightOf(--level));
  while ((z > upper || lower == upper) && level + 2 < context.Domain.Shape[2])
    lower = std::exchange(upper, way * column.HeightOf(++level + 1));
  const double inside = std::clamp(z, lower, std::max(lower, upper));
  batch.Cell[2][lane] = static_cast<double>(level);
  batch.Fraction[2][lane] = upper > lower ? (inside - lower) / (upper - lower) : 0;
  if (!(upper >= lower) || std::isnan(z))
    return Reason::InvalidValue;
  if (stage == 0)
    SetWidth(batch, 2, lane, std::max(upper - lower, 1e-9 * std::abs(upper)));
  if (std::abs(z - inside) <= 1e-6 * std::abs(inside))
    return std::nullopt;
  const bool above = given > way * inside;
  const bool holds = begun ? (above && heights.AtSurface && context.Settling >= 0) ||
                                 (context.Window.Drift.MixesVertically() && stage > 0)
                           : std::isinf(z) || (above && heights.AtSurface && given <= 0);
  if (!holds)
    return begun ? context.LeavingVertically : Reason::OutOfDomain;
  if (stage == 0)
    batch.Position[2][lane] = batch.Probe[2][lane] = way * inside;
  return std::nullopt;
}

void SampleInshore(const IntegrationContext& context, Batch& batch, int lane, int stage) {
  const LinearColumn column(context, batch, lane);
  const FlowDomain& domain = context.Domain;
  if (!column.IsAtSea())
    return;
  Vector3 sum{};
  double total = 0;
  for (int corner = 0; corner < 8; ++corner) {
    const Index3 at{corner & 1, corner >> 1 & 1, corner >> 2};
    double weight = 1;
    Vector3 vector{};
    for (int a = 0; a < 3; ++a) {
      const double fraction = std::clamp(column.Fraction[a], 0.0, 1.0);
      weight *= at[a] == 0 ? 1 - fraction : fraction;
      vector[a] = a < domain.Components() ? column.Now(a, {at[0], at[1], column.Level + at[2]}) : 0;
    }
    if (domain.Grid->TransformsVectors)
      ApplyTransform(batch.Transforms[lane][corner % 4], vector[0], vector[1]);
    if (std::isfinite(Dot(vector, vector))) {
      sum = sum + weight * vector;
      total += weight;
    }
  }
  for (int component = 0; component < domain.Components(); ++component)
    batch.Samples[stage][component][lane] = sum[component] / total;
}

} // namespace sluice
