#include "Core/Base/Buffer.h"
#include "Core/Base/Bytes.h"
#include "Core/Formats/Dimensions.h"
#include "Core/Formats/Pieces/StoredPiece.h"
#include "Core/Model/DataArray.h"

#include <cmath>
#include <set>

namespace sluice {
namespace {

using Kinds = StoredMesh::Kinds;

/// The distinct coordinates of all pieces along an axis. Sets where each piece starts among them.
std::vector<double> JoinAxes(const std::vector<const StoredMesh*>& meshes, int axis,
                             std::vector<Index3>& starts, const std::string& name) {
  std::vector<double> all;
  double spacing = INFINITY;
  double way = 1;
  for (const StoredMesh* mesh : meshes) {
    const std::vector<double>& own = mesh->Axes[axis];
    for (std::size_t i = 1; i < own.size(); ++i)
      spacing = std::min(spacing, std::abs(own[i] - own[i - 1]));
    way = own.size() > 1 && own[1] < own[0] ? -1 : way;
    all.insert(all.end(), own.begin(), own.end());
  }
  if (!AllOf(all, [](double value) { return std::isfinite(value); }))
    throw InputError(name, ": its ", "xyz"[axis], " coordinates are not all numbers.");
  if (meshes.size() == 1)
    return all;
  const double tolerance = std::isfinite(spacing) ? spacing / 100 : 0;
  std::sort(all.begin(), all.end(), [&](double a, double b) { return way * a < way * b; });
  all.erase(std::unique(all.begin(), all.end(),
                        [&](double a, double b) { return std::abs(b - a) <= tolerance; }),
            all.end());
  for (std::size_t i = 0; i < meshes.size(); ++i) {
    const std::vector<double>& own = meshes[i]->Axes[axis];
    const auto first = std::partition_point(
        all.begin(), all.end(), [&](double value) { return way * (value - own[0]) < -tolerance; });
    starts[i][axis] = first - all.begin();
    if (all.end() - first < static_cast<Index>(own.size()) ||
        !std::equal(own.begin(), own.end(), first,
                    [&](double a, double b) { return std::abs(a - b) <= tolerance; }))
      throw InputError(name, ": its blocks are not parts of one grid. Use ParaView's own reader; "
                             "Sluice's filters take its output.");
  }
  return all;
}

class HeaderMaker {
public:
  HeaderMaker(std::vector<const StoredMesh*> meshes, FileHeader& header)
      : Meshes(std::move(meshes)), Kind(Meshes[0]->Kind), Starts(Meshes.size()),
        CellStarts(Meshes.size()), Header(header) {}

  void Place(bool shareIndices) {
    if (AnyOf(Meshes, [&](const StoredMesh* mesh) { return mesh->Kind != Kind; }) ||
        (Kind == Kinds::Points && Meshes.size() > 1 && !shareIndices))
      throw InputError(Header.Name, ": it has several blocks that are not parts of one grid. Use "
                                    "ParaView's own reader; Sluice's filters take its output.");
    Box whole;
    for (const StoredMesh* mesh : Meshes)
      whole = Enclose(whole, mesh->Extent);
    for (int a = 0; a < 3 && Kind == Kinds::Axes; ++a)
      Axes[a] = JoinAxes(Meshes, a, Starts, Header.Name);
    for (std::size_t i = 0; i < Meshes.size(); ++i) {
      Starts[i] = Kind == Kinds::Points  ? Meshes[i]->Extent.Lo - whole.Lo
                  : Kind == Kinds::Cells ? Index3{Shapes[0][0], 0, 0}
                                         : Starts[i];
      CellStarts[i] = Kind == Kinds::Cells ? Index3{Shapes[1][0], 0, 0} : Starts[i];
      for (const bool onCells : {false, true})
        for (int a = 0; a < 3; ++a)
          Shapes[onCells][a] = std::max(Shapes[onCells][a], ExtentOf(i, onCells).Hi[a]);
    }
    if (AnyOf(Shapes[0], [](Index size) { return size > LongestAxis; }) ||
        BytesOf({Shapes[0].begin(), Shapes[0].end()}, NumberType::Int8) > 0x1p48)
      throw InputError(Header.Name, ": it has ", Join(Shapes[0], " x "), " points, and ",
                       LongestAxis, " along an axis or in a mesh is the most.");
  }

