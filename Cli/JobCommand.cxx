#include "Cli/JobCommand.h"

#include "Cli/Launch.h"
#include "Core/Base/ProgressBar.h"
#include "Core/Catalog/Formulas.h"
#include "Core/Parallel/DeferredFailure.h"
#include "Core/Parallel/Values.h"

#include <csignal>
#include <filesystem>
#include <regex>

namespace sluice {
namespace {

/// A day or a month at the end of a range stands for all of it.
double EndOfRange(const std::string& text, double start, const TimeAxis& data) {
  static const std::regex dayOrMonth(R"(\d{4}-\d\d(-\d\d)?)");
  double end = start;
  for (std::size_t i = 0; data.Dates && i < data.Times.size() && std::regex_match(text, dayOrMonth);
       ++i)
    if (StartsWith(data.Dates->DateOf(data.Times[i]), text))
      end = data.Times[i];
  return end;
}

} // namespace

JobCommand::JobCommand(CLI::App& app, const char* name, const char* description,
                       const char* boundsOption)
    : Options(*app.add_subcommand(name, description)) {
  Options.add_option("files", Reading.FileNames, "Files, folders or glob patterns")->required();
  Options.add_option("-o,--output", Output, "The result, ending in .nc, .h5, .zarr, .pvd or .csv")
      ->required();
  Options
      .add_option("--compression-level", Compression,
                  "Of deflate, for a grid in NetCDF-4 [0: none]")
      ->check(CLI::Range(0, 9));
  Options.add_flag("--resume", Resume, "Keep the steps that the same command has finished before");
  Options.add_flag("-q,--quiet", Quiet, "Show no progress");
  Options.option_defaults()->group("Reading");
  AddReaderOptions(boundsOption);
  Options.option_defaults()->group("Analysis");
  Options.callback([this] {
    try {
      RunOnAllRanks([this](const Communicator& ranks) { Execute(ranks); });
    } catch (const Error& error) {
      throw Error(WithOptionNames(error.what()));
    }
  });
}

void JobCommand::AddReaderOptions(const char* boundsOption) {
  Selection& choice = Reading.Choice;
  const CLI::Range size(0, 1 << 30);
  Options
      .add_option("--variables,--point-arrays", Variables,
                  "The arrays to read [all on the main grid]")
      ->delimiter(',');
  Options.add_option("--vector-components", Reading.VectorComponents, "[found by their names]")
      ->expected(1, 3)
      ->delimiter(',');
  AddChoice("--vector-basis", choice.VectorBasis, {"grid", "east-north", "auto"},
            "What the first two components lie along");
  Add("--grid", choice.Grid, "One of those that `sluice info` lists [the one with most arrays]");
  Options.add_option("--indices", Reading.Indices,
                     "Where to cut other dimensions, as member=3 or member=mean");
  Options.add_option("--formulas", choice.Formulas,
                     "Variables to derive, as 'speed = hypot(u, v)'");
  Add("--land-mask", choice.LandMask, "Auto, None, or a variable that is 0 on land");
  AddBounds(boundsOption, choice.Bounds, "The part of the grid to read");
  Options
      .add_option("--time-range", TimeRange,
                  "The first and last time to read, as dates or time values")
      ->expected(2);
  Options.add_option("--stride", choice.Stride, "Read every n-th point along x, y and z [1 1 1]");
  AddSwitch("spherical-coordinates", choice.Spherical, "Draw longitudes and latitudes on a globe");
  AddChoice("--coordinate-system", choice.System, {"auto", "cartesian", "cylindrical"},
            "What the axes are");
  AddChoice("--vertical-coordinate", choice.Heights, {"auto", "levels"},
            "z in metres or pressure where the files allow it, or as stored");
  Add("--vertical-scale", choice.VerticalScale, "Multiplies z");
  Options
      .add_option("--memory-budget", BudgetMiB,
                  "MiB per rank [a quarter of the memory, shared out]")
      ->check(size);
  AddChoice("--disk-cache", Reading.Cache.Disk, {"off", "on", "stage-all", "auto"},
            "Keep blocks on the local disk");
  Options.add_option("--cache-directory", Reading.Cache.Directory,
                     "[$SLUICE_CACHE_DIR, else /var/tmp]");
  Options.add_option("--cache-size", CacheMiB, "MiB on the local disk [automatic]")->check(size);
  Options.add_option("--block-size", Reading.Cache.BlockSize, "Cells per block edge [automatic]")
      ->check(size);
}

void JobCommand::AddChoice(const std::string& name, const std::vector<std::string>& choices,
                           int usual, const std::string& description,
                           const std::function<void(int)>& set) {
  const auto take = [=](const std::string& given) {
    std::string word = Lower(given);
    std::replace_if(
        word.begin(), word.end(), [](char c) { return c == ' ' || c == '_'; }, '-');
    const auto found = std::find(choices.begin(), choices.end(), word);
    if (found == choices.end())
      throw CLI::ValidationError(name, Text('"', given, "\" is not one of ", Join(choices)));
    set(static_cast<int>(found - choices.begin()));
  };
  Options
      .add_option_function<std::string>(name, take, Text(description, " [", choices.at(usual), ']'))
      ->type_name(Join(choices, "|"));
}

void JobCommand::AddSwitch(const std::string& name, bool& value, const std::string& description) {
  Options.add_flag(Text("--", name, ",!--no-", name), value,
                   description + (value ? " [on]" : " [off]"));
}

void JobCommand::AddBounds(const std::string& name, std::array<double, 6>& bounds,
                           const std::string& description) {
  const auto take = [&bounds, name](const std::vector<double>& ends) {
    if (ends.size() % 2 != 0)
      throw CLI::ValidationError(name, "give two ends for each axis");
    std::copy(ends.begin(), ends.end(), bounds.begin());
  };
  Options
      .add_option_function<std::vector<double>>(
          name, take,
          description + ": the ends along x, and perhaps y and z, where a depth is negative")
      ->expected(2, 6)
      ->option_text("X0 X1 [Y0 Y1 [Z0 Z1]]");
}

void JobCommand::AddCompartmentSize() {
  Options.add_option("--compartment-size", CompartmentSize, "Ranks that share a step [automatic]")
      ->check(CLI::Range(0, 1 << 24));
}

double JobCommand::TimeOf(const std::string& text, const TimeAxis& data) {
  if (double value = 0; CLI::detail::lexical_cast(text, value) && !std::isnan(value))
    return value;
  return data.ValueOfDate(text);
}

Range JobCommand::RangeOf(const std::vector<std::string>& texts, const TimeAxis& data) {
  return {TimeOf(texts[0], data), EndOfRange(texts[1], TimeOf(texts[1], data), data)};
}

void JobCommand::Open(const Communicator& ranks, FileSource& files) {
  Selection& choice = Reading.Choice;
  for (const std::string& name : Variables)
    Reading.ArrayStatus[name] = true;
  for (const char* word : {"Auto", "None"})
    choice.LandMask = choice.LandMask == Lower(word) ? word : choice.LandMask;
  // CF stores a grid by its levels and its own axes, with the terms of the heights.
  const Vertical heights = choice.Heights;
  if (SavesGrid && !IsPvdName(Output) && choice.Formulas.empty() && !NeedsTrueGeometry()) {
    choice.Heights = Vertical::Levels;
    choice.System = CoordinateSystem::Cartesian;
  }
  Reading.Cache.MemoryBudget = BudgetMiB * MiB;
  Reading.Cache.DiskCapacity = static_cast<Index>(CacheMiB * MiB);
  ranks.RunCollectively([&] { files.Update(Reading, NAN); });
  // A mesh is saved with the heights themselves.
  if (files.Cache()->Data().Grid.Mesh && std::exchange(choice.Heights, heights) != heights)
    ranks.RunCollectively([&] { files.Update(Reading, NAN); });
  // A job must not mix two versions of a file.
  ++files.Holds;
  if (const std::vector<std::string>& read = files.Cache()->Data().Selected;
      !Needed.empty() && !IsIn(Needed, read)) {
    Reading.ArrayStatus[Needed] = true;
    ranks.RunCollectively([&] { files.Update(Reading, NAN); });
  }
  if (!TimeRange.empty()) {
    // Only the files tell what a date's time value is.
    const DataSet& data = files.Cache()->Data();
    choice.TimeRange = RangeOf(TimeRange, data);
    ranks.RunCollectively([&] { files.Update(Reading, NAN); });
  }
}

std::string JobCommand::Recipe() const {
  std::string recipe = Options.get_name();
  for (const CLI::Option* option : Options.get_options())
    // The steps' origins stand for the files.
    if (option->count() > 0 &&
        !IsOneOf(option->get_name(), {"files", "--output", "--resume", "--quiet",
                                      "--compartment-size", "--memory-budget", "--disk-cache",
                                      "--cache-directory", "--cache-size", "--block-size"}))
      recipe += ToBytes(option->get_name(), option->results());
  return recipe;
}

std::string JobCommand::WithOptionNames(const std::string& message) const {
  static const std::regex property(
      R"((^| )((?:[A-Z][a-z]+){2,}|Interpolation|Bounds|Stride|Isosurfaces|Formulas|Percentiles|Covariances|Months|Axes)(?=[ ,;]|\.( |$)))");
  static const std::regex hump("([a-z])([A-Z])");
  std::string text;
  auto rest = message.begin();
  for (std::sregex_iterator next(message.begin(), message.end(), property), end; next != end;
       ++next)
    if (const std::string option = "--" + Lower(std::regex_replace(next->str(2), hump, "$1-$2"));
        Options.get_option_no_throw(option)) {
      text.append(rest, (*next)[2].first).append(option);
      rest = (*next)[2].second;
    }
  return text.append(rest, message.end());
}

void JobCommand::PrintWarnings(const Communicator& ranks,
                               const std::vector<std::string>& mine) const {
  for (const std::string& warning : DistinctOnFirstRank(ranks, mine))
    std::cerr << "sluice: warning: " + WithOptionNames(warning) + '\n';
}

void JobCommand::Execute(const Communicator& ranks) {
  // A limit on the size of files is then an error like any other.
  std::signal(SIGXFSZ, SIG_IGN);
  FileSource files([&](const std::string&) { return ranks; });
  Open(ranks, files);
  PrintWarnings(ranks, files.TakeWarnings());
  DeferredFailure failure;
  failure.Guard([&] {
    ProgressBar bar(std::filesystem::path(Output).filename());
    FileJob job{ranks, files, {Output, Provenance(), Resume, Recipe()}, CompartmentSize};
    job.Output.Compression = Compression;
    if (ranks.Rank() == 0 && !Quiet)
      job.Progress = [&](double share) { bar.Show(share); };
    Run(job);
  });
  PrintWarnings(ranks, files.Cache()->GetReport().TakeWarnings());
  failure.Rethrow();
}

} // namespace sluice
