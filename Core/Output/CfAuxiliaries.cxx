#include "Core/Output/CfAuxiliaries.h"

#include "Core/Base/Error.h"
#include "Core/Catalog/Heights.h"
#include "Core/Formats/Formats.h"
#include "Core/Output/Ugrid.h"

#include <fcntl.h>

namespace sluice {
namespace {

/// An anchor is a field, or else a longitude or latitude.
int NumberOfAnchor(const DataSet& data, const Field& anchor) {
  for (std::size_t i = 0; i < data.LonLat.size(); ++i)
    if (&data.LonLat[i] == &anchor)
      return -1 - static_cast<int>(i);
  return static_cast<int>(&anchor - data.Fields.data());
}

bool IsStoredOnGrid(const Field& field) {
  return !field.Derived && field.Terms == Shifts(1) &&
         !field.Stored.Of->First.Source->Stored.Gathered;
}

/// One variable's values for one layer of the file: y, x and corners, as far as it has them.
class LayerReader {
public:
  LayerReader(const DataSet& data, const CfLayout& layout, const CfLayout::Auxiliary& copy)
      : Data(data), Copy(copy),
        Anchor(copy.Anchor < 0 ? data.LonLat[-1 - copy.Anchor] : data.Fields[copy.Anchor]) {
    for (int axis = 0; axis < 3; ++axis) {
      Picks[axis] = copy.Along[axis] ? layout.Picks[axis] : std::vector<Index>{0};
      if (layout.Reversed[axis])
        std::reverse(Picks[axis].begin(), Picks[axis].end());
    }
  }

  Index Layers() const { return static_cast<Index>(Picks[2].size()); }

  std::vector<double> Read(Index step, Index layer) const {
    std::vector<double> values(Picks[0].size() * Picks[1].size() * Copy.Corners, NAN);
    std::vector<Box> done;
    for (const Slice& slice : Data.SlicesOf(Anchor, step)) {
      Box box = slice.Extent;
      for (int axis = 0; axis < 3; ++axis)
        if (!Copy.Along[axis]) {
          box.Lo[axis] = 0;
          box.Hi[axis] = 1;
        }
      const Index k = Picks[2][layer];
      box = Intersect(box, {{box.Lo[0], box.Lo[1], k}, {box.Hi[0], box.Hi[1], k + 1}});
      const Variable* source = slice.File->Find(Copy.Source);
      if (source && !box.Empty() && !IsIn(box, done))
        ReadPart(slice, *source, done.emplace_back(box), values);
    }
    return values;
  }

