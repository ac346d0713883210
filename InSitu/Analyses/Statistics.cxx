// Statistics through time, which go on across restarts.
//
// Sums cannot give a step back. So a restart takes the checkpoint of the step before its first, or
// else a later one, whose steps it then has to repeat with the same values.

#include "Core/Analysis/Periods.h"
#include "Core/Parallel/DeferredFailure.h"
#include "Core/Parallel/Values.h"
#include "InSitu/Analyses/Analysis.h"
#include "InSitu/Analyses/PeriodSums.h"
#include "InSitu/Analyses/StepWeights.h"
#include "InSitu/Output/Checkpoints.h"
#include "InSitu/Output/StepWriter.h"

#include <numeric>

namespace sluice::insitu {
namespace {

constexpr const char* NeedsDates =
    "needs dates. Give time_units at the top of the file, as \"days since 2000-01-01\".";

struct CountedStep {
  Index Step = 0;
  double Time = 0;
  bool StartsPeriod = false;
  /// Tells whether a restart repeats its values.
  double Digest = 0;
  SLUICE_SERIALIZE(Step, Time, StartsPeriod, Digest);
};

/// What a checkpoint has beside the sums.
struct StatisticsNotes {
  std::string Settings;
  /// Of all periods.
  std::vector<CountedStep> Counted;
  /// The run ended here, and was not killed.
  bool Ended = false;
  SLUICE_SERIALIZE(Settings, Counted, Ended);
};

/// Collective: a sum that changes with the size, sign or place of any value, and but for rounding
/// not with the ranks or the blocks.
double DigestOf(Scene& scene, const std::vector<std::size_t>& fields) {
  // By place, which also spares each addition the wait for the one before.
  std::array<double, 8> lanes{};
  std::vector<double> row;
  const auto add = [&](const Array& array, const Box& box) {
    row.resize(box.Size(0));
    for (const View& component : array.Components)
      ForEachRow(box, [&](const Index3& first) {
        component.ReadRow(first, box.Size(0), row.data());
        Index place = first[0] + 3 * first[1] + 5 * first[2];
        for (const double value : row)
          lanes[place++ & 7] += std::isfinite(value) ? 2 * std::abs(value) + value : 0;
      });
  };
  const Snapshot& data = scene.Data;
  for (const std::size_t field : fields) {
    const bool onCells = data.Form.Fields[field].OnCells;
    const Hierarchy* grid = data.Form.Unstructured ? nullptr : &scene.Grid(onCells);
    for (std::size_t i = 0; grid && i < grid->Patches().size(); ++i)
      if (const Patch& patch = grid->Patches()[i]; patch.Rank == scene.Ranks.Rank())
        for (const Box& box : grid->Unshared(i))
          add(data.Parts[patch.Number].Fields[field], box);
    for (const Part& part : data.Parts)
      if (!grid)
        add(part.Fields[field], part.Places(onCells));
  }
  double sum = 0;
  for (std::size_t lane = 0; lane < lanes.size(); ++lane)
    sum += static_cast<double>(lane + 1) * lanes[lane];
  const std::vector<double> sums = AllGatherValues(scene.Ranks, sum);
  return std::accumulate(sums.begin(), sums.end(), 0.0);
}

class Statistics : public Analysis {
public:
  Statistics(Keys& keys, const Units& units)
      : Clock(units.Clock), Saved(keys, Output = TakeStepsOutput(keys)) {
    TakeFields(keys);
    int statistic = 0;
    for (const char* name :
         {"average", "minimum", "maximum", "standard_deviation", "sum", "count"}) {
      const auto which = static_cast<Statistic>(statistic++);
      if (keys.Flag(Text("compute_", name)).value_or(which < Statistic::Sum))
        Sought.Wanted.push_back(which);
    }
    Sought.Trend = keys.Flag("compute_trend").value_or(false);
    for (const std::string& pair : keys.Texts("covariances"))
      if (Contains(pair, ","))
        Sought.Covariances.push_back(PairIn(pair));
      else
        throw keys.Mistake("covariances", "must have pairs of names, as \"u,v\".");
    Months = keys.Integers("months", 0, 1, 12);
    if (!Months.empty() && !Clock.Dates)
      throw keys.Mistake("months", NeedsDates);
    if (Sought.Wanted.empty() && Sought.HasOnlyMoments())
      throw keys.Mistake("compute_average", "is off, and so are all the others. Turn one on.");
    const std::optional<Index> length = keys.Integer("period_steps", 1);
    const auto kind = keys.Choice("period", {"All", "Year", "Season", "Month", "Day", "Steps"});
    Rule.Kind = kind     ? static_cast<PeriodKind>(*kind)
                : length ? PeriodKind::Steps
                         : PeriodKind::All;
    Rule.Length = length.value_or(1);
    if (length.has_value() != (Rule.Kind == PeriodKind::Steps))
      throw keys.Mistake("period", "must be \"Steps\" just when period_steps is given.");
    if (Rule.Kind != PeriodKind::All && Rule.Kind != PeriodKind::Steps && !Clock.Dates)
      throw keys.Mistake("period", NeedsDates);
    Sought.Weighted = keys.Choice("weighting", {"Auto", "Equal"}) != 1 &&
                      (IsIn(Statistic::Average, Sought.Wanted) ||
                       IsIn(Statistic::Deviation, Sought.Wanted) || !Sought.Covariances.empty());
    Steps = &Files.emplace(Output, units, Rule.Kind != PeriodKind::All);
    Notes.Settings = ToBytes(Sought.Wanted, Sought.Weighted, Rule.Kind, Rule.Length);
    if (!Sought.HasOnlyMoments() || !Months.empty())
      Notes.Settings += ToBytes(Sought.Trend, Sought.Covariances, Months);
  }

