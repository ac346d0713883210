// The coordinates of a CF file.

#include "Core/Base/Error.h"
#include "Core/Formats/Formats.h"
#include "Core/Output/CfLayout.h"
#include "Core/Output/StoredGrid.h"
#include "Core/Output/Ugrid.h"

#include <numeric>

namespace sluice {
namespace {

Variable& AddVariable(CfLayout& layout, const std::string& name,
                      std::vector<std::string> dimensions, std::vector<Index> shape,
                      std::vector<double> values, NumberType type = NumberType::Float64) {
  Variable& variable = layout.Header.Variables.emplace_back(
      Variable{NameForNetCdf(name), std::move(dimensions), std::move(shape), type});
  variable.Values = std::move(values);
  return variable;
}

Attributes& AddAxis(CfLayout& layout, const std::string& name, const std::vector<double>& values,
                    NumberType type = NumberType::Float64) {
  return AddVariable(layout, name, {name}, {static_cast<Index>(values.size())}, values, type).Attrs;
}

/// Gives the last variable bounds.
void AddBounds(CfLayout& layout, const char* attribute, std::vector<double> ends) {
  Variable& axis = layout.Header.Variables.back();
  const std::string name = axis.Name + "_bnds";
  axis.Attrs.Items[attribute] = TextAttribute(name);
  AddVariable(layout, name, {axis.Name, "bnds"}, {axis.Shape[0], 2}, std::move(ends));
}

/// The source's time coordinate, if the steps are on it and it has one.
const Variable* ClockOf(const Provenance& provenance) {
  if (!provenance.OnSourceClock)
    return nullptr;
  for (const Field* field : provenance.Source->FieldsOf(provenance.Source->Selected))
    if (const FileVariable& part = field->Stored.Of->First; !field->Constant && part.Map.Time >= 0)
      return field->Stored.Of->Placed->Timing == Placement::Clock::Count
                 ? nullptr
                 : DescribeDimension(*part.File, part.Source->Dimensions[part.Map.Time]).Coordinate;
  return nullptr;
}

void AddTime(const Provenance& provenance, CfLayout& layout) {
  const TimeAxis& axis = provenance.Climatology ? *provenance.Climatology : provenance;
  const Variable* clock = ClockOf(provenance);
  // A GRIB file's several times have no names of their own.
  const std::string name = clock && IsNumeric(clock->Type) &&
                                   !(clock->Stored.Invented && StartsWith(clock->Name, "time_"))
                               ? NameForNetCdf(clock->BaseName())
                               : "time";
  Attributes& all = AddAxis(layout, name, axis.Times);
  layout.Header.UnlimitedDimensions = {name};
  if (clock && !axis.Dates)
    CopyAttributes(clock->Attrs, {"units", "calendar"}, all);
  all.Set("standard_name", "time");
  all.Set("axis", "T");
  DescribeDates(axis, all);
  // A climatology that was read is one still.
  const DataSet* source = provenance.Source.get();
  const bool read =
      provenance.OnSourceClock && provenance.Pooled.empty() && !source->ClimatologyBounds.empty();
  std::vector<TimeSpan> spans = read ? std::vector<TimeSpan>() : axis.TimeBounds;
  for (std::size_t step = 0; read && step < axis.Times.size(); ++step)
    spans.push_back(source->ClimatologyBounds[source->StepAt(axis.Times[step])]);
  std::vector<double> ends;
  for (const TimeSpan& span : spans)
    if (span[0] <= span[1])
      ends.insert(ends.end(), span.begin(), span.end());
  if (ends.size() == 2 * axis.Times.size())
    AddBounds(layout, provenance.Climatology || read ? "climatology" : "bounds", ends);
}

/// One of the source's axes, as one of its files has it.
class SourceAxis {
public:
  SourceAxis(const DataSet& data, int axis) : Along(data.Grid.Axes[axis]) {
    for (const Field& field : data.Fields)
      if (const FileVariable& part = field.Stored.Of->First;
          !Part && part.Axes[axis] && part.Map.Axes[axis] >= 0 &&
          part.Axes[axis]->Output.Name == Along.Name) {
        Part = &part;
        Info = DescribeDimension(*part.File, part.Source->Dimensions[part.Map.Axes[axis]]);
        ReversedByPack =
            part.File->Pack && part.File->Attrs.Find(Text("pack_reversed_", "xyz"[axis]));
        Reversed = part.Axes[axis]->Reversed || ReversedByPack;
      }
  }

  /// The file's numbers for points of the output, in the file's order.
  std::vector<double> ValuesFor(std::vector<double> points) const {
    for (double& point : points)
      point = (Info.Downward && Along.Measured ? 0.0 - point : point) / Along.Scale;
    if (Reversed)
      std::reverse(points.begin(), points.end());
    return points;
  }

