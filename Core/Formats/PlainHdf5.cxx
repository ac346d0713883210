#include "Core/Formats/PlainHdf5.h"

#include "Core/Base/Error.h"
#include "Core/Base/Strings.h"
#include "Core/Formats/Dimensions.h"

#include <regex>
#include <set>

namespace sluice {
namespace {

bool IsUnnamed(const std::string& dimension) {
  return StartsWith(dimension, "unnamed");
}

class PlainReader {
public:
  PlainReader(FileHeader& file, const std::map<std::string, Attributes>& groups)
      : Header(file), Groups(groups) {}

  void Run() {
    for (Variable& variable : Header.Variables)
      if (variable.Shape.size() == 1 && IsNumeric(variable.Type) &&
          IsUnnamed(variable.Dimensions[0]) && RoleOfVariable(variable) <= Role::Time) {
        variable.Dimensions = {variable.Name};
        auto& byGroup = Axes[{variable.Shape[0], RoleOfVariable(variable)}];
        byGroup.try_emplace(variable.Group(), &variable);
        byGroup.try_emplace(Anywhere, &variable);
      }
    for (Variable& variable : Header.Variables) {
      variable.HasDefaultFill = Header.FormatName == NetCdf4Format;
      NoteStep(variable);
      if (variable.Shape.size() < 2 || !IsNumeric(variable.Type) ||
          !AllOf(variable.Dimensions, IsUnnamed))
        continue;
      if (UseOpenPmd(variable))
        continue;
      const std::vector<std::size_t> open = SetComponentsApart(variable);
      if (!UseAxes(variable, open))
        UseSpacing(variable, open);
    }
    for (auto& each : Made)
      Header.Variables.push_back(std::move(each.second));
  }

private:
  /// The variable's own attribute, or the nearest group's, under any of `names` and in any case.
  const Attribute* Inherited(const Variable& variable,
                             std::initializer_list<std::string_view> names) const {
    std::vector<const Attributes*> holders{&variable.Attrs};
    for (std::string group = variable.Group(); !group.empty(); group = GroupAbove(group))
      if (Groups.count(group) > 0)
        holders.push_back(&Groups.at(group));
    holders.push_back(&Header.Attrs);
    for (const Attributes* holder : holders)
      for (const auto& [name, attribute] : holder->Items)
        if (IsOneOf(Lower(name), names))
          return &attribute;
    return nullptr;
  }

  double NumberAt(const Variable& variable, std::initializer_list<std::string_view> names,
                  std::size_t place, double fallback) const {
    const Attribute* attribute = Inherited(variable, names);
    if (!attribute || attribute->Numbers.empty())
      return fallback;
    return attribute->Numbers[std::min(place, attribute->Numbers.size() - 1)];
  }

  void NoteStep(Variable& variable) const {
    static const std::regex step(
        R"((^|/)(?:time_?steps?|steps?|time|t|iter|iteration|it|cycle|frame|snap|snapshot|output)?[ _#=-]*(\d+(?:\.\d+)?)/)",
        std::regex::icase);
    std::smatch match;
    if (variable.Name.size() > 1000 || !std::regex_search(variable.Name, match, step))
      return;
    const std::string above = match.prefix().str() + match.str(1);
    const auto group = Groups.find(match.prefix().str() + match.str());
    variable.NameInSeries = above + match.suffix().str();
    variable.GroupTime = LeadingNumber(match.str(2));
    for (const char* name : {"t", "Time", "time"})
      if (group != Groups.end() && group->second.NumberOf(name))
        variable.GroupTime =
            *group->second.NumberOf(name) * group->second.NumberOf("timeUnitSI").value_or(1);
  }

  void Attach(Variable& variable, std::size_t d, const std::string& axis, double first,
              double spacing) {
    // Named for its points, so that variables on the same points share it.
    const std::string name =
        Text(axis, '(', variable.Shape[d], " from ", first, " by ", spacing, ')');
    if (Made.count(name) == 0)
      Made[name] = EvenCoordinate(name, axis, variable.Shape[d], first, spacing);
    variable.Dimensions[d] = name;
  }

  bool UseOpenPmd(Variable& variable) {
    const Attribute* found = Inherited(variable, {"axislabels"});
    std::vector<std::string> labels = Words(found ? Trim(found->Text) : "");
    const std::size_t rank = variable.Shape.size();
    if (labels.size() != rank || !AllOf(labels, [](const std::string& label) {
          return IsOneOf(label, {"x", "y", "z"});
        }))
      return false;
    const Attribute* order = Inherited(variable, {"dataorder"});
    const double unit = NumberAt(variable, {"gridunitsi"}, 0, 1);
    for (std::size_t d = 0; d < rank; ++d) {
      const std::size_t place = order && order->Text == "F" ? rank - 1 - d : d;
      const double spacing = unit * NumberAt(variable, {"gridspacing"}, place, 1);
      Attach(variable, d, labels[place],
             unit * NumberAt(variable, {"gridglobaloffset"}, place, 0) +
                 spacing * NumberAt(variable, {"position"}, place, 0),
             spacing);
    }
    if (const Attribute* toSi = variable.Attrs.Find("unitSI");
        toSi && toSi->Numbers != std::vector{1.0})
      variable.Attrs.Items["scale_factor"] = *toSi;
    return true;
  }

