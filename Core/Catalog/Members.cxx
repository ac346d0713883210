#include "Core/Catalog/Members.h"

#include "Core/Base/Error.h"
#include "Core/Base/Strings.h"

#include <charconv>
#include <set>

namespace sluice {
namespace {

class MemberFinder {
public:
  MemberFinder(const HeaderRef& file, const Cuts& cuts)
      : Header(file), Chosen(cuts), AllLists(ListsOf(*file)) {
    for (const Variable& variable : file->Variables)
      if (const std::string bounds = variable.Attrs.TextOf("bounds"); !bounds.empty())
        Bounds.insert(file->Resolve(bounds, variable));
  }

  std::vector<Member> Find() {
    std::vector<Member> members;
    for (const Variable& variable : Header->Variables)
      if (auto member = Consider(variable))
        members.push_back(std::move(*member));
    const bool hasSteps = std::any_of(members.begin(), members.end(),
                                      [](const Member& member) { return member.Map.Time >= 0; });
    std::vector<const Member*> angles;
    for (const Member& member : members)
      if (member.Map.Axes[2] < 0 && AngleOf(*member.Source) != AxisKind::Plain)
        angles.push_back(&member);
    for (Member& member : members) {
      member.Axes.fill(std::make_shared<StoredAxis>());
      try {
        AddAxes(member);
        if (member.Map.Time >= 0 || !hasSteps)
          member.Times = TimesOf(member);
      } catch (const InputError& error) {
        member.Problem = error.what();
      }
      AddAngles(member, angles);
    }
    return members;
  }

private:
  const DimensionInfo& Describe(const std::string& dimension) {
    const auto found = Known.find(dimension);
    return found != Known.end()
               ? found->second
               : Known[dimension] = DescribeDimension(*Header, dimension, AllLists);
  }

  std::optional<Member> Consider(const Variable& variable) {
    const std::string name = Lower(variable.Name);
    if (!IsNumeric(variable.Type) || variable.Shape.size() < 2 || variable.Count() == 0 ||
        Bounds.count(&variable) > 0 || EndsWith(name, "_bnds") || EndsWith(name, "_bounds") ||
        variable.Attrs.Find("cf_role") || IsOnMesh(variable))
      return std::nullopt;
    Member member{Header, &variable, {}, std::vector<Index>(variable.Shape.size())};
    std::vector<Role> roles;
    for (std::size_t d = 0; d < variable.Shape.size(); ++d) {
      const std::string& dimension = variable.Dimensions[d];
      roles.push_back(Describe(dimension).Role);
      if (roles[d] == Role::Component && variable.Shape[d] > MostComponents)
        roles[d] = Role::Extra;
      if (const auto cut = Chosen.find(WithoutGroups(dimension)); cut != Chosen.end()) {
        roles[d] = Role::Extra;
        member.Start[d] =
            IsTurnedInPack(dimension) ? variable.Shape[d] - 1 - cut->second : cut->second;
        if (cut->second >= variable.Shape[d])
          member.Problem = Text(Header->Name, ": Indices has ", cut->first, '=', cut->second,
                                ", and that dimension runs from 0 to ", variable.Shape[d] - 1, ".");
      }
    }
    // Of two times, as a forecast's start and its lead, one that has a single value is not the
    // series'.
    for (std::size_t d = 0; d < roles.size(); ++d)
      if (roles[d] == Role::Time && variable.Shape[d] == 1 &&
          std::count(roles.begin(), roles.end(), Role::Time) > 1)
        roles[d] = Role::Extra;
    member.Map = MapDimensions(roles);
    // A long table of a few columns lists points or cells.
    const auto [least, most] = std::minmax_element(variable.Shape.begin(), variable.Shape.end());
    const bool table = roles == std::vector(2, Role::Unknown) && *least <= 4 && *most > 64;
    return member.Map.IsGrid() && !table ? std::optional(member) : std::nullopt;
  }

  /// Indices count as the pack's source did.
  bool IsTurnedInPack(const std::string& dimension) const {
    const auto isTurned = [&](const std::string& axis) {
      return Header->Attrs.TextOf("pack_" + axis) == dimension &&
             Header->Attrs.Find("pack_reversed_" + axis);
    };
    return Header->Pack && (isTurned("x") || isTurned("y") || isTurned("z"));
  }

  bool IsOnMesh(const Variable& variable) const {
    const std::string mesh = variable.Attrs.TextOf("mesh");
    const Variable* topology = mesh.empty() ? nullptr : Header->Resolve(mesh, variable);
    return (topology && topology->Attrs.TextOf("cf_role") == "mesh_topology") ||
           variable.Attrs.TextOf("CDI_grid_type") == "unstructured";
  }

