#include "Core/Jobs/Tracing.h"

#include "Core/Advection/Ftle.h"
#include "Core/Advection/Seeds.h"
#include "Core/Base/Error.h"
#include "Core/Base/Strings.h"
#include "Core/Parallel/Resources.h"
#include "Core/Parallel/Threads.h"

namespace sluice {
namespace {

/// Makes times count from each particle's release, and gives them as the data's time values too.
void DatePoints(const Pathlines& paths, const Polylines& lines, const PolylineArrays& arrays,
                double* times, double* releaseTimes) {
  const TimeSchedule& schedule = paths.GetSchedule();
  const double sign = schedule.Backward ? -1 : 1;
  ParallelFor(ThreadsPerRank(), lines.CellCount(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t cell = begin; cell < end; ++cell) {
      const double release = paths.GetReleases()[arrays.Releases[cell]];
      releaseTimes[cell] = schedule.ValueAt(release);
      const Index last = arrays.Connectivity[arrays.Offsets[cell + 1] - 1];
      for (Index point = arrays.Connectivity[arrays.Offsets[cell]]; point <= last; ++point) {
        times[point] = schedule.ValueAt(sign * arrays.Times[point]);
        arrays.Times[point] -= sign * release;
      }
    }
  });
}

/// `paths` is what has traced the lines, or null for streamlines.
Piece PieceOfLines(Polylines lines, Recording record, const FieldRequest& names,
                   const Pathlines* paths) {
  Piece piece{{MeshKind::Polygonal}};
  // A sampled array may have the name of one of ours. Only one is put out, but both are filled.
  std::vector<DataArray> filled;
  const auto add = [&](const std::string& name, bool onCells, auto zero, int components = 1) {
    using Value = decltype(zero);
    return filled.emplace_back(piece.Add({name, onCells, TypeOf<Value>(), components}))
        .template Data<Value>();
  };
  piece.NewPoints(lines.PointCount());
  const CellList& cells = piece.Cells.emplace_back(
      CellList::New(record == Recording::Lines ? CellList::Lines : CellList::Verts,
                    lines.CellCount(), lines.ConnectivitySize()));

  PolylineArrays arrays;
  arrays.Points = piece.Points->Data<double>();
  arrays.Offsets = cells.Offsets.Data<std::int64_t>();
  arrays.Connectivity = cells.Connectivity.Data<std::int64_t>();
  arrays.Times = add("IntegrationTime", false, 0.0);
  const NumberType valueType = NumberTypeOf(lines.Layout().Type);
  DataArray& vectors = piece.Add({names.Vector, false, valueType, 3});
  vectors.Roles = {"Vectors"};
  arrays.Vectors = filled.emplace_back(vectors).Data();
  for (const std::string& name : names.Samples)
    arrays.Samples.push_back(filled.emplace_back(piece.Add({name, false, valueType})).Data());
  if (lines.Layout().HasSpin) {
    arrays.Vorticity = add("Vorticity", false, 0.0, 3);
    arrays.AngularVelocity = add("AngularVelocity", false, 0.0);
    arrays.Rotation = add("Rotation", false, 0.0);
  }
  arrays.SeedIds = add("SeedIds", true, 0);
  arrays.Reasons = add("ReasonForTermination", true, 0);
  std::vector<int> releases(paths ? lines.CellCount() : 0);
  arrays.Releases = paths ? releases.data() : nullptr;
  lines.Write(arrays);
  if (paths) {
    double* times = add("Time", false, 0.0);
    DatePoints(*paths, lines, arrays, times, add("ReleaseTime", true, 0.0));
  }
  // It is summed over all points of a line.
  if (record == Recording::Punctures && lines.Layout().HasSpin)
    piece.Remove("Rotation");
  return piece;
}

PathCall CallOf(const Communicator& ranks, FieldSource& field) {
  return {ranks, field.Steps(), field.GetReport(), field.Request.Progress};
}

/// Collective, since a bad setting of the threads is an error.
int ThreadsOf(const Communicator& ranks) {
  int threads = 1;
  ranks.RunCollectively([&] { threads = ThreadsPerRank(); });
  return threads;
}

/// The points `wanted` of a lattice, with no arrays.
Piece PieceOfLattice(const std::array<std::vector<double>, 3>& axes,
                     const std::optional<Globe>& sphere, const Box& wanted) {
  if (sphere) {
    Piece piece = Piece::OfGrid({MeshKind::Structured, wanted});
    Vector3* points = piece.NewPoints(wanted.Count());
    ForEachIndex(wanted, [&](const Index3& at) {
      *points++ = sphere->Place({axes[0][at[0]], axes[1][at[1]], axes[2][at[2]]});
    });
    return piece;
  }
  MeshDescriptor image{MeshKind::Image, wanted};
  for (int a = 0; a < 3; ++a) {
    const auto cells = static_cast<double>(axes[a].size() - 1);
    image.Origin[a] = axes[a][0];
    image.Spacing[a] = cells > 0 ? (axes[a].back() - axes[a].front()) / cells : 1;
    for (Index i = wanted.Lo[a]; i < wanted.Hi[a]; ++i)
      image.Axes[a].push_back(image.Origin[a] + static_cast<double>(i) * image.Spacing[a]);
  }
  return Piece::OfGrid(image);
}

/// Empty if it is not known.
std::string DurationUnitOf(const DataSet* data, const std::string& timeUnit) {
  if (!data || !data->HasVector())
    return "";
  Velocity velocity{};
  for (const Field& field : data->Fields)
    for (int a = 0; a < 3; ++a)
      velocity[a] = field.Name == data->Vector[a] ? &field : velocity[a];
  if (!timeUnit.empty() || MovesInSeconds(data->Grid, velocity))
    return "s";
  return data->Dates ? Words(data->Dates->Name())[0] : data->PlainUnit;
}

} // namespace