  /// Names a dimension of vector components, and gives the others.
  static std::vector<std::size_t> SetComponentsApart(Variable& variable) {
    const std::vector<Index>& shape = variable.Shape;
    const std::size_t rank = shape.size();
    const auto few = [&](std::size_t d) { return shape[d] == 2 || shape[d] == 3; };
    const bool flow = IsVectorName(variable.BaseName());
    std::size_t components = rank;
    if (rank >= 3 && few(rank - 1) && (flow || (shape[rank - 2] > 3 && shape[rank - 3] > 3)))
      components = rank - 1;
    else if (rank >= 3 && flow && few(0) && rank - 1 == static_cast<std::size_t>(shape[0]))
      components = 0;
    std::vector<std::size_t> others;
    for (std::size_t d = 0; d < rank; ++d)
      if (d != components)
        others.push_back(d);
    for (std::size_t i = 0; components < rank && i < others.size(); ++i)
      variable.Dimensions[others[i]] =
          Text("unnamed", others.size() - 1 - i, '_', shape[others[i]]);
    if (components < rank)
      variable.Dimensions[components] = "component";
    return others;
  }

  /// Of those as long as dimension `d`: the one in the variable's group or the nearest above, else
  /// any; and how near that is. Null if there is none.
  std::pair<const Variable*, int> NearestAxis(const Variable& variable, std::size_t d,
                                              Role role) const {
    const auto fitting = Axes.find({variable.Shape[d], role});
    if (fitting == Axes.end())
      return {};
    for (std::string group = variable.Group();; group = GroupAbove(group)) {
      if (const auto found = fitting->second.find(group); found != fitting->second.end())
        return {found->second, static_cast<int>(group.size())};
      if (group.empty())
        return {fitting->second.at(Anywhere), -1};
    }
  }

  /// Each dimension takes an axis of its length: the usual one for its place if that fits.
  bool UseAxes(Variable& variable, const std::vector<std::size_t>& open) const {
    std::set<Role> taken;
    bool spatial = false;
    for (std::size_t place = 0; place < open.size(); ++place) {
      const std::size_t d = open[open.size() - 1 - place];
      const Variable* best = nullptr;
      std::tuple<bool, bool, int, std::ptrdiff_t> most;
      for (const Role role : {Role::X, Role::Y, Role::Z, Role::Time})
        if (const auto [axis, nearness] = NearestAxis(variable, d, role);
            axis && taken.count(role) == 0)
          if (const std::tuple merit(role == static_cast<Role>(place), role != Role::Time, nearness,
                                     Header.Variables.data() - axis);
              !best || merit > most) {
            best = axis;
            most = merit;
          }
      if (!best)
        continue;
      variable.Dimensions[d] = best->Name;
      taken.insert(RoleOfVariable(*best));
      spatial = spatial || RoleOfVariable(*best) != Role::Time;
    }
    return spatial;
  }

  void UseSpacing(Variable& variable, const std::vector<std::size_t>& open) {
    for (std::size_t axis = 0; axis < std::min<std::size_t>(3, open.size()); ++axis) {
      const std::string name(1, "xyz"[axis]);
      const std::size_t d = open[open.size() - 1 - axis];
      const double spacing = NumberAt(variable, {"spacing", "d" + name}, axis, 0);
      if (spacing > 0 && IsUnnamed(variable.Dimensions[d]))
        Attach(variable, d, name, NumberAt(variable, {"origin", name + "0"}, axis, 0), spacing);
    }
  }

  FileHeader& Header;
  const std::map<std::string, Attributes>& Groups;
  /// By length and role, the first in each group, and the first of all.
  std::map<std::pair<Index, Role>, std::map<std::string, const Variable*>> Axes;
  static constexpr const char* Anywhere = "*";
  std::map<std::string, Variable> Made;
};

} // namespace

std::string UnnamedDimension(const Variable& variable, std::size_t d) {
  return Text("unnamed", variable.Shape.size() - 1 - d, '_', variable.Shape[d]);
}

void InterpretPlainHdf5(FileHeader& file, const std::map<std::string, Attributes>& groups) {
  PlainReader(file, groups).Run();
}

Variable EvenCoordinate(const std::string& name, const std::string& axis, Index size, double first,
                        double spacing) {
  Variable coordinate{
      name, {name}, {size}, NumberType::Float64, {{{"axis", {NumberType::Text, axis, {}}}}}};
  // A longer axis is refused where it is used.
  for (Index i = 0; i < size && size <= LongestAxis; ++i)
    coordinate.Values.push_back(first + static_cast<double>(i) * spacing);
  return coordinate;
}

} // namespace sluice
