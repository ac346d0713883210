#include "Core/Jobs/CellSizes.h"

#include "Core/Base/Error.h"
#include "Core/Catalog/Axes.h"
#include "Core/Catalog/Heights.h"
#include "Core/Formats/Formats.h"
#include "Core/Model/Units.h"

namespace sluice {
namespace {

/// One whose dimension makes an axis that is read with a stride of 1; or null.
const FileVariable* VariableAlong(const DataSet& data, int axis) {
  const auto field = FindIf(data.Fields, [&](const Field& each) {
    const FileVariable& part = each.Stored.Of->First;
    return part.Map.Axes[axis] >= 0 && part.Axes[axis]->Output.Name == data.Grid.Axes[axis].Name &&
           !part.File->Pack;
  });
  return field == data.Fields.end() || data.Subsets[axis].Stride > 1 ? nullptr
                                                                     : &field->Stored.Of->First;
}

/// By the `bounds` of an axis's coordinate. None unless each point has a pair.
std::vector<Range> StoredSpans(const DataSet& data, int axis, const FileVariable& part) {
  const Axis& along = data.Grid.Axes[axis];
  const DimensionInfo info =
      DescribeDimension(*part.File, part.Source->Dimensions[part.Map.Axes[axis]]);
  const Variable* bounds =
      info.Coordinate
          ? part.File->Resolve(info.Coordinate->Attrs.TextOf("bounds"), *info.Coordinate)
          : nullptr;
  if (!bounds || !IsNumeric(bounds->Type) ||
      bounds->Shape != std::vector<Index>{info.Coordinate->Count(), 2})
    return {};
  const std::vector<double> ends = ReadNumbers(*part.File, *bounds, {0, 0}, bounds->Shape);
  const std::vector<double> centres = CoordinateValues(info.Coordinate, bounds->Shape[0]);
  const double factor = info.Downward ? -along.Scale : along.Scale;
  const auto placeOf = [&](double value) {
    return along.Kind == AxisKind::Longitude ? value - 360 * std::floor(value / 360 + 1e-6) : value;
  };
  std::map<double, Range> byCentre;
  for (std::size_t i = 0; i < centres.size(); ++i) {
    const auto [least, most] = std::minmax({factor * ends[2 * i], factor * ends[2 * i + 1]});
    if (least < most && least <= factor * centres[i] && factor * centres[i] <= most)
      byCentre[placeOf(factor * centres[i])] = {least, most};
  }
  std::vector<Range> spans;
  for (const double point : along.Points)
    if (const auto found = byCentre.lower_bound(placeOf(point) - along.Tolerance());
        found != byCentre.end() && found->first <= placeOf(point) + along.Tolerance())
      spans.push_back(found->second);
  return spans.size() == along.Points.size() ? spans : std::vector<Range>();
}

/// Whether the point at `index` lies on the edge of the domain.
bool IsOnEdge(const DataSet& data, int axis, Index index) {
  const Axis& along = data.Grid.Axes[axis];
  if (!along.EndsOnEdges || data.Fields.empty())
    return along.EndsOnEdges && (index == 0 || index + 1 == along.Size());
  const Index stored = data.Subsets[axis].First + index * data.Subsets[axis].Stride;
  return stored == 0 || stored + 1 == data.Fields[0].Stored.Of->Axes[axis].Size();
}

double SizeSpannedBy(const std::vector<Vector3>& edges) {
  const Vector3 across = edges.size() > 1 ? Cross(edges[0], edges[1]) : edges[0];
  return edges.size() == 3 ? std::abs(Dot(across, edges[2])) : Norm(across);
}

std::vector<Range> SpansAlong(const DataSet& data, int axis) {
  const Geometry& grid = data.Grid;
  const Axis& along = grid.Axes[axis];
  const bool isAngle = grid.Cylindrical && axis == 1;
  const double turn = isAngle ? 2 * M_PI / along.RadiansPerUnit() : 360;
  if (along.Size() == 1)
    return {isAngle ? Range{0, turn} : Range{along.Points[0] - 0.5, along.Points[0] + 0.5}};
  const FileVariable* part = VariableAlong(data, axis);
  std::vector<Range> spans = part ? StoredSpans(data, axis, *part) : std::vector<Range>();
  std::vector<double> faces = FacesAlong(data, axis);
  // Levels that Bounds has cut off still have their share.
  if (part && axis == 2 && data.Faces[axis].empty()) {
    const Axis& stored = part->Axes[axis]->Output;
    const auto levelAt = [&](Index i) { return stored.Points[i] * along.Scale / stored.Scale; };
    const AxisSubset& read = data.Subsets[axis];
    if (read.First > 0 && read.First <= stored.Size())
      faces.front() = (levelAt(read.First - 1) + along.Points.front()) / 2;
    if (read.First + read.Count < stored.Size())
      faces.back() = (levelAt(read.First + read.Count) + along.Points.back()) / 2;
  }
  if (IsOnEdge(data, axis, 0))
    faces.front() = along.Points.front();
  if (IsOnEdge(data, axis, along.Size() - 1))
    faces.back() = along.Points.back();
  for (std::size_t i = spans.size(); i < along.Points.size(); ++i)
    spans.push_back({faces[i], faces[i + 1]});
  // A last point that is the first again must not count twice.
  if ((isAngle || along.Kind == AxisKind::Longitude) &&
      std::abs(along.Length() - turn) < 0.1 * along.MeanSpacing())
    spans.back()[1] = spans.back()[0];
  for (Range& span : spans)
    for (double& end : span)
      end = along.Kind == AxisKind::Latitude ? std::clamp(end, -90.0, 90.0)
            : grid.Cylindrical && axis == 0  ? std::max(end, 0.0)
                                             : end;
  return spans;
}

/// The variable that the first array's `cell_measures` name for the area, or null.
const Field* FindAreas(const DataSet& data) {
  const std::vector<const Field*> stored = StoredFieldsOf(data.FieldsOf(data.Selected));
  const std::vector<std::string> words =
      stored.empty() ? std::vector<std::string>()
                     : Words(stored[0]->Stored.Of->First.Source->Attrs.TextOf("cell_measures"));
  for (std::size_t i = 1; i < words.size() && data.Subsets[0].Stride * data.Subsets[1].Stride == 1;
       ++i)
    for (const std::vector<Field>* fields : {&data.Fields, &data.Nearby})
      for (const Field& field : *fields)
        if (words[i - 1] == "area:" && field.Name == words[i] && field.Terms.size() == 1 &&
            stored[0]->Terms.size() == 1 && field.Stored.Of->Problems.empty())
          return &field;
  return nullptr;
}

} // namespace

CellSizes::CellSizes(const DataSet& data, BlockCache* cache, const Flags3& axes)
    : Data(data), Cache(cache), Along(axes) {
  const Geometry& grid = data.Grid;
  if (!data.MapProblem.empty() && (axes[0] || axes[1]) && !grid.IsGeographic())
    throw InputError(data.MapProblem, " So true areas are not known.");
  for (int a = 0; a < 3; ++a) {
    Along[a] = Along[a] && (grid.Shape()[a] > 1 || ((grid.Cylindrical || grid.Mesh) && a == 1));
    const bool onEarth = a < 2 && (grid.IsGeographic() || !data.LonLat.empty() ||
                                   grid.Axes[a].Kind == AxisKind::Latitude);
    const int named = grid.Cylindrical && a == 1 ? 0 : a;
    Metres[a] = onEarth ? 1
                        : UnitFactor(data.Points[a] ? data.Points[a]->Units
                                     : a == 2       ? grid.Vertical().Units
                                                    : grid.Axes[named].Units,
                                     "m");
    if (!grid.Mesh || a == 2)
      Spans[a] = SpansAlong(data, a);
  }
  Areas = Along[0] && Along[1] && !data.Fields.empty() ? FindAreas(data) : nullptr;
}

bool CellSizes::Change() const {
  return (Along[2] && Data.Grid.Heights && Data.Grid.Heights->Move) ||
         (HasOwnPlaces() && !Data.HasLonLatOf(0, Data.StepAt(INFINITY)));
}

std::string CellSizes::Units() const {
  int power = 0;
  for (int a = 0; a < 3; ++a) {
    if (Along[a] && !Metres[a])
      return "";
    power += Along[a] ? 1 : 0;
  }
  return power == 1 ? "m" : Text('m', power);
}

double CellSizes::OfColumn(Index i, Index j) const {
  const Geometry& grid = Data.Grid;
  const auto [west, east] = Spans[0][i];
  const auto [south, north] = Spans[1][j];
  Vector3 lengths{(east - west) * Metres[0].value_or(1), (north - south) * Metres[1].value_or(1),
                  0};
  if (grid.IsGeographic()) {
    // The mean cosine of the band makes its area exact.
    const double cosine =
        Along[1] ? (std::sin(north * RadiansPerDegree) - std::sin(south * RadiansPerDegree)) /
                       ((north - south) * RadiansPerDegree)
                 : std::cos(grid.Axes[1].Points[j] * RadiansPerDegree);
    lengths = grid.Figure.MeanRadius() * RadiansPerDegree *
              Vector3{lengths[0] * std::max(cosine, 1e-12), lengths[1], 0};
  }
  // With no longitudes, each latitude stands for its circle.
  for (const int a : {0, 1})
    if (const auto [from, to] = Spans[a][a == 0 ? i : j];
        grid.Axes[a].Kind == AxisKind::Latitude && !grid.IsGeographic())
      lengths[a] = grid.Figure.MeanRadius() *
                   (std::sin(to * RadiansPerDegree) - std::sin(from * RadiansPerDegree));
  if (grid.Cylindrical)
    lengths[1] *=
        grid.Axes[1].RadiansPerUnit() *
        std::max(Along[0] ? (west + east) / 2 : grid.Axes[0].Points[i], 1e-12 * (east - west));
  return (Along[0] ? lengths[0] : 1) * (Along[1] ? lengths[1] : 1);
}

std::optional<std::vector<double>> CellSizes::ByCorners(const Box& box, Index step,
                                                        const Flags3& axes) const {
  std::vector<std::array<Vector3, 3>> edges(box.Count());
  for (int c = 0; c < 3; ++c) {
    if (!Data.Points[c])
      continue;
    const std::vector<Slice> slices = Data.SlicesOf(*Data.Points[c], step);
    const Variable* corners = slices.size() == 1
                                  ? slices[0].File->Find(slices[0].Source->Attrs.TextOf("bounds"))
                                  : nullptr;
    if (!corners || corners->Shape.size() != 3 || slices[0].Dimension != std::array{2, 1, 0} ||
        corners->Shape[2] != slices[0].Source->Shape[2] + 1)
      return std::nullopt;
    const auto storedAt = [&](const Index3& point) {
      const std::vector<Index> index = slices[0].StoredIndex(point);
      return Index3{index[2], index[1], index[0]};
    };
    Box cell{{}, {}};
    for (int a = 0; a < 3; ++a)
      cell.Hi[a] = corners->Shape[2 - a] > 1 ? 2 : 1;
    const Box read{storedAt(box.Lo), storedAt(box.Hi - Index3{1, 1, 1}) + cell.Hi};
    const std::vector<double> places =
        ReadNumbers(*slices[0].File, *corners, {read.Lo[2], read.Lo[1], read.Lo[0]},
                    {read.Size(2), read.Size(1), read.Size(0)});
    const double scale = Metres[c].value_or(1) * 2 / static_cast<double>(cell.Count());
    ForEachIndex(box, [&](const Index3& at) {
      const Index3 first = storedAt(at);
      ForEachIndex(cell, [&](const Index3& corner) {
        for (int a = 0; a < 3; ++a)
          edges[box.PlaceOf(at)][a][c] +=
              scale * static_cast<double>((2 * corner[a] - 1) * slices[0].Step[a]) *
              places[read.PlaceOf(first + corner)];
      });
    });
  }
  std::vector<double> sizes;
  for (const std::array<Vector3, 3>& own : edges) {
    std::vector<Vector3> counted;
    for (int a = 0; a < 3; ++a)
      if (axes[a])
        counted.push_back(own[a]);
    sizes.push_back(SizeSpannedBy(counted));
  }
  return sizes;
}

std::vector<double> CellSizes::ByTangents(const Box& box, Index step, const Flags3& axes) const {
  if (auto sizes = Data.Grid.Structured ? ByCorners(box, step, axes) : std::nullopt)
    return std::move(*sizes);
  // A neighbour is judged by two more.
  Box around = Grow(box, Data.LonLat.empty() ? 1 : 3, Data.Grid.Extent());
  if (!axes[2])
    std::tie(around.Lo[2], around.Hi[2]) = std::pair(box.Lo[2], box.Hi[2]);
  std::vector<Vector3> places;
  if (Data.LonLat.empty()) {
    places = Cache->ReadPoints(step, around);
    for (Vector3& place : places)
      for (int a = 0; a < 3; ++a)
        place[a] *= Metres[a].value_or(1) / Data.Grid.Axes[a].Scale;
  } else {
    auto read = Cache->ReadFields({&Data.LonLat[0], &Data.LonLat[1]}, step, around);
    std::array lonLat{std::move(read[0]), std::move(read[1])};
    Data.TidyLonLat(around, lonLat);
    for (Index i = 0; i < around.Count(); ++i)
      places.push_back(Data.Grid.Figure.MeanRadius() * Globe::Up(lonLat[0][i], lonLat[1][i]));
  }
  std::vector<double> sizes;
  ForEachIndex(box, [&](const Index3& at) {
    std::vector<Vector3> tangents;
    for (int a = 0; a < 3; ++a) {
      if (!axes[a])
        continue;
      std::array ends{at, at};
      for (const int side : {0, 1})
        if (Index3 other = at; other[a] += 2 * side - 1,
                               around.Holds(other) && !std::isnan(places[around.PlaceOf(other)][0]))
          ends[side] = other;
      tangents.push_back((IsOnEdge(Data, a, at[a]) ? 0.5 : 1) /
                         static_cast<double>(ends[1][a] - ends[0][a]) *
                         (places[around.PlaceOf(ends[1])] - places[around.PlaceOf(ends[0])]));
    }
    sizes.push_back(SizeSpannedBy(tangents));
  });
  return sizes;
}

std::vector<double> CellSizes::OfColumns(const Box& columns, Index step) const {
  if (Areas) {
    std::vector<double> areas = Cache->ReadFields({Areas}, step, columns)[0];
    const double factor = UnitFactor(Areas->Units, "m2").value_or(1);
    for (double& area : areas)
      area *= factor;
    return areas;
  }
  if (HasOwnPlaces() && (Along[0] || Along[1]))
    return ByTangents(columns, step, {Along[0], Along[1], false});
  std::vector<double> sizes;
  ForEachIndex(columns, [&](const Index3& at) { sizes.push_back(OfColumn(at[0], at[1])); });
  return sizes;
}

std::vector<double> CellSizes::On(const Box& box, const std::vector<WeightedStep>& steps,
                                  bool onCells) const {
  if (Data.Grid.Mesh)
    return OnMesh(box, steps, onCells);
  if (Along != Flags3{} &&
      AnyOf(Data.Points, [](const std::optional<Field>& field) { return field && !field->Flat; }))
    return ByTangents(box, steps[0].Step, Along);
  std::vector<double> columns = OfColumns(ColumnsOf(box), steps[0].Step);
  const auto layer = static_cast<Index>(columns.size());
  // The column that closes the seam is the first again.
  if (const AxisSubset& x = Data.Subsets[0];
      Along[0] && x.Period > 0 && (box.Hi[0] - 1) * x.Stride == x.Period)
    for (Index at = box.Size(0) - 1; at < layer; at += box.Size(0))
      columns[at] = 0;
  const double perZ = Metres[2].value_or(1) / Data.Grid.Axes[2].Scale;
  const bool byHeights = Along[2] && Data.FaceHeights;
  std::vector<double> sizes(box.Count());
  for (Index k = 0; k < box.Size(2) && !byHeights; ++k) {
    const auto [bottom, top] = Spans[2][box.Lo[2] + k];
    const double thickness = Along[2] ? (top - bottom) * perZ : 1;
    std::transform(columns.begin(), columns.end(), &sizes[k * layer],
                   [&](double size) { return size * thickness; });
  }
  const bool move = byHeights && Data.Grid.Heights->Move;
  for (const auto& [step, weight] : move ? steps : std::vector<WeightedStep>(byHeights ? 1 : 0)) {
    const std::vector<double> faces =
        Cache->ReadFields({&*Data.FaceHeights}, step, {box.Lo, box.Hi + Index3{0, 0, 1}})[0];
    for (Index i = 0; i < box.Count(); ++i)
      sizes[i] += weight * perZ * columns[i % layer] * std::abs(faces[i + layer] - faces[i]);
  }
  return sizes;
}

} // namespace sluice
