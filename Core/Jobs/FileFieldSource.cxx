#include "Core/Jobs/FileFieldSource.h"

#include "Core/Base/Error.h"
#include "Core/Jobs/CellSteps.h"
#include "Core/Jobs/LayerSteps.h"
#include "Core/Model/Units.h"

namespace sluice {

namespace {

/// `points` are all of the grid's, or those of its columns.
FlowDomain DomainOfStructured(const DataSet& data, Geometry grid, const Table<Vector3>& points,
                              const Velocity& velocity, const Flags3& periodic, bool byFluxes,
                              Report& report) {
  grid.Structured = false;
  for (int a = 0; a < 3; ++a)
    if (data.Points[a]) {
      grid.Axes[a].Units = data.Points[a]->Units;
      grid.Axes[a].Kind = AxisKind::Plain;
      grid.Axes[a].Measured = true;
    }
  Index3 shape = data.Grid.Shape();
  shape[2] = static_cast<Index>(points.size()) / (shape[0] * shape[1]);
  if (Geometry plain = grid; TakeRectilinearAxes(shape, points, plain)) {
    if (!data.Points[2])
      plain.Axes[2] = grid.Axes[2];
    return {plain, velocity, report};
  }
  if (!data.VectorIsTurned && !byFluxes)
    throw InputError(
        "The vector lies along the grid's lines, and those are not along x and y, "
        "which tracing in Cartesian space needs. If it does lie along x and y, set the "
        "reader's VectorBasis to East North.");
  return DomainOfPoints(shape, points, velocity, periodic, report, grid);
}

} // namespace

void RequireMap(const DataSet& data, bool mapFactor) {
  if (!data.MapProblem.empty() && (data.VectorIsTurned || (mapFactor && !data.Grid.IsGeographic())))
    throw InputError(data.MapProblem,
                     " So true distances and directions are not known. To take "
                     "the map as flat, set MapFactor to 0 and VectorBasis to Grid.");
}

FileFieldSource::FileFieldSource(const FileSource& files, FieldRequest request)
    : FileFieldSource(files, std::move(request), {}) {
  FindUsableSteps();
}

FileFieldSource::FileFieldSource(const FileSource& files, FieldRequest request,
                                 std::vector<FieldView> loaded)
    : FieldSource(std::move(request)), Files(files), Cache(files.Cache()),
      Loaded(std::move(loaded)) {
  const DataSet& data = Cache->Data();
  Name = data.Name;
  Clock = data;
  std::copy_n(data.ComponentsOf(VectorName).begin(), 3, Variables.Vector.begin());
  if (!data.Vector[2].empty())
    Variables.Vector[2] = &data.GetField(data.Vector[2]);
  if (!Request.Vector.empty() && Request.Vector != VectorName)
    throw InputError(Name, ": no vector \"", Request.Vector,
                     "\". Trace \"Vectors\", and choose its variables with the reader's "
                     "VectorComponents.");
  Request.Vector = VectorName;
  for (const std::string& sample : Request.Samples)
    Variables.Samples.push_back(&data.GetNearby(sample));
  if (!Request.Mixing.empty())
    Variables.Mixing = &data.GetNearby(Request.Mixing);
}

void FileFieldSource::FindUsableSteps() {
  const DataSet& data = Cache->Data();
  const std::vector<const Field*> vector = Variables.Components();
  for (Index step = 0; step < static_cast<Index>(data.Times.size()); ++step)
    if (AllOf(vector, [&](const Field* field) { return data.Has(*field, step); }))
      UsableSteps.push_back(step);
  if (UsableSteps.size() < data.Times.size())
    GetReport().Warn(Text(Name, ": the files lack the vector at ",
                          data.Times.size() - UsableSteps.size(), " of ", data.Times.size(),
                          " steps. The flow is interpolated across those."));
  for (const Field* field : StoredFieldsOf(vector)) {
    const std::vector<double>& own = field->Stored.Of->Times();
    const auto within = [&](double time) {
      return data.Times.empty() || (time > data.Times.front() && time < data.Times.back());
    };
    if (own.size() > 1 && AnyOf(own, [&](double time) {
          return within(time) &&
                 (data.Times.empty() || !IsSameTime(data.Times[data.StepAt(time)], time));
        }))
      throw InputError(Name, ": ", field->Name,
                       " has steps that the selected arrays lack. Add Vectors to the reader's "
                       "PointArrays.");
  }
}

Geometry FileFieldSource::GridOf(const Nest& nest, const Communicator& ranks) const {
  Geometry grid = Cache->Data().Grid;
  for (int a = 0; a < 2 && nest.Moves(); ++a)
    grid.Axes[a].Points.resize(nest.Shape[a]);
  if (grid.Heights) {
    const Range range = Cache->RangeOfHeights(FirstStep, ranks);
    if (!(range[0] < range[1]))
      throw InputError(Name, ": the true heights of the levels are all invalid. Set the reader's "
                             "VerticalCoordinate to Levels.");
    grid.Axes[2] = grid.Vertical();
    grid.Axes[2].SetPoints({range[0], range[1]}, 0);
  }
  grid.Curvilinear = grid.Curvilinear || (Request.IsAdded && !nest.LonLat[0].empty());
  return grid;
}

void FileFieldSource::Prepare(const Communicator& ranks, const std::vector<Index>& steps) {
  const DataSet& data = Cache->Data();
  FirstStep = steps[0];
  if (!ranks.Agree(ranks.Broadcast(Files.Signature()) == Files.Signature()))
    throw IoError(
        Name,
        ": the ranks see different versions of the files. Reload them once they are complete.");
  Variables.MixesVertically = Request.MixesVertically;
  Variables.Vorticity = Request.Vorticity;
  const double mixingFactor =
      Variables.Mixing ? UnitFactor(Variables.Mixing->Units, "m2/s").value_or(1) : 1;
  if (data.Grid.Mesh && !data.Grid.Mesh->Types.empty()) {
    Domain = CellSteps::DomainOf(ranks, *Cache, Variables, Request);
    return;
  }
  if (data.Grid.Mesh) {
    Domain = Layers.emplace(ranks, *Cache, FirstStep, Variables, Request).Domain;
    Domain->MixingFactor = mixingFactor;
    return;
  }
  const Nest nest(*Cache, steps, ranks);
  const auto onEachNode = [&](const std::function<void()>& work) {
    ranks.RunCollectively([&] { OncePerNode(ranks, work); });
  };
  const Geometry grid = GridOf(nest, ranks);
  const bool staggered =
      Request.Method == Interpolation::Auto && !Request.IsAdded && IsStaggered(data, Variables);
  Table<Vector3> points;
  if (grid.Structured) {
    const bool columns = !data.Points[2] && data.Points[0]->Flat && data.Points[1]->Flat &&
                         (staggered || grid.Heights || Request.MixesVertically);
    const Box box = columns ? ColumnsOf(data.Grid.Extent()) : data.Grid.Extent();
    onEachNode(
        [&] { points = Tabulated("points", [&] { return Cache->ReadPoints(FirstStep, box); }); });
  }
  // ROMS's omega may be called a transport, and is in m/s.
  const auto& [u, v, w] = Variables.Vector;
  std::optional<Quantity> speed;
  if (w && staggered && grid.Heights && UnitFactor(w->Units, "m3/s"))
    speed = {w->Name, "m/s", "", ""};
  const Velocity velocity{u, v, speed ? &*speed : w};
  const auto makeDomain = [&](bool byFluxes) {
    WithNameInErrors([&] {
      Domain = grid.Structured ? DomainOfStructured(data, grid, points, velocity, Request.Periodic,
                                                    byFluxes, GetReport())
                               : DomainOf(grid, nest.LonLat, velocity,
                                          {data.VectorIsTurned, data.BasisIsGuessed},
                                          Request.MapFactor, GetReport());
    });
  };
  onEachNode([&] {
    RequireMap(data, Request.MapFactor);
    makeDomain(staggered);
  });
  Fields = Variables.Components();
  ApplyPeriods(ranks, grid, velocity, [&] {
    return CachedSteps(*Cache, Fields, Cache->GetBlocking(), FirstStep, false, Loaded,
                       Request.Progress)
        .Open(ranks, FirstStep);
  });
  std::string obstacle;
  if (staggered)
    onEachNode([&] { obstacle = WhyNoFluxes(data, Variables, nest, *Domain); });
  if (!obstacle.empty() && grid.Structured && Domain->Grid->SearchedAxes > 0)
    onEachNode([&] { makeDomain(false); });
  const bool packed = Request.Method == Interpolation::Auto && !Request.IsAdded && u &&
                      u->Stored.Of &&
                      u->Stored.Of->First.Source->Attrs.Items.count("pack_was_staggered") > 0;
  if (packed || (!obstacle.empty() && data.HasCoasts()))
    GetReport().Warn(
        Text("The vector is staggered, and is interpolated linearly and not by its fluxes, since ",
             packed ? "a pack has only its means at the cell centres" : obstacle,
             ". So particles may strand at coasts. To say that this is meant, "
             "set Interpolation to Linear."));
  if (w && w->CrossesLevels() && grid.Heights && (!staggered || !obstacle.empty()))
    throw InputError(Name, ": ", w->Name,
                     " crosses the levels, and is no vertical velocity. Only "
                     "interpolation by fluxes can use it. Choose other VectorComponents.");
  Domain->Upward = data.UpwardFactor();
  Domain->Unreferenced = data.IsMap && !Domain->Map && !grid.Curvilinear;
  Domain->MixingFactor = mixingFactor;
  Derived = staggered && obstacle.empty() ? FluxFields(ranks, *Cache, FirstStep, Variables, nest,
                                                       points, Request.MapFactor, *Domain)
                                          : LevelFields(*Cache, Variables, nest, *Domain);
  Fields.insert(Fields.end(), Variables.Samples.begin(), Variables.Samples.end());
  if (Derived) {
    Fields.clear();
    for (const Field& field : Derived->Fields)
      Fields.push_back(&field);
  }
}

StepSource& FileFieldSource::Steps() {
  if (Blocks)
    return *Blocks;
  if (Domain->Mesh)
    return *(Blocks = std::make_unique<CellSteps>(*Cache, Variables, *Domain));
  if (Layers)
    return *(Blocks = MakeLayerSteps(*Layers->Columns));
  Blocking blocks = Derived ? Derived->Blocks : Cache->GetBlocking();
  blocks.Wraps = Domain->Wraps();
  // The nest has seen to a curvilinear grid.
  Blocks = std::make_unique<CachedSteps>(*Cache, Fields, blocks, FirstStep,
                                         !Cache->Data().Grid.Curvilinear, Loaded, Request.Progress);
  return *Blocks;
}

void FileFieldSource::Pause(Report& into) {
  Blocks.reset();
  if (!Cache)
    return;
  Cache->EndRun();
  into.Absorb(Cache->GetReport());
  Lent = std::exchange(Cache, nullptr);
}

bool FileFieldSource::Resume() {
  Cache = Lent.lock();
  return Cache && Files.Cache() == Cache;
}

} // namespace sluice
