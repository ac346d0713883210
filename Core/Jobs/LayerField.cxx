#include "Core/Jobs/LayerField.h"

#include "Core/Advection/Evaluators/Evaluator.h"
#include "Core/Advection/Evaluators/Poles.h"
#include "Core/Base/Error.h"
#include "Core/Jobs/OpenRims.h"

namespace sluice {
namespace {

/// The LayerSampler does its work.
struct LayerEvaluator : Evaluator {
  LayerEvaluator() : Evaluator(2, false) {}

  Index3 HomeOf(const FlowDomain& domain, const Vector3& point) const override {
    return {domain.Layers->Find(domain.Layers->PointAt(point[0], point[1])), 0, 0};
  }
};

/// `heights` are the ends of z.
FlowDomain DomainOfLayers(const DataSet& data, const LayeredMesh& mesh, const Range& heights,
                          const Velocity& velocity, Report& report) {
  Geometry grid = data.Grid;
  grid.Axes[0].Listed = grid.Axes[1].Listed = 0;
  if (const double west = grid.Axes[0].Points[0]; mesh.OnSphere) {
    grid.Axes[0].Points = {west, west + 360};
    grid.Axes[1].Points = {-90, 90};
  }
  grid.Axes[2] = grid.Vertical();
  if (mesh.Rows > 1)
    grid.Axes[2].SetPoints({heights[0], heights[1]}, 0);
  FlowDomain domain(grid, velocity, report);
  if (mesh.OnSphere && !domain.Converges)
    throw InputError(data.Name, ": ", velocity[0]->Name, " has units \"", velocity[0]->Units,
                     "\". On a global mesh the vector must be a speed.");
  if (mesh.OnSphere)
    domain.MakePeriodic(0, 360);
  const FaceMesh& faces = *data.Grid.Mesh;
  domain.GoesRound = faces.GoesRound;
  domain.ReachesPole = mesh.OnSphere;
  domain.Shape = data.Grid.EvenShape();
  std::copy_n(faces.Bounds.begin(), 2, domain.Bounds.begin());
  domain.Grid = std::make_shared<const LayerEvaluator>();
  domain.Upward = data.UpwardFactor();
  return domain;
}

} // namespace

LayerField::LayerField(const Communicator& ranks, BlockCache& cache, Index step,
                       const TracedVariables& variables, const FieldRequest& request) {
  const DataSet& data = cache.Data();
  const auto& [u, v, w] = variables.Vector;
  if (!u || !v || u->OnCells != v->OnCells || u->Flat != v->Flat)
    throw InputError(data.Name, ": tracing on a mesh takes both horizontal components of the "
                                "vector, at the same places. Set the reader's VectorComponents.");
  if (request.Periodic != Flags3{} && !data.Grid.Mesh->GoesRound)
    throw InputError(data.Name, ": a mesh from a file cannot be Periodic.");
  if (request.Rim < MeshRim::Auto || request.Rim > MeshRim::Open)
    throw InputError("MeshRim is ", static_cast<int>(request.Rim),
                     ". Make it one of its listed values.");
  Range heights = data.Heights ? cache.RangeOfHeights(step, ranks) : Range();
  ranks.RunCollectively([&] {
    const Index edge = cache.GetSettings().BlockSize;
    OncePerNode(ranks, [&] {
      Mesh = std::make_shared<LayeredMesh>(
          *data.Grid.Mesh, edge > 0 ? std::min(edge, Triangulation::LargestPatch) * edge : 1024);
    });
    Columns.emplace(cache, variables, *Mesh);
    if (const std::vector<double>& ends = Columns->Faces.empty() ? Columns->Levels : Columns->Faces;
        !data.Heights)
      heights = {ends.front(), ends.back()};
    if (Mesh->Rows > 1 && !(heights[0] < heights[1]))
      throw InputError(data.Name, ": the true heights of the levels are all invalid. Set the "
                                  "reader's VerticalCoordinate to Levels.");
    Domain = DomainOfLayers(data, *Mesh, heights,
                            {variables.Vector[0], variables.Vector[1], variables.Vector[2]},
                            cache.GetReport());
  });
  Mesh->KeepsLevel = data.Heights && Domain->Axes[2].Rate == 0;
  Domain->Layers = Mesh;
  if (variables.Mixing)
    Domain->MixingComponent = Domain->FirstSample + static_cast<int>(variables.Samples.size());
  const Index open =
      MarkOpenRims(ranks, *Columns, request.IsAdded ? MeshRim::Closed : request.Rim, *Mesh);
  cache.GetReport().Add("open_edges", ranks.Rank() == 0 ? static_cast<double>(open) : 0);
}

} // namespace sluice