  /// `arrays` has the number of each one's mesh.
  void AddArrays(const std::vector<std::pair<std::size_t, const StoredPiece::Array*>>& arrays) {
    std::map<std::pair<bool, std::string>, Assembly> plans;
    std::set<std::string> vectors;
    for (const auto& [mesh, array] : arrays) {
      Assembly& plan = plans[{array->OnCells, array->Name}];
      Index width = 0;
      for (const ArrayPart& part : array->Parts) {
        plan.Parts.push_back({ExtentOf(mesh, array->OnCells), part, width});
        width += part.Count;
      }
      if (plan.Parts.size() > array->Parts.size() && width != plan.Width)
        throw InputError(Header.Name, ": its pieces give ", array->Name,
                         " different numbers of components.");
      plan.Width = width;
      if (array->IsActiveVector)
        vectors.insert(array->Name);
    }
    for (const bool onCells : {false, true})
      if (const auto first = plans.lower_bound({onCells, ""});
          first != plans.end() && first->first.first == onCells)
        AddCoordinates(onCells);
    for (auto& [key, plan] : plans) {
      const auto& [onCells, given] = key;
      const bool flags = given == GhostArrayName;
      if (flags && Kind == Kinds::Cells)
        continue;
      if (flags) {
        plan.Way = Assembly::Ways::Shown;
        plan.Detail[0] = onCells ? HiddenCell : HiddenPoint;
      }
      // The reader has an array Vectors of its own.
      const std::string name = flags ? "shown" : given == "Vectors" ? "vector" : given;
      Variable& variable = AddVariable(
          name + (onCells && (flags || plans.count({false, given}) > 0) ? "_cells" : ""), onCells,
          std::move(plan));
      if (flags)
        variable.Attrs.Set("standard_name", "sea_binary_mask");
      else if (Kind != Kinds::Cells && plans.count({onCells, GhostArrayName}) > 0)
        variable.Attrs.Set("ancillary_variables", onCells ? "shown_cells" : "shown");
      if (vectors.count(given) > 0)
        variable.Attrs.Set(ActiveVectorAttribute, "true");
      if (Kind == Kinds::Points)
        variable.Attrs.Set("coordinates", onCells ? "x_cells y_cells z_cells" : "x y z");
    }
  }

  void AddTopology(std::uint64_t hash) {
    std::vector<StoredMesh> meshes;
    for (const StoredMesh* mesh : Meshes)
      meshes.push_back(*mesh);
    Variable& topology = Header.Variables.emplace_back(Variable{"(mesh)"});
    topology.Stored.Invented = topology.Stored.Elsewhere = true;
    topology.Stored.Encoding = ToBytes(meshes);
    topology.Attrs.Set("cf_role", "mesh_topology");
    topology.Attrs.Set(MeshCountsAttribute, std::vector{static_cast<double>(Shapes[0][0]),
                                                        static_cast<double>(Shapes[1][0])});
    std::vector<double> sample;
    for (; sample.size() < 4; hash >>= 16)
      sample.push_back(static_cast<double>(hash & 0xffff));
    topology.Attrs.Set(SampleAttribute, sample);
  }

private:
  Box ExtentOf(std::size_t mesh, bool onCells) const {
    const Index3& start = (onCells ? CellStarts : Starts)[mesh];
    return {start, start + Meshes[mesh]->Shape(onCells)};
  }

  std::string DimensionOf(int axis, bool onCells) const {
    if (Kind == Kinds::Cells)
      return onCells ? "cells" : "points";
    return (Kind == Kinds::Axes ? "xyz" : "ijk")[axis] + std::string(onCells ? "_cells" : "");
  }

