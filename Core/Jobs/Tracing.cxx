#include "Core/Jobs/Tracing.h"

#include "Core/Advection/Ftle.h"
#include "Core/Advection/Seeds.h"
#include "Core/Base/Error.h"
#include "Core/Base/Strings.h"
#include "Core/Parallel/Resources.h"

namespace sluice {
namespace {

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

PathCall CallOf(const Communicator& ranks, FieldSource& field) {
  PathCall call{ranks, field.Steps(), field.GetReport(), field.Request.Progress};
  call.ParticleBytes = std::max(field.Budget() / 4, 16 * MiB);
  return call;
}

int ThreadsOf(const Communicator& ranks) {
  int threads = 1;
  ranks.RunCollectively([&] { threads = ThreadsPerRank(); });
  return threads;
}

Piece TraceStreamlines(const Communicator& ranks, FieldSource& field, Index step,
                       TraceSettings settings, SeedTable seeds, SeedCoordinates coordinates) {
  const int threads = ThreadsOf(ranks);
  field.Request.Vorticity = settings.Vorticity;
  field.Prepare(ranks, {step});
  const FlowDomain& domain = *field.Domain;
  if (settings.MaximumPunctures > 0 && !(settings.MaximumLength > 0))
    settings.MaximumLength = INFINITY;
  // A line that never comes back to the section must still end.
  if (settings.MaximumPunctures > 0 && settings.MaximumSteps == TraceSettings().MaximumSteps) {
    settings.MaximumSteps = 200'000;
    settings.StepsPerPuncture = true;
  }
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
  OwnSeeds own{{}, {}, seeds.First, seeds.Total};
  ranks.RunCollectively([&] {
    own.Places =
        std::exchange(seeds, {}).PlacesIn(domain, coordinates, field.Name, field.GetReport());
    if (settings.SeedsMayMiss && domain.Sphere)
      DropOntoGlobe(own.Places, domain);
  });
  return TraceStreamlines(ranks,
                          {domain,
                           settings,
                           *blocks,
                           {settings.Record, field.Request.Vector, field.Request.Samples},
                           std::move(own),
                           threads,
                           field.Request.Progress},
                          field.GetReport());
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
    field.Prepare(ranks, {0});
    throw;
  }
  field.Prepare(ranks, schedule->Steps);
  Report& report = field.GetReport();
  if (field.TimeUnitIsGuessed && times.Unit.empty())
    report.Warn(Text("A filter has changed the times. Taking them to be in ", field.Clock.PlainUnit,
                     " still; TimeUnit overrides that."));
  if (field.UsableSteps.size() == 1 && !field.Request.IsAdded)
    report.Warn(field.Name + ": the vector has one time step. Taking its flow to be steady.");
  plan(DurationsOf(field.Clock, field.Domain->InSeconds, times.Unit, report));
  return std::move(*schedule);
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
