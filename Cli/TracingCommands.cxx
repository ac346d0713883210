// The commands that move particles.

#include "Cli/JobCommand.h"
#include "Core/Base/Error.h"
#include "Core/Jobs/FileFieldSource.h"
#include "Core/Jobs/PathlineJob.h"
#include "Core/Jobs/SeedFile.h"
#include "Core/Model/Hierarchy.h"
#include "Core/Parallel/Values.h"

namespace sluice {
namespace {

/// Has the options that both commands take.
class TracingCommand : public JobCommand {
protected:
  TracingCommand(CLI::App& app, const char* name, const char* description, const char* boundsOption)
      : JobCommand(app, name, description, boundsOption) {
    Options.add_option("--start-time", StartTime, "A date or a time value [the first step]");
    Options.add_option("--end-time", EndTime, "Before the start, to go backward [the last step]");
    Options.add_option("--time-step", Path.TimeStep,
                       "In seconds, if the data has units [steps adapt]");
    Options.add_option("--time-unit", TimeUnit, "Of time values that are no dates [the data's]");
    AddChoice("--fetching", Path.Reading, {"auto", "collective", "on-demand"},
              "How blocks are read");
    AddChoice("--integrator-type", Path.Trace.Integrator,
              {"runge-kutta-2", "runge-kutta-4", "runge-kutta-4-5"}, "The method");
    Add("--maximum-error", Path.Trace.MaximumError, "Of a step that adapts");
    AddChoice("--invalid-values", Path.Trace.Invalid, {"stop", "zero"},
              "What a particle does at land");
    Options.add_option("--periodic", Request.Periodic,
                       "1 for each of x, y and z that wraps around [0 0 0]");
    Options.add_option("--periods", Request.Periods, "Their periods [found from the data]");
    AddChoice("--interpolation", Request.Method, {"auto", "linear"},
              "Auto is by fluxes on a staggered grid");
    AddChoice("--mesh-rim", Request.Rim, {"auto", "closed", "open"},
              "Auto lets particles leave a mesh where the model's flow does");
    AddSwitch("map-factor", Request.MapFactor, "Use true distances on a map projection");
  }

  FieldRequest RequestFor(const std::function<void(double)>& progress) const {
    FieldRequest request = Request;
    request.Progress = progress;
    return request;
  }

  TimeSettings TimesFor(const TimeAxis& data) const {
    return {StartTime.empty() ? -EndOfData : TimeOf(StartTime, data),
            EndTime.empty() ? EndOfData : TimeOf(EndTime, data), TimeUnit};
  }

  std::string StartTime;
  std::string EndTime;
  std::string TimeUnit;
  FieldRequest Request;
  PathSettings Path;
};

class TraceCommand : public TracingCommand {
public:
  explicit TraceCommand(CLI::App& app)
      : TracingCommand(app, "trace", "Trace pathlines from seeds, or with --steady streamlines",
                       "--bounds") {
    TraceSettings& trace = Path.Trace;
    Options.add_option("--seeds", SeedPath, "A CSV file with lon, lat and depth, or x, y and z")
        ->required();
    AddChoice("--seed-coordinates", Coordinates, {"grid", "longitude-latitude"},
              "What the columns x and y are");
    Add("--maximum-punctures", trace.MaximumPunctures, "End a line after so many; 0 is no limit");
    CLI::Option* every =
        Add("--release-every", Path.ReleaseEvery, "Release again at every n-th step of the data");
    AddChoice("--record", trace.Record, {"lines", "end-points", "punctures"}, "What is kept");
    Add("--record-every", trace.RecordEvery, "Keep every n-th point");
    Options.add_option("--puncture-origin", trace.PunctureOrigin, "A point of the section [0 0 0]");
    Options.add_option("--puncture-normal", trace.PunctureNormal, "[0 1 0]");
    AddChoice("--puncture-direction", trace.PunctureWay, {"along-normal", "against-normal", "both"},
              "Which crossings count");
    Options.add_option("--sample-arrays", Request.Samples, "Variables to record along the lines")
        ->delimiter(',');

    DriftSettings& drift = Path.Drift;
    Options.option_defaults()->group("Drift");
    Add("--horizontal-diffusivity", drift.HorizontalDiffusivity, "m²/s");
    Add("--vertical-diffusivity", drift.VerticalDiffusivity, "m²/s");
    Options.add_option("--vertical-diffusivity-array", Request.Mixing,
                       "A variable that gives it instead");
    Add("--random-seed", drift.RandomSeed, "Another gives other random walks");
    Add("--settling-velocity", drift.SettlingVelocity, "m/s, downward");
    CLI::Option* added = Options.add_option("--added-flow", Added.FileNames,
                                            "The files of a wind or a Stokes drift");
    Add("--added-flow-factor", drift.AddedFlowFactor, "Its weight")->needs(added);
    Options
        .add_option("--added-flow-components", Added.VectorComponents,
                    "Its variables [found by their names]")
        ->expected(1, 3)
        ->delimiter(',')
        ->needs(added);
    Options.add_option("--added-flow-indices", Added.Indices, "Where to cut its other dimensions")
        ->needs(added);
    Add("--maximum-age", drift.MaximumAge, "A particle's life in seconds; 0 is no limit");
    Add("--record-interval", drift.RecordInterval, "Keep points at this spacing in seconds");

    Options.option_defaults()->group("Streamlines");
    CLI::Option* steady =
        Options.add_flag("--steady", Steady, "Trace the one step at --start-time");
    steady->excludes(every)->excludes("--end-time")->excludes("--time-step");
    AddChoice("--integration-direction", trace.Way, {"forward", "backward", "both"},
              "From the seed");
    AddChoice("--integration-step-unit", trace.Unit, {"length", "cell-length", "time"},
              "Of the next three", 1);
    Add("--initial-step-length", trace.InitialStep, "The first step");
    Add("--minimum-step-length", trace.MinimumStep, "The shortest");
    Add("--maximum-step-length", trace.MaximumStep, "The longest");
    Options.add_option("--maximum-streamline-length", trace.MaximumLength,
                       "[the size of the domain]");
    Options.add_option("--maximum-time", trace.MaximumTime, "[no limit]");
    Add("--maximum-steps", trace.MaximumSteps, "Of each line");
    Add("--terminal-speed", trace.TerminalSpeed, "A slower line ends");
    AddSwitch("compute-vorticity", trace.Vorticity, "Add the vorticity and the rotation");
    for (CLI::Option* option : Options.get_options())
      if (option->get_group() == "Streamlines" && option != steady)
        option->needs(steady);
      else if (option->get_group() == "Drift")
        option->excludes(steady);
  }

private:
  /// Collective, for streamlines.
  void TakeTimeOfSeeds(const Communicator& ranks, const SeedTable& seeds, const TimeAxis& clock,
                       TimeSettings& times) const {
    std::vector<double> starts;
    ranks.RunCollectively([&] { starts = seeds.TimesOn(clock); });
    if (!starts.empty() && StartTime.empty())
      times.Start = starts[0];
    BroadcastValues(ranks, times.Start);
    if (!ranks.Agree(AllOf(starts, [&](double time) { return time == times.Start; })))
      throw InputError(SeedPath, ": streamlines are of one time, and the seeds have another too. "
                                 "Leave out their column of times, or --steady.");
  }

