#include "Core/Catalog/Places.h"

#include "Core/Base/Error.h"
#include "Core/Catalog/Placeholders.h"
#include "Core/Catalog/Projection.h"
#include "Core/Model/Units.h"

#include <bitset>

namespace sluice {
namespace {

/// A coordinate in each of the files of `lead`, at each of its steps; null if one lacks it.
SeriesRef CoordinateBeside(const Series& lead,
                           const std::function<const Variable*(const FileVariable&)>& find) {
  for (const Series::Form& form : lead.Forms)
    if (!find(form.In(lead.Files[form.File], lead.First.Axes)))
      return nullptr;
  auto coordinate = std::make_shared<Series>(lead);
  coordinate->Components = 1;
  coordinate->Type = Precision::Double;
  coordinate->Change([find, name = find(lead.First)->Name](Series::Part& part) {
    const Variable* found = find(part);
    if (!found)
      throw InputError(part.File->Name, ": its ", name, " is no coordinate of ", part.Source->Name,
                       ", as it is in the other files. Leave the file out.");
    static_cast<FileVariable&>(part) = CoordinateVariable(part, *found);
    part.Decode = Decoding::Of(*part.Source);
    // Wrong valid ranges are common on coordinates.
    part.Decode.Lowest = Decoding().Lowest;
    part.Decode.Highest = Decoding().Highest;
    part.Decode.Result = Precision::Double;
    if (StartsWith(Lower(part.Source->Attrs.TextOf("units")), "rad")) {
      part.Decode.Scale /= RadiansPerDegree;
      part.Decode.Offset /= RadiansPerDegree;
    }
  });
  coordinate->Name = coordinate->First.Source->Name;
  coordinate->Units = coordinate->First.Source->Attrs.TextOf("units");
  return coordinate;
}

/// As eta_u is to eta_rho.
bool IsLike(const Axis& a, const Axis& b) {
  return a.Name.substr(0, 1) == b.Name.substr(0, 1) && a.HasPointsOf(b);
}

bool NamesCoordinate(const Variable& variable, const std::string& coordinate) {
  return AnyOf(Words(variable.Attrs.TextOf("coordinates")), [&](const std::string& name) {
    return WithoutGroups(name) == WithoutGroups(coordinate);
  });
}

/// The longitudes (0) or the latitudes (1), as ReadStoredLonLat gives them.
std::vector<double> ReadLonOrLat(const DataSet& data, std::size_t which, const Box& box) {
  std::vector<double> lonLat(box.Count(), NAN);
  const View all = View::Dense(box, lonLat.data(), Precision::Double);
  if (data.IsUnprojected()) {
    std::vector<View> outputs(which + 1);
    outputs[which] = all;
    data.LonLat[which].Derived->Compute(box, 0, {}, outputs);
    return lonLat;
  }
  const Series& series = *data.LonLat[which].Stored.Of;
  const Placement& placed = *series.Placed;
  for (auto [moment, end] = placed.MomentsAt(placed.Moments.at(0).Time); moment != end; ++moment) {
    const Box tile = placed.Tiles[placed.Parts[moment->Part].Tile].Extent;
    const Box shared = Intersect(box, {{tile.Lo[0], tile.Lo[1], 0}, {tile.Hi[0], tile.Hi[1], 1}});
    const Index3 corner{tile.Lo[0], tile.Lo[1], 0};
    if (shared.Empty())
      continue;
    std::vector<double> plane =
        ReadPlane(series.Open(moment->Part), {shared.Lo - corner, shared.Hi - corner});
    Copy(View::Dense(shared, plane.data(), Precision::Double), all);
  }
  return lonLat;
}

class PlaceFinder {
public:
  PlaceFinder(const Catalog& catalog, const ArrayGrid& grid, SeriesRef timeSeries, DataSet& data)
      : Files(catalog), Source(grid), TimeSeries(std::move(timeSeries)),
        Lead(grid.Has(TimeSeries->Name) ? TimeSeries : grid.Lead()), Data(data) {}

