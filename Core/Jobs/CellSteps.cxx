#include "Core/Jobs/CellSteps.h"

#include "Core/Cache/ColumnReads.h"
#include "Core/Jobs/MeshBlocks.h"

namespace sluice {
namespace {

/// The vector's components and then the samples, as a cell set has them.
std::vector<const Field*> TracedOnCells(const TracedVariables& variables) {
  std::vector<const Field*> fields(variables.Vector.begin(),
                                   variables.Vector.end() - (variables.Vector[2] ? 0 : 1));
  fields.insert(fields.end(), variables.Samples.begin(), variables.Samples.end());
  return fields;
}

/// This rank's cells, with room for values; and the mesh's numbers of their points and of them.
std::pair<CellSet, std::array<PlaceList, 2>> ShareOfCells(const Communicator& ranks,
                                                          const FaceMesh& mesh,
                                                          const std::vector<const Field*>& fields) {
  CellSet cells;
  for (const Field* field : fields)
    ++(field->OnCells ? cells.CellWidth : cells.PointWidth);
  std::array<PlaceList, 2> places;
  for (Index cell = mesh.FaceCount() * ranks.Rank() / ranks.Size();
       cell < mesh.FaceCount() * (ranks.Rank() + 1) / ranks.Size(); ++cell) {
    mesh.RequireLinear(cell);
    if (DimensionsOfVtkCell(mesh.Types[cell]) != mesh.Dimensions)
      continue;
    places[1].push_back(static_cast<FaceMesh::Id>(cell));
    places[0].insert(places[0].end(), mesh.CornersOf(cell).begin(), mesh.CornersOf(cell).end());
  }
  SortPlaces(places[0]);
  cells.AddPoints(static_cast<Index>(places[0].size()));
  std::vector<CellSet::Id> slots(mesh.NodeCount());
  for (std::size_t slot = 0; slot < places[0].size(); ++slot) {
    cells.Points[slot] = mesh.Nodes[places[0][slot]];
    slots[places[0][slot]] = static_cast<CellSet::Id>(slot);
  }
  std::vector<CellSet::Id> corners;
  for (const FaceMesh::Id cell : places[1]) {
    corners.clear();
    for (const FaceMesh::Id node : mesh.CornersOf(cell))
      corners.push_back(slots[node]);
    cells.AddVtkCell(mesh.Types[cell], CellSet::Finest, corners);
  }
  return {std::move(cells), std::move(places)};
}

} // namespace

FlowDomain CellSteps::DomainOf(const Communicator& ranks, BlockCache& cache,
                               const TracedVariables& variables, const FieldRequest& request) {
  const DataSet& data = cache.Data();
  const auto& [u, v, w] = variables.Vector;
  if (!u || !v || u->OnCells != v->OnCells || (w && w->OnCells != u->OnCells))
    throw InputError(data.Name, ": tracing on a mesh takes the components of the vector at the "
                                "same places. Set the reader's VectorComponents.");
  CellSet cells;
  ranks.RunCollectively([&] { cells = ShareOfCells(ranks, *data.Grid.Mesh, {}).first; });
  if (ranks.Agree(cells.Count() == 0))
    throw InputError(data.Name, ": no cell has a surface or a volume.");
  std::vector<ArrayDescriptor> arrays{{VectorName, u->OnCells, NumberType::Float64, w ? 3 : 2}};
  for (const Field* sample : variables.Samples)
    arrays.push_back({sample->Name, sample->OnCells});
  FlowDomain domain = DomainOfMesh(ranks, cells, arrays, {}, {u, v, w}, request, cache.GetReport());
  domain.Upward = 1;
  return domain;
}

std::shared_ptr<BlockSource> CellSteps::Open(const Communicator& ranks, Index step) {
  for (const auto& [kept, blocks] : Kept)
    if (kept == step)
      return blocks;
  if (Kept.size() > 1)
    Kept.pop_front();
  const std::vector<const Field*> fields = TracedOnCells(Variables);
  const auto cells = std::make_shared<CellSet>();
  std::array<PlaceList, 2> places;
  ranks.RunCollectively(
      [&] { std::tie(*cells, places) = ShareOfCells(ranks, *Cache.Data().Grid.Mesh, fields); });
  std::vector<ColumnTarget> targets;
  std::array<Index, 2> taken{};
  for (const Field* field : fields) {
    const bool onCells = field->OnCells;
    targets.push_back(
        {field, &places[onCells],
         View::Dense({{}, {static_cast<Index>(places[onCells].size()), 1, 1}},
                     (onCells ? cells->CellValues : cells->PointValues).data(), Precision::Double,
                     onCells ? cells->CellWidth : cells->PointWidth, taken[onCells]++)});
  }
  ReadColumns(Cache, step, targets, ranks);
  return Kept
      .emplace_back(step, OpenMeshBlocks(ranks, Domain, cells, CommonPrecision(fields),
                                         Cache.Budget() / 2, Cache.GetReport()))
      .second;
}

} // namespace sluice