  void Add(CfLayout& layout, const std::string& name, const std::vector<double>& points,
           bool withBounds) const {
    std::vector<double> values = ValuesFor(points);
    const std::vector<Index> places = Restore(values);
    const bool single = !places.empty() && Info.Coordinate->Type == NumberType::Float32;
    Attributes& attributes =
        AddAxis(layout, name, values, single ? NumberType::Float32 : NumberType::Float64);
    if (Info.Coordinate && Along.Measured)
      CopyAttributes(Info.Coordinate->Attrs, {"standard_name", "long_name", "positive", "axis"},
                     attributes);
    if (!Along.Units.empty())
      attributes.Items["units"] = TextAttribute(Along.Units);
    const Variable* bounds =
        withBounds && !places.empty()
            ? Part->File->Resolve(Info.Coordinate->Attrs.TextOf("bounds"), *Info.Coordinate)
            : nullptr;
    if (!bounds || !IsNumeric(bounds->Type) ||
        bounds->Shape != std::vector<Index>{Info.Coordinate->Count(), 2})
      return;
    std::vector<double> all = ReadNumbers(*Part->File, *bounds, {0, 0}, bounds->Shape);
    if (ReversedByPack)
      all = ReversedRows(all, bounds->Shape[0]);
    std::vector<double> ends;
    for (const Index place : places)
      ends.insert(ends.end(), &all[2 * place], &all[2 * place] + 2);
    AddBounds(layout, "bounds", ends);
  }

  const Axis& Along;
  bool Reversed = false;

private:
  /// The reader evens out axes that are uniform but for rounding. If the values are a run of the
  /// stored ones, this makes them those again, and gives their indices.
  std::vector<Index> Restore(std::vector<double>& values) const {
    std::vector<double> stored =
        CoordinateValues(Info.Coordinate, Info.Coordinate ? Info.Coordinate->Count() : 0);
    if (ReversedByPack)
      std::reverse(stored.begin(), stored.end());
    const double tolerance = Along.Tolerance() / Along.Scale;
    const auto near = [&](double a, double b) { return std::abs(a - b) <= tolerance; };
    const auto run = std::search(stored.begin(), stored.end(), values.begin(), values.end(), near);
    if (run == stored.end())
      return {};
    std::copy_n(run, values.size(), values.begin());
    std::vector<Index> places(values.size());
    std::iota(places.begin(), places.end(), run - stored.begin());
    return places;
  }