  /// For a variable that is saved once. Throws InputError if the files of a step have other values
  /// than those of the first.
  void RequireSameAt(Index step) const {
    const auto fileAt = [&](Index each) {
      const std::vector<Slice> slices = Data.SlicesOf(Anchor, each);
      return slices.empty() ? Anchor.Stored.Of->First.File : slices[0].File;
    };
    const HeaderRef first = fileAt(0);
    const HeaderRef own = fileAt(step);
    if (step == 0 || own->Number == fileAt(step - 1)->Number ||
        (!Copy.Along[0] && !Copy.Along[1] && own->LevelsHash == first->LevelsHash))
      return;
    for (Index layer = 0; layer < Layers(); ++layer)
      if (!AreAlike(Read(0, layer), Read(step, layer)))
        throw InputError(own->Name, ": ", Copy.Source,
                         ", a term of the levels' heights, has other values than in ", first->Name,
                         ", and the output has room for one. Save those files apart.");
  }

private:
  void ReadPart(const Slice& slice, const Variable& source, const Box& box,
                std::vector<double>& values) const {
    const std::vector<Index> first = slice.StoredIndex(box.Lo);
    const std::vector<Index> last = slice.StoredIndex(box.Hi - Index3{1, 1, 1});
    std::vector<Index> start(source.Shape.size());
    std::vector<Index> count = source.Shape;
    Index corners = 1;
    for (std::size_t d = 0; d < count.size(); ++d)
      if (const int own = slice.Source->PlaceOf(source.Dimensions[d]); own >= 0) {
        start[d] = std::min(first[own], last[own]);
        count[d] = std::abs(last[own] - first[own]) + 1;
      } else {
        corners *= count[d];
      }
    if (corners != Copy.Corners)
      throw InputError(slice.File->Name, ": ", source.Name,
                       " has other dimensions than in the first file. Leave one of them out.");
    const std::vector<double> stored = ReadNumbers(*slice.File, source, start, count);
    const std::vector<Index> strides = DenseStrides(count, 1);
    Index origin = 0;
    Index3 along{};
    Index cornerStride = 0;
    for (std::size_t d = 0; d < count.size(); ++d) {
      const int own = slice.Source->PlaceOf(source.Dimensions[d]);
      origin += own < 0 ? 0 : (first[own] - start[d]) * strides[d];
      cornerStride = own < 0 ? strides[d] : cornerStride;
      for (int axis = 0; axis < 3; ++axis)
        along[axis] =
            own >= 0 && slice.Dimension[axis] == own ? slice.Step[axis] * strides[d] : along[axis];
    }
    const Decoding decoding = Decoding::Of(source);
    auto value = values.begin();
    for (const Index j : Picks[1])
      for (const Index i : Picks[0])
        for (Index corner = 0; corner < corners; ++corner, ++value)
          if (const Index3 point{i, j, box.Lo[2]}; box.Holds(point)) {
            const double number =
                stored[origin + Dot(point - box.Lo, along) + corner * cornerStride];
            *value = decoding.IsMarked(number) ? NAN : decoding.Unpack(number);
          }
  }