Piece TraceStreamlines(const Communicator& ranks, FieldSource& field, Index step,
                       TraceSettings settings, const std::vector<Vector3>& seeds) {
  const int threads = ThreadsOf(ranks);
  field.Prepare(ranks, step);
  const FlowDomain& domain = *field.Domain;
  if (!(settings.MaximumLength > 0)) {
    settings.MaximumLength = domain.Sphere ? 2 : 0;
    for (int a = 0; a < 3 && !domain.Sphere; ++a)
      settings.MaximumLength =
          std::max(settings.MaximumLength, domain.Bounds[a][1] - domain.Bounds[a][0]);
  }
  if (settings.Record == Recording::Particles)
    throw InputError("Record is \"Particles\", which takes time. Use Sluice Path Tracer.");
  settings.Validate();
  const std::shared_ptr<BlockSource> blocks = field.Steps().Open(ranks, step);
  std::vector<Vector3> all = GatherSeeds(ranks, seeds);
  // No mouse can put a widget into so thin a shell.
  if (settings.SeedsMayMiss)
    DropOntoGlobe(all, domain);
  Polylines lines =
      TraceStreamlines(ranks,
                       {domain, settings, *blocks, static_cast<int>(field.Request.Samples.size()),
                        std::move(all), threads, field.Request.Progress},
                       field.GetReport());
  Piece piece;
  ranks.RunCollectively(
      [&] { piece = PieceOfLines(std::move(lines), settings.Record, field.Request, nullptr); });
  return piece;
}

