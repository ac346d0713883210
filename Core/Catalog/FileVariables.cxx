#include "Core/Catalog/FileVariables.h"

#include "Core/Base/Error.h"
#include "Core/Base/Strings.h"
#include "Core/Model/Units.h"

#include <charconv>
#include <set>

namespace sluice {
namespace {

class FileVariableFinder {
public:
  FileVariableFinder(const HeaderRef& file, const Cuts& cuts, const MeshDimensions& meshes)
      : Header(file), Chosen(cuts), OnMeshes(meshes), AllLists(ListsOf(*file)) {
    for (const Variable& variable : file->Variables) {
      if (const std::string bounds = variable.Attrs.TextOf("bounds"); !bounds.empty())
        Bounds.insert(file->Resolve(bounds, variable));
      if (IsTimeTable(variable) && !variable.Values.empty())
        TimeTables.push_back(&variable);
      for (const char* part : {"node_coordinates", "face_coordinates", "face_node_connectivity"})
        for (const std::string& name : Words(variable.Attrs.TextOf(part)))
          Bounds.insert(file->Resolve(name, variable));
    }
  }

  std::vector<FileVariable> Find() {
    std::vector<FileVariable> parts;
    for (const Variable& variable : Header->Variables)
      if (auto part = Consider(variable)) {
        // Each run of a forecast is a series of its own.
        const int run = part->Map.Run;
        for (Index i = 0; i < (run < 0 ? 1 : variable.Shape[run]); ++i)
          if (FileVariable& added = parts.emplace_back(*part); run >= 0)
            added.Start[run] = i;
      }
    const bool hasSteps = AnyOf(parts, [](const FileVariable& part) { return part.Map.Time >= 0; });
    std::vector<const FileVariable*> lonLat;
    for (const FileVariable& part : parts)
      if (!part.Mesh.Of && part.Map.Axes[2] < 0 && AngleOf(*part.Source) != AxisKind::Plain)
        lonLat.push_back(&part);
    const AxisRef lacking = std::make_shared<StoredAxis>();
    for (FileVariable& part : parts) {
      part.Axes.fill(lacking);
      try {
        AddAxes(part);
        if (part.Map.Time >= 0 || !hasSteps)
          part.Times = TimesOf(part);
      } catch (const InputError& error) {
        part.Problem = error.what();
      }
      AddLonLat(part, lonLat);
    }
    return parts;
  }

private:
  const DimensionInfo& Describe(const std::string& dimension) {
    const auto found = Known.find(dimension);
    return found != Known.end()
               ? found->second
               : Known[dimension] = DescribeDimension(*Header, dimension, AllLists);
  }