  void AddCoordinates(bool onCells) {
    for (int a = 0; a < 3 && Kind != Kinds::Cells; ++a) {
      const std::string name = DimensionOf(a, onCells);
      Variable& list = Header.Variables.emplace_back(
          Variable{name, {name}, {Shapes[onCells][a]}, NumberType::Float64});
      list.Attrs.Set("axis", std::string(1, "XYZ"[a]));
      list.Stored.Invented = true;
      const std::size_t next = onCells && Axes[a].size() > 1 ? 1 : 0;
      for (std::size_t i = 0; i + next < Axes[a].size(); ++i)
        list.Values.push_back((Axes[a][i] + Axes[a][i + next]) / 2);
      if (!onCells)
        list.Attrs.Set(OnCornersAttribute, "true");
      if (Kind == Kinds::Points) {
        list.Attrs.Set(FirstIndexAttribute, std::vector{0.0});
        AddPlaces(a, onCells);
      } else if (next > 0) {
        list.Attrs.Set("bounds", name + "_bounds");
        Variable bounds{
            name + "_bounds", {name, "bounds"}, {list.Shape[0], 2}, NumberType::Float64};
        bounds.Stored.Invented = true;
        for (std::size_t i = 1; i < Axes[a].size(); ++i)
          bounds.Values.insert(bounds.Values.end(), {Axes[a][i - 1], Axes[a][i]});
        Header.Variables.push_back(std::move(bounds));
      }
    }
  }

  /// One coordinate of a structured grid's points; or of its cells' centres, with the points as
  /// their bounds.
  void AddPlaces(int a, bool onCells) {
    Assembly corners;
    Assembly centres{Assembly::Ways::Centres};
    for (int other = 0; other < 3; ++other)
      centres.Detail[other] = Shapes[0][other] > 1 ? 1 : 0;
    for (std::size_t i = 0; i < Meshes.size(); ++i) {
      if (static_cast<std::size_t>(a) >= Meshes[i]->Points.size())
        continue;
      corners.Parts.push_back({ExtentOf(i, false), Meshes[i]->Points[a]});
      if (Meshes[i]->Shape(true) + centres.Detail == Meshes[i]->Shape(false))
        centres.Parts.push_back({ExtentOf(i, true), Meshes[i]->Points[a]});
    }
    if ((onCells ? centres : corners).Parts.empty())
      return;
    const std::string name = "xyz"[a] + std::string(onCells ? "_cells" : "");
    const std::string bounds = onCells ? AddVariable(name + "_bounds", false, corners).Name : "";
    Variable& places = AddVariable(name, onCells, onCells ? centres : corners);
    places.Attrs.Set("axis", std::string(1, "XYZ"[a]));
    places.Attrs.Set("coverage_content_type", "coordinate");
    if (onCells)
      places.Attrs.Set("bounds", bounds);
  }

  Variable& AddVariable(std::string name, bool onCells, Assembly plan) {
    while (Header.Find(name))
      name += '_';
    const ArrayPart& first = plan.Parts[0].From;
    Variable variable{name, {}, {}, first.Of.Type};
    variable.HasDefaultFill = false;
    plan.Shape = Shapes[onCells];
    if (AnyOf(plan.Parts,
              [&](const Assembly::Part& part) { return part.From.Of.Type != variable.Type; }) ||
        plan.Way == Assembly::Ways::Centres)
      variable.Type = NumberType::Float64;
    for (int a = Kind == Kinds::Cells ? 0 : 2; a >= 0; --a) {
      variable.Dimensions.push_back(DimensionOf(a, onCells));
      variable.Shape.push_back(plan.Shape[a]);
    }
    Storage& stored = variable.Stored;
    const Index size = SizeOf(variable.Type);
    const bool verbatim = plan.Parts.size() == 1 && plan.Way == Assembly::Ways::Copy &&
                          plan.Parts[0].Extent == Box{{}, plan.Shape} &&
                          first.Of.Path == Header.Path;
    if (verbatim && first.Of.IsPlain()) {
      stored = {first.Of.Offset + first.Of.HeaderBytes + first.First * size,
                DenseStrides(variable.Shape, first.Width * size), first.Of.BigEndian};
    } else {
      // The library inflates its own chunks anew for each of ours.
      const Index bytes = first.Of.Form == FlatArray::Forms::Hdf5 ? 16 * MiB : MiB;
      stored.ChunkShape =
          ChunkShapeFor(variable.Shape, std::max(Kind == Kinds::Cells ? 1 : plan.Shape[0],
                                                 bytes / size / plan.Width));
      stored.BigEndian = HostIsBigEndian;
      stored.Elsewhere = true;
      stored.Compressed = first.Of.Form != FlatArray::Forms::Raw || !first.Of.CodecName.empty();
      stored.Encoding = ToBytes(plan);
    }
    if (plan.Width > 1) {
      variable.Dimensions.emplace_back("component");
      variable.Shape.push_back(plan.Width);
      stored.Encoding.empty() ? stored.Strides.push_back(size)
                              : stored.ChunkShape.push_back(plan.Width);
    }
    return Header.Variables.emplace_back(std::move(variable));
  }

