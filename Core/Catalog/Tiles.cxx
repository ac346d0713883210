#include "Core/Base/Error.h"
#include "Core/Catalog/Placement.h"

namespace sluice {
namespace {

/// The distinct axes that parts have along one direction, and one axis that holds them all.
struct AxisUnion {
  std::vector<const Axis*> Distinct;
  std::multimap<double, Index> ByFirstPoint;
  /// The largest of any.
  double Tolerance = 0;

  Index Add(const Axis& axis) {
    const double first = axis.Points.front();
    for (auto near = ByFirstPoint.lower_bound(first - Tolerance);
         near != ByFirstPoint.end() && near->first <= first + Tolerance; ++near)
      if (Distinct[near->second]->HasPointsOf(axis))
        return near->second;
    Tolerance = std::max(Tolerance, axis.Tolerance());
    Distinct.push_back(&axis);
    return ByFirstPoint.emplace(first, Distinct.size() - 1)->second;
  }

  Axis Whole() const {
    Axis whole = *Distinct[0];
    if (Distinct.size() == 1)
      return whole;
    std::vector<double> points;
    for (const Axis* axis : Distinct)
      points.insert(points.end(), axis->Points.begin(), axis->Points.end());
    std::sort(points.begin(), points.end());
    points.erase(std::unique(points.begin(), points.end(),
                             [&](double a, double b) { return b - a <= Tolerance; }),
                 points.end());
    whole.SetPoints(std::move(points), std::numeric_limits<float>::epsilon());
    return whole;
  }

  /// Where `axis` starts in `whole`; -1 if other points lie between its own.
  Index PlaceIn(const Axis& whole, const Axis& axis) const {
    const double tolerance = 2 * Tolerance;
    const auto place = [&](double point) {
      return std::lower_bound(whole.Points.begin(), whole.Points.end(), point - tolerance) -
             whole.Points.begin();
    };
    const Index first = place(axis.Points.front());
    return place(axis.Points.back()) - first + 1 == axis.Size() &&
                   first + axis.Size() <= whole.Size()
               ? first
               : -1;
  }
};

std::string DescribeAxis(const Axis& axis) {
  return Text(axis.Size(), " points from ", axis.Points.front(), " to ", axis.Points.back(),
              axis.Units.empty() ? "" : ' ' + axis.Units);
}

void NameOtherGrids(PendingPlacement& series) {
  std::vector<int> votes(series.Tiles.size());
  for (const Placement::Part& part : series.Parts)
    ++votes[part.Tile];
  const auto usual =
      static_cast<std::size_t>(std::max_element(votes.begin(), votes.end()) - votes.begin());
  const std::size_t model =
      FindIf(series.Parts, [&](const Placement::Part& part) { return part.Tile == usual; }) -
      series.Parts.begin();
  for (int axis = 0; axis < 3; ++axis)
    series.Axes[axis] = series.AxisOf(model, axis);
  for (std::size_t part = 0; part < series.Parts.size(); ++part)
    for (int axis = 0; axis < 3; ++axis)
      if (const Axis& own = series.AxisOf(part, axis); !own.HasPointsOf(series.Axes[axis])) {
        series.Problems.push_back(
            Text(series.FileOf(part), ": ", series.Name, " is on another grid: along ", "xyz"[axis],
                 " it has ", DescribeAxis(own), ", and in ", series.FileOf(model), " it has ",
                 DescribeAxis(series.Axes[axis]), ". Leave the file out, or regrid it."));
        break;
      }
}

/// Tiles are of the same steps. Files that differ in both place and time are on different grids.
bool ShareSteps(const PendingPlacement& series) {
  std::map<double, std::size_t> tileAt;
  for (std::size_t part = 0; part < series.Parts.size(); ++part) {
    const FileTimes* times = series.Origins[part].Times.get();
    if (!times || times->Values.empty() || std::isnan(times->Values[0]))
      return true;
    const std::size_t tile = series.Parts[part].Tile;
    for (const double value : times->Values) {
      const auto instant = times->Units ? times->Units->InstantOf(value) : std::nullopt;
      if (!std::isnan(value) &&
          tileAt.try_emplace(instant ? static_cast<double>(*instant) : value, tile).first->second !=
              tile)
        return true;
    }
  }
  return false;
}

/// Gives each tile its own boxes. False if one lies within another.
bool AssignOwnBoxes(PendingPlacement& series) {
  std::vector<Patch> patches;
  for (Placement::Tile& tile : series.Tiles) {
    tile.Own = {tile.Extent};
    patches.push_back({0, tile.Extent, 0, static_cast<Index>(patches.size())});
  }
  if (patches.size() == 1)
    return true;
  Hierarchy mosaic(std::move(patches), 1, false);
  for (const Patch& patch : mosaic.Patches())
    for (const std::size_t met : mosaic.Meeting(0, patch.Extent))
      if (const Patch& earlier = mosaic.Patches()[met]; earlier.Number < patch.Number) {
        const Box shared = Intersect(patch.Extent, earlier.Extent);
        if (shared == patch.Extent || shared == earlier.Extent)
          return false;
        TakeAway(shared, series.Tiles[patch.Number].Own);
      }
  series.Mosaic = std::move(mosaic);
  return true;
}

} // namespace

void PlaceTiles(PendingPlacement& series) {
  std::array<AxisUnion, 3> unions;
  std::map<Index3, std::size_t> tileOf;
  for (Placement::Part& part : series.Parts) {
    const auto along = [&](int axis) { return unions[axis].Add((*part.Axes)[axis]->Output); };
    part.Tile = tileOf.try_emplace({along(0), along(1), along(2)}, tileOf.size()).first->second;
  }
  series.Tiles.resize(tileOf.size());
  bool fit = tileOf.size() == 1 || ShareSteps(series);
  for (int axis = 0; axis < 3; ++axis) {
    const AxisUnion& all = unions[axis];
    series.Axes[axis] = all.Whole();
    std::vector<Index> places;
    for (const Axis* own : all.Distinct) {
      places.push_back(all.Distinct.size() == 1 ? 0 : all.PlaceIn(series.Axes[axis], *own));
      fit = fit && places.back() >= 0 &&
            (all.Distinct.size() == 1 || own->Measured == all.Distinct[0]->Measured);
    }
    for (const auto& [ids, tile] : tileOf) {
      Box& extent = series.Tiles[tile].Extent;
      extent.Lo[axis] = places[ids[axis]];
      extent.Hi[axis] = extent.Lo[axis] + all.Distinct[ids[axis]]->Size();
    }
  }
  if (!fit || !AssignOwnBoxes(series))
    NameOtherGrids(series);
}

} // namespace sluice