  std::optional<FileVariable> Consider(const Variable& variable) {
    const std::string name = Lower(variable.Name);
    if (!IsNumeric(variable.Type) || variable.Shape.size() < (OnMeshes.empty() ? 2 : 1) ||
        variable.Count() == 0 || Bounds.count(&variable) > 0 || EndsWith(name, "_bnds") ||
        EndsWith(name, "_bounds") || variable.Attrs.Find("cf_role") ||
        (OnMeshes.empty() && IsOnMesh(variable)))
      return std::nullopt;
    FileVariable part{Header, &variable, {}, std::vector<Index>(variable.Shape.size())};
    std::vector<Role> roles;
    for (std::size_t d = 0; d < variable.Shape.size(); ++d) {
      const std::string& dimension = variable.Dimensions[d];
      roles.push_back(Describe(dimension).Role);
      if (roles[d] == Role::Component && variable.Shape[d] > MostComponents)
        roles[d] = Role::Extra;
    }
    if (OnMeshes.empty())
      FindComponents(variable, roles);
    else if (!PlaceOnMesh(part, roles))
      return std::nullopt;
    int run = FindRuns(variable, roles);
    int merged = variable.PlaceOf(variable.Attrs.TextOf(MergedAttribute));
    for (int d = 0; d < static_cast<int>(roles.size()); ++d) {
      const std::string& dimension = variable.Dimensions[d];
      if (const auto cut = Chosen.find(WithoutGroups(dimension)); cut != Chosen.end()) {
        // With the lead time cut, the runs are the steps.
        if (run >= 0 && (d == run || roles[d] == Role::Time))
          roles[std::exchange(run, -1)] = Role::Time;
        merged = d == merged ? -1 : merged;
        roles[d] = Role::Extra;
        part.Start[d] =
            IsTurnedInPack(*Header, dimension) ? variable.Shape[d] - 1 - cut->second : cut->second;
        if (cut->second >= variable.Shape[d])
          part.Problem = Text(Header->Name, ": Indices has ", cut->first, '=', cut->second,
                              ", and that dimension runs from 0 to ", variable.Shape[d] - 1, ".");
      }
    }
    // Of two times, as a forecast's start and its lead, one that has a single value is not the
    // series'.
    for (std::size_t d = 0; d < roles.size(); ++d)
      if (roles[d] == Role::Time && variable.Shape[d] == 1 &&
          std::count(roles.begin(), roles.end(), Role::Time) > 1)
        roles[d] = Role::Extra;
    part.Map = MapDimensions(roles);
    part.Map.Run = run;
    part.Map.Merged = merged;
    // A long table of a few columns lists points or cells.
    const auto [least, most] = std::minmax_element(variable.Shape.begin(), variable.Shape.end());
    const bool table = roles == std::vector(2, Role::Unknown) && *least <= 4 && *most > 64;
    return (part.Mesh.Of ? part.Map.Axes[0] >= 0 : part.Map.IsGrid() && !table)
               ? std::optional(part)
               : std::nullopt;
  }

  /// False unless it has values on the nodes or the faces of a mesh. Most tables with no time tell
  /// how those are joined.
  bool PlaceOnMesh(FileVariable& part, std::vector<Role>& roles) {
    const Variable& variable = *part.Source;
    const bool timed = IsIn(Role::Time, roles);
    const bool isVector = UnitFactor(variable.Attrs.TextOf("units"), "m/s").has_value();
    int found = 0;
    for (std::size_t d = 0; d < roles.size(); ++d)
      if (const auto mesh = OnMeshes.find(variable.Dimensions[d]); mesh != OnMeshes.end()) {
        part.Mesh = mesh->second;
        roles[d] = Role::X;
        ++found;
      } else if (roles[d] == Role::Component ||
                 (roles[d] == Role::Unknown && (isVector || (timed && d + 1 == roles.size())) &&
                  variable.Shape[d] <= 3 && variable.Shape[d] > 1 &&
                  !Describe(variable.Dimensions[d]).Coordinate)) {
        roles[d] = Role::Component;
      } else if (roles[d] != Role::Z && roles[d] != Role::Time && !timed) {
        return false;
      } else if (roles[d] < Role::Z || roles[d] >= Role::Points) {
        roles[d] = IsIn(Role::Z, roles) ? Role::Extra : Role::Z;
      }
    return found == 1;
  }

  /// A short dimension at either end that nothing describes holds a vector's components.
  void FindComponents(const Variable& variable, std::vector<Role>& roles) {
    const std::size_t rank = roles.size();
    const auto count = [&](Role role) { return std::count(roles.begin(), roles.end(), role); };
    const auto isBare = [&](std::size_t d) {
      return roles[d] == Role::Unknown && !Describe(variable.Dimensions[d]).Coordinate &&
             (variable.Shape[d] == 2 || variable.Shape[d] == 3);
    };
    if (rank < 3 || count(Role::Component) > 0 || Header->FormatName == Hdf5Format)
      return;
    // Beside a V, a U is one component itself.
    const std::string name = variable.BaseName();
    const bool vector =
        IsVectorName(name) && !Header->Find(variable.Group() + (name == "u"   ? "v"
                                                                : name == "V" ? "U"
                                                                              : "V"));
    const bool rest = count(Role::X) > 0 && count(Role::Y) > 0;
    const bool wide = variable.Shape[rank - 2] > 3 && variable.Shape[rank - 3] > 3;
    if (isBare(rank - 1) &&
        ((vector && (rest || wide || rank > 3)) || (wide && rank - count(Role::Time) > 3)))
      roles[rank - 1] = Role::Component;
    else if (isBare(0) && vector && name.size() > 1 &&
             static_cast<Index>(rank) == variable.Shape[0] + 1)
      roles[0] = Role::Component;
  }