  const FileVariable* Part = nullptr;
  DimensionInfo Info;
  /// The file is a pack, whose own source ran the other way.
  bool ReversedByPack = false;
};

void AddLonLat(const DataSet& data, const Box& extent, CfAxes& axes, CfLayout& layout) {
  const auto lastTwo = [](const auto& all) { return std::vector(all.end() - 2, all.end()); };
  for (const int which : {0, 1}) {
    const std::vector<double> lonLat = ReadLonLat(data, which, extent);
    std::vector<double> values;
    ForEachIndex({{}, {extent.Size(0), extent.Size(1), 1}}, [&](Index3 at) {
      for (const int axis : {0, 1})
        at[axis] = layout.Reversed[axis] ? extent.Size(axis) - 1 - at[axis] : at[axis];
      values.push_back(lonLat[at[0] + extent.Size(0) * at[1]]);
    });
    Variable& variable = AddVariable(layout, data.LonLat[which].Name, lastTwo(axes.Dimensions[0]),
                                     lastTwo(axes.Shapes[0]), values);
    variable.Attrs.Set("units", which == 0 ? "degrees_east" : "degrees_north");
    variable.Attrs.Set("standard_name", which == 0 ? "longitude" : "latitude");
    axes.Auxiliaries += (which == 0 ? "" : " ") + variable.Name;
  }
}

std::vector<double> CentresOf(const std::vector<double>& points) {
  std::vector<double> centres;
  for (std::size_t i = 1; i < points.size(); ++i)
    centres.push_back((points[i - 1] + points[i]) / 2);
  return centres;
}

void AddSpaceAxis(const GridForm& form, const Provenance& provenance, int axis, CfAxes& axes,
                  CfLayout& layout) {
  const DataSet* data = provenance.Source.get();
  if (provenance.Reduced[axis] && form.Extent.Size(axis) == 1) {
    axes.Mapped = false;
    return;
  }
  // A lattice over a curvilinear grid is one of longitudes and latitudes.
  const bool ofMesh = data && data->Grid.Mesh && axis < 2;
  const bool angle = provenance.InSourceSpace && axis < 2 && !form.Axes[axis].empty() &&
                     (data->Grid.Curvilinear || (ofMesh && data->Grid.IsGeographic()));
  std::vector<double> points = form.Axes[axis];
  if (form.OnSourceColumns)
    points.assign(&data->Grid.Axes[axis].Points[form.Extent.Lo[axis]],
                  &data->Grid.Axes[axis].Points[form.Extent.Lo[axis]] + form.Extent.Size(axis));
  std::optional<SourceAxis> source;
  if (data && !points.empty() && !angle && !ofMesh &&
      ((provenance.InSourceSpace && data->Grid.Axes[axis].Measured) ||
       !data->Grid.Axes[axis].IndicesOf(points).empty()))
    source.emplace(*data, axis);
  const Index size = form.Extent.Size(axis);
  layout.Present[axis] = source ? !source->Along.Name.empty()
                                : size > 1 || axis < 2 || (!points.empty() && points[0] != 0);
  if (!layout.Present[axis])
    return;
  layout.Reversed[axis] = source && source->Reversed;
  axes.Mapped = source && (axis != 0 || axes.Mapped);
  const std::string name = source  ? NameForNetCdf(WithoutGroups(source->Along.Name))
                           : angle ? (axis == 0 ? "lon" : "lat")
                                   : std::string(1, (points.empty() ? "ijk" : "xyz")[axis]);
  axes.Names[axis] = name;
  if (source)
    layout.Picks[axis] = source->Along.IndicesOf(points);
  const bool cells = size > 1 && !IsOnMesh(provenance) &&
                     AnyOf(form.Arrays, [](const ArrayDescriptor& array) { return array.OnCells; });
  for (const int onCells : {0, 1}) {
    const bool centred = onCells == 1 && cells;
    axes.Dimensions[onCells].push_back(centred ? name + "_cell" : name);
    axes.Shapes[onCells].push_back(centred ? size - 1 : size);
    if (points.empty() || (onCells == 1 && !centred) || (source && !source->Along.Measured))
      continue;
    const std::vector<double> values = centred ? CentresOf(points) : points;
    const std::string& dimension = axes.Dimensions[onCells].back();
    if (source)
      source->Add(layout, dimension, values, !centred);
    else if (angle)
      AddAxis(layout, dimension, values).Set("units", axis == 0 ? "degrees_east" : "degrees_north");
    else
      AddAxis(layout, dimension, values).Set("axis", std::string(1, "XYZ"[axis]));
  }
}

} // namespace

std::vector<double> ReversedRows(const std::vector<double>& values, Index rows) {
  const auto width = static_cast<Index>(values.size()) / rows;
  std::vector<double> reversed;
  for (auto end = values.end(); end != values.begin(); end -= width)
    reversed.insert(reversed.end(), end - width, end);
  return reversed;
}

std::vector<double> ReadLonLat(const DataSet& data, int which, const Box& box) {
  return ReadUncached(data, data.LonLat[which], 0, ColumnsOf(box));
}

CfAxes AddCoordinates(const GridForm& form, const Provenance& provenance, CfLayout& layout) {
  CfAxes axes;
  if (!provenance.Times.empty())
    AddTime(provenance, layout);
  for (int axis = 2; axis >= (IsOnMesh(provenance) ? 2 : 0); --axis)
    AddSpaceAxis(form, provenance, axis, axes, layout);
  if (IsOnMesh(provenance)) {
    AddUgridMesh(*provenance.Source, axes, layout);
  } else if (form.OnSourceColumns) {
    AddLonLat(*provenance.Source, form.Extent, axes, layout);
  } else if (form.Axes[0].empty()) {
    axes.Auxiliaries = "x y z";
    for (int axis = 0; axis < 3; ++axis) {
      const std::string name(1, "xyz"[axis]);
      AddVariable(layout, name, axes.Dimensions[0], axes.Shapes[0], {});
      layout.Columns.push_back({CfLayout::Places, axis, name, std::nan("")});
    }
  }
  return axes;
}

void DescribeDates(const TimeAxis& axis, Attributes& time) {
  if (!axis.Dates)
    return;
  time.Set("units", axis.Dates->Name());
  const Calendar calendar = axis.Dates->GetCalendar();
  if (calendar.Kind != Calendar::Explicit)
    return time.Set("calendar", NameOf(calendar));
  time.Items["month_lengths"] = {
      NumberType::Int32, "", {calendar.MonthLengths.begin(), calendar.MonthLengths.end()}};
  if (calendar.LeapMonth == 0)
    return;
  time.Items["leap_year"] = {NumberType::Int32, "", {static_cast<double>(calendar.LeapYear)}};
  time.Items["leap_month"] = {NumberType::Int32, "", {static_cast<double>(calendar.LeapMonth)}};
}

} // namespace sluice
