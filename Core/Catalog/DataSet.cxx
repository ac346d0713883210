#include "Core/Catalog/DataSet.h"

#include "Core/Base/Error.h"
#include "Core/Catalog/Gathering.h"
#include "Core/Catalog/Placeholders.h"
#include "Core/Model/Units.h"

#include <set>

namespace sluice {
namespace {

template <typename Read>
std::pair<const Placement::Moment*, const Placement::Moment*>
MomentsOf(const DataSet& data, const Read& field, Index step) {
  const Placement& series = *field.Stored.Of->Placed;
  const bool first = field.Constant || data.Times.empty();
  return series.MomentsAt(!first                 ? data.Times.at(step)
                          : series.Times.empty() ? 0
                                                 : series.Times[0]);
}

/// By tile: the parts of a variable with no time that are in the files of a step. A restart may
/// have changed the bathymetry or the mask.
using OwnCopies = std::map<std::size_t, std::size_t>;

OwnCopies OwnCopiesAt(const DataSet& data, const Placement& placed, Index step) {
  OwnCopies copies;
  if (placed.Timing != Placement::Clock::None || placed.Parts.size() == placed.Moments.size() ||
      data.Times.empty())
    return copies;
  for (const std::shared_ptr<const Placement>& timed : data.StepFiles)
    for (auto [moment, end] = timed->MomentsAt(data.Times.at(step));
         moment != end && copies.size() < placed.Tiles.size(); ++moment) {
      const std::uint32_t file = timed->Parts[moment->Part].File;
      const auto part =
          std::partition_point(placed.Parts.begin(), placed.Parts.end(),
                               [&](const Placement::Part& each) { return each.File < file; });
      if (part != placed.Parts.end() && part->File == file)
        copies.emplace(part->Tile, part - placed.Parts.begin());
    }
  return copies;
}

Placement::Moment InOwnCopy(Placement::Moment moment, const Placement& placed,
                            const OwnCopies& copies) {
  if (const auto own = copies.find(placed.Parts[moment.Part].Tile); own != copies.end())
    moment.Part = own->second;
  return moment;
}

/// The output's points along one axis that lie in a tile, and the tile's own index of the first.
struct Stretch {
  Index Lo;
  Index Hi;
  Index First;
};

std::vector<Stretch> StretchesOf(AxisSubset subset, Index shift, Index beyond, Index lo, Index hi) {
  subset.Count += beyond;
  std::vector<Stretch> stretches;
  // The first output point whose stored index is `at` or more, not counting turns.
  const auto reaching = [&](Index at) {
    return std::min(subset.Count,
                    CeilDiv(std::max<Index>(0, at - subset.First - shift), subset.Stride));
  };
  for (Index turns = 0; turns <= (subset.Period > 0 ? 1 : 0); ++turns) {
    const Index past = turns * subset.Period;
    const Index from = reaching(lo + past);
    const Index to = reaching((subset.Period > 0 ? std::min(hi, subset.Period) : hi) + past);
    if (from < to)
      stretches.push_back({from, to, subset.First + shift + from * subset.Stride - past});
  }
  return stretches;
}

/// Cuts stretches where a file whose longitudes start elsewhere has its seam.
std::vector<Stretch> Rolled(const std::vector<Stretch>& stretches, const StoredAxis& axis,
                            Index stride) {
  std::vector<Stretch> rolled;
  for (Stretch rest : stretches)
    while (rest.Lo < rest.Hi) {
      const Index first = (rest.First + axis.Roll) % axis.Period;
      const Index count = std::min(rest.Hi - rest.Lo, CeilDiv(axis.Period - first, stride));
      rolled.push_back({rest.Lo, rest.Lo + count, first});
      rest = {rest.Lo + count, rest.Hi, rest.First + count * stride};
    }
  return rolled;
}

void AddSlices(const DataSet& data, const Term& field, const Placement::Moment& moment,
               std::vector<Slice>& slices) {
  const Index3& shift = field.Shift;
  const Series& series = *field.Stored.Of;
  const Series::Part part = series.Open(moment.Part);
  const Placement::Tile& tile = series.Placed->Tiles[series.Placed->Parts[moment.Part].Tile];
  Slice slice{part.File,  part.Source,   part.Decode, {},
              part.Start, part.Map.Axes, {1, 1, 1},   part.Map.Time};
  if (part.Map.Time >= 0)
    slice.Start[part.Map.Time] = std::min(moment.Step, part.Source->Shape[part.Map.Time] - 1);
  if (part.Map.Component >= 0)
    slice.Start[part.Map.Component] = field.Stored.Number;
  if (field.Slot >= (part.Map.Merged < 0 ? 1 : part.Source->Shape[part.Map.Merged]))
    return;
  if (part.Map.Merged >= 0)
    slice.Start[part.Map.Merged] = field.Slot;
  for (Box own : tile.Own) {
    if (part.Mesh.Of)
      own.Hi[0] = part.Mesh.Of->Counts[part.Mesh.Faces];
    std::array<std::vector<Stretch>, 3> along;
    for (int axis = 0; axis < 3; ++axis)
      along[axis] = StretchesOf(field.Flat && axis == 2 ? AxisSubset() : data.Subsets[axis],
                                shift[axis], field.Beyond[axis], own.Lo[axis], own.Hi[axis]);
    if (part.Axes[0]->Roll > 0)
      along[0] = Rolled(along[0], *part.Axes[0], data.Subsets[0].Stride);
    const auto count = [&](int axis) { return static_cast<Index>(along[axis].size()); };
    ForEachIndex({{}, {count(0), count(1), count(2)}}, [&](const Index3& which) {
      for (int axis = 0; axis < 3; ++axis) {
        const Stretch& stretch = along[axis][which[axis]];
        slice.Extent.Lo[axis] = stretch.Lo;
        slice.Extent.Hi[axis] = stretch.Hi;
        if (const int d = part.Map.Axes[axis]; d >= 0) {
          const bool reversed = part.Axes[axis]->Reversed;
          slice.Start[d] = reversed ? tile.Extent.Hi[axis] - 1 - stretch.First
                                    : stretch.First - tile.Extent.Lo[axis];
          slice.Step[axis] = (reversed ? -1 : 1) * data.Subsets[axis].Stride;
        }
      }
      if (slice.Source->Stored.Gathered)
        AddGatheredSlices(slice, slices);
      else
        slices.push_back(slice);
    });
  }
}

/// Holds the stored points that a box of the output is read from.
Box StoredAround(const DataSet& data, const Term& field, const Box& box) {
  const Index3& shift = field.Shift;
  Box stored = field.Stored.Of->Placed->Mosaic.value().Whole(0);
  for (int axis = 0; axis < (field.Flat ? 2 : 3); ++axis)
    if (const AxisSubset& subset = data.Subsets[axis]; subset.Period == 0) {
      stored.Lo[axis] = subset.First + shift[axis] + box.Lo[axis] * subset.Stride;
      stored.Hi[axis] = stored.Lo[axis] + (box.Size(axis) - 1) * subset.Stride + 1;
    }
  return stored;
}

} // namespace

void DataSet::IndexFields() {
  for (std::size_t place = FieldPlaces.size(); place < Fields.size(); ++place)
    FieldPlaces.emplace(Fields[place].Stored.Of->Name, place);
}

const Field& DataSet::GetField(const std::string& name) const {
  for (const Field& field : Fields)
    if (field.Name == name) {
      if (!field.Stored.Of->Problems.empty())
        throw InputError(field.Stored.Of->Problems[0]);
      return field;
    }
  throw InputError(Name, ": no variable \"", name,
                   "\" on the grid being read. Choose from: ", Join(NamesOf(Fields)), ".");
}

bool DataSet::FitsIn(std::size_t bytes) const {
  Index inputs = 0;
  for (const Field* field : FieldsOf(Selected))
    inputs += field->Derived ? (field->Footprint() - 1) * SizeOf(field->Derived->InputType) : 0;
  return StepBytesOf(*this) +
             static_cast<double>(inputs) * static_cast<double>(Grid.Extent().Count()) <=
         static_cast<double>(bytes);
}

void DataSet::RequireGrid(const char* job) const {
  if (Grid.Mesh)
    throw InputError(Name, ": ", job,
                     " needs a grid, and this is an unstructured mesh. Load it, and use ParaView's "
                     "own filters.");
}

bool DataSet::HasCoasts() const {
  return HasVector() &&
         AnyOf(FieldsOf({VectorName}), [](const Field* field) { return !field->Masks.empty(); });
}

const Field& DataSet::GetNearby(const std::string& name) const {
  const auto isIt = [&](const Field& field) { return field.Name == name; };
  if (AnyOf(Fields, isIt) || Nearby.empty())
    return GetField(name);
  if (const auto found = FindIf(Nearby, isIt); found != Nearby.end())
    return *found;
  throw InputError(Name, ": no variable \"", name,
                   "\" on the grid being read. Choose from: ", Join(NamesOf(Fields)), ", ",
                   Join(NamesOf(Nearby)), ".");
}

std::vector<std::string> DataSet::ArraysToAverage() const {
  std::vector<std::string> arrays = Selected;
  if (Grid.Heights && (Grid.Heights->Move || Grid.Mesh))
    arrays.insert(arrays.begin(), HeightName);
  return arrays;
}

std::vector<const Field*> DataSet::ComponentsOf(const std::string& array) const {
  if (array == HeightName && Heights)
    return HasLayersOfCells() ? std::vector{&*FaceHeights, &UpperHeights.value()}
                              : std::vector{&*Heights};
  std::vector<const Field*> components;
  if (array != VectorName) {
    for (auto [each, end] = FieldPlaces.equal_range(array); each != end; ++each)
      components.push_back(&Fields[each->second]);
    for (std::size_t place = FieldPlaces.size(); place < Fields.size(); ++place)
      if (Fields[place].Stored.Of->Name == array)
        components.push_back(&Fields[place]);
    if (!components.empty() && !components[0]->Stored.Of->Problems.empty())
      throw InputError(components[0]->Stored.Of->Problems[0]);
    return components.empty() ? std::vector{&GetField(array)} : components;
  }
  if (!HasVector())
    throw InputError(Name,
                     ": found no vector. Set the reader's VectorComponents to two or three of: ",
                     Join(NamesOf(Fields)), ".");
  for (const std::string& name : Vector)
    components.push_back(name.empty() ? nullptr : &GetField(name));
  if (components[0] && components[2] && components[2]->OnCells != components[0]->OnCells)
    components[2] = nullptr;
  return components;
}

bool DataSet::HasLayersOfCells() const {
  return Grid.Mesh && Grid.Axes[2].Size() > 1 && !(Grid.Heights && Grid.Heights->AreInterfaces) &&
         AllOf(FieldsOf(Selected), std::mem_fn(&Field::OnCells));
}

ArrayDescriptor DataSet::DescriptorOf(const std::string& array) const {
  const std::vector<const Field*> components = ComponentsOf(array);
  return {array, components[0] && components[0]->OnCells, NumberTypeOf(CommonPrecision(components)),
          static_cast<int>(components.size())};
}

std::vector<const Field*> DataSet::FieldsOf(const std::vector<std::string>& arrays) const {
  std::vector<const Field*> fields;
  std::set<const Field*> known;
  for (const std::string& array : arrays)
    for (const Field* field : ComponentsOf(array))
      if (field && known.insert(field).second)
        fields.push_back(field);
  return fields;
}

double DataSet::UpwardFactor() const {
  if (Vector[0].empty() || Vector[2].empty())
    return 0;
  const Field& u = GetField(Vector[0]);
  const Field& w = GetField(Vector[2]);
  return (w.IsDownward() ? -1 : 1) *
         UnitFactor(w.Units, u.Units).value_or(w.Units == u.Units ? 1 : 0);
}

void DataSet::TidyLonLat(const Box& columns, std::array<std::vector<double>, 2>& lonLat) const {
  DropPlaceholders(columns, lonLat);
  if (CentralLongitude)
    for (double& longitude : lonLat[0])
      longitude -= 360 * std::round((longitude - *CentralLongitude) / 360);
}

std::vector<const Field*> DataSet::Coordinates() const {
  std::vector<const Field*> fields;
  for (std::size_t i = 0; !IsUnprojected() && i < LonLat.size(); ++i)
    fields.push_back(&LonLat[i]);
  for (const std::optional<Field>& field : Points)
    if (field)
      fields.push_back(&*field);
  return fields;
}

std::vector<Slice> DataSet::SlicesOf(const Field& field, Index step, std::size_t term,
                                     const std::optional<Box>& within) const {
  return SlicesOf(field.TermAt(term), step, within);
}

std::vector<Slice> DataSet::SlicesOf(const Term& field, Index step,
                                     const std::optional<Box>& within) const {
  if (!field.Stored.Of)
    return {};
  const Placement& series = *field.Stored.Of->Placed;
  std::vector<Slice> slices;
  const auto [first, end] = MomentsOf(*this, field, step);
  const OwnCopies copies = OwnCopiesAt(*this, series, step);
  if (!within || !series.Mosaic) {
    for (const Placement::Moment* moment = first; moment != end; ++moment)
      AddSlices(*this, field, InOwnCopy(*moment, series, copies), slices);
    return slices;
  }
  for (const std::size_t met : series.Mosaic->Meeting(0, StoredAround(*this, field, *within))) {
    const std::vector<std::size_t>& own =
        series.Tiles[series.Mosaic->Patches()[met].Number].Moments;
    for (auto place = std::lower_bound(own.begin(), own.end(), first - series.Moments.data());
         place != own.end() && &series.Moments[*place] < end; ++place)
      AddSlices(*this, field, InOwnCopy(series.Moments[*place], series, copies), slices);
  }
  return slices;
}

std::vector<HeaderRef> DataSet::FilesOf(Index step) const {
  std::set<std::size_t> seen;
  std::vector<HeaderRef> files;
  const auto add = [&](const Term& term) {
    const Series& series = *term.Stored.Of;
    const Placement& placed = *series.Placed;
    const OwnCopies copies = OwnCopiesAt(*this, placed, step);
    for (auto [moment, end] = MomentsOf(*this, term, step); moment != end; ++moment)
      if (const std::size_t file = placed.Parts[InOwnCopy(*moment, placed, copies).Part].File;
          seen.insert(file).second)
        files.push_back(series.Files[file]);
  };
  for (const Field& each : Fields)
    for (const Field* field : StoredFieldsOf({&each})) {
      add(field->TermAt(0));
      if (!field->Masks.empty())
        add(field->Masks[0]);
      if (!field->Walls.empty())
        add(field->Walls[0][0]);
    }
  for (const Field* coordinate : Coordinates())
    add(coordinate->TermAt(0));
  for (const Field* term : Heights ? StoredFieldsOf({&*Heights}) : std::vector<const Field*>())
    add(term->TermAt(0));
  return files;
}

bool DataSet::ChangesFiles(const Placement& placed) const {
  const OwnCopies first = OwnCopiesAt(*this, placed, 0);
  for (Index step = 1;
       placed.Parts.size() > placed.Moments.size() && step < static_cast<Index>(Times.size());
       ++step)
    if (OwnCopiesAt(*this, placed, step) != first)
      return true;
  return false;
}

bool DataSet::Has(const Field& field, Index step) const {
  if (field.Derived)
    return AllOf(field.Derived->Inputs, [&](const Field& input) { return Has(input, step); });
  const auto [first, end] = MomentsOf(*this, field, step);
  if (first == end)
    return false;
  const Series& series = *field.Stored.Of;
  if (!series.Forms[series.Placed->Parts[first->Part].Form].IsInPack)
    return true;
  const Series::Part part = series.Open(first->Part);
  const std::optional<Packed>& packed = part.Source->Stored.InPack;
  return !packed ||
         !std::binary_search(packed->MissingSteps.begin(), packed->MissingSteps.end(), first->Step);
}

bool DataSet::HasLonLatOf(Index step, Index other) const {
  const auto storedAt = [&](Index each) {
    std::vector<std::pair<Index, std::vector<Index>>> places;
    for (const Field* field : Coordinates())
      for (const Slice& slice : SlicesOf(*field, each))
        places.emplace_back(slice.SourceId(), slice.Start);
    return places;
  };
  return storedAt(step) == storedAt(other);
}

bool DataSet::ShareChunks(const std::vector<const Field*>& fields, Index a, Index b) const {
  for (const Field* field : StoredFieldsOf(fields)) {
    if (field->Constant)
      continue;
    const auto [first, firstEnd] = MomentsOf(*this, *field, a);
    const auto [second, secondEnd] = MomentsOf(*this, *field, b);
    if (first == firstEnd || second == secondEnd || first->Part != second->Part)
      continue;
    const Series::Part part = field->Stored.Of->Open(first->Part);
    if (const std::vector<Index>& chunk = part.Source->Stored.ChunkShape;
        part.Source->Stored.InChunks() && part.Map.Time >= 0 && chunk[part.Map.Time] > 1 &&
        first->Step / chunk[part.Map.Time] == second->Step / chunk[part.Map.Time])
      return true;
  }
  return false;
}

bool DataSet::IsCurrent(Index step) const {
  return AllOf(FilesOf(step), std::mem_fn(&FileHeader::IsCurrent));
}

double StepBytesOf(const DataSet& data) {
  // A prism lists six points.
  Index bytes = (data.Grid.HasExplicitPoints() ? sizeof(Vector3) : 0) +
                (data.Grid.Mesh ? 7 * sizeof(Index) : 0);
  for (const std::string& name : data.Selected)
    bytes += data.DescriptorOf(name).TupleBytes();
  return static_cast<double>(bytes) * static_cast<double>(data.Grid.Extent().Count());
}

} // namespace sluice
