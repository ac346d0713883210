#include "Core/Jobs/SaveSeries.h"

#include "Core/Base/Error.h"
#include "Core/Output/ZarrDraft.h"
#include "Core/Parallel/DeferredFailure.h"
#include "Core/Parallel/Values.h"
#include "Core/Storage/Store.h"

#include <filesystem>

namespace sluice {
namespace {

void RequireSafeToWrite(const SeriesPlan& plan, const SaveSettings& settings, const Sink& sink) {
  if (std::error_code error;
      std::filesystem::is_directory(plan.Path, error) && !IsZarrName(plan.Path))
    throw InputError(plan.Path, ": this is a folder. Name a file.");
  for (const std::vector<std::string>* files : {&settings.Inputs, &settings.SharedInputs})
    for (const std::string& file : *files)
      if (sink.Owns(file))
        throw InputError(plan.Path, ": writing this would overwrite the input ", file,
                         ". Name another output, or leave it out of the reader's files.");
  if (settings.Resume && settings.Recipe.empty())
    throw InputError(plan.Path, ": Resume needs a Recipe. Use sluice.save_series.");
}

Journal::Mark UnitsMarkOf(const Provenance& steps) {
  std::map<std::string, std::string> units;
  for (const Field* field :
       steps.Source ? StoredFieldsOf(steps.Source->FieldsOf(steps.Source->ArraysToAverage()))
                    : std::vector<const Field*>())
    units[field->Name] = field->Units;
  return StoreKey::Of(ToBytes(units)).Low;
}

std::vector<Journal::Mark> MarksOf(const SeriesPlan& plan, const SaveSettings& settings,
                                   const Sink& sink) {
  std::vector<std::string> possible;
  std::copy_if(settings.PossibleInputs.begin(), settings.PossibleInputs.end(),
               std::back_inserter(possible),
               [&](const std::string& file) { return !sink.Owns(file); });
  // In a single file, a step's place depends on all times.
  const std::vector<double>& times = plan.Steps.Times;
  const std::uint64_t recipe =
      StoreKey::Of(ToBytes(settings.Recipe + std::string(plan.Compression, 'z'),
                           OriginOf(settings.SharedInputs), OriginOf(possible), plan.Units,
                           plan.TimeUnitsName(),
                           IsPvdName(plan.Path) ? std::vector<double>() : times))
          .Low;
  std::vector<Journal::Mark> marks;
  for (std::size_t step = 0; step < plan.Steps.Origins.size(); ++step)
    marks.push_back(
        StoreKey::Of(ToBytes(recipe, times.empty() ? 0 : times[step], plan.Steps.Origins[step]))
            .Low |
        1);
  return marks;
}

/// Claims the output, and completes the plan with the steps that it has already.
void OpenSink(Sink& sink, const SaveSettings& settings, SeriesPlan& plan, Report& report) {
  RequireSafeToWrite(plan, settings, sink);
  plan.Units = UnitsMarkOf(plan.Steps);
  plan.Marks = MarksOf(plan, settings, sink);
  const Provenance& steps = plan.Steps;
  if (!IsPvdName(plan.Path) && steps.Source && steps.Source->Dates && !steps.OnSourceClock &&
      !steps.Times.empty())
    report.Warn(plan.Path + ": a filter changes the times, so they are written as plain numbers, "
                            "with no units or calendar.");
  plan.Recipe = StoreKey::Of(settings.Recipe).Low | 1;
  plan.Resume = settings.Resume;
  plan.Kept = sink.Open();
  Index stale = 0;
  for (std::size_t step = 0; step < plan.Marks.size(); ++step)
    if (!plan.Resume || plan.Kept[step] != plan.Marks[step])
      stale += std::exchange(plan.Kept[step], 0) != 0 ? 1 : 0;
  if (plan.Resume && stale > 0)
    report.Warn(Text(plan.Path, ": ", stale,
                     " of the steps were written with other settings or units, or from files that "
                     "have changed since, and are written again."));
}

} // namespace

void SaveSeries(const Communicator& ranks, const SaveSettings& settings,
                const StepProducer& produce, Report& report) {
  const bool isFirst = ranks.Rank() == 0;
  SeriesPlan plan{"", settings.Steps};
  ranks.RunCollectively([&] { plan.Path = std::filesystem::current_path() / settings.Path; });
  // A shell completes the name of a store with a slash.
  if (EndsWith(Lower(plan.Path), ".zarr/"))
    plan.Path.pop_back();
  plan.Compression = settings.Compression;
  BroadcastValues(ranks, plan.Path, plan.Compression);
  const std::unique_ptr<Sink> sink = MakeSink(plan);
  ranks.RunCollectively([&] {
    if (isFirst)
      OpenSink(*sink, settings, plan, report);
  });
  BroadcastValues(ranks, plan.Marks, plan.Kept);
  std::vector<std::size_t> missing;
  for (std::size_t step = 0; step < plan.Marks.size(); ++step)
    if (plan.Kept[step] == 0)
      missing.push_back(step);
  report.Add("steps_resumed",
             isFirst ? static_cast<double>(plan.Marks.size() - missing.size()) : 0);
  DeferredFailure failure;
  if (!missing.empty())
    failure.Guard([&] { produce(*sink, missing); });
  const bool whole = !failure;
  failure.Guard([&] {
    ranks.RunCollectively([&] {
      if (isFirst)
        sink->Close(whole);
    });
  });
  failure.Rethrow();
}

} // namespace sluice
