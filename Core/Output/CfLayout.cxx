#include "Core/Output/CfLayout.h"

#include "Core/Analysis/Reducer.h"
#include "Core/Base/Error.h"
#include "Core/Catalog/Projection.h"
#include "Core/Output/ArrayLineage.h"
#include "Core/Output/CfAuxiliaries.h"
#include "Core/Output/Ugrid.h"

#include <set>

namespace sluice {
namespace {

constexpr double NetCdfFill = 9.9692099683868690e+36;

/// Once a staggered vector is at the centres, only its description says which way it points.
void DescribeComponent(const DataSet& data, const Field& field, Variable& variable) {
  if (field.Terms.size() == 1)
    return;
  if (const std::string standard = variable.Attrs.TextOf("standard_name");
      EndsWith(standard, "_location"))
    variable.Attrs.Set("standard_name", standard.substr(0, standard.rfind("_at_")));
  for (const int axis : {0, 1})
    if (data.Grid.Curvilinear && !data.VectorIsTurned && !data.BasisIsGuessed &&
        field.Name == data.Vector[axis])
      variable.Attrs.Set("long_name", Trim(Text(variable.Attrs.TextOf("long_name"),
                                                " along the grid's ", "xy"[axis], " axis")));
}

class CfLayoutBuilder {
public:
  CfLayoutBuilder(const GridForm& form, const Provenance& provenance)
      : Form(form), History(provenance), Axes(AddCoordinates(form, provenance, Layout)),
        Auxiliaries(form, provenance, Axes, Layout) {}

  CfLayout Run() {
    Layout.Header.Attrs.Items["Conventions"] =
        TextAttribute(IsOnMesh(History) ? "CF-1.8 UGRID-1.0" : "CF-1.8");
    if (History.Source)
      CopyAttributes(History.Source->Fields[0].Stored.Of->First.File->Attrs,
                     {"title", "institution", "source", "references", "license"},
                     Layout.Header.Attrs);
    for (std::size_t i = 0; Axes.Mapped && !Mapped && i < History.Source->Fields.size(); ++i)
      if (const FileVariable& part = History.Source->Fields[i].Stored.Of->First;
          GridMappingOf(*part.File, *part.Source))
        Mapped = &part;
    for (std::size_t array = 0; array < Form.Arrays.size(); ++array)
      AddArray(static_cast<int>(array));
    Layout.Header.Variables.insert(Layout.Header.Variables.end(), Mappings.begin(), Mappings.end());
    return std::move(Layout);
  }

private:
  /// Empty if it is not to be written.
  std::string NameOf(const ArrayDescriptor& array, const ArrayLineage& lineage,
                     int component) const {
    if (lineage.IsVector) {
      // The assembled vector is the source's variables over again.
      const Field* field = lineage.Fields[component];
      const auto isTwin = [&](const ArrayDescriptor& other) {
        return other.Name == field->Stored.Of->Name + lineage.Suffix;
      };
      return !field || AnyOf(Form.Arrays, isTwin) ? "" : field->Name + lineage.Suffix;
    }
    const auto isPointTwin = [&](const ArrayDescriptor& other) {
      return !other.OnCells && other.Name == array.Name;
    };
    const bool twin = array.OnCells && AnyOf(Form.Arrays, isPointTwin);
    return array.Name + (twin ? "_cell" : "") + SuffixOfComponent(component, array.Components);
  }

  void AddArray(int number) {
    const ArrayDescriptor& array = Form.Arrays[number];
    const ArrayLineage lineage(array, History);
    for (int component = 0; component < array.Components; ++component) {
      const std::string name = NameOf(array, lineage, component);
      if (name.empty())
        continue;
      Variable variable{NameForNetCdf(name), Axes.Dimensions[array.OnCells],
                        Axes.Shapes[array.OnCells], array.Type};
      if (!History.Times.empty()) {
        variable.Dimensions.insert(variable.Dimensions.begin(),
                                   Layout.Header.UnlimitedDimensions[0]);
        variable.Shape.insert(variable.Shape.begin(), static_cast<Index>(History.Times.size()));
      }
      double fill = NetCdfFill;
      const Field* field = lineage.Fields.empty() ? nullptr : lineage.Fields[component];
      if (History.Described.count(array.Name) > 0 && !History.Changes.Has(array.Name))
        variable.Attrs = History.Described.at(array.Name);
      if (field) {
        const FileVariable& from = field->Stored.Of->First;
        variable.Attrs = lineage.Describe(*field);
        fill = field->Derived ? NetCdfFill : FillFor(from, array.Type);
        DescribeComponent(*History.Source, *field, variable);
      }
      // The grid is the source's, whatever was computed on it.
      if (Mapped && !variable.Attrs.Find("grid_mapping"))
        AddMapping(*Mapped, variable, Mappings);
      fill = IsInteger(array.Type) ? -2147483647 : fill;
      variable.Attrs.Items["_FillValue"] = {array.Type, "", {fill}};
      if (IsOnMesh(History))
        DescribeOnMesh(*History.Source, array, variable);
      else if (!array.OnCells)
        Auxiliaries.AddFor(field, variable);
      // Else every reader would turn the counts into reals.
      if (IsInteger(array.Type) && EndsWith(array.Name, SuffixOf(Statistic::Count)))
        variable.Attrs.Items.erase("_FillValue");
      Layout.Columns.push_back({number, component, variable.Name, fill});
      Layout.Header.Variables.push_back(std::move(variable));
    }
  }