  void AddAxes(Member& member) {
    for (int axis = 0; axis < 3; ++axis)
      if (const int d = member.Map.Axes[axis]; d >= 0) {
        const std::string& dimension = member.Source->Dimensions[d];
        auto& known = Axes[{dimension, member.Source->Shape[d]}];
        if (!known) {
          DimensionInfo info = Describe(dimension);
          info.Role = static_cast<Role>(axis);
          known = std::make_shared<StoredAxis>(
              MakeAxis(*Header, dimension, info, member.Source->Shape[d]));
        }
        member.Axes[axis] = known;
      }
  }

  std::shared_ptr<const FileTimes> TimesOf(const Member& member) {
    const int d = member.Map.Time;
    const std::string dimension = d < 0 ? "" : member.Source->Dimensions[d];
    const Index count = d < 0 ? 1 : member.Source->Shape[d];
    auto& known = Times[{dimension, count}];
    if (!known)
      known = std::make_shared<FileTimes>(ReadTimes(*Header, dimension, count, Chosen));
    return known;
  }

  /// Those that its `coordinates` name come first; of the others, those not at velocity points.
  static void AddAngles(Member& member, const std::vector<const Member*>& angles) {
    const std::vector<std::string> listed = Words(member.Source->Attrs.TextOf("coordinates"));
    const auto along = [](const Member& each, int axis) {
      return each.Map.Axes[axis] < 0 ? "" : each.Source->Dimensions[each.Map.Axes[axis]];
    };
    std::array<int, 2> best{};
    for (const Member* angle : angles) {
      const std::string name = angle->Source->BaseName();
      const int merit = std::count(listed.begin(), listed.end(), name) > 0 ? 3
                        : IsOneOf(Lower(name.substr(0, 1)), {"u", "v"})    ? 1
                                                                           : 2;
      const std::size_t which = AngleOf(*angle->Source) == AxisKind::Longitude ? 0 : 1;
      if (along(*angle, 0) == along(member, 0) && along(*angle, 1) == along(member, 1) &&
          merit > best[which]) {
        best[which] = merit;
        member.Angles[which] = angle->Source;
      }
    }
    if (!member.Angles[0] || !member.Angles[1])
      member.Angles = {};
  }

  const HeaderRef& Header;
  const Cuts& Chosen;
  const Lists AllLists;
  std::set<const Variable*> Bounds;
  std::map<std::string, DimensionInfo> Known;
  std::map<std::pair<std::string, Index>, std::shared_ptr<const StoredAxis>> Axes;
  std::map<std::pair<std::string, Index>, std::shared_ptr<const FileTimes>> Times;
};

} // namespace

Cuts ParseCuts(const std::vector<std::string>& indices) {
  Cuts cuts;
  for (const std::string& entry : indices) {
    const std::size_t sign = entry.find('=');
    const std::string number = sign == std::string::npos ? "" : Trim(entry.substr(sign + 1));
    Index index = -1;
    if (std::from_chars(number.data(), number.data() + number.size(), index).ptr !=
            number.data() + number.size() ||
        index < 0)
      throw InputError("Indices has \"", entry,
                       "\". Write a dimension and an index from 0, as in \"member=3\".");
    cuts[Trim(entry.substr(0, sign))] = index;
  }
  return cuts;
}

std::vector<Member> FindMembers(const HeaderRef& file, const Cuts& cuts) {
  return MemberFinder(file, cuts).Find();
}

std::string ExplainNoGrid(const FileHeader& file) {
  bool mesh = false;
  bool empty = false;
  std::string places;
  const Lists lists = ListsOf(file);
  for (const Variable& variable : file.Variables) {
    const std::string name = Lower(variable.Name);
    mesh = mesh || variable.Attrs.TextOf("cf_role") == "mesh_topology" ||
           variable.Attrs.Find("CDI_grid_type") || Contains(name, "oncell") ||
           Contains(name, "connect");
    empty = empty || (variable.Shape.size() > 1 && variable.Count() == 0);
    for (const std::string& dimension : variable.Dimensions)
      if (places.empty() && DescribeDimension(file, dimension, lists).Role == Role::Points)
        places = dimension;
  }
  if (mesh || Contains(Lower(places), "cell") ||
      IsOneOf(Lower(places), {"node", "nodes", "nele", "ncol"}))
    return file.Name + ": it holds an unstructured mesh, not a grid. Open it with a reader for its "
                       "format, or regrid it first.";
  if (!places.empty() || file.Attrs.Find("featureType"))
    return Text(file.Name, ": it holds station or point data",
                places.empty() ? "" : " along \"" + places + "\"",
                ", not a grid. Open it as a table, or grid it first.");
  return file.Name +
         (empty ? ": it has no steps yet."
                : ": no variable has numbers on a grid of two or three dimensions besides time.");
}

} // namespace sluice
