#include "Core/Layout/PackFile.h"

#include "Core/Base/Error.h"
#include "Core/BlockIO/NewFiles.h"
#include "Core/Catalog/Catalog.h"
#include "Core/Catalog/Conventions/Conventions.h"
#include "Core/Catalog/Heights.h"
#include "Core/Output/CfLayout.h"

namespace sluice {
namespace {

Attribute Counts(const std::vector<Index>& counts) {
  return {NumberType::Int32, "", {counts.begin(), counts.end()}};
}

/// Those that tell how the source stored its numbers, or name its other variables, no longer hold.
bool StillHolds(const std::string& name, const Attribute& value) {
  return (!value.Text.empty() || !value.Numbers.empty()) && !StartsWith(name, "_") &&
         !StartsWith(name, "pack_") && name == NameForNetCdf(name) &&
         !IsOneOf(name,
                  {"scale_factor", "add_offset", "valid_min", "valid_max", "valid_range",
                   "coordinates", "ancillary_variables", "grid_mapping", "bounds", "mesh", "CLASS",
                   "NAME", "DIMENSION_LIST", "REFERENCE_LIST", "sluice_pack_version"});
}

void CopyRest(const Attributes& from, Attributes& to) {
  for (const auto& [name, value] : from.Items)
    if (StillHolds(name, value))
      CopyAttributes(from, {name.c_str()}, to);
}

class PackPlanner {
public:
  PackPlanner(const std::shared_ptr<const DataSet>& data, const PackOrder& order)
      : Data(*data), Placing(order) {
    GridForm form{{MeshKind::Rectilinear, Data.Grid.Extent()}};
    for (int a = 0; a < 3; ++a)
      form.Axes[a] = Data.Grid.Axes[a].Points;
    Axes = AddCoordinates(form, {Data, data, true, true}, Layout);
  }

  FileHeader Plan(const std::vector<PackArray>& arrays) {
    DescribePack();
    for (std::size_t number = 0; number < arrays.size(); ++number)
      for (std::size_t first = 0; first < arrays[number].Fields.size();)
        first += arrays[number].Fields[0]->Derived ? AddHeightsStub(arrays[number], number)
                                                   : AddStub(arrays[number], number, first);
    for (Variable& mapping : Mappings) {
      mapping.Attrs.Items["pack_checksum"] = TextAttribute("none");
      Header.Variables.push_back(std::move(mapping));
    }
    // What is small comes first and together, so that one run of the file has it all.
    const Index count = Placing.Blocks.Count();
    Add("pack_slots", {"pack_block"}, {count}, NumberType::UInt32)
        .Values.assign(Placing.Slots.begin(), Placing.Slots.end());
    const auto* exits = reinterpret_cast<const std::uint8_t*>(Placing.Graph.data());
    Add("pack_graph", {"pack_block", "pack_direction", "pack_face"}, {count, 2, FaceCount},
        NumberType::UInt8)
        .Values.assign(exits, exits + count * sizeof(Exits));
    for (const bool values : {false, true})
      for (std::size_t number = 0; number < arrays.size(); ++number)
        AddArray(arrays[number], number, values);
    return std::move(Header);
  }

private:
  Variable& Add(const std::string& name, std::vector<std::string> dimensions,
                std::vector<Index> shape, NumberType type) {
    return Header.Variables.emplace_back(
        Variable{name, std::move(dimensions), std::move(shape), type});
  }

  void DescribePack() {
    auto& items = Header.Attrs.Items;
    CopyRest(Data.Fields[0].Stored.Of->First.File->Attrs, Header.Attrs);
    const Blocking& blocks = Placing.Blocks;
    items["sluice_pack_version"] = Counts({PackVersion});
    items["pack_state"] = TextAttribute("draft");
    items["pack_layout"] = TextAttribute(Placing.Layout);
    items["pack_points"] = Counts({blocks.GridShape.begin(), blocks.GridShape.end()});
    items["pack_block_cells"] = Counts({blocks.Edge.begin(), blocks.Edge.end()});
    items["pack_round"] = Counts({Placing.Round.begin(), Placing.Round.end()});
    items["pack_seek_bytes"] = {NumberType::Float64, "", {Placing.SeekBytes}};
    items["pack_tables_checksum"] = TextAttribute(ChecksumOfTables(Placing.Slots, Placing.Graph));
    auto dimension = Axes.Dimensions[0].begin();
    for (int a = 2; a >= 0; --a) {
      if (!Data.Vector[a].empty() && HasVector())
        items[Text("pack_vector_", "xyz"[a])] = TextAttribute(Data.Vector[a]);
      if (!Layout.Present[a])
        continue;
      items[Text("pack_", "xyz"[a])] = TextAttribute(*dimension);
      // Blocks are in the order of the grid, and so must its coordinates be.
      for (Variable& variable : Header.Variables)
        if (Layout.Reversed[a] && variable.Dimensions[0] == *dimension)
          variable.Values = ReversedRows(variable.Values, variable.Shape[0]);
      if (Layout.Reversed[a])
        items[Text("pack_reversed_", "xyz"[a])] = Counts({1});
      ++dimension;
    }
    for (Variable& variable : Header.Variables) {
      std::vector<double>& values = variable.Values;
      variable.Attrs.Items["pack_checksum"] =
          TextAttribute(PackChecksumText(values.data(), values.size() * sizeof(double)));
    }
  }

