#include "Core/Jobs/FileFieldSource.h"

#include "Core/Base/Error.h"

namespace sluice {

namespace {

FlowDomain DomainOfStructured(const DataSet& data, std::vector<Vector3> points,
                              const Velocity& velocity, const Flags3& periodic, Report& report) {
  Geometry grid{data.Grid.Axes};
  for (int a = 0; a < 3; ++a)
    if (data.Points[a]) {
      grid.Axes[a].Units = data.Points[a]->Units;
      grid.Axes[a].Kind = AxisKind::Plain;
      grid.Axes[a].Measured = true;
    }
  const bool levels = !data.Points[2] && !grid.Axes[2].Measured;
  if (TakeRectilinearAxes(data.Grid.Shape(), points, grid)) {
    grid.Axes[2].Measured = !levels;
    return {grid, velocity, report};
  }
  if (!data.VectorIsTurned)
    throw InputError(
        "The vector lies along the grid's lines, and those are not along x and y, "
        "which tracing in Cartesian space needs. If it does lie along x and y, set the "
        "reader's VectorBasis to East North.");
  return DomainOfPoints(data.Grid.Shape(), std::move(points), velocity, periodic, report, grid);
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
  Components = data.ComponentsOf(VectorName);
  if (!Request.Vector.empty() && Request.Vector != VectorName)
    throw InputError(Name, ": no vector \"", Request.Vector,
                     "\". Trace \"Vectors\", and choose its variables with the reader's "
                     "VectorComponents.");
  Request.Vector = VectorName;
  std::copy_if(Components.begin(), Components.end(), std::back_inserter(Fields),
               [](const Field* field) { return field; });
  for (const std::string& sample : Request.Samples)
    Fields.push_back(&data.GetField(sample));
}

void FileFieldSource::FindUsableSteps() {
  const DataSet& data = Cache->Data();
  const std::vector<const Field*> vector = data.FieldsOf({VectorName});
  for (Index step = 0; step < static_cast<Index>(data.Times.size()); ++step)
    if (AllOf(vector, [&](const Field* field) { return data.Has(*field, step); }))
      UsableSteps.push_back(step);
  if (UsableSteps.size() < data.Times.size())
    GetReport().Warn(Text(Name, ": the files lack the vector at ",
                          data.Times.size() - UsableSteps.size(), " of ", data.Times.size(),
                          " steps. The flow is interpolated across those."));
  for (const Field* field : vector) {
    const std::vector<double>& own = field->Stored.Of->Times;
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

void FileFieldSource::Prepare(const Communicator& ranks, Index step) {
  const DataSet& data = Cache->Data();
  FirstStep = step;
  if (!ranks.Agree(ranks.Broadcast(Files.Signature()) == Files.Signature()))
    throw IoError(
        Name,
        ": the ranks see different versions of the files. Reload them once they are complete.");
  const ColumnLonLat lonLat = Cache->ReadLonLat(step, ranks);
  std::vector<Vector3> points = data.Grid.Structured
                                    ? Cache->ReadPoints(step, data.Grid.Extent(), ranks)
                                    : std::vector<Vector3>();
  const Velocity velocity{Components[0], Components[1], Components[2]};
  ranks.RunCollectively([&] {
    RequireMap(data, Request.MapFactor);
    WithNameInErrors([&] {
      Domain =
          data.Grid.Structured
              ? DomainOfStructured(data, std::move(points), velocity, Request.Periodic, GetReport())
              : DomainOf(data.Grid, lonLat, velocity, {data.VectorIsTurned, data.BasisIsGuessed},
                         Request.MapFactor, GetReport());
    });
  });
  Domain->Upward = data.UpwardFactor();
  ApplyPeriods(ranks, [&] {
    return CachedSteps(*Cache, Fields, {}, step, Loaded, Request.Progress).Open(ranks, step);
  });
}

StepSource& FileFieldSource::Steps() {
  return Blocks
             ? *Blocks
             : Blocks.emplace(*Cache, Fields, Domain->Wraps(), FirstStep, Loaded, Request.Progress);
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