  const DataSet& Data;
  const CfLayout::Auxiliary& Copy;
  const Field& Anchor;
  /// The source's grid points in the file's order.
  std::array<std::vector<Index>, 3> Picks;
};

void WriteNumbers(const File& file, const Variable& variable, Index offset,
                  const std::vector<double>& values) {
  VisitType(variable.Type, [&](auto zero) {
    std::string bytes;
    for (const double value : values) {
      const auto number =
          static_cast<decltype(zero)>(IsInteger(variable.Type) && std::isnan(value) ? 0 : value);
      bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
      if (variable.Stored.BigEndian != HostIsBigEndian)
        std::reverse(bytes.end() - sizeof number, bytes.end());
    }
    file.Write(offset, bytes.data(), bytes.size());
  });
}

} // namespace

AuxiliaryPlanner::AuxiliaryPlanner(const GridForm& form, const Provenance& provenance,
                                   const CfAxes& axes, CfLayout& layout)
    : Form(form), History(provenance), Axes(axes), Layout(layout) {
  if (!provenance.Source)
    return;
  const DataSet& data = *provenance.Source;
  for (const Field* field : data.FieldsOf(data.Selected))
    Lead = !Lead && IsStoredOnGrid(*field) ? field : Lead;
  for (const Field& field : data.Fields)
    Lead = !Lead && IsStoredOnGrid(field) ? &field : Lead;
  if (!data.Indices.empty())
    Layout.Header.Attrs.Set("sluice_indices", Join(data.Indices));
  for (std::size_t which = 0; which < data.LonLat.size() && !data.IsUnprojected(); ++which)
    if (const Field& angle = data.LonLat[which]; form.OnSourceColumns) {
      const Variable& source = *angle.Stored.Of->First.Source;
      AddBoundsOf(angle, source, Added[source.Name] = NameForNetCdf(angle.Name));
    }
  const FileVariable* part = Lead ? &Lead->Stored.Of->First : nullptr;
  if (!part || part->Map.Axes[2] < 0 || !Layout.Header.Find(Axes.Names[2]))
    return;
  if (const Variable* levels =
          DescribeDimension(*part->File, part->Source->Dimensions[part->Map.Axes[2]]).Coordinate) {
    AddFormulaOf(*Lead, *levels, Added[levels->Name] = Axes.Names[2]);
    const std::string ends = Layout.Header.Find(Axes.Names[2])->Attrs.TextOf("bounds");
    if (const Variable* bounds = part->File->Resolve(levels->Attrs.TextOf("bounds"), *levels);
        bounds && !ends.empty())
      AddFormulaOf(*Lead, *bounds, Added[bounds->Name] = ends);
  }
}

bool AuxiliaryPlanner::Shape(const FileVariable& part, const Variable& source, Use use,
                             Variable& copy) const {
  const auto has = [&](int d) { return d >= 0 && source.PlaceOf(part.Source->Dimensions[d]) >= 0; };
  const auto add = [&](const std::string& dimension, std::size_t size) {
    copy.Dimensions.push_back(dimension);
    copy.Shape.push_back(static_cast<Index>(size));
  };
  const std::string units = source.Attrs.TextOf("units");
  // Files of one step have as a scalar what changes from step to step.
  const bool timed =
      has(part.Map.Time) || has(part.Map.Run) ||
      (source.Shape.empty() && StartsWith(source.Attrs.TextOf("standard_name"), "forecast_"));
  // The time coordinate has the dates. Only a term's mean over several steps means anything.
  if (Contains(units, " since ") ||
      (timed && !History.Times.empty() &&
       (!History.OnSourceClock || (use != Use::Term && !History.Pooled.empty()))))
    return false;
  if (timed && !History.Times.empty())
    add(Layout.Header.UnlimitedDimensions[0], History.Times.size());
  for (int axis = 2; axis >= 0; --axis)
    if (const std::vector<Index>& picks = Layout.Picks[axis]; has(part.Map.Axes[axis])) {
      const bool thinned =
          !picks.empty() && (History.Source->Subsets[axis].Stride > 1 ||
                             picks.back() - picks.front() >= static_cast<Index>(picks.size()));
      if (picks.empty() || (thinned && (use == Use::Bounds || use == Use::Measure)))
        return false;
      add(Axes.Names[axis], picks.size());
    }
  int others = 0;
  for (std::size_t d = 0; d < source.Shape.size(); ++d)
    if (part.Source->PlaceOf(source.Dimensions[d]) < 0) {
      if (++others > 1 || source.Shape[d] > 8 ||
          (use != Use::Bounds && !(use == Use::Term && source.Shape[d] == 2)))
        return false;
      add(source.Shape[d] == 2 ? "bnds" : Text("nv", source.Shape[d]), source.Shape[d]);
    }
  return true;
}

std::string AuxiliaryPlanner::Add(const Field& anchor, const Variable* source, Use use) {
  if (!source || !IsNumeric(source->Type) || source->Count() == 0 || source->Stored.InPack ||
      source->Stored.Gathered || source->Attrs.Find(FirstIndexAttribute))
    return "";
  if (Added.count(source->Name) > 0)
    return Added[source->Name];
  const FileVariable& part = anchor.Stored.Of->First;
  const bool whole = IsInteger(source->Type) && SizeOf(source->Type) <= 4 &&
                     source->Shape.size() < 2 && !source->Attrs.Find("scale_factor") &&
                     !source->Attrs.Find("add_offset");
  Variable copy{NameForNetCdf(source->BaseName()),
                {},
                {},
                whole                                 ? NumberType::Int32
                : source->Type == NumberType::Float32 ? source->Type
                                                      : NumberType::Float64};
  std::string name = copy.Name;
  const auto isNamesake = [&](const ArrayDescriptor& array) {
    return NameForNetCdf(array.Name) == name;
  };
  // An axis is there already, and so is a variable that is saved as an array.
  if (Layout.Header.Find(name) || AnyOf(Form.Arrays, isNamesake))
    return use == Use::Coordinate ? "" : name;
  if (!Shape(part, *source, use, copy))
    return "";
  if (use != Use::Bounds)
    CopyAttributes(source->Attrs, {"units", "standard_name", "long_name", "positive"}, copy.Attrs);
  CfLayout::Auxiliary auxiliary{name, source->Name, NumberOfAnchor(*History.Source, anchor)};
  for (int axis = 0; axis < 3; ++axis)
    auxiliary.Along[axis] = copy.PlaceOf(Axes.Names[axis]) >= 0;
  auxiliary.IsTerm = use == Use::Term;
  auxiliary.Timed =
      !History.Times.empty() && copy.PlaceOf(Layout.Header.UnlimitedDimensions[0]) >= 0;
  for (std::size_t d = 0; d < source->Shape.size(); ++d)
    auxiliary.Corners *= part.Source->PlaceOf(source->Dimensions[d]) < 0 ? source->Shape[d] : 1;
  if (auxiliary.Timed && !History.Pooled.empty())
    copy.Attrs.Set("cell_methods", "time: mean");
  // CDO takes a term for one on the grid only if it says so.
  if (auxiliary.Along[0] && auxiliary.Along[1] && use != Use::Bounds && use != Use::Coordinate &&
      !Axes.Auxiliaries.empty())
    copy.Attrs.Set("coordinates", Axes.Auxiliaries);
  Layout.Auxiliaries.push_back(auxiliary);
  Layout.Header.Variables.push_back(std::move(copy));
  Added[source->Name] = name;
  if (use == Use::Coordinate)
    AddBoundsOf(anchor, *source, name);
  if (use == Use::Coordinate || use == Use::Bounds)
    AddFormulaOf(anchor, *source, name);
  return name;
}

void AuxiliaryPlanner::AddBoundsOf(const Field& anchor, const Variable& source,
                                   const std::string& name) {
  const FileHeader& file = *anchor.Stored.Of->First.File;
  if (const std::string bounds =
          Add(anchor, file.Resolve(source.Attrs.TextOf("bounds"), source), Use::Bounds);
      !bounds.empty())
    Layout.Header.Find(name)->Attrs.Set("bounds", bounds);
}

/// All of its terms, or no formula.
void AuxiliaryPlanner::AddFormulaOf(const Field& anchor, const Variable& source,
                                    const std::string& name) {
  const FileVariable& part = anchor.Stored.Of->First;
  std::vector<std::string> words = Words(source.Attrs.TextOf("formula_terms"));
  for (const std::string& word : words) {
    const Variable* term = EndsWith(word, ":") ? &source : part.File->Resolve(word, source);
    if (Variable copy; !term || (term != &source && !Shape(part, *term, Use::Term, copy)))
      return;
  }
  for (std::string& word : words)
    if (!EndsWith(word, ":") &&
        (word = Add(anchor, part.File->Resolve(word, source), Use::Term)).empty())
      return;
  if (!words.empty())
    Layout.Header.Find(name)->Attrs.Set("formula_terms", Join(words, " "));
}

/// A dimension that is cut becomes a scalar coordinate.
std::string AuxiliaryPlanner::AddCut(const Field& anchor, std::size_t dimension) {
  const FileVariable& part = anchor.Stored.Of->First;
  const std::string& name = part.Source->Dimensions[dimension];
  const Variable* coordinate = DescribeDimension(*part.File, name).Coordinate;
  if (std::string added = Add(anchor, coordinate, Use::Coordinate); !added.empty() || coordinate)
    return added;
  Variable index{NameForNetCdf(WithoutGroups(name)), {}, {}, NumberType::Int32};
  index.Attrs.Set("long_name", "index along " + index.Name);
  index.Values = {static_cast<double>(part.Start[dimension])};
  if (!Layout.Header.Find(index.Name))
    Layout.Header.Variables.push_back(index);
  return index.Name;
}

void AuxiliaryPlanner::AddFor(const Field* field, Variable& variable) {
  std::vector<std::string> coordinates = Words(Axes.Auxiliaries);
  const auto list = [&](const std::string& name) {
    if (!name.empty() && !IsIn(name, coordinates) && !IsIn(name, Axes.Names))
      coordinates.push_back(name);
  };
  const DataSet* data = History.Source.get();
  for (std::size_t which = 0;
       data && data->IsMap && !data->IsUnprojected() && which < data->LonLat.size(); ++which)
    list(Add(data->LonLat[which], data->LonLat[which].Stored.Of->First.Source, Use::Coordinate));
  if (const Field* anchor = field && IsStoredOnGrid(*field) ? field : Lead) {
    const FileVariable& part = anchor->Stored.Of->First;
    const Attributes& source = part.Source->Attrs;
    for (const std::string& word : Words(source.TextOf("coordinates")))
      // One variable's height above ground is not another's.
      if (const Variable* named = part.File->Resolve(word, *part.Source);
          named && (anchor == field || !named->Shape.empty()))
        list(Add(*anchor, named, Use::Coordinate));
    for (std::size_t d = 0; d < part.Start.size(); ++d)
      if (part.Map.IsCut(d))
        list(AddCut(*anchor, d));
    const std::vector<std::string> measures = Words(source.TextOf("cell_measures"));
    for (std::size_t i = 1; i < measures.size(); i += 2)
      if (const std::string name =
              Add(*anchor, part.File->Resolve(measures[i], *part.Source), Use::Measure);
          !name.empty() && name != variable.Name)
        variable.Attrs.Set("cell_measures", Trim(Text(variable.Attrs.TextOf("cell_measures"), ' ',
                                                      measures[i - 1], ' ', name)));
  }
  if (!coordinates.empty())
    variable.Attrs.Set("coordinates", Join(coordinates, " "));
}

void WriteAuxiliaries(const FileHeader& file, const CfLayout& layout, const Provenance& provenance,
                      Index step) {
  std::optional<File> target;
  if (const Variable* wet = file.Find(WetFacesName);
      wet && IsOnMesh(provenance) && provenance.Source->Wet &&
      !AnyOf(layout.Columns,
             [](const CfLayout::Column& column) { return column.Name == WetFacesName; }))
    WriteNumbers(target.emplace(file.Path, O_WRONLY), *wet,
                 wet->Stored.Offset + step * wet->Stored.Strides[0], WetFacesAt(provenance, step));
  for (const CfLayout::Auxiliary& copy : layout.Auxiliaries) {
    if (copy.IsTerm && !copy.Timed && !(provenance.Times.empty() && provenance.Pooled.empty()))
      for (const WeightedStep& source : provenance.SourceStepsOf(step))
        LayerReader(*provenance.Source, layout, copy).RequireSameAt(source.Step);
    if (!copy.Timed && step > 0)
      continue;
    if (!target)
      target.emplace(file.Path, O_WRONLY);
    const DataSet& data = *provenance.Source;
    const std::vector<WeightedStep> steps =
        copy.Timed ? provenance.SourceStepsOf(step) : std::vector<WeightedStep>(1);
    const Variable& variable = *file.Find(copy.Name);
    const LayerReader reader(data, layout, copy);
    for (Index layer = 0; layer < reader.Layers(); ++layer) {
      std::vector<double> mean;
      for (const auto& [number, weight] : steps) {
        const std::vector<double> values = reader.Read(number, layer);
        mean.resize(values.size());
        for (std::size_t i = 0; i < values.size(); ++i)
          mean[i] += values[i] * weight;
      }
      WriteNumbers(*target, variable,
                   variable.Stored.Offset + (copy.Timed ? step * variable.Stored.Strides[0] : 0) +
                       layer * static_cast<Index>(mean.size()) * SizeOf(variable.Type),
                   mean);
    }
  }
  if (target)
    target->Sync();
}

} // namespace sluice
