#include "Core/Advection/Recording/Vorticity.h"

#include "Core/Advection/Evaluators/FluxColumn.h"
#include "Core/Advection/Recording/Corners.h"

namespace sluice {
namespace {

/// By differences of the vector at the cells' own points, since that of the fluxes has no shear
/// within a cell. The curl is taken along the cell's two directions, and then turned.
Curl CurlInCell(const FlowDomain& domain, const Batch& batch, int lane, Precision type) {
  const FluxGrid& grid = *domain.Fluxes;
  const FluxColumn column(grid, batch, lane, type);
  const Vector3 here = batch.FractionsOf(lane);
  const auto lengthsAt = [&](const Vector3& fraction) {
    const auto tangents = grid.Compass().TangentsAt({batch.Home[lane], fraction});
    return Vector3{Norm(tangents[0]), Norm(tangents[1]), 1};
  };
  // The covariant components, and the height in metres.
  const auto valuesAt = [&](const Vector3& fraction) {
    const Vector3 lengths = lengthsAt(fraction);
    std::array<double, 4> values{};
    for (int a = 0; a < domain.Components(); ++a)
      values[a] = column.Sample(grid.PointVector + a, column.Level, fraction) *
                  domain.Axes[a].Rate * domain.Axes[a].UnitLength * lengths[a];
    values[3] =
        grid.HasLevels() ? column.HeightAt(column.Level, fraction) * domain.Axes[2].UnitLength : 0;
    return values;
  };
  // gradient[a][c] is the change of a component along an axis: along x and y, at one height.
  std::array<std::array<double, 4>, 3> gradient{};
  for (int a = grid.HasLevels() ? 2 : 1; a >= 0; --a) {
    Vector3 step{};
    step[a] = 0.5;
    const auto before = valuesAt(here - step);
    const auto after = valuesAt(here + step);
    const double rise = after[3] - before[3];
    for (int c = 0; c < 3; ++c)
      gradient[a][c] = a < 2       ? after[c] - before[c] - rise * gradient[2][c]
                       : rise != 0 ? (after[c] - before[c]) / rise
                                   : 0;
  }
  const Vector3 lengths = lengthsAt(here);
  const FluxGrid::Column& cell = grid.ColumnAt(batch.Home[lane]);
  const Vector3 first = Unit({cell.Tangents[0][0], cell.Tangents[0][1], 0});
  const Vector3 second = Unit({cell.Tangents[1][0], cell.Tangents[1][1], 0});
  const Vector3 curl = (gradient[1][2] - gradient[2][1]) / lengths[1] * first +
                       (gradient[2][0] - gradient[0][2]) / lengths[0] * second +
                       Vector3{0, 0, (gradient[0][1] - gradient[1][0]) / (lengths[0] * lengths[1])};
  Vector3 velocity{};
  for (int a = 0; a < 3; ++a)
    velocity[a] = batch.Samples[0][a][lane] * domain.Axes[a].Rate * domain.Axes[a].UnitLength;
  return {velocity, std::copysign(1, Cross(first, second)[2]) * curl};
}

Curl CurlOfCorners(const IntegrationContext& context, const Batch& batch, int lane) {
  const FlowDomain& domain = context.Domain;
  const double latitude = domain.Geographic ? batch.Position[1][lane] * RadiansPerDegree : 0;
  std::array<std::optional<Corners>, 3> corners;
  for (int a = 0; a < 3; ++a)
    if (domain.Axes[a].Rate != 0)
      corners[a].emplace(batch, lane, context.Type, domain.Axes[a].Component,
                         context.Settings.Invalid);
  std::optional<std::array<Corners, 2>> factors;
  if (domain.Grid->TransformsVectors && corners[0] && corners[1])
    factors = TransformCorners(domain, batch, lane, *corners[0], *corners[1]);

  // The true velocity, and gradient[a][b], its a-th component's derivative along axis b.
  Vector3 velocity{};
  std::array<Vector3, 3> gradient{};
  std::array<Vector3, 3> indices = domain.Grid->IndexGradients(domain, batch, lane);
  for (int a = 0; a < 2 && domain.Grid->HasMapFactors(); ++a)
    indices[a] = (*factors)[a].Evaluate() * indices[a];
  if (domain.Heights) {
    const Corners heights(batch, lane, context.Type, domain.HeightComponent, InvalidRule::Stop);
    const double up = domain.Axes[2].UnitLength > 0 ? 1 / domain.Axes[2].UnitLength : 0;
    indices[2] =
        1 / heights.Evaluate(2) *
        (Vector3{0, 0, up} - heights.Evaluate(0) * indices[0] - heights.Evaluate(1) * indices[1]);
  }
  for (int a = 0; a < 3; ++a)
    if (const std::optional<Corners>& values = corners[a]) {
      const DomainAxis& axis = domain.Axes[a];
      const double toTrue =
          axis.Rate * axis.UnitLength * (a == 0 && !domain.Converges ? std::cos(latitude) : 1);
      velocity[a] = values->Evaluate() * toTrue;
      for (int b = 0; b < 3; ++b)
        gradient[a] = gradient[a] + values->Evaluate(b) * toTrue * indices[b];
    }
  // An angular rate holds a second factor of cos(latitude), which adds the same term again. Vectors
  // that are turned to one basis have none.
  double curvature = (domain.Grid->SearchedAxes > 0 ? 0
                      : domain.Converges            ? 1
                                                    : 2) *
                     velocity[0] * std::tan(latitude) / domain.Radius;
  // A map's own lines are curved as its factors change across them.
  for (int a = 0; a < 2 && domain.Grid->HasMapFactors(); ++a)
    curvature += (a == 0 ? 1 : -1) * velocity[a] * (*factors)[a].Evaluate(1 - a) *
                 indices[1 - a][1 - a] / (*factors)[a].Evaluate();
  curvature += domain.Grid->SpinOfBasis(domain, batch.PositionOf(lane), velocity);
  return {velocity,
          {gradient[2][1] - gradient[1][2], gradient[0][2] - gradient[2][0],
           gradient[1][0] - gradient[0][1] + curvature}};
}

} // namespace

Curl CurlAt(const IntegrationContext& context, const Batch& batch, int lane) {
  if (batch.Mesh)
    return batch.Mesh->CurlOf(lane);
  return context.Domain.Fluxes ? CurlInCell(context.Domain, batch, lane, context.Type)
                               : CurlOfCorners(context, batch, lane);
}

} // namespace sluice