  /// If the dates are a table by two of the dimensions, makes one the time, and gives the other if
  /// that is of a forecast's runs; else -1.
  int FindRuns(const Variable& variable, std::vector<Role>& roles) {
    for (const Variable* table : TimeTables) {
      int run = variable.PlaceOf(table->Dimensions[0]);
      int lead = variable.PlaceOf(table->Dimensions[1]);
      if (run < 0 || lead < 0 || roles.size() < 4 || Bounds.count(table) > 0)
        continue;
      const Variable* second = Describe(table->Dimensions[1]).Coordinate;
      if (roles[lead] == Role::Extra ||
          (second && second->Attrs.TextOf("standard_name") == "forecast_reference_time"))
        std::swap(run, lead);
      roles[lead] = Role::Time;
      return std::exchange(roles[run], Role::Extra) == Role::Extra ? -1 : run;
    }
    return -1;
  }

  bool IsOnMesh(const Variable& variable) const {
    const std::string mesh = variable.Attrs.TextOf("mesh");
    const Variable* topology = mesh.empty() ? nullptr : Header->Resolve(mesh, variable);
    return (topology && topology->Attrs.TextOf("cf_role") == "mesh_topology") ||
           variable.Attrs.TextOf("CDI_grid_type") == "unstructured";
  }

  void AddAxes(FileVariable& part) {
    for (int axis = 0; axis < 3; ++axis)
      if (const int d = part.Map.Axes[axis]; d >= 0) {
        const std::string& dimension = part.Source->Dimensions[d];
        auto& known = Axes[{dimension, part.Source->Shape[d]}];
        if (const MeshFile* mesh = part.Mesh.Of.get(); !known && mesh && axis == 0) {
          StoredAxis places{{mesh->Topology.Stored.Invented ? "mesh" : mesh->Topology.BaseName()}};
          places.Output.Listed = std::max(mesh->Counts[0], mesh->Counts[1]);
          known = std::make_shared<StoredAxis>(places);
        } else if (!known) {
          DimensionInfo info = Describe(dimension);
          info.Role = static_cast<Role>(axis);
          known = std::make_shared<StoredAxis>(
              MakeAxis(*Header, dimension, info, part.Source->Shape[d]));
        }
        part.Axes[axis] = known;
      }
  }

  std::shared_ptr<const FileTimes> TimesOf(const FileVariable& part) {
    const int d = part.Map.Time;
    const std::string dimension = d < 0 ? "" : part.Source->Dimensions[d];
    const Index count = d < 0 ? 1 : part.Source->Shape[d];
    Cuts cuts = Chosen;
    for (std::size_t other = 0; other < part.Start.size(); ++other)
      if (part.Map.IsCut(other) || static_cast<int>(other) == part.Map.Run)
        cuts.try_emplace(WithoutGroups(part.Source->Dimensions[other]), part.Start[other]);
    auto& known = Times[{dimension, count, cuts}];
    if (!known)
      known = std::make_shared<FileTimes>(ReadTimes(*Header, dimension, count, cuts));
    return known;
  }

