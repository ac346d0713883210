// The commands that turn a series into another.

#include "Cli/JobCommand.h"
#include "Core/Base/Error.h"
#include "Core/Jobs/Contour.h"
#include "Core/Jobs/Statistics.h"

namespace sluice {
namespace {

class StatsCommand : public JobCommand {
public:
  explicit StatsCommand(CLI::App& app)
      : JobCommand(app, "stats", "Compute statistics through time, of all steps or by period") {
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
    AddCompartmentSize();
  }

private:
  void Run(FileJob job) override {
    if (Options.count("--period-steps") > 0 && Settings.Periods.Kind != PeriodKind::Steps)
      throw InputError("--period-steps needs --period steps.");
    SaveStatistics(job, Settings);
  }

  StatisticsSettings Settings;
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