  History Earlier() const override {
    History history;
    if (const std::vector<Index> steps = Saved.Steps(); !steps.empty())
      for (const CountedStep& counted : Saved.NotesAt<StatisticsNotes>(steps.back()).Counted)
        history[counted.Step] = counted.Time;
    return history;
  }

  void Resume(const Communicator& ranks, Index step) override {
    if (Sums && !Repeating)
      Saved.Save(ranks, State(), ToBytes(Notes));
    Sums.reset();
    Repeating.reset();
    Recall({});
    Files->ReplaceFrom(*(From = step));
  }

  void Run(Scene& scene) override {
    const Communicator& ranks = scene.Ranks;
    const std::vector<std::size_t> fields = FieldsIn(scene.Data.Form);
    const Snapshot data = scene.Data.SelectOrAll(Fields);
    CountedStep step{data.Step, data.Time, false, Saved.AreOn() ? DigestOf(scene, fields) : 0};
    if (From)
      Restore(ranks, data, *std::exchange(From, std::nullopt));
    if (Repeating && step.Step <= Notes.Counted.back().Step)
      return RequireRepeated(ranks, step);
    RequireAllRepeated();

    step.StartsPeriod = !Sums || StartsPeriod(step.Time);
    Weights.Add(step.Time);
    if (Sums && step.StartsPeriod)
      WritePeriod(ranks);
    const std::size_t number = Notes.Counted.size();
    First = step.StartsPeriod ? number : First;
    ranks.RunCollectively([&] {
      if (step.StartsPeriod)
        Sums.emplace(data, Sought);
      else if (!Sums->Fits(data))
        throw InputError("The mesh or its fields have changed, or parts have moved to other ranks. "
                         "Statistics need a mesh that stays through each period.");
      if (const std::size_t known = number - StepWeights::Delay;
          number > StepWeights::Delay && known >= First)
        Release(known);
      if (IsChosen(step.Time) && Sought.Weighted)
        CopiedBytes += Sums->Hold(number, data);
      else if (IsChosen(step.Time))
        Sums->Add(data, step.StartsPeriod ? 0 : ElapsedAt(step.Time));
    });
    Notes.Counted.push_back(step);
    if (Saved.IsDue(step.Step))
      Saved.TrySave(ranks, State(), ToBytes(Notes));
  }