  void Run(bool spherical) {
    Geometry& grid = Data.Grid;
    const auto [file, mapping] = FindMapping();
    const std::string kind = mapping ? mapping->Attrs.TextOf("grid_mapping_name") : "";
    grid.Figure = FigureOf(mapping ? mapping->Attrs : TimeSeries->First.File->Attrs);
    const bool measured = grid.Axes[0].Measured && grid.Axes[1].Measured;
    const bool rotated = measured && (kind == "rotated_latitude_longitude" || HasRotatedAxis());
    if (rotated) {
      grid.Axes[0].Kind = AxisKind::Longitude;
      grid.Axes[1].Kind = AxisKind::Latitude;
    }
    Data.LonLat = FindLonLat();
    const bool onMap = measured && !grid.IsGeographic() &&
                       (UnitFactor(grid.Axes[0].Units, "m") || kind == "geostationary" ||
                        (grid.Axes[0].Units.empty() && Data.LonLat.empty()));
    if (mapping && kind != "latitude_longitude" && Data.LonLat.empty() && (rotated || onMap))
      Unproject(*file, *mapping);
    Data.IsMap = rotated || (onMap && (!Data.LonLat.empty() || !Data.MapProblem.empty()));
    if (grid.IsGeographic() && !rotated && !Data.LonLat.empty() && !AxesAreNominal())
      Data.LonLat.clear();
    grid.Curvilinear = !Data.LonLat.empty() && (!Data.IsMap || spherical);
    if (Data.LonLat.empty() && !Data.IsMap && !grid.IsGeographic())
      FindPoints();
  }

private:
  std::pair<const FileHeader*, const Variable*> FindMapping() const {
    for (const Field& field : Data.Fields)
      if (const FileVariable& part = field.Stored.Of->First;
          const Variable* mapping = GridMappingOf(*part.File, *part.Source))
        return {part.File.get(), mapping};
    return {};
  }

  bool HasRotatedAxis() const {
    const FileVariable& part = TimeSeries->First;
    const Variable* x =
        part.Map.Axes[0] < 0
            ? nullptr
            : DescribeDimension(*part.File, part.Source->Dimensions[part.Map.Axes[0]]).Coordinate;
    return Data.Grid.IsGeographic() &&
           (Contains(Lower(Data.Grid.Axes[0].Name), "rlon") ||
            Contains(Data.Grid.Axes[0].Name, "grid_longitude") ||
            (x && x->Attrs.TextOf("standard_name") == "grid_longitude"));
  }

  Field FieldFor(const SeriesRef& coordinate) const {
    Field field{*coordinate, Precision::Double, {coordinate}};
    field.Flat = coordinate->First.Map.Axes[2] < 0;
    // A fixed grid has its places at the steps that only other arrays have, too.
    field.Constant = coordinate->Times() != TimeSeries->Times() ||
                     (coordinate->First.Map.Time < 0 &&
                      !std::includes(coordinate->Times().begin(), coordinate->Times().end(),
                                     Data.Times.begin(), Data.Times.end()));
    return field;
  }

  /// From the arrays' own files, so that a grid that moves is right at each step; or else from any.
  std::vector<Field> FindLonLat() const {
    std::vector<Field> lonLat;
    for (const std::size_t which : {0, 1}) {
      const auto angleOf = [which](const FileVariable& part) { return part.LonLat[which]; };
      SeriesRef found = Lead ? CoordinateBeside(*Lead, angleOf) : nullptr;
      const std::array<int, 2> halves = Lead ? Lead->First.Source->HalfCells : std::array<int, 2>{};
      for (const bool samePoints : {true, false})
        for (const SeriesRef& series : Files.Arrays())
          if (const FileVariable& part = series->First;
              !found && series->Problems.empty() && part.LonLat[which] == part.Source &&
              IsLike(series->Axes[0], Source.Axes[0]) && IsLike(series->Axes[1], Source.Axes[1]) &&
              (!samePoints || part.Source->HalfCells == halves))
            found = CoordinateBeside(*series, angleOf);
      if (!found || !found->Problems.empty())
        return {};
      lonLat.push_back(FieldFor(found));
    }
    return lonLat;
  }