  /// Those that its `coordinates` name come first; of the others, those not at velocity points.
  static void AddLonLat(FileVariable& part, const std::vector<const FileVariable*>& lonLat) {
    const std::vector<std::string> listed = Words(part.Source->Attrs.TextOf("coordinates"));
    const auto along = [](const FileVariable& each, int axis) {
      return each.Map.Axes[axis] < 0 ? "" : each.Source->Dimensions[each.Map.Axes[axis]];
    };
    std::array<std::tuple<bool, bool, bool, int, bool>, 2> best{};
    for (const FileVariable* angle : lonLat) {
      const std::string name = angle->Source->BaseName();
      const auto isListed = [&](const std::string& each) {
        return Contains(each, "/") ? part.File->Resolve(each, *part.Source) == angle->Source
                                   : each == name;
      };
      // A bare name means the nearest group's.
      const int nearness = StartsWith(part.Source->Name, angle->Source->Group())
                               ? static_cast<int>(angle->Source->Group().size()) + 1
                               : 0;
      const std::tuple merit(AnyOf(listed, isListed), angle->Source == part.Source,
                             angle->Source->HalfCells == part.Source->HalfCells, nearness,
                             !IsOneOf(Lower(name.substr(0, 1)), {"u", "v"}));
      const std::size_t which = AngleOf(*angle->Source) == AxisKind::Longitude ? 0 : 1;
      if (along(*angle, 0) == along(part, 0) && along(*angle, 1) == along(part, 1) &&
          (!part.LonLat[which] || merit > best[which])) {
        best[which] = merit;
        part.LonLat[which] = angle->Source;
      }
    }
    if (!part.LonLat[0] || !part.LonLat[1])
      part.LonLat = {};
  }

  const HeaderRef& Header;
  const Cuts& Chosen;
  const MeshDimensions& OnMeshes;
  const Lists AllLists;
  /// Of coordinates; and what meshes are made of.
  std::set<const Variable*> Bounds;
  std::vector<const Variable*> TimeTables;
  std::map<std::string, DimensionInfo> Known;
  std::map<std::pair<std::string, Index>, AxisRef> Axes;
  std::map<std::tuple<std::string, Index, Cuts>, std::shared_ptr<const FileTimes>> Times;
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
                       "\". Write a dimension and an index from 0, as in \"member=3\"; or, for one "
                       "dimension, mean or stddev.");
    cuts[Trim(entry.substr(0, sign))] = index;
  }
  return cuts;
}

bool IsTurnedInPack(const FileHeader& file, const std::string& dimension) {
  const auto isTurned = [&](const std::string& axis) {
    return file.Attrs.TextOf("pack_" + axis) == dimension &&
           file.Attrs.Find("pack_reversed_" + axis);
  };
  return file.Pack && (isTurned("x") || isTurned("y") || isTurned("z"));
}

std::vector<FileVariable> FindFileVariables(const HeaderRef& file, const Cuts& cuts,
                                            const MeshDimensions& meshes) {
  return FileVariableFinder(file, cuts, meshes).Find();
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
           Contains(name, "connect") || variable.Attrs.Find("mesh");
    empty = empty || (variable.Shape.size() > 1 && variable.Count() == 0);
    for (const std::string& dimension : variable.Dimensions)
      if (places.empty() && DescribeDimension(file, dimension, lists).Role == Role::Points)
        places = dimension;
  }
  if (!Meshes::TopologiesOf(file).empty())
    return file.Name + ": it has a mesh, and no variable on its nodes or faces.";
  if (mesh || Contains(Lower(places), "cell") || StartsWith(Lower(places), "nod") ||
      IsOneOf(Lower(places), {"nele", "ncol", "elem"}))
    return file.Name + ": its variables are on an unstructured mesh, and no file has that mesh. "
                       "Add the model's mesh file to the file names.";
  if (!places.empty() || file.Attrs.Find("featureType"))
    return Text(file.Name, ": it holds station or point data",
                places.empty() ? "" : " along \"" + places + "\"",
                ", not a grid. Open it as a table, or grid it first.");
  return file.Name +
         (empty ? ": it has no steps yet."
                : ": no variable has numbers on a grid of two or three dimensions besides time.");
}

} // namespace sluice
