#include "Core/Catalog/Grids.h"

#include "Core/Base/Error.h"
#include "Core/Base/Strings.h"
#include "Core/Catalog/VectorSearch.h"

namespace sluice {
namespace {

using Components = std::array<Component, 3>;

bool HasSameAxes(const std::array<Axis, 3>& a, const std::array<Axis, 3>& b) {
  return std::equal(a.begin(), a.end(), b.begin(), [](const Axis& one, const Axis& other) {
    return (one.Name == other.Name || (one.Measured && other.Measured && one.Kind == other.Kind)) &&
           one.HasPointsOf(other);
  });
}

bool IsOn(const Series& series, const ArrayGrid& grid) {
  return HasSameAxes(series.Axes, grid.Axes) && TagOf(series) == grid.Tag;
}

/// Cell centres are best, and the components' own points if they share them.
int PlaceMerit(const Components& vector, const ArrayGrid& grid) {
  int merit = 100;
  int here = 0;
  int count = 0;
  for (int axis = 0; axis < 3; ++axis)
    if (const SeriesRef& series = vector[axis].Of) {
      ++count;
      here += IsOn(*series, grid) ? 1 : 0;
      const Shifts shifts = ShiftsBetween(series->Axes, grid.Axes).value();
      for (const Index3& shift : shifts)
        merit -= shift[(axis + 1) % 3] != 0 || shift[(axis + 2) % 3] != 0 ? 1 : 0;
    }
  return merit + (here == count ? 1 : 0) - (here > 0 && here < count && !grid.Tag.empty() ? 1 : 0);
}

/// The best among `candidates`, by their names.
std::pair<Components, int> GuessVector(const std::vector<SeriesRef>& candidates,
                                       const std::array<Axis, 3>& axes) {
  std::vector<Quantity> scalars;
  std::pair<Components, int> best;
  for (const SeriesRef& series : candidates)
    if (DescribesGrid(*series->First.Source))
      continue;
    else if (series->Components == 1)
      scalars.push_back(*series);
    else if (const int score = series->First.Source->Attrs.Find(ActiveVectorAttribute) ? 60
                               : IsVectorName(series->Name)                            ? 20
                                                                                       : 2;
             series->Components <= 3 && score > best.second)
      best = {{{{series, 0}, {series, 1}, {series->Components == 3 ? series : nullptr, 2}}}, score};
  const VectorGuess guess = FindVector(scalars, axes);
  if (const SeriesRef pair = best.first[0].Of;
      pair && pair->Components == 2 && axes[0].Listed > 0) {
    best.second = pair->StandardName == "sea_water_velocity" ? 100 : best.second;
    for (const SeriesRef& series : candidates)
      if (StartsWith(series->StandardName, "upward_") &&
          EndsWith(series->StandardName, "_velocity"))
        best.first[2] = {series};
  }
  if (guess.Score <= best.second ||
      (guess.Components[1].empty() && (axes[1].Size() > 1 || axes[0].Listed > 0)))
    return best;
  best = {{}, guess.Score};
  for (const SeriesRef& series : candidates)
    for (int axis = 0; axis < 3; ++axis)
      if (series->Name == guess.Components[axis])
        best.first[axis] = {series};
  return best;
}

Components NamedVector(const std::vector<SeriesRef>& arrays,
                       const std::vector<std::string>& names) {
  std::vector<Component> found;
  for (const std::string& name : names) {
    const std::size_t before = found.size();
    for (const SeriesRef& series : arrays)
      for (Index number = 0; number < series->Components; ++number)
        if (const Component component{series, number};
            series->Name == name || component.Name() == name)
          found.push_back(component);
    if (found.size() == before)
      throw InputError(arrays[0]->First.File->Name, ": no gridded variable \"", name,
                       "\". Choose from: ", Join(NamesOf(arrays)), ".");
  }
  if (found.size() < 2 || found.size() > 3)
    throw InputError(arrays[0]->First.File->Name,
                     ": VectorComponents needs two or three variables, and has ", found.size(),
                     ".");
  // Two components on a vertical section lie in that section.
  const Index3 shape = Geometry{found[0].Of->Axes}.Shape();
  if (found.size() == 2)
    found.insert(found.begin() + (shape[2] == 1 || found[0].Of->First.Mesh.Of ? 2
                                  : shape[0] == 1                             ? 0
                                  : shape[1] == 1                             ? 1
                                                                              : 2),
                 Component());
  return {found[0], found[1], found[2]};
}

void SetVector(ArrayGrid& grid, const std::vector<SeriesRef>& arrays,
               const std::optional<Components>& named) {
  std::vector<SeriesRef> near = grid.Arrays;
  for (const SeriesRef& series : arrays)
    if (!grid.Has(series->Name) && ShiftsBetween(series->Axes, grid.Axes))
      near.push_back(series);
  const auto [vector, score] = named ? std::pair(*named, 1) : GuessVector(near, grid.Axes);
  const bool reachable =
      AllOf(vector, [&](const Component& each) { return !each.Of || IsIn(each.Of, near); });
  const bool alike =
      !vector[0].Of || !vector[1].Of || vector[0].Of->OnCells == vector[1].Of->OnCells;
  if (score > 0 && reachable && alike) {
    grid.Vector = vector;
    grid.VectorMerit = {score, PlaceMerit(vector, grid)};
  }
}

/// A file may hold nothing at the centres of a C-grid but its velocities' mean.
void AddCentres(std::vector<ArrayGrid>& grids, const std::vector<SeriesRef>& arrays,
                const std::optional<Components>& named) {
  for (std::size_t i = grids.size(); i-- > 0;) {
    const SeriesRef u = grids[i].Vector[0].Of;
    const SeriesRef v = grids[i].Vector[1].Of;
    if (!u || !v)
      continue;
    ArrayGrid centres{"", {v->Axes[0], u->Axes[1], u->Axes[2]}};
    if (!AnyOf(grids, [&](const ArrayGrid& grid) {
          return ShiftsBetween(grid.Axes, centres.Axes) == Shifts(1);
        })) {
      SetVector(centres, arrays, named);
      if (centres.Vector[0].Of)
        grids.push_back(centres);
    }
  }
}

/// The values of the model's results count first, and those that describe the grid after them.
std::tuple<double, double, bool> WeightOf(const ArrayGrid& grid) {
  std::array<double, 2> values{};
  for (const SeriesRef& series : grid.Arrays)
    if (!IsLonLat(*series))
      values[DescribesGrid(*series->First.Source) ? 1 : 0] +=
          static_cast<double>(std::max<std::size_t>(1, series->Times().size()) *
                              series->Components) *
          static_cast<double>(Geometry{grid.Axes}.Extent().Count());
  return {values[0], values[1], !Contains(grid.Arrays[0]->Name, "/")};
}

/// As by the reader's Indices.
bool IsCut(const Series& series) {
  const FileVariable& part = series.First;
  for (std::size_t d = 0; d < part.Start.size(); ++d)
    if (part.Map.IsCut(d) && part.Source->Shape[d] > 1)
      return true;
  return false;
}

void NameGrids(std::vector<ArrayGrid>& grids) {
  std::map<std::string, int> uses;
  for (ArrayGrid& grid : grids) {
    std::vector<std::string> names;
    for (int axis = 2; axis >= 0; --axis)
      if (!grid.Axes[axis].Name.empty())
        names.push_back(grid.Axes[axis].Name);
    grid.Name = "(" + Join(names) + ")";
    if (const int number = ++uses[grid.Name]; number > 1)
      grid.Name += Text(' ', number);
  }
}

} // namespace

std::string Component::Name() const {
  return Of->Components == 1 ? Of->Name : Text(Of->Name, '[', Number, ']');
}

bool ArrayGrid::Has(const std::string& name) const {
  return AnyOf(Arrays, [&](const SeriesRef& series) { return series->Name == name; });
}

SeriesRef ArrayGrid::Lead() const {
  SeriesRef lead;
  for (const SeriesRef& series : Arrays)
    if (!DescribesGrid(*series->First.Source))
      return series;
    else if (!lead && !IsLonLat(*series))
      lead = series;
  return lead;
}

bool IsLonLat(const Series& series) {
  return series.Axes[2].Name.empty() && AngleOf(*series.First.Source) != AxisKind::Plain;
}

std::string TagOf(const Series& series) {
  const FileVariable& first = series.First;
  if (!first.LonLat[0] || Geometry{series.Axes}.IsGeographic())
    return "";
  return first.LonLat[0]->Name + Join(first.Source->HalfCells);
}

std::vector<ArrayGrid> FindGrids(const std::vector<SeriesRef>& arrays,
                                 const std::vector<std::string>& components) {
  std::vector<ArrayGrid> grids;
  for (const SeriesRef& series : arrays) {
    const ArrayGrid own{"", series->Axes, TagOf(*series)};
    const auto same = FindIf(grids, [&](const ArrayGrid& grid) {
      return grid.Tag == own.Tag && HasSameAxes(grid.Axes, own.Axes);
    });
    (same == grids.end() ? grids.emplace_back(own) : *same).Arrays.push_back(series);
  }
  std::vector<std::pair<std::tuple<double, double, bool>, ArrayGrid>> weighed;
  for (ArrayGrid& grid : std::exchange(grids, {}))
    weighed.emplace_back(WeightOf(grid), std::move(grid));
  std::stable_sort(weighed.begin(), weighed.end(),
                   [](const auto& a, const auto& b) { return a.first > b.first; });
  for (auto& each : weighed)
    grids.push_back(std::move(each.second));

  const auto named =
      components.empty() ? std::nullopt : std::optional(NamedVector(arrays, components));
  for (ArrayGrid& grid : grids)
    SetVector(grid, arrays, named);
  AddCentres(grids, arrays, named);
  // The vector's best place comes first: if it was asked for, if the heaviest grid is only its
  // cells' faces, or if that is a smaller grid with no vector, or has none beside a mesh's cut one.
  const auto best =
      std::max_element(grids.begin(), grids.end(), [](const ArrayGrid& a, const ArrayGrid& b) {
        return a.VectorMerit < b.VectorMerit;
      });
  if (named && best->VectorMerit.first == 0)
    throw InputError(arrays[0]->First.File->Name, ": the VectorComponents ", Join(components),
                     " are on grids that are neither the same nor staggered. Choose others.");
  const auto points = [](const ArrayGrid& grid) { return Geometry{grid.Axes}.Extent().Count(); };
  const bool larger =
      grids[0].VectorMerit.first == 0 && best->VectorMerit.first > 0 &&
      (points(*best) > points(grids[0]) ||
       (best->Axes[0].Listed > 0 && best->Vector[0].Of && IsCut(*best->Vector[0].Of)));
  if (named || larger ||
      (best->Vector[0].Of && best->Vector[0].Of == grids[0].Vector[0].Of &&
       best->VectorMerit.second > grids[0].VectorMerit.second + 1))
    std::rotate(grids.begin(), best, best + 1);
  NameGrids(grids);
  return grids;
}

} // namespace sluice