  /// A map that cannot be undone is an error only for those who need its places.
  void Unproject(const FileHeader& file, const Variable& mapping) {
    try {
      Field angle{{}, Precision::Double, {}, Shifts(1), true, true};
      angle.Derived = std::make_shared<const Projection>(file.Name, mapping, Data.Grid.Axes);
      for (const char* name : {"lon", "lat"}) {
        angle.Name = name;
        angle.Output = Data.LonLat.size();
        Data.LonLat.push_back(angle);
      }
    } catch (const InputError& error) {
      Data.MapProblem = error.what();
    }
  }

  /// Whether the variables name true places that axes in degrees only stand for.
  bool AxesAreNominal() const {
    const std::array<Axis, 3>& axes = Data.Grid.Axes;
    if (!AnyOf(Files.Arrays(), [&](const SeriesRef& series) {
          return NamesCoordinate(*series->First.Source, Data.LonLat[0].Name);
        }))
      return false;
    // A pack has them only if they are needed.
    if (TimeSeries->First.File->Pack)
      return true;
    const Index rows = axes[1].Size();
    for (const Index j : {rows - 1, Index{0}, rows / 2})
      for (const std::size_t which : {0, 1}) {
        const std::vector<double> row =
            ReadLonOrLat(Data, which, {{0, j, 0}, {axes[0].Size(), j + 1, 1}});
        for (std::size_t i = 0; i < row.size(); ++i)
          if (std::abs(std::remainder(row[i] - axes[which].Points[which == 0 ? i : j], 360)) >
              std::max(1e-4, 0.02 * axes[which].MeanSpacing()))
            return true;
      }
    return false;
  }

  /// A Cartesian coordinate of several dimensions, all of which `part` has.
  static const Variable* PointCoordinate(const FileVariable& part, int axis) {
    const std::vector<std::string> names = Words(part.Source->Attrs.TextOf("coordinates"));
    const Variable* found = nullptr;
    for (const Variable& each : part.File->Variables) {
      const auto isShared = [&](const std::string& name) {
        return part.Source->PlaceOf(name) >= 0;
      };
      const auto isAlong = [&](int a) {
        return part.Map.Axes[a] >= 0 &&
               each.PlaceOf(part.Source->Dimensions[part.Map.Axes[a]]) >= 0;
      };
      const bool bare = Lower(each.BaseName()) == std::string(1, "xyz"[axis]);
      const bool named = AnyOf(
          names, [&](const std::string& name) { return WithoutGroups(name) == each.BaseName(); });
      if (each.Shape.size() > 1 && (named || (bare && !part.Axes[axis]->Output.Measured)) &&
          IsNumeric(each.Type) && isAlong(0) + isAlong(1) + isAlong(2) > 1 &&
          AllOf(each.Dimensions, isShared) &&
          (bare || RoleOfVariable(each) == static_cast<Role>(axis)) &&
          AngleOf(each) == AxisKind::Plain && (!found || each.Group() == part.Source->Group()))
        found = &each;
    }
    return found;
  }

  /// One that no variable names: it says itself which axis it is, and is on the grid's points.
  SeriesRef UnnamedCoordinate(int axis) const {
    for (const SeriesRef& series : Files.Arrays())
      if (const Variable& source = *series->First.Source;
          series->Problems.empty() && !Source.Axes[axis].Measured && source.Attrs.Find("axis") &&
          RoleOfVariable(source) == static_cast<Role>(axis) && AngleOf(source) == AxisKind::Plain &&
          IsLike(series->Axes[0], Source.Axes[0]) && IsLike(series->Axes[1], Source.Axes[1]) &&
          series->Axes[2].Size() == 1 && source.HalfCells == Source.HalfCells())
        return CoordinateBeside(*series, [](const FileVariable& part) { return part.Source; });
    return nullptr;
  }

  void FindPoints() {
    std::array<SeriesRef, 3> found;
    for (int axis = 0; Lead && axis < 3; ++axis)
      found[axis] = CoordinateBeside(
          *Lead, [axis](const FileVariable& part) { return PointCoordinate(part, axis); });
    for (const int axis : {0, 1})
      found[axis] = found[axis] ? found[axis] : UnnamedCoordinate(axis);
    // Heights alone, over plain x and y, are a matter of the vertical coordinate.
    if (!found[0] || !found[1])
      return;
    Data.Grid.Structured = true;
    for (int axis = 0; axis < 3; ++axis)
      if (found[axis])
        Data.Points[axis] = FieldFor(found[axis]);
  }

