#include "Core/Jobs/Prisms.h"

#include "Core/Catalog/Heights.h"

#include <cstring>

namespace sluice {
namespace {

/// VTK has prisms of up to so many sides. A polygon with more is cut into several.
constexpr Index MostSides = 6;
constexpr std::uint8_t DuplicateCell = 1;

std::uint8_t VtkTypeOf(Index corners, bool isPrism) {
  constexpr std::array<std::uint8_t, 4> prisms{13, 12, 15, 16};
  return isPrism ? prisms.at(corners - 3) : corners == 3 ? 5 : corners == 4 ? 9 : 7;
}

class PrismBuilder {
public:
  explicit PrismBuilder(const Prisms& wanted)
      : Wanted(wanted), Grid(wanted.Data.Grid), Mesh(*Grid.Mesh), Nodes(wanted.Places[0]),
        OfCells(wanted.Data.HasLayersOfCells()), Sheets(Grid.Axes[2].Size() + (OfCells ? 1 : 0)),
        Layers(std::max<Index>(1, Sheets - 1)), SlotOfNode(Mesh.NodeCount()) {
    for (const FaceMesh::Id node : Nodes) {
      SlotOfNode[node] = static_cast<FaceMesh::Id>(Columns.size());
      Columns.push_back({static_cast<Index>(Columns.size()), Mesh.Nodes[node][0]});
    }
    for (const FaceMesh::Id face : wanted.Faces)
      AddFace(face);
  }

  Piece Run(std::vector<DataArray> arrays, const std::vector<float>& wet) {
    if (!arrays.empty() && arrays[0].Name == HeightName) {
      Heights = arrays[0];
      arrays.erase(arrays.begin());
    }
    const std::vector<double> heights = HeightsOfNodes();
    ChooseCells(heights);
    ChoosePoints();
    AddPoints(heights);
    AddCells();
    AddFlags(wet);
    for (const DataArray& array : arrays)
      AddArray(array);
    return std::move(Result);
  }

private:
  struct Column {
    Index Slot;
    double X;
  };
  struct Polygon {
    Index Slot;
    std::uint8_t Flags;
    /// Of its `Corners`.
    Index First;
    Index End;
  };

  /// A face that the seam of a map cuts, or that touches a pole, gets corners of its own. False if
  /// it lies around a pole, where a map has no place for it.
  bool Unwrap(const FaceMesh::Corners& nodes, std::vector<Index>& corners) {
    const auto isPole = [&](FaceMesh::Id node) { return std::abs(Mesh.Nodes[node][1]) > 89.9999; };
    std::vector<double> longitudes;
    Range ends{NAN, NAN};
    double last = NAN;
    for (const FaceMesh::Id node : nodes) {
      const double own = Mesh.Nodes[node][0];
      last = isPole(node)       ? last
             : std::isnan(last) ? own
                                : own - 360 * std::round((own - last) / 360);
      longitudes.push_back(isPole(node) ? NAN : last);
      Widen(ends, longitudes.back());
    }
    const double middle = (ends[0] + ends[1]) / 2;
    const double turns = 360 * std::floor((middle - Mesh.Bounds[0][0]) / 360);
    if (!(ends[1] - ends[0] < 180))
      return false;
    for (std::size_t i = 0; i < corners.size(); ++i)
      if (const double x = (std::isnan(longitudes[i]) ? middle : longitudes[i]) - turns;
          std::abs(x - Columns[corners[i]].X) > 1e-9) {
        const auto [copy, isNew] = Copies.try_emplace({corners[i], x}, Columns.size());
        if (isNew)
          Columns.push_back({corners[i], x});
        corners[i] = copy->second;
      }
    return true;
  }

  void AddFace(FaceMesh::Id face) {
    std::vector<Index> corners;
    for (const FaceMesh::Id node : Mesh.CornersOf(face))
      corners.push_back(SlotOfNode[node]);
    std::uint8_t flags = face < Wanted.First || face >= Wanted.End ? DuplicateCell : 0;
    if (Mesh.GoesRound && !Grid.Sphere && !Unwrap(Mesh.CornersOf(face), corners))
      flags |= HiddenCell;
    const auto count = static_cast<Index>(corners.size());
    if (!Mesh.Types.empty()) {
      const auto first = static_cast<Index>(Corners.size());
      Corners.insert(Corners.end(), corners.begin(), corners.end());
      if (Mesh.Types[face] != 0)
        Polygons.push_back({SlotOf(Wanted.Places[1], face), flags, first, first + count});
      return;
    }
    const Index most = Sheets > 1 ? MostSides : count;
    for (Index next = 1; next + 1 < count; next += most - 2) {
      const auto first = static_cast<Index>(Corners.size());
      Corners.push_back(corners[0]);
      Corners.insert(Corners.end(), corners.begin() + next,
                     corners.begin() + std::min(count, next + most - 1));
      Polygons.push_back(
          {SlotOf(Wanted.Places[1], face), flags, first, static_cast<Index>(Corners.size())});
    }
  }