  void Finish(const Communicator& ranks) override {
    RequireAllRepeated();
    if (!Sums)
      return Files->Finish(ranks);
    Notes.Ended = true;
    DeferredFailure failure;
    failure.Guard([&] { Saved.Save(ranks, State(), ToBytes(Notes)); });
    if (!WritePeriod(ranks))
      Files->Finish(ranks);
    failure.Rethrow();
    // Only now, since to stop at once would lose this run's steps too.
    if (!Loss.empty())
      throw IoError(Loss);
  }

private:
  Snapshot State() {
    Snapshot state = Sums->State();
    state.Step = Notes.Counted.back().Step;
    return state;
  }

  bool IsChosen(double time) const {
    const std::optional<Instant> instant =
        Months.empty() ? std::nullopt : Clock.Dates->InstantOf(time);
    return !instant || IsIn(ToDate(*instant, Clock.Dates->GetCalendar()).Month, Months);
  }

  /// Since the period began, in the unit of a trend.
  double ElapsedAt(double time) const {
    return Sought.Trend ? TrendTimeBetween(Clock, Notes.Counted[First].Time, time) : 0;
  }

  void Release(std::size_t number) {
    Sums->Release(number, Weights.Of(number), ElapsedAt(Notes.Counted[number].Time));
  }

  bool AreInOnePeriod(double a, double b) const {
    TimeAxis axis = Clock;
    axis.Times = {std::min(a, b), std::max(a, b)};
    axis.TimeBounds.assign(2, {NAN, NAN});
    return Rule.Kind == PeriodKind::All || a == b || FindPeriods(axis, Rule).size() == 1;
  }

  bool StartsPeriod(double time) const {
    return Rule.Kind == PeriodKind::Steps
               ? static_cast<Index>(Notes.Counted.size() - First) >= Rule.Length
               : !AreInOnePeriod(Notes.Counted[First].Time, time);
  }

  /// False if the period has none of the chosen months.
  bool WritePeriod(const Communicator& ranks) {
    const auto chosen = [&](const CountedStep& step) { return IsChosen(step.Time); };
    const auto first = std::find_if(Notes.Counted.begin() + static_cast<Index>(First),
                                    Notes.Counted.end(), chosen);
    if (first == Notes.Counted.end())
      return false;
    const TimeSpan span{first->Time,
                        std::find_if(Notes.Counted.rbegin(), Notes.Counted.rend(), chosen)->Time};
    std::vector<DataArray> values;
    Snapshot results;
    ranks.RunCollectively([&] {
      for (std::size_t number = First; number < Notes.Counted.size(); ++number)
        Release(number);
      results = Sums->Results(values);
    });
    results.Step = Notes.Counted[First].Step;
    results.Time = (span[0] + span[1]) / 2;
    Scene scene(ranks, results);
    Index ofResults = 0;
    Files->Write(scene, ofResults, span);
    return true;
  }

  template <typename... Parts>
  IoError Refusal(const Parts&... why) const {
    return IoError(Output, ": the statistics cannot go on from the earlier run's, which stay. ",
                   why..., " To begin anew, move the results and ", Saved.Folder, " away.");
  }

  /// Takes these steps as the ones that are counted.
  void Recall(std::vector<CountedStep> counted) {
    Notes.Counted = std::move(counted);
    Weights = {};
    for (std::size_t number = 0; number < Notes.Counted.size(); ++number) {
      Weights.Add(Notes.Counted[number].Time);
      First = Notes.Counted[number].StartsPeriod ? number : First;
    }
  }

  /// With no checkpoint, results that have steps before `data` could only be replaced by worse.
  void RequireNoEarlierPart(const Snapshot& data, Index from) const {
    for (const auto& [step, time] : Files->Earlier())
      if (step >= from                     ? time < data.Time
          : Rule.Kind == PeriodKind::Steps ? data.Step < step + Rule.Length * Saved.Stride
                                           : AreInOnePeriod(time, data.Time))
        throw Refusal("That run left no checkpoint.");
  }