  const Catalog& Files;
  const ArrayGrid& Source;
  const SeriesRef TimeSeries;
  const SeriesRef Lead;
  DataSet& Data;
};

/// Marks the whole degrees on the shorter way from one longitude to another.
void CoverArc(double from, double to, std::bitset<360>& covered) {
  const double length = std::remainder(to - from, 360);
  const double west = std::remainder(from + std::min(0.0, length), 360) + 360;
  for (auto degree = static_cast<int>(west); degree <= west + std::abs(length); ++degree)
    covered.set(degree % 360);
}

} // namespace

void FindPlaces(const Catalog& catalog, const ArrayGrid& grid, const SeriesRef& timeSeries,
                bool spherical, DataSet& data) {
  PlaceFinder(catalog, grid, timeSeries, data).Run(spherical);
}

std::optional<double> FindSeam(const DataSet& data) {
  const Index count = data.Grid.Axes[0].Size();
  if (count < 8)
    return std::nullopt;
  // Models bend their grids in the north.
  const Index row = data.Grid.Axes[1].Size() / 3;
  const std::vector<double> lon = ReadLonOrLat(data, 0, {{0, row, 0}, {count, row + 1, 1}});
  const double gap = std::remainder(lon[0] - lon[count - 1], 360);
  return std::abs(gap / std::remainder(lon[1] - lon[0], 360) - 1) < 0.5
             ? std::optional(lon[0] - gap / 2)
             : std::nullopt;
}

void CutProjection(DataSet& data) {
  if (!data.IsUnprojected())
    return;
  auto cut = std::make_shared<Projection>(dynamic_cast<const Projection&>(*data.LonLat[0].Derived));
  cut->Axes = data.Grid.Axes;
  for (Field& angle : data.LonLat)
    angle.Derived = cut;
}

std::array<std::vector<double>, 2> ReadStoredLonLat(const DataSet& data, const Box& box) {
  return {ReadLonOrLat(data, 0, box), ReadLonOrLat(data, 1, box)};
}

void SurveyColumns(DataSet& data) {
  const Index3 shape = data.Grid.Shape();
  // A small grid is read whole, in one request.
  constexpr Index bands = 6;
  const Index rows = shape[0] * shape[1] <= Index{1} << 18 ? shape[1] : 1;
  std::bitset<360> covered;
  std::vector<double> before(shape[0], NAN);
  Range stored{NAN, NAN};
  for (Index band = 0; band <= (rows == shape[1] ? 0 : bands) && !covered.all(); ++band) {
    const Index first = (shape[1] - rows) * band / bands;
    const Box box{{0, first, 0}, {shape[0], first + rows, 1}};
    auto lonLat = ReadStoredLonLat(data, box);
    DropPlaceholders(box, lonLat);
    for (Index at = 0; at < box.Count(); ++at) {
      const double longitude = lonLat[0][at];
      if (!std::isfinite(longitude + lonLat[1][at]))
        continue;
      if (std::isnan(stored[0]))
        data.ValidColumn = {longitude, lonLat[1][at]};
      stored = {std::fmin(stored[0], longitude), std::fmax(stored[1], longitude)};
      for (const double other : {longitude, at % shape[0] > 0 ? lonLat[0][at - 1] : NAN,
                                 std::exchange(before[at % shape[0]], longitude)})
        if (std::isfinite(other))
          CoverArc(other, longitude, covered);
    }
  }
  int widest = 0;
  int west = 0;
  for (int degree = 0, gap = 0; degree < 720; ++degree)
    if (gap = covered[degree % 360] ? 0 : gap + 1; gap > widest) {
      widest = gap;
      west = degree + 1;
    }
  // A narrow gap may lie between the rows that were read.
  constexpr int narrowest = 10;
  if (const double width = 360 - widest; widest >= narrowest && stored[1] - stored[0] > width)
    data.CentralLongitude =
        west % 360 + width / 2 - (west % 360 > stored[1] || stored[0] >= 0 ? 360 : 0);
}

} // namespace sluice
