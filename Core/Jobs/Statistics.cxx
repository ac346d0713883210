#include "Core/Jobs/Statistics.h"

#include "Core/Base/Bytes.h"
#include "Core/Base/Error.h"
#include "Core/Jobs/FileAccumulator.h"
#include "Core/Jobs/MeanHeights.h"
#include "Core/Jobs/ReadPiece.h"
#include "Core/Model/Hierarchy.h"
#include "Core/Parallel/Resources.h"
#include "Core/Storage/Store.h"

namespace sluice {
namespace {

/// Collective: adds all steps of a period but the first, in compartments.
void AddLaterSteps(const FileJob& job, const Period& period, const Compartments& teams,
                   FileAccumulator& accumulator, const std::function<void(double)>& progress) {
  const std::vector<Index> steps(period.Steps.begin() + 1, period.Steps.end());
  const auto count = static_cast<Index>(steps.size());
  const std::vector<Index> lots = Sweep::Suits(job.Data())
                                      ? Sweep::LotsOf(count, teams.Count())
                                      : LotsOfSteps(job.Data(), steps, teams.Count());
  StepScheduler scheduler(teams, OneLotEach(static_cast<Index>(lots.size()) - 1));
  scheduler.Run([](const auto&) {},
                [&](const StepScheduler::Assignment& assignment) {
                  const Index begin = lots[assignment.Step] + 1;
                  const Index end = lots[assignment.Step + 1] + 1;
                  accumulator.Add(teams, {period.Steps.begin() + begin, period.Steps.begin() + end},
                                  {period.Weights.begin() + begin, period.Weights.begin() + end});
                  if (job.Ranks.Rank() == 0)
                    progress(scheduler.Progress(1));
                },
                job.Cache().GetReport());
  accumulator.Merge(teams);
}

/// Collective: this rank's piece of one period's statistics.
Piece StatisticsOf(const FileJob& job, const Period& period, const AccumulationRule& asked,
                   const std::function<void(double)>& progress) {
  const bool moves = HasMovingHeights(&job.Data()) || (job.Data().Grid.Mesh && job.Data().Heights);
  const AccumulationRule rule = moves ? WithAverage(asked) : asked;
  const Communicator& ranks = job.Ranks;
  Workload work;
  work.Sweeps = Sweep::Suits(job.Data());
  work.Work = work.Sweeps ? SweepWorkload : StatisticsWorkload;
  const Compartments teams = job.Split(period.Steps, work);

  // The first step gives the mesh too.
  ColumnPlaces columns;
  job.Cache().Expect(std::nullopt);
  Piece piece =
      ReadPiece(job.Cache(), period.Steps[0],
                SlabsOf(job.Data().Grid.Extent(), ranks.Size())[ranks.Rank()], ranks, columns);
  std::vector<std::string> names = job.Data().ArraysToAverage();
  std::sort(names.begin(), names.end());
  std::vector<ArrayStatistics> arrays;
  ranks.RunCollectively([&] {
    if (moves)
      TakeHeights(job.Data().Grid, piece);
    for (const std::string& name : names) {
      const DataArray& values = *piece.Find(name, job.Data().DescriptorOf(name).OnCells);
      arrays.emplace_back(values, values.Tuples, rule).Add({{values.Data(), period.Weights[0]}});
      piece.Remove(name, arrays.back().Of.OnCells);
    }
  });
  FileAccumulator accumulator(job.Cache(), period.Steps[0], rule, arrays, piece.Extent);
  if (period.Steps.size() > 1)
    AddLaterSteps(job, period, teams, accumulator, progress);
  if (accumulator.Moved)
    WarnOfMovingGrid(job.Data(), job.Cache().GetReport());

  ranks.RunCollectively([&] {
    for (ArrayStatistics& sums : arrays)
      for (const DataArray& result : ArrayStatistics(std::move(sums)).Finish())
        piece.Arrays.push_back(result);
    if (moves)
      PutMeanHeights(asked, piece);
  });
  piece.FieldData.clear();
  if (!period.Date.empty())
    piece.AddTexts("Date", {period.Date});
  piece.AddTexts("Indices", job.Data().Indices);
  return piece;
}

} // namespace

AccumulationRule StatisticsSettings::RuleFor(const Period& period, bool direct) const {
  const bool weighted = AnyOf(period.Weights, [](double weight) { return weight != 1; });
  AccumulationRule rule{{}, weighted, ThreadsPerRank(), direct};
  for (std::size_t i = 0; i < Computed.size(); ++i)
    if (Computed[i])
      rule.Wanted.push_back(static_cast<Statistic>(i));
  for (const double percent : Percentiles)
    if (!(percent >= 0 && percent <= 100))
      throw InputError("Percentiles has ", percent, ". Give numbers from 0 to 100.");
    else if (!IsIn(percent, rule.Percentiles))
      rule.Percentiles.push_back(percent + 0.0);
  rule.Steps = static_cast<Index>(period.Steps.size());
  rule.Trend = Trend;
  for (const std::string& pair : Covariances)
    if (const auto names = PairIn(pair); !IsIn(names, rule.Covariances))
      rule.Covariances.push_back(names);
  if (rule.Wanted.empty() && rule.HasOnlyMoments())
    throw InputError("No statistic is turned on. Turn on ComputeAverage or another.");
  return rule;
}

Provenance ProvenanceOfPeriods(const Provenance& input, const std::vector<Period>& periods,
                               bool climatology) {
  Provenance provenance{{}, input.Source, input.Direct, input.OnSourceClock};
  provenance.Changes = input.Changes;
  provenance.Reductions = input.Reductions;
  provenance.Reductions.push_back({"time", climatology});
  provenance.Reduced = input.Reduced;
  TimeAxis dated{{}, {}, input.Dates};
  for (const Period& period : periods) {
    provenance.Times.push_back(period.Time);
    dated.Times.push_back(period.Stamp);
    dated.TimeBounds.push_back(period.Bounds);
    std::vector<WeightedStep>& pooled = provenance.Pooled.emplace_back();
    for (std::size_t i = 0; i < period.Steps.size(); ++i)
      for (const auto& [step, weight] : input.SourceStepsOf(period.Steps[i]))
        pooled.push_back({step, weight * period.Weights[i]});
    if (input.Origins.empty())
      continue;
    // The weights depend on the times of the steps around the period too.
    std::uint64_t& origin =
        provenance.Origins.emplace_back(StoreKey::Of(ToBytes(period.Weights)).Low);
    for (const Index step : period.Steps)
      origin = 1'000'003 * origin + input.Origins.at(step);
  }
  if (climatology)
    provenance.Climatology = dated;
  else
    static_cast<TimeAxis&>(provenance) = dated;
  return provenance;
}

void WarnOfIncomplete(const std::vector<Period>& periods, Report& report) {
  constexpr std::size_t most = 6;
  std::vector<std::string> names;
  for (const Period& period : periods)
    names.insert(names.end(), period.Incomplete.begin(), period.Incomplete.end());
  if (const std::size_t count = names.size(); count > most) {
    names.resize(most);
    names.push_back(Text("and ", count - most, " more"));
  }
  if (!names.empty())
    report.Warn(Text("The data covers only a part of these periods, so they are incomplete: ",
                     Join(names), ". DropIncomplete leaves them out."));
}

void WarnOfMovingGrid(const DataSet& data, Report& report) {
  report.Warn(data.Name +
              ": the grid moves, as a nest does, so the statistics are by index and not "
              "by place. They are shown where the grid is at the period's first step.");
}

void SaveStatistics(const FileJob& job, const StatisticsSettings& settings) {
  const Provenance input = job.InputSteps();
  const std::vector<Period> periods = FindPeriods(input, settings.Periods);
  WarnOfIncomplete(periods, job.Cache().GetReport());
  if (const auto files = MakeFileGrid(job.Files.Cache());
      (job.Data().Grid.Mesh && (IsPvdName(job.Output.Path) || job.Data().Grid.Sphere)) ||
      !job.Ranks.Agree(!NeedsTiles(*files, settings, job.Ranks.Size())))
    return job.SaveTiles(*MakeStatistics(files, periods, settings));
  job.SaveResults(
      ProvenanceOfPeriods(input, periods, settings.Periods.Climatology),
      [&](Index number, const std::function<void(double)>& progress, const LineOutlet&) {
        AccumulationRule rule;
        job.Ranks.RunCollectively([&] { rule = settings.RuleFor(periods[number], true); });
        return StatisticsOf(job, periods[number], rule, progress);
      });
}

} // namespace sluice
