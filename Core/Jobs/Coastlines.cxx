#include "Core/Jobs/Coastlines.h"

#include "Core/Advection/Evaluators/ColumnMap.h"
#include "Core/Advection/Evaluators/Domains.h"
#include "Core/Base/Error.h"
#include "Core/Formats/Gshhg.h"
#include "Core/Jobs/Contour.h"
#include "Core/Jobs/ReadPiece.h"

#include <filesystem>
#include <numeric>

namespace sluice {
namespace {

double TopOf(BlockCache& cache, Index step) {
  return cache.Data().Heights ? cache.RangeOfHeights(step)[1]
                              : cache.Data().Grid.Axes[2].Points.back();
}

/// Halfway between the valid and the invalid points.
Piece CoastOfMask(GridSource& source) {
  const DataSet& data = source.Data();
  data.RequireGrid("a coast from the mask");
  Box top = data.Grid.Extent();
  top.Lo[2] = top.Hi[2] - 1;
  const Index step = source.MeshStepOf(0);
  std::optional<DataArray> heights;
  // Land may have none of its own.
  if (data.Heights)
    Fill(heights.emplace(DataArray::New({HeightName}, top.Count())).Component(0),
         TopOf(*source.Cache, step));
  Piece layer = ReadMesh(*source.Cache, step, top, heights);
  const TileValues values = source.Read({{0}, top, source.Room()})[0];
  auto* valid = layer.Add({"valid"}).Data<double>();
  values.at(values.size() - source.ShownArrays().size())
      .Component(0)
      .ReadRow({}, top.Count(), valid);
  std::transform(valid, valid + top.Count(), valid,
                 [](double value) { return std::isnan(value) ? 0 : 1; });
  return Contour(layer, top, {"valid", {0.5}, false, false});
}

Piece Polylines(const std::vector<Vector3>& points, const std::vector<std::int64_t>& offsets) {
  Piece piece{{MeshKind::Polygonal}};
  const auto count = static_cast<Index>(points.size());
  std::copy(points.begin(), points.end(), piece.NewPoints(count));
  const CellList& lines = piece.Cells.emplace_back(
      CellList::New(CellList::Lines, static_cast<Index>(offsets.size()) - 1, count));
  std::copy(offsets.begin(), offsets.end(), lines.Offsets.Data<std::int64_t>());
  auto* corners = lines.Connectivity.Data<std::int64_t>();
  std::iota(corners, corners + count, 0);
  return piece;
}

Piece CoastOfEarth(GridSource& source, const std::string& folder) {
  const DataSet& data = source.Data();
  const Geometry& grid = data.Grid;
  if (!data.IsInLonLat() && (data.LonLat.empty() || grid.Structured))
    throw InputError(data.Name, ": the grid has no longitudes and latitudes, so the Earth's coasts "
                                "have no place on it. Only invalid values can show a coast here.");
  const Index step = source.MeshStepOf(0);
  const ColumnLonLat lonLat = source.Cache->ReadLonLat(step);
  std::array<Range, 2> bounds{};
  for (const int a : {0, 1}) {
    bounds[a] = lonLat[a].empty() ? Range{grid.Axes[a].Points.front(), grid.Axes[a].Points.back()}
                                  : Range{NAN, NAN};
    for (const double degrees : lonLat[a])
      Widen(bounds[a], degrees);
  }
  std::optional<Georeference> map;
  if (!data.IsInLonLat())
    map.emplace(std::array{grid.Axes[0].Points, grid.Axes[1].Points}, Surface(),
                ColumnGridOf(grid.Shape(), lonLat), grid.Figure);
  const double top = TopOf(*source.Cache, step);

  // The low resolution keeps shores to 5 km, and the intermediate one to 1 km.
  const std::string path =
      Text(folder, "/binned_GSHHS_", bounds[0][1] - bounds[0][0] > 60 ? 'l' : 'i', ".nc");
  if (!std::filesystem::exists(path))
    throw InputError(path, ": there is no such file. Install GSHHG's coastlines (Debian's "
                           "gmt-gshhg-low), or name their folder in GshhgFolder.");
  std::vector<Vector3> points;
  std::vector<std::int64_t> offsets{0};
  const auto endLine = [&] {
    if (static_cast<Index>(points.size()) - offsets.back() < 2)
      points.resize(offsets.back());
    else
      offsets.push_back(static_cast<Index>(points.size()));
  };
  for (const std::vector<Vector3>& shore : ReadShorelines(path)) {
    double before = NAN;
    for (Vector3 place : shore) {
      place[0] -= 360 * std::floor((place[0] - bounds[0][0]) / 360);
      const bool jumps = std::abs(std::exchange(before, place[0]) - place[0]) > 180;
      const bool inside = (place[0] <= bounds[0][1] || (grid.Sphere && grid.Axes[0].IsGlobal())) &&
                          place[1] >= bounds[1][0] && place[1] <= bounds[1][1];
      place = map ? map->PlaceOf(place) : inside ? place : Vector3{NAN, NAN, 0};
      if (std::isnan(place[0]) || (jumps && !map && !grid.Sphere))
        endLine();
      if (place[2] = top; !std::isnan(place[0]))
        points.push_back(grid.Sphere ? grid.Sphere->Place(place) : place);
    }
    endLine();
  }
  return Polylines(points, offsets);
}

} // namespace

Piece CoastlinesOf(GridSource& source, const CoastlineSettings& settings) {
  using Origin = CoastlineSettings::Origin;
  if (settings.From == Origin::Mask || (settings.From == Origin::Auto && !source.Data().Grid.Mesh))
    if (Piece coast = CoastOfMask(source); coast.PointCount() > 0 || settings.From == Origin::Mask)
      return coast;
  return CoastOfEarth(source, settings.Folder);
}

} // namespace sluice
