#include "Core/Advection/Evaluators/FluxGrid.h"

namespace sluice {

FluxGrid::FluxGrid(ColumnMap chart, std::optional<ColumnMap> ground, bool mapFactor, Index levels)
    : Chart(std::move(chart)),
      Ground(std::move(ground)), Cells{Chart.Cells()[0], Chart.Cells()[1], levels},
      Columns(Tabulated("metric", [&] { return Measure(mapFactor ? Compass() : Chart); })) {}

std::vector<FluxGrid::Column> FluxGrid::Measure(const ColumnMap& metric) const {
  std::vector<Column> columns((Cells[0] + 1) * (Cells[1] + 1));
  ForEachIndex({{}, Chart.Cells()}, [&](const Index3& cell) {
    const auto columnAt = [&](Index i, Index j) -> Column& {
      return columns[cell[0] + i + (Cells[0] + 1) * (cell[1] + j)];
    };
    const auto areaOf = [](const std::array<Vector3, 2>& tangents) {
      return std::abs(Cross(tangents[0], tangents[1])[2]);
    };
    Column& column = columnAt(0, 0);
    const std::array<Vector3, 2> middle = metric.TangentsAt({cell, {0.5, 0.5, 0}});
    const std::array<Vector3, 2> drawn =
        &metric == &Chart ? middle : Chart.TangentsAt({cell, {0.5, 0.5, 0}});
    column.Area = areaOf(middle);
    for (const int a : {0, 1}) {
      std::array<double, 2> areas{};
      for (const int side : {0, 1}) {
        ColumnMap::Spot face{cell, {0.5, 0.5, 0}};
        face.Fraction[a] = side;
        const std::array<Vector3, 2> tangents = metric.TangentsAt(face);
        areas[side] = areaOf(tangents);
        // A cell with no place must not spoil the face of its neighbour.
        if (const double length = Norm(tangents[1 - a]); !std::isnan(length))
          columnAt(a == 0 ? side : 0, a == 1 ? side : 0).FaceLength[a] = length;
      }
      column.Widening[a] =
          static_cast<float>(std::clamp((areas[1] - areas[0]) / column.Area, -0.9, 0.9));
      const Vector3 tangent = Norm(middle[a]) * Unit(drawn[a]);
      column.Tangents[a] = {static_cast<float>(tangent[0]), static_cast<float>(tangent[1])};
    }
  });
  return columns;
}

Index3 FluxGrid::Wrapped(Index3 cell) const {
  for (const int a : {0, 1})
    if (const Index length = Period.Size(a); length > 0)
      cell[a] -= FloorDiv(cell[a] - Period.Lo[a], length) * length;
  return cell;
}

} // namespace sluice