  /// That of a sheet of points, at one of the places that have heights.
  double StoredHeight(Index slot, Index sheet) const {
    const auto count = static_cast<Index>(Wanted.Places[Heights->OnCells].size());
    const double* values = Heights->Data<double>();
    if (!OfCells)
      return values[sheet * count + slot];
    const double lower = sheet < Layers ? values[2 * (sheet * count + slot)] : NAN;
    return std::isnan(lower) && sheet > 0 ? values[2 * ((sheet - 1) * count + slot) + 1] : lower;
  }

  /// Sheet by sheet; NaN where they have none.
  std::vector<double> HeightsOfNodes() const {
    const auto count = static_cast<Index>(Nodes.size());
    const std::vector<double> levels =
        OfCells && !Heights ? FacesAlong(Wanted.Data, 2) : Grid.Axes[2].Points;
    std::vector<double> heights(Sheets * count);
    for (Index sheet = 0; sheet < Sheets; ++sheet) {
      double* own = heights.data() + sheet * count;
      if (!Heights || !Heights->OnCells) {
        for (Index slot = 0; slot < count; ++slot)
          own[slot] = Heights ? StoredHeight(slot, sheet) : levels[sheet];
        continue;
      }
      std::vector<int> counts(count);
      for (std::size_t slot = 0; slot < Wanted.Places[1].size(); ++slot)
        if (const double z = StoredHeight(static_cast<Index>(slot), sheet); !std::isnan(z))
          for (const FaceMesh::Id node : Mesh.CornersOf(Wanted.Places[1][slot]))
            if (const Index at = SlotOfNode[node]; count > 0 && Nodes[at] == node) {
              own[at] += z;
              ++counts[at];
            }
      for (Index slot = 0; slot < count; ++slot)
        own[slot] /= counts[slot];
    }
    return heights;
  }

  /// One with no height is drawn at the nearest of its column that has.
  void AddPoints(std::vector<double> heights) {
    const auto count = static_cast<Index>(Nodes.size());
    const auto size = static_cast<Index>(heights.size());
    for (Index at = count; at < size; ++at)
      heights[at] = std::isnan(heights[at]) ? heights[at - count] : heights[at];
    for (Index at = size; at-- > 0;)
      heights[at] = !std::isnan(heights[at]) ? heights[at]
                    : at + count < size      ? heights[at + count]
                                             : 0;
    Vector3* point = Result.NewPoints(PointCount);
    ForEachPoint([&](Index sheet, const Column& column) {
      *point++ =
          Grid.Place({column.X, Mesh.Nodes[Nodes[column.Slot]][1],
                      heights[sheet * count + column.Slot] + Mesh.Nodes[Nodes[column.Slot]][2]});
    });
  }

  /// VTK's filters leave garbage on a point that no cell has.
  void ChoosePoints() {
    PointNumbers.assign(Sheets * Columns.size(), -1);
    for (const auto& [layer, polygon] : Cells)
      for (Index sheet = layer; sheet < std::min(Sheets, layer + 2); ++sheet)
        for (Index corner = polygon->First; corner < polygon->End; ++corner)
          PointNumbers[sheet * Columns.size() + Corners[corner]] = 0;
    for (Index& number : PointNumbers)
      number = number == 0 ? PointCount++ : -1;
  }

  template <typename Visit>
  void ForEachPoint(Visit visit) const {
    auto number = PointNumbers.begin();
    for (Index sheet = 0; sheet < Sheets; ++sheet)
      for (const Column& column : Columns)
        if (*number++ >= 0)
          visit(sheet, column);
  }

  /// Those under the floor are left out: VTK draws no face beside a cell that is only hidden.
  void ChooseCells(const std::vector<double>& heights) {
    for (Index layer = 0; layer < Layers; ++layer)
      for (const Polygon& polygon : Polygons) {
        const auto isThere = [&](Index corner) {
          const double* z = &heights[layer * Nodes.size() + Columns[corner].Slot];
          return !std::isnan(z[0] + z[Nodes.size()]);
        };
        if (!Heights || (Heights->OnCells ? !std::isnan(StoredHeight(polygon.Slot, layer) +
                                                        StoredHeight(polygon.Slot, layer + 1))
                                          : std::any_of(Corners.begin() + polygon.First,
                                                        Corners.begin() + polygon.End, isThere)))
          Cells.emplace_back(layer, &polygon);
      }
  }