  const std::vector<const StoredMesh*> Meshes;
  const Kinds Kind;
  std::vector<Index3> Starts;
  std::vector<Index3> CellStarts;
  /// Of all points, and of all cells.
  std::array<Index3, 2> Shapes{};
  std::array<std::vector<double>, 3> Axes;
  FileHeader& Header;
};

} // namespace

Index3 StoredMesh::Shape(bool onCells) const {
  if (Kind == Kinds::Cells)
    return {onCells ? CellCount : PointCount, 1, 1};
  Index3 shape = Extent.Shape();
  for (Index& size : shape)
    size -= onCells && size > 1 ? 1 : 0;
  return shape;
}

/// Each step has a mesh of its own, and only all of its numbers tell whether that is the same.
std::uint64_t PieceJoiner::HashOf(const StoredMesh& mesh) {
  const std::string description = ToBytes(mesh);
  if (mesh.Kind != Kinds::Cells)
    return StoreKey::Of(description).Low;
  const auto [known, isNew] = Hashes.try_emplace(description, mesh.CellType);
  std::vector<const FlatArray*> arrays{&mesh.Connectivity};
  for (const ArrayPart& along : mesh.Points)
    if (along.First == 0)
      arrays.push_back(&along.Of);
  for (const std::optional<FlatArray>* array : {&mesh.Ends, &mesh.Types, &mesh.Ghosts})
    if (*array)
      arrays.push_back(&**array);
  FlatReader reader;
  for (const FlatArray* array : isNew ? arrays : std::vector<const FlatArray*>())
    for (Index first = 0; first < array->Count; first += MiB) {
      const std::vector<double> part =
          reader.Numbers(*array, first, std::min<Index>(MiB, array->Count - first));
      known->second =
          known->second * 1'000'003 +
          StoreKey::Of({reinterpret_cast<const char*>(part.data()), part.size() * sizeof(double)})
              .Low;
    }
  return known->second;
}

void PieceJoiner::Join(const std::vector<StoredPiece>& pieces, bool shareIndices,
                       FileHeader& header) {
  // Some writers give each array a copy of the mesh.
  std::map<std::uint64_t, std::size_t> numbers;
  std::vector<const StoredMesh*> meshes;
  std::vector<std::pair<std::size_t, const StoredPiece::Array*>> arrays;
  std::uint64_t hash = 0;
  for (const StoredPiece& piece : pieces) {
    if (IsIn(0, piece.Mesh.Shape(true)) || IsIn(0, piece.Mesh.Shape(false)))
      continue;
    const auto [known, isNew] = numbers.try_emplace(HashOf(piece.Mesh), meshes.size());
    if (isNew) {
      meshes.push_back(&piece.Mesh);
      hash = hash * 1'000'003 + known->first;
    }
    for (const StoredPiece::Array& array : piece.Arrays)
      arrays.emplace_back(known->second, &array);
  }
  if (meshes.empty())
    return;
  HeaderMaker maker(meshes, header);
  maker.Place(shareIndices);
  maker.AddArrays(arrays);
  if (meshes[0]->Kind == Kinds::Cells)
    maker.AddTopology(hash);
}

} // namespace sluice
