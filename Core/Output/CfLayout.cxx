#include "Core/Output/CfLayout.h"

#include "Core/Analysis/Reducer.h"
#include "Core/Base/Error.h"
#include "Core/Catalog/Projection.h"
#include "Core/Output/CfAuxiliaries.h"

#include <regex>

#include <set>

namespace sluice {
namespace {

constexpr double NetCdfFill = 9.9692099683868690e+36;

/// An array's name, understood as statistics of one of the source's.
struct ArrayDerivation {
  /// Per component; empty if the source has no such array.
  std::vector<const Field*> Fields;
  bool IsVector = false;
  /// In the order in which they were taken.
  std::vector<Statistic> Statistics;
  std::string Suffix;
};

ArrayDerivation DerivationOf(const ArrayDescriptor& array, const Provenance& provenance) {
  ArrayDerivation derivation;
  for (std::string name = array.Name; provenance.Source && !provenance.Changes.Has(name);) {
    const std::vector<std::string>& known = provenance.Source->Selected;
    if (IsIn(name, known)) {
      // On a cylinder, the vector's components are not the stored ones.
      if (name == VectorName && provenance.Source->Grid.Cylindrical)
        break;
      derivation.Fields = provenance.Source->ComponentsOf(name);
      derivation.IsVector = name == VectorName;
      derivation.Suffix = array.Name.substr(name.size());
      break;
    }
    auto statistic = Statistic::Average;
    while (statistic < Statistic::Count && !EndsWith(name, SuffixOf(statistic)))
      statistic = static_cast<Statistic>(static_cast<int>(statistic) + 1);
    if (!EndsWith(name, SuffixOf(statistic)))
      break;
    name.resize(name.size() - std::strlen(SuffixOf(statistic)));
    derivation.Statistics.insert(derivation.Statistics.begin(), statistic);
  }
  return static_cast<int>(derivation.Fields.size()) == array.Components ? derivation
                                                                        : ArrayDerivation();
}

/// CF allows a climatology only its two entries for time, so an earlier one becomes a comment.
std::string ClimatologyMethods(const std::string& before, Statistic statistic) {
  static const std::regex timeEntry(
      R"(time\w*: *(\w+)( +(within|over) +\w+)?( *\([^)]{0,200}\))?)");
  std::smatch match;
  const std::string earlier = std::regex_search(before, match, timeEntry) ? match.str(1) : "point";
  const std::string method = MethodOf(statistic);
  // It is of all the pooled steps, not of the years' own deviations.
  const bool spread = statistic == Statistic::Deviation;
  return Text(Trim(std::regex_replace(before, timeEntry, "")), " time: ", spread ? earlier : method,
              " within years time: ", method, " over years",
              spread || earlier == "point" || earlier == method
                  ? ""
                  : " (comment: of each step's " + earlier + ")");
}

void Describe(const ArrayDerivation& derivation, const FileVariable& from, bool climatology,
              Variable& variable) {
  const Attributes& source = from.Source->Attrs;
  auto& items = variable.Attrs.Items;
  CopyAttributes(source, {"units", "long_name", "standard_name", "positive", "cell_methods"},
                 variable.Attrs);
  std::string methods = source.TextOf("cell_methods");
  for (const Statistic& statistic : derivation.Statistics) {
    const bool pools = climatology && &statistic == &derivation.Statistics.back();
    methods = pools ? ClimatologyMethods(methods, statistic)
                    : Text(methods, " time: ", MethodOf(statistic));
    if (statistic != Statistic::Average)
      items.erase("standard_name");
    if (statistic != Statistic::Average && items.count("long_name") > 0)
      items["long_name"].Text += Text(" (", SuffixOf(statistic) + 1, ')');
    if (statistic == Statistic::Count)
      items["units"] = TextAttribute("1");
  }
  if (!derivation.Statistics.empty())
    items["cell_methods"] = TextAttribute(Trim(methods));
}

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
    Layout.Header.Attrs.Items["Conventions"] = TextAttribute("CF-1.8");
    if (History.Source)
      CopyAttributes(History.Source->Fields[0].Stored.Of->Parts[0].File->Attrs,
                     {"title", "institution", "source", "references", "license"},
                     Layout.Header.Attrs);
    for (std::size_t array = 0; array < Form.Arrays.size(); ++array)
      AddArray(static_cast<int>(array));
    Layout.Header.Variables.insert(Layout.Header.Variables.end(), Mappings.begin(), Mappings.end());
    return std::move(Layout);
  }

private:
  /// Empty if it is not to be written.
  std::string NameOf(const ArrayDescriptor& array, const ArrayDerivation& derivation,
                     int component) const {
    if (derivation.IsVector) {
      // The assembled vector is the source's variables over again.
      const Field* field = derivation.Fields[component];
      const auto isTwin = [&](const ArrayDescriptor& other) {
        return other.Name == field->Stored.Of->Name + derivation.Suffix;
      };
      return !field || AnyOf(Form.Arrays, isTwin) ? "" : field->Name + derivation.Suffix;
    }
    const auto isPointTwin = [&](const ArrayDescriptor& other) {
      return !other.OnCells && other.Name == array.Name;
    };
    const bool twin = array.OnCells && AnyOf(Form.Arrays, isPointTwin);
    return array.Name + (twin ? "_cell" : "") + SuffixOfComponent(component, array.Components);
  }

  void AddArray(int number) {
    const ArrayDescriptor& array = Form.Arrays[number];
    const ArrayDerivation derivation = DerivationOf(array, History);
    for (int component = 0; component < array.Components; ++component) {
      const std::string name = NameOf(array, derivation, component);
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
      const Field* field = derivation.Fields.empty() ? nullptr : derivation.Fields[component];
      if (History.Described.count(array.Name) > 0 && !History.Changes.Has(array.Name))
        variable.Attrs = History.Described.at(array.Name);
      if (field) {
        const FileVariable& from = field->Stored.Of->Parts[0];
        Describe(derivation, from, History.Climatology.has_value(), variable);
        fill = FillFor(from, array.Type);
        DescribeComponent(*History.Source, *field, variable);
      }
      // The grid is the source's, whatever was computed on it.
      for (std::size_t i = 0;
           Axes.Mapped && !variable.Attrs.Find("grid_mapping") && i < History.Source->Fields.size();
           ++i)
        AddMapping(History.Source->Fields[i].Stored.Of->Parts[0], variable, Mappings);
      fill = IsInteger(array.Type) ? -2147483647 : fill;
      variable.Attrs.Items["_FillValue"] = {array.Type, "", {fill}};
      if (!array.OnCells)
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
  std::set<std::string> names;
  for (const Variable& variable : layout.Header.Variables)
    if (!names.insert(variable.Name).second)
      throw InputError(path, ": two variables would be named ", variable.Name,
                       ". Rename or leave out the array.");
  return layout;
}

} // namespace sluice