TimeSchedule ScheduleSteps(const Communicator& ranks, FieldSource& field,
                           const TimeSettings& times) {
  std::optional<TimeSchedule> schedule;
  const auto plan = [&](const Durations& durations) {
    field.WithNameInErrors([&] {
      schedule.emplace(field.Clock, field.UsableSteps, times.Start, times.End, durations);
    });
  };
  // The first step tells the units, and they the durations.
  try {
    plan([](double from, double to) { return to - from; });
  } catch (const InputError&) {
    // If the input is of no use at all, that is the thing to say.
    field.Prepare(ranks, 0);
    throw;
  }
  field.Prepare(ranks, schedule->Steps[0]);
  Report& report = field.GetReport();
  if (field.TimeUnitIsGuessed && times.Unit.empty())
    report.Warn(Text("A filter has changed the times. Taking them to be in ", field.Clock.PlainUnit,
                     " still; TimeUnit overrides that."));
  if (field.UsableSteps.size() == 1)
    report.Warn(field.Name + ": the vector has one time step. Taking its flow to be steady.");
  plan(DurationsOf(field.Clock, field.Domain->InSeconds, times.Unit, report));
  return std::move(*schedule);
}

PathlineJob::PathlineJob(const Communicator& ranks, FieldSource& field, TimeSchedule schedule,
                         const PathSettings& settings, const std::vector<Vector3>& seeds)
    : Field(field), Record(settings.Trace.Record) {
  const int threads = ThreadsOf(ranks);
  const std::vector<Vector3> all = GatherSeeds(ranks, seeds);
  std::vector<ParticleState> mine;
  ranks.RunCollectively(
      [&] { mine = ShareOfSeeds(all, *field.Domain, ranks.Rank(), ranks.Size()); });
  Paths.emplace(CallOf(ranks, field), *field.Domain, std::move(schedule), settings,
                static_cast<int>(field.Request.Samples.size()), std::move(mine), all.size(),
                threads);
}

Piece PathlineJob::Finish(const Communicator& ranks) {
  return PieceOf(ranks, Paths->Finish(CallOf(ranks, Field)));
}

Piece PathlineJob::ParticlesAt(const Communicator& ranks, double elapsed) {
  return PieceOf(ranks, Paths->PositionsAt(CallOf(ranks, Field), elapsed));
}

Piece PathlineJob::PieceOf(const Communicator& ranks, AdvectionResult advected) const {
  Piece piece;
  ranks.RunCollectively([&] {
    piece = PieceOfLines({std::move(advected), Paths->GetDomain(), Paths->GetLayout(), Record,
                          static_cast<Index>(Paths->GetReleases().size())},
                         Record, Field.Request, &*Paths);
  });
  return piece;
}

Piece ComputeFtle(const Communicator& ranks, FieldSource& field, const TimeSchedule& schedule,
                  const PathSettings& settings, const LatticeRequest& lattice, const Index3& shape,
                  const Box& wanted) {
  FtleJob job{*field.Domain, schedule, settings, {}, wanted, ThreadsOf(ranks)};
  ranks.RunCollectively([&] { job.Axes = LatticeAxes(*field.Domain, shape, lattice); });
  const std::vector<double> exponents = ComputeFtle(CallOf(ranks, field), job);
  if (ranks.Agree(AllOf(exponents, [](double value) { return std::isnan(value); })))
    field.GetReport().Warn("FTLE is invalid everywhere: too few particles stay on valid values "
                           "within the domain. Check Bounds, or shorten the span.");
  Piece piece;
  ranks.RunCollectively([&] {
    piece = PieceOfLattice(job.Axes, field.Domain->Sphere, wanted);
    DataArray& array = piece.Add({"FTLE"});
    array.Roles = {"Scalars"};
    std::copy(exponents.begin(), exponents.end(), array.Data<double>());
  });
  return piece;
}

void DescribeFtle(const std::string& timeUnit, Provenance& provenance) {
  Attributes& exponent = provenance.Described["FTLE"];
  exponent.Set("long_name", "finite-time Lyapunov exponent");
  if (const std::string unit =
          provenance.InSourceSpace ? DurationUnitOf(provenance.Source.get(), timeUnit) : "";
      !unit.empty())
    exponent.Set("units", unit + "-1");
}

} // namespace sluice