  void AddCells() {
    const int sheets = Sheets > 1 ? 2 : 1;
    const auto count = static_cast<Index>(Cells.size());
    Index size = 0;
    for (const auto& [layer, polygon] : Cells)
      size += sheets * (polygon->End - polygon->First);
    CellList& cells = Result.Cells.emplace_back(CellList::New(CellList::Mixed, count, size));
    auto* type = cells.Types.emplace(DataArray::New({"types", false, NumberType::UInt8}, count))
                     .Data<std::uint8_t>();
    auto* offset = cells.Offsets.Data<std::int64_t>();
    auto* const corners = cells.Connectivity.Data<std::int64_t>();
    const bool descends = Grid.Heights && Grid.Heights->Descend;
    Index next = *offset++ = 0;
    for (const auto& [layer, polygon] : Cells) {
      const Index sides = polygon->End - polygon->First;
      // A wedge's first face looks out of it, and those of the other prisms in.
      const bool topFirst = sheets > 1 && (sides == 3) != descends;
      for (int side = 0; side < sheets; ++side)
        for (Index corner = polygon->First; corner < polygon->End; ++corner)
          corners[next++] = PointNumbers[Corners[corner] +
                                         (layer + (topFirst ? 1 - side : side)) * Columns.size()];
      *offset++ = next;
      *type++ = Mesh.Types.empty() ? VtkTypeOf(sides, sheets > 1)
                                   : Mesh.Types[Wanted.Places[1][polygon->Slot]];
    }
  }

  void AddFlags(const std::vector<float>& wet) {
    // All pieces and steps must have the same arrays.
    if (!Wanted.Data.Wet && !Mesh.GoesRound && !Wanted.HasGhosts)
      return;
    auto* flag = Result.Add({GhostArrayName, true, NumberType::UInt8}).Data<std::uint8_t>();
    for (const auto& [layer, polygon] : Cells)
      *flag++ = polygon->Flags | (!wet.empty() && std::isnan(wet[polygon->Slot]) ? HiddenCell : 0);
  }

  void AddArray(const DataArray& columns) {
    DataArray& array = Result.Add(columns);
    if (array.Name == VectorName)
      array.Roles = {"Vectors"};
    const auto count = static_cast<Index>(Wanted.Places[array.OnCells].size());
    VisitType(array.Type, [&](auto zero) {
      using Value = decltype(zero);
      const bool between = array.OnCells && !OfCells && Sheets > 1 && !IsInteger(array.Type);
      auto* to = array.Data<Value>();
      const auto put = [&](Index level, Index slot) {
        const Value* from = columns.Data<Value>() + (level * count + slot) * array.Components;
        for (int c = 0; c < array.Components; ++c)
          *to++ = between ? static_cast<Value>((from[c] + from[count * array.Components + c]) / 2)
                          : from[c];
      };
      for (std::size_t cell = 0; array.OnCells && cell < Cells.size(); ++cell)
        put(Cells[cell].first, Cells[cell].second->Slot);
      if (!array.OnCells)
        ForEachPoint([&](Index sheet, const Column& column) { put(sheet, column.Slot); });
    });
  }

  const Prisms& Wanted;
  const Geometry& Grid;
  const FaceMesh& Mesh;
  const PlaceList& Nodes;
  const bool OfCells;
  /// Of points, and of cells.
  const Index Sheets;
  const Index Layers;
  std::vector<FaceMesh::Id> SlotOfNode;
  std::vector<Column> Columns;
  std::map<std::pair<Index, double>, Index> Copies;
  std::vector<Polygon> Polygons;
  std::vector<Index> Corners;
  /// Each with its layer.
  std::vector<std::pair<Index, const Polygon*>> Cells;
  /// Sheet by sheet, for each column; -1 for none.
  std::vector<Index> PointNumbers;
  Index PointCount = 0;
  std::optional<DataArray> Heights;
  Piece Result{{MeshKind::Unstructured}};
};

} // namespace

Piece Prisms::Build(std::vector<DataArray> arrays, const std::vector<float>& wet) const {
  return PrismBuilder(*this).Run(std::move(arrays), wet);
}

} // namespace sluice
