#include "Core/Catalog/Nearby.h"

namespace sluice {
namespace {

/// Nothing if its points are neither the grid's nor between those.
std::optional<Field> BringToGrid(SeriesRef series, const ArrayGrid& grid) {
  std::array<Axis, 3> axes = series->Axes;
  const Axis& levels = grid.Axes[2];
  const bool flat = axes[2].Size() == 1;
  const FileVariable& part = series->First;
  // A file of the grid's metrics may only number its levels.
  if (!flat && DescribesGrid(*part.Source) && axes[2].Size() == levels.Size() && grid.Lead()) {
    axes[2] = levels;
    if (part.Axes[2]->Reversed != grid.Lead()->First.Axes[2]->Reversed)
      series = UpsideDown(*series);
  }
  axes[2] = flat ? levels : axes[2];
  std::optional<Shifts> shifts = ShiftsBetween(axes, grid.Axes);
  if (!shifts)
    return std::nullopt;
  for (int axis = 0; axis < 2; ++axis)
    if (const int offset = grid.HalfCells()[axis] - part.Source->HalfCells[axis];
        offset != 0 && shifts->front()[axis] == shifts->back()[axis])
      shifts = SpreadShifts(*shifts, axis, {std::min(0, offset), std::max(0, offset)});
  Field field{*series, series->Type};
  field.Stored.Of = std::move(series);
  field.Terms = *shifts;
  field.Flat = flat;
  return field;
}

/// From a variable that is stored on the faces along an axis, if its coordinates tell where those
/// are. One that it lacks lies as far from the centre as the one opposite.
std::vector<double> FacesOf(const Field& field, int axis, const DataSet& data) {
  const Axis& stored = field.Stored.Of->Axes[axis];
  const Axis& centres = data.Grid.Axes[axis];
  const AxisSubset& subset = data.Subsets[axis];
  const Index first = subset.First + OnFaces(field, axis).Terms[0][axis];
  if (!stored.Measured || stored.HasPointsOf(centres) || subset.Stride > 1 || subset.Period > 0)
    return {};
  std::vector<double> faces;
  for (Index i = first; i <= first + subset.Count; ++i)
    faces.push_back(centres.Scale * stored.Points[std::clamp<Index>(i, 0, stored.Size() - 1)]);
  if (first < 0)
    faces[0] = 2 * centres.Points[0] - faces[1];
  if (first + subset.Count >= stored.Size())
    faces.back() = 2 * centres.Points.back() - faces[subset.Count - 1];
  for (Index i = 0; i < subset.Count; ++i)
    if (!(faces[i] < centres.Points[i] && centres.Points[i] < faces[i + 1]))
      return {};
  return faces;
}

bool IsResult(const Field& field) {
  return !DescribesGrid(*field.Stored.Of->First.Source);
}

/// The model says so; or the grid has only the vector, and other results lie between its points.
bool IsOnCorners(const ArrayGrid& grid, const DataSet& data) {
  const auto [x, y] = grid.HalfCells();
  const auto isOther = [&](const Field& field) {
    return IsResult(field) && !IsIn(field.Name, data.Vector);
  };
  return (x != 0 && y != 0) ||
         (!AnyOf(data.Fields, isOther) && AnyOf(data.Nearby, [](const Field& field) {
           return IsResult(field) && field.IsStaggered(0) && field.IsStaggered(1) &&
                  field.Stored.Of->First.Source->HalfCells == std::array<int, 2>{};
         }));
}

} // namespace

void AddNearby(const Catalog& catalog, const ArrayGrid& grid, DataSet& data) {
  for (const SeriesRef& series : catalog.Arrays())
    if (!grid.Has(series->Name) && !IsIn(series->Name, data.Vector) && series->Components == 1 &&
        series->Problems.empty())
      if (const std::optional<Field> field = BringToGrid(series, grid))
        data.Nearby.push_back(*field);
  for (int axis = 0; axis < 3; ++axis)
    for (const std::vector<Field>* fields : {&data.Fields, &data.Nearby})
      for (const Field& field : *fields)
        if (data.Faces[axis].empty() && field.IsStaggered(axis))
          data.Faces[axis] = FacesOf(field, axis, data);
  data.IsOnCorners = IsOnCorners(grid, data);
}

} // namespace sluice