  bool HasVector() const { return !Data.Selected.empty() && Data.Selected.back() == VectorName; }

  /// Stands for the variable of a field in `array`, and has its attributes. Gives its components.
  std::size_t AddStub(const PackArray& array, std::size_t number, std::size_t first) {
    const Field& field = *array.Fields[first];
    const Series& series = *field.Stored.Of;
    const FileVariable& from = series.First;
    Variable stub{NameForNetCdf(series.Name), {}, {}, NumberTypeOf(field.Type)};
    while (Header.Find(stub.Name) || StartsWith(stub.Name, "pack_"))
      stub.Name = "the_" + stub.Name;
    CopyRest(from.Source->Attrs, stub.Attrs);
    auto& items = stub.Attrs.Items;
    if (field.Flat)
      items["units"] =
          TextAttribute(&field == Data.LonLat.data() ? "degrees_east" : "degrees_north");
    else if (!field.Units.empty())
      items["units"] = TextAttribute(field.Units);
    if (from.Source->Attrs.Find("_FillValue"))
      items["_FillValue"] = {stub.Type, "", {FillFor(from, stub.Type)}};
    AddMapping(from, stub, Mappings);
    if (stub.Name != series.Name)
      items["pack_name"] = TextAttribute(series.Name);
    items["pack_number"] = Counts({&field - (field.Flat ? Data.LonLat : Data.Fields).data()});
    if (field.Flat)
      items["pack_flat"] = Counts({1});
    if (!Data.LonLat.empty() && !Data.BasisIsGuessed && series.Name == VectorSeries())
      items["pack_basis"] = TextAttribute(Data.VectorIsTurned ? "east north" : "grid");
    if (Data.HasCoasts() && (field.IsStaggered(0) || field.IsStaggered(1)))
      items["pack_was_staggered"] = Counts({1});
    std::vector<Index> missing;
    for (Index step = 0; array.Timed && step < static_cast<Index>(Data.Times.size()); ++step)
      if (!Data.Has(field, step))
        missing.push_back(step);
    if (!missing.empty())
      items["pack_missing_steps"] = Counts(missing);
    PlaceStub(std::move(stub), array, number, {static_cast<Index>(first), series.Components});
    return series.Components;
  }

  std::size_t AddHeightsStub(const PackArray& array, std::size_t number) {
    const TrueHeights& heights = Data.Grid.Heights.value();
    Variable stub{PackedHeights, {}, {}, NumberType::Float64};
    auto& items = stub.Attrs.Items;
    items["units"] = TextAttribute(heights.Units);
    items["coverage_content_type"] = TextAttribute("coordinate");
    items["pack_number"] = Counts({static_cast<Index>(Data.Fields.size())});
    items["pack_heights"] = Counts(
        {heights.Pressure, heights.OnFloor, heights.AtSurface, heights.InAir, heights.Descend});
    AddMapping(Data.FieldsOf(Data.Selected)[0]->Stored.Of->First, stub, Mappings);
    PlaceStub(std::move(stub), array, number, {0, 1});
    return 1;
  }

  void PlaceStub(Variable stub, const PackArray& array, std::size_t number,
                 const std::vector<Index>& components) {
    auto& items = stub.Attrs.Items;
    if (!array.Fields[0]->Flat && !Data.Coordinates().empty())
      items["coordinates"] = TextAttribute(WithoutGroups(Data.LonLat[0].Name) + " " +
                                           WithoutGroups(Data.LonLat[1].Name));
    items["pack_array"] = TextAttribute(Text(number));
    items["pack_components"] = Counts(components);
    if (array.Timed)
      items["pack_time"] = TextAttribute(Header.UnlimitedDimensions[0]);
    Header.Variables.push_back(std::move(stub));
  }

  std::string VectorSeries() const {
    return HasVector() && !Data.Vector[0].empty() ? Data.GetField(Data.Vector[0]).Stored.Of->Name
                                                  : "";
  }