  /// Brings back the state before the step `from`. `data` is the first since then.
  void Restore(const Communicator& ranks, const Snapshot& data, Index from) {
    StatisticsNotes old;
    ranks.RunOnFirstRank([&] {
      if (!Saved.AreOn())
        return;
      const std::vector<Index> steps = Saved.Steps();
      const History history = Earlier();
      if (const auto after = history.lower_bound(from); after != history.begin())
        old = Saved.NotesAt<StatisticsNotes>(
            *std::lower_bound(steps.begin(), steps.end(), std::prev(after)->first));
      else if (steps.empty())
        RequireNoEarlierPart(data, from);
    });
    BroadcastValues(ranks, old);
    if (old.Counted.empty())
      return Saved.DropFrom(ranks, INT64_MIN);
    if (old.Settings != Notes.Settings)
      throw Refusal("That run had other statistics, periods or weighting.");
    const auto repeated =
        FindIf(old.Counted, [&](const CountedStep& each) { return each.Step >= from; });
    const Index last = old.Counted.back().Step;
    if (!old.Ended && data.Step > last + Saved.Stride)
      Tell(ranks,
           Loss = Text(Output, ": the statistics lack the steps between ", last, " and ", data.Step,
                       ", which came after their last checkpoint. Set checkpoint_every to the "
                       "interval of the simulation's own."));
    Recall({old.Counted.begin(), repeated});
    const bool periodIsOver = StartsPeriod(data.Time);
    // The file of that period is written, and its sums are not needed.
    if (periodIsOver && repeated != old.Counted.end() && repeated->StartsPeriod)
      return Saved.DropFrom(ranks, from);
    const std::size_t before = Notes.Counted.size();
    Recall(old.Counted);
    if (!LoadSums(ranks, data) && !(periodIsOver && old.Ended && before == old.Counted.size()))
      throw Refusal("That run had another mesh or other fields.");
    if (Sums)
      Files->ReplaceFrom(Notes.Counted[First].Step);
    if (before < Notes.Counted.size())
      Repeating = before;
    else
      Saved.DropFrom(ranks, last + 1);
  }

  bool LoadSums(const Communicator& ranks, const Snapshot& data) {
    const std::size_t count = Notes.Counted.size();
    ranks.RunCollectively([&] {
      Sums.emplace(data, Sought);
      for (std::size_t number = First; Sought.Weighted && number < count; ++number)
        if ((number == 0 || number + StepWeights::Delay >= count) &&
            IsChosen(Notes.Counted[number].Time))
          Sums->Hold(number, data);
    });
    if (!Saved.Load(ranks, Notes.Counted.back().Step, State()))
      Sums.reset();
    return Sums.has_value();
  }

  IoError NotRepeated(const char* how) const {
    return Refusal("Their checkpoint has the steps up to ", Notes.Counted.back().Step,
                   ", and this run ", how, " step ", Notes.Counted[*Repeating].Step,
                   ". Set checkpoint_every to the interval of the simulation's own checkpoints.");
  }

  void RequireRepeated(const Communicator& ranks, const CountedStep& step) {
    const CountedStep& old = Notes.Counted[*Repeating];
    const auto isNear = [](double a, double b) {
      return a == b || std::abs(a - b) <= 1e-9 * std::abs(a);
    };
    if (step.Step != old.Step || !isNear(step.Time, old.Time) || !isNear(step.Digest, old.Digest))
      throw NotRepeated("differs at");
    if (++*Repeating == Notes.Counted.size()) {
      Repeating.reset();
      Saved.DropFrom(ranks, step.Step + 1);
    }
  }

  void RequireAllRepeated() const {
    if (Repeating)
      throw NotRepeated("lacks");
  }

  const TimeAxis Clock;
  AccumulationRule Sought;
  /// The other steps are counted, and add nothing.
  std::vector<Index> Months;
  PeriodRule Rule;

  std::optional<StepWriter> Files;
  Checkpoints Saved;

  /// The run's first step, until the state before that is brought back.
  std::optional<Index> From;
  /// Says which steps a kill has lost.
  std::string Loss;
  StatisticsNotes Notes;
  StepWeights Weights;
  /// Of the period that is under way: its sums, and its first among the counted steps.
  std::optional<PeriodSums> Sums;
  std::size_t First = 0;
  /// The next of the counted steps that this run has yet to repeat.
  std::optional<std::size_t> Repeating;
};

} // namespace

std::unique_ptr<Analysis> MakeStatistics(Keys& keys, const Units& units) {
  return std::make_unique<Statistics>(keys, units);
}

} // namespace sluice::insitu
