#include "Core/Catalog/Catalog.h"

#include "Core/Base/Error.h"
#include "Core/Base/Strings.h"
#include "Core/Catalog/Axes.h"
#include "Core/Catalog/Formats.h"

#include <cmath>
#include <numeric>

namespace sluice {
namespace {

Quantity QuantityOf(const Variable& variable) {
  const Attributes& attributes = variable.Attrs;
  return {variable.Name, attributes.TextOf("units"), attributes.TextOf("standard_name"),
          Lower(attributes.TextOf("positive"))};
}

} // namespace

bool Catalog::Grid::Has(const std::string& name) const {
  return std::any_of(Members.begin(), Members.end(),
                     [&](const Member& member) { return member.Source->Name == name; });
}

Catalog::Catalog(const std::vector<std::string>& paths) {
  if (paths.size() != 1)
    throw InputError("FileNames has ", paths.size(), " files. Name one NetCDF file.");
  File = std::make_shared<const FileHeader>(ScanFile(paths[0]));
  FindGrids();
  if (Grids.empty())
    throw InputError(File->Path, ": no variable has numbers on a grid of two or three dimensions.");
}

bool Catalog::IsCurrent() const {
  return Identify(File->Path) == File->Identity;
}

void Catalog::FindGrids() {
  std::map<std::string, Role> known;
  for (const Variable& variable : File->Variables) {
    std::vector<Role> roles;
    for (const std::string& dimension : variable.Dimensions) {
      if (known.count(dimension) == 0)
        known[dimension] = DescribeDimension(*File, dimension).Role;
      roles.push_back(known[dimension]);
    }
    const DimensionMap map = MapDimensions(roles);
    if (!IsNumeric(variable.Type) || !map.IsGrid() || variable.Count() == 0)
      continue;
    Grid own{{}, {1, 1, 1}, {}, {}};
    for (int axis = 0; axis < 3; ++axis)
      if (map.Axes[axis] >= 0) {
        own.Dimensions[axis] = variable.Dimensions[map.Axes[axis]];
        own.Shape[axis] = variable.Shape[map.Axes[axis]];
      }
    const auto same = std::find_if(Grids.begin(), Grids.end(), [&](const Grid& grid) {
      return grid.Dimensions == own.Dimensions && grid.Shape == own.Shape;
    });
    (same == Grids.end() ? Grids.emplace_back(own) : *same).Members.push_back({&variable, map});
  }
  for (Grid& grid : Grids) {
    std::vector<Quantity> quantities;
    for (const Member& member : grid.Members)
      quantities.push_back(QuantityOf(*member.Source));
    grid.Vector = FindVector(quantities);
    if (grid.Vector.Components[1].empty() && grid.Shape[1] > 1)
      grid.Vector = {};
  }
  const auto weight = [](const Grid& grid) {
    double values = 0;
    for (const Member& member : grid.Members)
      values += static_cast<double>(member.Source->Count());
    return std::pair(values, !Contains(grid.Members[0].Source->Name, "/"));
  };
  std::stable_sort(Grids.begin(), Grids.end(),
                   [&](const Grid& a, const Grid& b) { return weight(a) > weight(b); });
}

const Catalog::Grid* Catalog::GridOfVector(const std::vector<std::string>& components) const {
  for (const Grid& grid : Grids)
    if (components.empty() ? grid.Vector.Score > 0 : grid.Has(components[0]))
      return &grid;
  return nullptr;
}

std::vector<Catalog::ArrayInfo>
Catalog::Arrays(const std::vector<std::string>& vectorComponents) const {
  const Grid* vectorGrid = GridOfVector(vectorComponents);
  const Grid* main = vectorGrid && !vectorComponents.empty() ? vectorGrid : Grids.data();
  std::vector<ArrayInfo> arrays;
  for (const Grid& grid : Grids)
    for (const Member& member : grid.Members)
      if (member.Source->Name != VectorName)
        arrays.push_back({member.Source->Name, &grid == main});
  if (vectorGrid)
    arrays.push_back({VectorName, vectorGrid == main});
  return arrays;
}

const Catalog::Grid& Catalog::ChooseGrid(const Selection& selection) const {
  const std::vector<std::string>& components = selection.VectorComponents;
  if (components.size() == 1 || components.size() > 3)
    throw InputError(File->Path, ": VectorComponents needs two or three variables, and has ",
                     components.size(), ".");
  std::vector<std::string> known;
  for (const ArrayInfo& array : Arrays(components))
    known.push_back(array.Name);
  std::vector<std::string> named = selection.Arrays.value_or(std::vector<std::string>());
  named.insert(named.end(), components.begin(), components.end());
  for (const std::string& name : named)
    if (name != VectorName && std::find(known.begin(), known.end(), name) == known.end())
      throw InputError(File->Path, ": no gridded variable \"", name,
                       "\". Choose from: ", Join(known), ".");

  const Grid* vectorGrid = GridOfVector(components);
  if (!components.empty() &&
      (!selection.Arrays || std::count(named.begin(), named.end(), VectorName) > 0))
    return *vectorGrid;
  if (!selection.Arrays)
    return Grids[0];
  const auto held = [&](const Grid& grid) {
    return std::count_if(selection.Arrays->begin(), selection.Arrays->end(),
                         [&](const std::string& name) {
                           return name == VectorName ? &grid == vectorGrid : grid.Has(name);
                         });
  };
  return *std::max_element(Grids.begin(), Grids.end(),
                           [&](const Grid& a, const Grid& b) { return held(a) < held(b); });
}

void Catalog::AddTimes(const Grid& grid, DataSet& data) const {
  std::string dimension;
  Index steps = 0;
  for (const auto& [source, map] : grid.Members)
    if (map.Time >= 0 && (dimension.empty() || dimension == source->Dimensions[map.Time])) {
      dimension = source->Dimensions[map.Time];
      steps = std::max(steps, source->Shape[map.Time]);
    }
  data.StoredSteps.resize(steps);
  std::iota(data.StoredSteps.begin(), data.StoredSteps.end(), 0);
  std::vector<double> times =
      CoordinateValues(DescribeDimension(*File, dimension).Coordinate, steps);
  if (times.empty() ||
      std::adjacent_find(times.begin(), times.end(), std::greater_equal<>()) != times.end())
    times.assign(data.StoredSteps.begin(), data.StoredSteps.end());
  data.Times = times;
}

DataSet Catalog::Select(const Selection& selection) const {
  if (!(selection.VerticalScale > 0) || !std::isfinite(selection.VerticalScale))
    throw InputError("VerticalScale is ", selection.VerticalScale, ". Make it greater than 0.");
  const Grid& grid = ChooseGrid(selection);
  DataSet data;
  data.Name = File->Path;
  Flags3 reversed{};
  for (int axis = 0; axis < 3; ++axis)
    if (!grid.Dimensions[axis].empty()) {
      StoredAxis stored = MakeAxis(*File, grid.Dimensions[axis], grid.Shape[axis]);
      data.Grid.Axes[axis] = std::move(stored.Output);
      reversed[axis] = stored.Reversed;
    }
  data.Grid.Axes[2].Scale = selection.VerticalScale;
  for (double& point : data.Grid.Axes[2].Points)
    point *= selection.VerticalScale;
  AddTimes(grid, data);

  for (const auto& [source, map] : grid.Members) {
    Slice slice{File,
                source,
                Decoding::Of(*source),
                data.Grid.Extent(),
                std::vector<Index>(source->Shape.size()),
                map.Axes};
    for (int axis = 0; axis < 3; ++axis)
      if (reversed[axis]) {
        slice.Start[map.Axes[axis]] = grid.Shape[axis] - 1;
        slice.Step[axis] = -1;
      }
    data.Fields.push_back({QuantityOf(*source), slice.Decode.Result, slice, map.Time});
  }

  const std::vector<std::string>& components = selection.VectorComponents;
  if (components.empty()) {
    data.Vector = grid.Vector.Components;
  } else if (grid.Has(components[0])) {
    // Two components on a vertical section lie in that section.
    const bool section =
        components.size() == 2 && grid.Shape[2] > 1 && (grid.Shape[0] == 1 || grid.Shape[1] == 1);
    auto next = components.begin();
    for (int axis = 0; axis < 3 && next != components.end(); ++axis)
      if (!section || grid.Shape[axis] > 1)
        data.Vector[axis] = data.GetField(*next++).Name;
  }

  std::vector<std::string> elsewhere;
  if (selection.Arrays) {
    for (const std::string& name : *selection.Arrays) {
      if (name == VectorName && !GridOfVector(components))
        data.ComponentsOf(name);
      ((name == VectorName ? data.HasVector() : grid.Has(name)) ? data.Selected : elsewhere)
          .push_back(name);
    }
  } else {
    for (const ArrayInfo& array : Arrays(components))
      if (array.OnMainGrid)
        data.Selected.push_back(array.Name);
  }
  if (!elsewhere.empty())
    data.Warnings.push_back(Text(File->Path, ": left out ", Join(elsewhere),
                                 ", which lie on another grid than the other selected arrays. Use "
                                 "a second reader for them."));
  return data;
}

} // namespace sluice
