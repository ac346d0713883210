#include "Core/Analysis/CellsToPoints.h"

#include <cmath>

namespace sluice {

DataArray CellsToPoints(const Piece& grid, const DataArray& cells) {
  Index3 shape = CellsOf(grid.Extent).Shape();
  std::vector<double> values(cells.Tuples);
  cells.Component(0).ReadRow({}, cells.Tuples, values.data());
  const std::uint8_t* flags = grid.Flags(true);
  for (Index i = 0; flags && i < cells.Tuples; ++i)
    values[i] = (flags[i] & HiddenCell) != 0 ? NAN : values[i];
  for (int a = 0; a < 3; ++a) {
    const Box from{{}, shape};
    const Index count = std::exchange(shape[a], grid.Extent.Size(a));
    const auto placeOf = [&](Index point) {
      return grid.Axes[a].empty() ? static_cast<double>(point) : grid.Axes[a][point];
    };
    std::vector<double> next;
    next.reserve(Box{{}, shape}.Count());
    ForEachIndex({{}, shape}, [&](Index3 at) {
      const Index point = at[a];
      const Index cell = at[a] = std::clamp<Index>(point - 1, 0, std::max<Index>(0, count - 2));
      const double* pair = &values[from.PlaceOf(at)];
      const double share = count < 2 ? 0
                                     : (2 * placeOf(point) - placeOf(cell) - placeOf(cell + 1)) /
                                           (placeOf(cell + 2) - placeOf(cell));
      next.push_back(count < 2 ? pair[0] : pair[0] + share * (pair[from.Strides()[a]] - pair[0]));
    });
    values = std::move(next);
  }
  DataArray points = DataArray::New({cells.Name, false, NumberTypeOf(PrecisionFor(cells.Type))},
                                    grid.Extent.Count());
  Copy(View::Dense({{}, {points.Tuples, 1, 1}}, values.data(), Precision::Double),
       points.Component(0));
  return points;
}

} // namespace sluice