  void Run(FileJob job) override {
    const Communicator& ranks = job.Ranks;
    SeedTable seeds;
    ranks.RunOnFirstRank([&] { seeds = ReadSeeds(SeedPath); });
    seeds = SpreadSeeds(ranks, std::move(seeds));
    TimeSettings times = TimesFor(job.Data());
    if (Steady)
      TakeTimeOfSeeds(ranks, seeds, job.Data(), times);
    if (const std::vector<double>& steps = job.Data().Times;
        Steady && times.Start > -EndOfData && steps.size() > 1 &&
        (times.Start < steps.front() || times.Start > steps.back()))
      throw InputError(job.Data().Name,
                       ": the start is outside the data. `sluice info` shows its times.");
    job.Output.SharedInputs = {SeedPath};
    FileSource second([&](const std::string&) { return ranks; });
    if (!Added.FileNames.empty()) {
      Added.Cache = Reading.Cache;
      Added.ArrayStatus[VectorName] = true;
      ranks.RunCollectively([&] { second.Update(Added, NAN); });
      ++second.Holds;
      for (const std::string& path : second.Paths())
        job.Output.SharedInputs.push_back(path);
      for (const std::string& warning : second.TakeWarnings())
        job.Cache().GetReport().Warn(warning);
    }
    Provenance result = job.TimelessResult();
    result.HasTracks = true;
    job.SaveResults(
        result, [&](Index, const std::function<void(double)>& progress, const LineOutlet& outlet) {
          if (Steady) {
            FileFieldSource field(job.Files, RequestFor(progress), {});
            return TraceStreamlines(ranks, field, job.Data().StepAt(times.Start), Path.Trace, seeds,
                                    Coordinates);
          }
          FileFieldSource field(job.Files, RequestFor(progress));
          std::optional<FileFieldSource> added;
          if (second.Cache())
            added.emplace(second, FieldRequest());
          Piece lines =
              PathlineJob(ranks, field, added ? &*added : nullptr, times, Path, seeds, Coordinates)
                  .Finish(ranks, outlet);
          if (added)
            added->Pause(field.GetReport());
          return lines;
        });
  }

  ReaderSettings Added;
  SeedCoordinates Coordinates = SeedCoordinates::Grid;
  std::string SeedPath;
  bool Steady = false;
};

class FtleCommand : public TracingCommand {
public:
  explicit FtleCommand(CLI::App& app)
      : TracingCommand(app, "ftle",
                       "Compute the finite-time Lyapunov exponent: how fast particles separate",
                       "--reader-bounds") {
    Options.add_option("--dimensions", Lattice.Dimensions,
                       "The lattice's points along x, y and z [as the grid's]");
    AddBounds("--bounds", Lattice.Bounds, "The lattice");
  }

private:
  void Run(FileJob job) override {
    const Communicator& ranks = job.Ranks;
    const TimeSettings times = TimesFor(job.Data());
    const Index3 shape = LatticeShape(job.Data().Grid.EvenShape(), Lattice);
    Provenance result = job.TimelessResult();
    DescribeFtle(TimeUnit, result);
    job.SaveResults(
        result, [&](Index, const std::function<void(double)>& progress, const LineOutlet&) {
          FileFieldSource field(job.Files, RequestFor(progress));
          return ComputeFtle(ranks, field, ScheduleSteps(ranks, field, times), Path, Lattice, shape,
                             SlabsOf({{}, shape}, ranks.Size())[ranks.Rank()]);
        });
  }

  LatticeRequest Lattice;
};

} // namespace

std::vector<std::unique_ptr<JobCommand>> AddTracingCommands(CLI::App& app) {
  std::vector<std::unique_ptr<JobCommand>> commands;
  commands.push_back(std::make_unique<TraceCommand>(app));
  commands.push_back(std::make_unique<FtleCommand>(app));
  return commands;
}

} // namespace sluice