  const GridForm& Form;
  const Provenance& History;
  CfLayout Layout;
  const CfAxes Axes;
  AuxiliaryPlanner Auxiliaries;
  /// The first of the source's variables that has a grid mapping, or null.
  const FileVariable* Mapped = nullptr;
  std::vector<Variable> Mappings;
};

} // namespace

double FillFor(const FileVariable& from, NumberType type) {
  const Attributes& source = from.Source->Attrs;
  const double fill =
      source.NumberOf("_FillValue").value_or(source.NumberOf("missing_value").value_or(NetCdfFill));
  if (type == NumberType::Float64)
    return fill;
  return std::abs(fill) > std::numeric_limits<float>::max() ? NetCdfFill : static_cast<float>(fill);
}

void AddMapping(const FileVariable& from, Variable& variable, std::vector<Variable>& mappings) {
  const Variable* mapping = GridMappingOf(*from.File, *from.Source);
  if (!mapping)
    return;
  const std::string name = NameForNetCdf(mapping->BaseName());
  variable.Attrs.Items["grid_mapping"] = TextAttribute(name);
  if (AnyOf(mappings, [&](const Variable& each) { return each.Name == name; }))
    return;
  Variable& copy = mappings.emplace_back(Variable{name, {}, {}, NumberType::Int32});
  copy.Values = {0};
  for (const auto& item : mapping->Attrs.Items)
    if (!StartsWith(item.first, "_") && item.first != "pack_checksum")
      CopyAttributes(mapping->Attrs, {item.first.c_str()}, copy.Attrs);
}

std::string SuffixOfComponent(int component, int count) {
  return count == 1 ? "" : count <= 3 ? Text('_', "xyz"[component]) : Text('_', component);
}

std::string NameForNetCdf(const std::string& name) {
  std::string allowed = Trim(name);
  for (char& c : allowed)
    c = c == '/' || (c >= 0 && c < ' ') || c == '\x7f' ? '_' : c;
  const auto first = static_cast<unsigned char>(allowed[0]);
  return std::isalnum(first) || first == '_' || first >= 0x80 ? allowed : "_" + allowed;
}

void CopyAttributes(const Attributes& from, std::initializer_list<const char*> names,
                    Attributes& to) {
  for (const char* name : names)
    if (const Attribute* found = from.Find(name);
        found && (!found->Text.empty() || !found->Numbers.empty()))
      to.Items[name] = found->Numbers.empty() ? TextAttribute(found->Text)
                                              : Attribute{NumberType::Float64, "", found->Numbers};
}

CfLayout LayOut(const std::string& path, const GridForm& form, const Provenance& provenance) {
  if (form.Arrays.empty())
    throw InputError(path, ": the grid has no arrays to write.");
  for (int axis = 0; axis < 3; ++axis)
    if (const std::vector<double>& points = form.Axes[axis];
        !std::is_sorted(points.begin(), points.end()) &&
        !std::is_sorted(points.rbegin(), points.rend()))
      throw InputError(path, ": the grid's ", "xyz"[axis],
                       " coordinates neither rise nor fall throughout. If Extract Subset "
                       "made them, use the reader's Bounds and Stride instead.");
  CfLayout layout = CfLayoutBuilder(form, provenance).Run();
  if (IsOnMesh(provenance))
    AddWetFaces(provenance, layout.Header);
  std::set<std::string> names;
  for (const Variable& variable : layout.Header.Variables)
    if (!names.insert(variable.Name).second)
      throw InputError(path, ": two variables would be named ", variable.Name,
                       ". Rename or leave out the array.");
  return layout;
}

} // namespace sluice