  void AddArray(const PackArray& array, std::size_t number, bool values) {
    const Blocking blocks = array.BlocksOf(Placing.Blocks);
    const bool flat = array.Fields[0]->Flat;
    std::vector<std::string> dimensions{array.Timed ? "pack_step" : "pack_one",
                                        flat ? "pack_flat_slot" : "pack_slot"};
    std::vector<Index> shape{array.Timed ? static_cast<Index>(Data.Times.size()) : 1,
                             blocks.Count()};
    if (values) {
      const Index3 room = blocks.PointsOf(0).Shape();
      const auto components = static_cast<Index>(array.Fields.size());
      dimensions.insert(dimensions.end(), {flat ? "pack_one" : "pack_k", "pack_j", "pack_i",
                                           Text("pack_components_", components)});
      shape.insert(shape.end(), {room[2], room[1], room[0], components});
    }
    Add(Text(values ? "pack_values_" : "pack_checksums_", number), dimensions, shape,
        values ? NumberTypeOf(array.Type()) : NumberType::UInt64);
  }

  const DataSet& Data;
  const PackOrder& Placing;
  CfLayout Layout;
  FileHeader& Header = Layout.Header;
  CfAxes Axes;
  std::vector<Variable> Mappings;
};

/// What differs between a data set and its pack as it is read back; empty if nothing does.
std::string Difference(const DataSet& data, const DataSet& back) {
  for (int a = 0; a < 3; ++a) {
    const Axis& own = data.Grid.Axes[a];
    const Axis& other = back.Grid.Axes[a];
    if (own.Points != other.Points || own.Uniform != other.Uniform || own.Kind != other.Kind ||
        own.Units != other.Units || own.Measured != other.Measured)
      return Text("its ", "xyz"[a], " axis");
  }
  if (data.Grid.Curvilinear != back.Grid.Curvilinear || data.LonLat.size() != back.LonLat.size())
    return "its longitudes and latitudes";
  if (data.Times != back.Times || data.Dates.has_value() != back.Dates.has_value() ||
      (data.Dates && !data.Dates->Matches(*back.Dates)))
    return "its times";
  if (data.Selected.back() == VectorName &&
      (data.Vector != back.Vector || data.VectorIsTurned != back.VectorIsTurned))
    return "its vector";
  return "";
}

} // namespace

std::vector<PackArray> ArraysToPack(const DataSet& data, bool moving) {
  std::vector<PackArray> arrays;
  std::vector<const Series*> done;
  for (const Field* angle : data.Coordinates())
    for (const Field& field : data.Fields)
      if (field.Name == angle->Name)
        done.push_back(field.Stored.Of.get());
  const auto add = [&](const Field& one, bool beside) {
    const Series* series = one.Stored.Of.get();
    if (IsIn(series, done) || (data.Heights && series->Name == PackedHeights))
      return;
    done.push_back(series);
    const bool timed = !one.Constant && !data.Times.empty();
    if (!beside || arrays.empty() || arrays.back().Type() != one.Type ||
        arrays.back().Timed != timed)
      arrays.push_back({{}, timed});
    for (const Field& field : data.Fields)
      if (field.Stored.Of.get() == series)
        arrays.back().Fields.push_back(&field);
  };
  if (data.Selected.back() == VectorName)
    for (const Field* field : data.FieldsOf({VectorName}))
      add(*field, true);
  for (const Field* field : data.FieldsOf(data.Selected))
    add(*field, false);
  if (data.Heights)
    arrays.push_back({{&*data.Heights}, data.Grid.Heights.value().Move});
  if (!data.Coordinates().empty())
    arrays.push_back({{&data.LonLat[0], &data.LonLat[1]}, moving});
  return arrays;
}

std::vector<Packed> CreatePack(const std::string& name, const std::string& draft,
                               const std::shared_ptr<const DataSet>& data,
                               const std::vector<PackArray>& arrays, const PackOrder& order) {
  const auto header = std::make_shared<FileHeader>(
      CreateNetCdf(name, draft, PackPlanner(data, order).Plan(arrays), true));
  header->FormatName = PackFormat;
  header->Notes.clear();
  ApplyConventions(*header);
  std::string difference;
  try {
    Selection all;
    all.System = CoordinateSystem::Cartesian;
    all.SurveysColumns = false;
    difference = Difference(*data, Catalog(HeaderList(*header)).Select(all));
  } catch (const InputError& error) {
    difference = Text("its variables (", error.what(), ")");
  }
  if (!difference.empty())
    throw InputError(data->Name, ": a pack cannot hold ", difference,
                     " exactly. Save the data as NetCDF with sluice.save_series, and pack that.");
  std::vector<Packed> places;
  places.reserve(arrays.size());
  for (const PackArray& array : arrays) {
    const Field& field = *array.Fields[0];
    places.push_back(
        header->Find(field.Derived ? PackedHeights : field.Stored.Of->Name)->Stored.InPack.value());
  }
  return places;
}

void SealPack(const std::string& draft) {
  ReplaceNetCdfText(draft, "pack_state", "whole", true);
}

} // namespace sluice
