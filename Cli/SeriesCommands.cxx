// The commands that turn a series into another.

#include "Cli/JobCommand.h"
#include "Core/Base/Error.h"
#include "Core/Jobs/Anomaly.h"
#include "Core/Jobs/Contour.h"
#include "Core/Jobs/SpatialStatistics.h"
#include "Core/Jobs/Statistics.h"

namespace sluice {
namespace {

class StatsCommand : public JobCommand {
public:
  explicit StatsCommand(CLI::App& app)
      : JobCommand(app, "stats", "Compute statistics through time or space, and anomalies") {
    SavesGrid = true;
    PeriodRule& rule = Settings.Periods;
    AddChoice("--period", rule.Kind, {"all", "year", "season", "month", "day", "steps"},
              "The steps that make one result");
    Add("--period-steps", rule.Length, "How many, for --period steps");
    AddSwitch("climatology", rule.Climatology, "Pool the same period of all years");
    AddChoice("--weighting", rule.Weights, {"equal", "duration", "auto"},
              "How much each step counts");
    AddSwitch("drop-incomplete", rule.DropIncomplete,
              "Leave out periods that the data covers in part");
    const std::array names{"average", "minimum", "maximum", "standard-deviation", "sum", "count"};
    for (std::size_t i = 0; i < names.size(); ++i)
      AddSwitch(Text("compute-", names[i]), Settings.Computed[i], "Put it out");
    AddSwitch("compute-trend", Settings.Trend, "Put out the least-squares slope per year");
    Options.add_option("--percentiles", Settings.Percentiles, "Exact ones, from 0 to 100")
        ->delimiter(',');
    Options.add_option("--covariances", Settings.Covariances, "Pairs of variables, as u,v");
    Options.add_option("--months", rule.Months, "Take only these, as 6,7,8 [all]")->delimiter(',');
    Options.option_defaults()->group("Before the statistics through time, or in their place");
    AddChoice("--anomaly", Anomaly.Period, {"all", "year", "season", "month", "day"},
              "Subtract from each step the mean of this period");
    Options.get_option("--anomaly")->description("Subtract from each step the mean of this period");
    Options
        .add_option("--base-time-range", Base, "The first and last time that make that mean [all]")
        ->expected(2)
        ->needs("--anomaly");
    Options.option_defaults()->group("After them, or in their place");
    Options.add_option("--axes", Space.Axes,
                       "Take statistics through space, along the axes that have a 1");
    Options.option_defaults()->group("Analysis");
    AddCompartmentSize();
  }

private:
  void Run(FileJob job) override {
    if (Options.count("--period-steps") > 0 && Settings.Periods.Kind != PeriodKind::Steps)
      throw InputError("--period-steps needs --period steps.");
    const bool anomalies = Options.count("--anomaly") > 0;
    if (!anomalies && !NeedsTrueGeometry())
      return SaveStatistics(job, Settings);
    std::shared_ptr<GridSource> source = MakeFileGrid(job.Files.Cache());
    Anomaly.Weights = Settings.Periods.Weights;
    Anomaly.Base = Base.empty() ? Anomaly.Base : RangeOf(Base, job.Data());
    if (anomalies)
      source = MakeAnomalies(source, Anomaly);
    if (AnyOf(Options.get_options(), [](const CLI::Option* option) {
          return option->count() > 0 && option->get_group() == "Analysis" &&
                 !IsOneOf(option->get_name(), {"--weighting", "--compartment-size"});
        }))
      source = MakeStatistics(source, FindPeriods(source->Steps, Settings.Periods), Settings);
    if (NeedsTrueGeometry())
      SaveSpatialStatistics(job, *source, Space);
    else
      job.SaveTiles(*source);
  }

  bool NeedsTrueGeometry() const override { return Options.count("--axes") > 0; }

  StatisticsSettings Settings;
  AnomalySettings Anomaly;
  std::vector<std::string> Base;
  SpatialReduction Space;
};

class ContourCommand : public JobCommand {
public:
  explicit ContourCommand(CLI::App& app)
      : JobCommand(app, "contour", "Find the isosurfaces or isolines of each step") {
    Options.add_option("--contour-by", Needed, "The variable")->required();
    Options.add_option("--isosurfaces", Settings.Levels, "Its values")->required()->delimiter(',');
    AddSwitch("compute-normals", Settings.Normals, "Add the normals");
    AddSwitch("compute-scalars", Settings.Scalars, "Add the value as an array");
    AddCompartmentSize();
  }

private:
  void Run(FileJob job) override {
    Settings.Array = Needed;
    SaveContours(job, Settings);
  }

  ContourSettings Settings;
};

class CopyCommand : public JobCommand {
public:
  explicit CopyCommand(CLI::App& app)
      : JobCommand(app, "copy", "Write some variables, a region or a time range as one series") {
    SavesGrid = true;
    AddCompartmentSize();
  }

private:
  void Run(FileJob job) override { SaveCopy(job); }
};

} // namespace

std::vector<std::unique_ptr<JobCommand>> AddSeriesCommands(CLI::App& app) {
  std::vector<std::unique_ptr<JobCommand>> commands;
  commands.push_back(std::make_unique<StatsCommand>(app));
  commands.push_back(std::make_unique<ContourCommand>(app));
  commands.push_back(std::make_unique<CopyCommand>(app));
  return commands;
}

} // namespace sluice
