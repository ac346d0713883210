#include "Core/Catalog/Stagger.h"

#include "Core/Base/Error.h"
#include "Core/Base/Strings.h"
#include "Core/Formats/Formats.h"

namespace sluice {
namespace {

/// The offsets of the one or two stored points that make a centre; none if the axes are unrelated.
std::vector<Index> OffsetsAlong(const Axis& own, const Axis& centre) {
  if (own.HasPointsOf(centre) && (own.Name == centre.Name || own.Measured == centre.Measured))
    return {0};
  const Index extra = own.Size() - centre.Size();
  if (std::abs(extra) > 1 || own.Name.empty() || centre.Name.empty() ||
      own.Measured != centre.Measured)
    return {};
  if (!own.Measured) {
    // As west_east_stag is to west_east, or xi_u to xi_rho.
    const bool related = extra != 0 && own.Name.substr(0, 1) == centre.Name.substr(0, 1);
    return !related    ? std::vector<Index>()
           : extra > 0 ? std::vector<Index>{0, 1}
                       : std::vector<Index>{-1, 0};
  }
  const Index first = own.Points[0] < centre.Points[0] ? 0 : -1;
  bool between = own.Size() > 1 && own.Units == centre.Units && centre.Size() + first <= own.Size();
  for (Index i = 0; i < centre.Size() && between; ++i)
    between = (i + first < 0 || own.Points[i + first] < centre.Points[i]) &&
              (i + first + 1 >= own.Size() || centre.Points[i] < own.Points[i + first + 1]);
  return between ? std::vector{first, first + 1} : std::vector<Index>();
}

/// How many cells `own` lies past `centre` along x and y, at one point; NaN if that is invalid.
std::array<double, 2> OffsetAt(const FileVariable& own, const FileVariable& centre, Index i,
                               Index j) {
  std::array<std::array<double, 3>, 2> change{};
  for (std::size_t which = 0; which < 2; ++which) {
    const std::vector<double> cell = ReadPlane(CoordinateVariable(centre, *centre.LonLat[which]),
                                               {{i, j, 0}, {i + 2, j + 2, 1}});
    const double point =
        ReadPlane(CoordinateVariable(own, *own.LonLat[which]), {{i, j, 0}, {i + 1, j + 1, 1}})[0];
    change[which] = {std::remainder(cell[1] - cell[0], 360), std::remainder(cell[2] - cell[0], 360),
                     std::remainder(point - cell[0], 360)};
  }
  const auto& [lon, lat] = change;
  const double area = lon[0] * lat[1] - lon[1] * lat[0];
  return {(lon[2] * lat[1] - lon[1] * lat[2]) / area, (lon[0] * lat[2] - lon[2] * lat[0]) / area};
}

/// Nothing unless it is less than a cell.
std::optional<std::array<double, 2>> SmallOffset(const FileVariable& own,
                                                 const FileVariable& centre) {
  const Index nx = centre.Axes[0]->Output.Size();
  const Index ny = centre.Axes[1]->Output.Size();
  // Some places may be land with no coordinates.
  for (const Index sevenths : {3, 2, 5, 1, 4, 6}) {
    const auto offset =
        nx > 1 && ny > 1 ? OffsetAt(own, centre, (nx - 1) * sevenths / 7, (ny - 1) * sevenths / 7)
                         : std::array{0.0, 0.0};
    if (std::abs(offset[0]) < 0.75 && std::abs(offset[1]) < 0.75)
      return offset;
  }
  return std::nullopt;
}

} // namespace

Shifts SpreadShifts(const Shifts& shifts, int axis, const std::vector<Index>& offsets) {
  Shifts spread;
  for (Index3 shift : shifts)
    for (const Index offset : offsets) {
      shift[axis] = offset;
      spread.push_back(shift);
    }
  return spread;
}

std::optional<Shifts> ShiftsBetween(const std::array<Axis, 3>& own,
                                    const std::array<Axis, 3>& centre) {
  Shifts shifts(1);
  for (int axis = 0; axis < 3; ++axis)
    shifts = SpreadShifts(shifts, axis, OffsetsAlong(own[axis], centre[axis]));
  return shifts.empty() ? std::nullopt : std::optional(shifts);
}

std::shared_ptr<const Series> UpsideDown(const Series& series) {
  auto flipped = std::make_shared<Series>(series);
  flipped->Change([](Series::Part& part) {
    auto axis = std::make_shared<StoredAxis>(*part.Axes[2]);
    axis->Reversed = !axis->Reversed;
    part.Axes[2] = axis;
  });
  return flipped;
}

bool HasPlacesOf(const FileVariable& own, const FileVariable& other) {
  return SmallOffset(own, other).has_value();
}

Shifts AddShiftsByLonLat(const Shifts& shifts, const FileVariable& own,
                         const FileVariable& centre) {
  const auto offset = SmallOffset(own, centre);
  if (!offset)
    throw InputError(own.File->Name, ": the places of ", own.Source->Name,
                     " are not within half a cell of those of ", centre.Source->Name,
                     ". Set VectorComponents, or leave Vectors out.");
  Shifts all = shifts;
  for (int axis = 0; axis < 2; ++axis)
    if (std::abs((*offset)[axis]) > 0.25)
      all = SpreadShifts(all, axis, {(*offset)[axis] > 0 ? -1 : 1, 0});
  return all;
}

FileVariable CoordinateVariable(const FileVariable& variable, const Variable& coordinate) {
  FileVariable other = variable;
  other.Source = &coordinate;
  other.Start.assign(coordinate.Shape.size(), 0);
  const auto placeOf = [&](int d) {
    return d < 0 ? -1 : coordinate.PlaceOf(variable.Source->Dimensions[d]);
  };
  for (int d = 0; d < static_cast<int>(variable.Start.size()); ++d)
    if (placeOf(d) >= 0)
      other.Start[placeOf(d)] = variable.Start[d];
  const std::array<int, 3>& axes = variable.Map.Axes;
  other.Map = {{placeOf(axes[0]), placeOf(axes[1]), placeOf(axes[2])}, placeOf(variable.Map.Time)};
  return other;
}

std::vector<double> ReadPlane(const FileVariable& variable, const Box& box) {
  std::vector<Index> start = variable.Start;
  std::vector<Index> count(start.size(), 1);
  for (int axis = 0; axis < 2; ++axis) {
    const StoredAxis& along = *variable.Axes[axis];
    start.at(variable.Map.Axes[axis]) =
        along.Reversed ? along.Output.Size() - box.Hi[axis] : box.Lo[axis];
    count[variable.Map.Axes[axis]] = box.Size(axis);
  }
  const std::vector<double> stored = ReadNumbers(*variable.File, *variable.Source, start, count);
  const std::vector<Index> strides = DenseStrides(count, 1);
  const Decoding decoding = Decoding::Of(*variable.Source);
  const double degrees =
      StartsWith(Lower(variable.Source->Attrs.TextOf("units")), "rad") ? 1 / RadiansPerDegree : 1;
  std::vector<double> values;
  ForEachIndex(box, [&](const Index3& point) {
    Index at = 0;
    for (int axis = 0; axis < 2; ++axis)
      at += strides[variable.Map.Axes[axis]] * (variable.Axes[axis]->Reversed
                                                    ? box.Hi[axis] - 1 - point[axis]
                                                    : point[axis] - box.Lo[axis]);
    values.push_back(decoding.IsMarked(stored[at]) ? std::numeric_limits<double>::quiet_NaN()
                                                   : decoding.Unpack(stored[at]) * degrees);
  });
  return values;
}

} // namespace sluice
