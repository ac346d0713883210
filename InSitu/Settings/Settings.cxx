#include "InSitu/Settings/Settings.h"

namespace sluice::insitu {
namespace {

StagingSettings ParseStaging(Keys keys, const std::string& placeOfMode) {
  StagingSettings staging;
  staging.Ranks = static_cast<int>(keys.Integer("ranks", 1).value_or(0));
  staging.RanksPerNode = static_cast<int>(keys.Integer("ranks_per_node", 1).value_or(0));
  if (staging.Ranks > 0 && staging.RanksPerNode > 0)
    throw keys.Mistake("ranks", "and ranks_per_node are both given. Keep one.");
  const char* key = staging.Ranks > 0 ? "ranks" : "ranks_per_node";
  staging.Place = Text(keys.Has(key) ? keys.PlaceOf(key) : placeOfMode, ": ", key);
  if (staging.Ranks == 0)
    staging.RanksPerNode = std::max(1, staging.RanksPerNode);
  const double mib = keys.Number("buffer_mib").value_or(1024);
  if (!(mib > 0 && mib < 0x1p30))
    throw keys.Mistake("buffer_mib", "is ", mib, ". Make it a size above 0, in MiB.");
  staging.BufferBytes = static_cast<Index>(mib * MiB);
  staging.SkipsWhenFull = keys.Choice("when_full", {"wait", "skip"}) == 1;
  staging.AlwaysSends = keys.Choice("transport", {"auto", "messages"}) == 1;
  if (const std::optional<Index> spill = keys.Integer("spill_mib", 0))
    staging.SpillBytes = *spill * MiB;
  staging.SpillFolder = keys.Text("spill_directory").value_or("");
  keys.Close();
  return staging;
}

RunSettings ParseRun(Keys keys) {
  RunSettings run;
  Keys vectors = keys.Table("vectors");
  for (const std::string& name : vectors.Names())
    if (const std::size_t count = (run.Vectors[name] = vectors.Texts(name)).size();
        count < 2 || count > 3)
      throw vectors.Mistake(name, "must list two or three variables.");
  run.Time = keys.Text("time").value_or("");
  run.AtClose = keys.Flag("at_close").value_or(false);
  const std::vector<double> origin = keys.Numbers("origin", 3);
  std::copy(origin.begin(), origin.end(), run.Origin.begin());
  if (const std::vector<double> spacing = keys.Numbers("spacing", 3); !spacing.empty())
    run.Spacing = {spacing[0], spacing[1], spacing[2]};
  if (run.Spacing && *std::min_element(run.Spacing->begin(), run.Spacing->end()) <= 0)
    throw keys.Mistake("spacing", "must be above 0 along each axis.");
  if (const std::vector<Index> counts = keys.Integers("block_counts", 3, 1, 1 << 20);
      !counts.empty())
    run.BlockCounts = {counts[0], counts[1], counts[2]};
  run.BlockBounds = keys.Text("block_bounds").value_or("");
  if (run.BlockCounts && !run.BlockBounds.empty())
    throw keys.Mistake("block_counts", "and block_bounds are both given. Keep one.");
  keys.Close();
  return run;
}

Units ParseUnits(Keys& keys) {
  Units units;
  const std::vector<std::string> axes = keys.Texts("axis_units", 3);
  std::copy(axes.begin(), axes.end(), units.Axes.begin());
  const std::string name = keys.Text("calendar").value_or("standard");
  const std::optional<Calendar> calendar = CalendarNamed(name);
  if (!calendar)
    throw keys.Mistake("calendar", "is \"", name, "\". Name one of CF's, such as noleap.");
  const std::string time = keys.Text("time_units").value_or("");
  units.Clock.Dates = TimeUnits::Parse(time, *calendar);
  if (!units.Clock.Dates && !time.empty() && !UnitFactor(time, "s"))
    throw keys.Mistake("time_units", "is \"", time,
                       R"(". Make it like "s" or "days since 2000-01-01".)");
  units.Clock.PlainUnit = units.Clock.Dates ? "" : time;
  return units;
}

Task ParseTask(Keys keys, const Units& units, bool staged) {
  using Maker = std::unique_ptr<Analysis> (*)(Keys&, const Units&);
  const std::vector<std::string> types{
      "histogram", "fractal_dimension", "statistics", "ftle", "catalyst",
      "write",     "spatial_statistics"};
  const std::array<Maker, 7> makers{
      MakeHistogram, MakeFractalDimension, MakeStatistics, MakeFtle, MakeCatalyst,
      MakeWrite,     MakeSpatialStatistics};
  const std::optional<int> type = keys.Choice("type", types);
  if (!type)
    throw keys.Mistake("type", "is missing from this analysis. Give one of: ", Join(types), ".");
  Task task{types[*type], keys.PlaceOf(""), keys.Integer("every", 1).value_or(1),
            keys.Choice("where", {"inline", "staged"}).value_or(staged ? 1 : 0) == 1,
            makers[*type](keys, units)};
  if (task.Type != "catalyst")
    task.Work->Channel = keys.Text("channel").value_or("");
  keys.Close();
  return task;
}

} // namespace

Keys ReadKeys(const Communicator& ranks, const std::string& path) {
  std::string text;
  ranks.RunOnFirstRank([&] {
    const File file = File::ForReading(path);
    if (file.Identity().Size > static_cast<Index>(MiB))
      throw InputError(path, ": the file is over 1 MiB, and so holds no settings.");
    text.resize(file.Identity().Size);
    file.Read(0, text.data(), text.size());
  });
  return {path, ranks.Broadcast(text)};
}

Settings ParseSettings(Keys& keys) {
  Settings settings;
  settings.Staged = keys.Choice("mode", {"inline", "staged"}) == 1;
  settings.Summary = TakeOutput(keys, "summary", {".json"});
  const Units units = ParseUnits(keys);
  const Keys staging = keys.Table("staging");
  const Keys run = keys.Table("run");
  const std::vector<Keys> tables = keys.Tables("analysis");
  keys.Close();
  settings.Staging = ParseStaging(staging, keys.PlaceOf("mode"));
  settings.Run = ParseRun(run);
  for (const Keys& table : tables) {
    Task task = ParseTask(table, units, settings.Staged);
    for (const Task& other : settings.Tasks)
      if (!task.Work->Output.empty() &&
          WithoutStepMark(other.Work->Output) == WithoutStepMark(task.Work->Output))
        throw table.Mistake("output", "is that of the analysis at ", other.Place,
                            " too. Give each its own.");
    settings.Tasks.push_back(std::move(task));
  }
  return settings;
}

} // namespace sluice::insitu
