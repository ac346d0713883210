#include "Core/Jobs/ReadPiece.h"

namespace sluice {
namespace {

std::array<Range, 3> BoundsOf(BlockCache& cache, Index step) {
  const DataSet& data = cache.Data();
  std::array<Range, 3> bounds{};
  for (int axis = 0; axis < 3; ++axis)
    bounds[axis] = {data.Grid.Axes[axis].Points.front(), data.Grid.Axes[axis].Points.back()};
  if (data.Heights)
    bounds[2] = cache.RangeOfHeights(step);
  if (data.Grid.Cylindrical) {
    bounds[0] = bounds[1] = {-bounds[0][1], bounds[0][1]};
  } else if (const std::optional<Globe>& sphere = data.Grid.Sphere) {
    const double radius = sphere->Base + sphere->PerZ * bounds[2][1];
    bounds.fill({-radius, radius});
  } else if (data.Grid.Curvilinear) {
    const auto lonLat = cache.ReadLonLat(step);
    for (const int axis : {0, 1}) {
      bounds[axis] = {NAN, NAN};
      for (const double degrees : lonLat[axis])
        Widen(bounds[axis], degrees);
    }
  } else if (data.Grid.Structured) {
    const int axes = data.Heights ? 2 : 3;
    std::fill_n(bounds.begin(), axes, Range{NAN, NAN});
    // Layer by layer, since the points may not fit in memory.
    const Index3 shape = data.Grid.Shape();
    const Index layers = std::max<Index>(1, Index{MiB} / (shape[0] * shape[1]));
    for (const Box& slab : Tile(data.Grid.Extent(), {shape[0], shape[1], layers}))
      for (const Vector3& point : cache.ReadPoints(step, slab))
        for (int axis = 0; axis < axes; ++axis)
          Widen(bounds[axis], point[axis]);
  }
  return bounds;
}

void AddEdges(const std::array<Range, 3>& bounds, Piece& piece) {
  constexpr int corners = 8;
  constexpr int edges = 12;
  Vector3* points = piece.NewPoints(corners);
  const CellList& lines =
      piece.Cells.emplace_back(CellList::New(CellList::Lines, edges, 2 * edges));
  for (int edge = 0; edge <= edges; ++edge)
    lines.Offsets.Data<std::int64_t>()[edge] = 2 * edge;
  auto* ends = lines.Connectivity.Data<std::int64_t>();
  for (int corner = 0; corner < corners; ++corner)
    for (int axis = 0; axis < 3; ++axis) {
      const bool far = (corner >> axis & 1) != 0;
      points[corner][axis] = bounds[axis][far ? 1 : 0];
      if (far)
        continue;
      *ends++ = corner;
      *ends++ = corner | 1 << axis;
    }
}

/// Adds the selected arrays to `piece`, and gives the places that await each field's values.
std::vector<FieldView> AddArrays(const DataSet& data, const Box& box, Piece& piece) {
  std::vector<FieldView> places;
  for (const std::string& name : data.Grid.Mesh ? data.ArraysToAverage() : data.Selected) {
    const std::vector<const Field*> components = data.ComponentsOf(name);
    const auto count = static_cast<int>(components.size());
    DataArray& array =
        piece.Arrays.emplace_back(DataArray::New(data.DescriptorOf(name), box.Count()));
    if (name == VectorName)
      array.Roles = {"Vectors"};
    for (int c = 0; c < count; ++c)
      if (components[c])
        places.push_back({components[c], array.Component(box, c)});
      else
        Fill(array.Component(box, c), 0);
  }
  return places;
}

/// Sets the points of a piece whose `columns` are read, and which has its heights if there are
/// such.
void PlacePoints(BlockCache& cache, Index step, const Communicator& ranks, ColumnPlaces& columns,
                 Piece& piece) {
  const DataSet& data = cache.Data();
  if (data.Grid.HasExplicitPoints() && !data.Grid.Structured && !data.Grid.Mesh) {
    columns.Confirm(data);
    columns.Shape(data, piece);
  }
  if (!data.Grid.Structured)
    return;
  auto* point = piece.Points->Data<Vector3>();
  for (const Vector3& stored : cache.ReadPoints(step, piece.Extent, ranks)) {
    const double z = data.Heights ? (*point)[2] : stored[2];
    *point++ = {stored[0], stored[1], data.Heights && std::isnan(z) ? 0 : z};
  }
}

/// Gives a piece room for its points, and the places that await values for those.
std::vector<FieldView> PreparePoints(const DataSet& data, Index step, ColumnPlaces& columns,
                                     Piece& piece) {
  if (!data.Grid.HasExplicitPoints() || data.Grid.Mesh)
    return {};
  std::vector<FieldView> targets =
      data.Grid.Structured ? std::vector<FieldView>() : columns.Prepare(data, step, piece.Extent);
  piece.NewPoints(piece.Extent.Count());
  if (data.Heights)
    targets.push_back({&*data.Heights, piece.Points->Component(piece.Extent, 2)});
  return targets;
}

} // namespace

MeshKind MeshKindOf(const Geometry& grid) {
  return grid.Mesh                  ? MeshKind::Unstructured
         : grid.HasExplicitPoints() ? MeshKind::Structured
         : grid.IsUniform()         ? MeshKind::Image
                                    : MeshKind::Rectilinear;
}

MeshDescriptor MeshOf(const Geometry& grid) {
  MeshDescriptor mesh{MeshKindOf(grid), grid.Extent()};
  for (int axis = 0; axis < 3 && mesh.Kind < MeshKind::Structured; ++axis) {
    mesh.Axes[axis] = grid.Axes[axis].Points;
    if (mesh.Kind != MeshKind::Image)
      continue;
    mesh.Origin[axis] = grid.Axes[axis].Points[0];
    mesh.Spacing[axis] = grid.Axes[axis].MeanSpacing();
    for (Index i = 0; i < mesh.Extent.Size(axis); ++i)
      mesh.Axes[axis][i] = mesh.Origin[axis] + static_cast<double>(i) * mesh.Spacing[axis];
  }
  return mesh;
}

void AddFieldData(const DataSet& data, Index step, Piece& piece) {
  if (data.Dates && !data.Times.empty())
    piece.AddTexts("Date", {data.Dates->DateOf(data.Times[step])});
  piece.AddTexts("Indices", data.Indices);
  if (!data.Selected.empty() && data.Selected.back() == VectorName)
    piece.AddTexts("VectorComponents", {data.Vector.begin(), data.Vector.end()});
}

Piece ReadPiece(BlockCache& cache, Index step, const Box& box, const Communicator& ranks,
                ColumnPlaces& columns, std::vector<FieldView>* places) {
  const DataSet& data = cache.Data();
  Piece piece = Piece::OfGrid(MeshOf(data.Grid).Cut(box));
  AddFieldData(data, step, piece);
  std::vector<FieldView> targets;
  ranks.RunCollectively([&] {
    targets = AddArrays(data, box, piece);
    for (const FieldView& target : PreparePoints(data, step, columns, piece))
      targets.push_back(target);
  });
  cache.Read(step, targets, ranks);
  cache.GetReport().Add("collective_reads", ranks.Size() > 1 ? 1 : 0);
  PlacePoints(cache, step, ranks, columns, piece);
  if (places)
    *places = std::move(targets);
  return piece;
}

Piece ReadMesh(BlockCache& cache, Index step, const Box& box,
               const std::optional<DataArray>& heights) {
  cache.Data().RequireGrid("this filter");
  Piece piece = Piece::OfGrid(MeshOf(cache.Data().Grid).Cut(box));
  ColumnPlaces columns;
  std::vector<FieldView> targets = PreparePoints(cache.Data(), step, columns, piece);
  if (heights) {
    Copy(heights->Component(box), targets.back().Values);
    targets.pop_back();
  }
  cache.ReadOnly(step, targets);
  PlacePoints(cache, step, Communicator(), columns, piece);
  return piece;
}

Piece OutlineOf(BlockCache& cache, Index step) {
  Piece piece{{MeshKind::Polygonal}};
  AddEdges(BoundsOf(cache, step), piece);
  return piece;
}

} // namespace sluice
