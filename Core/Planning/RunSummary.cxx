#include "Core/Planning/RunSummary.h"

#include "Core/Base/Bytes.h"
#include "Core/Base/Error.h"
#include "Core/Parallel/Values.h"

#include <cereal/types/set.hpp>
#include <nlohmann/json.hpp>

#include <cmath>
#include <set>

namespace sluice {

template <typename Archive>
void serialize(Archive& archive, TakenSteps& turn) {
  archive(turn.Ranks, turn.Steps, turn.Begin, turn.End);
}

template <typename Archive>
void serialize(Archive& archive, Activities& when) {
  archive(when.Seconds, when.SlotSeconds, when.Read, when.Compute, when.OnlyRead, when.Idle,
          when.Assignments);
}

namespace {

/// As "0–2, 7".
template <typename Numbers>
std::string InRuns(const Numbers& ascending) {
  std::vector<std::string> runs;
  for (auto next = ascending.begin(); next != ascending.end();) {
    const auto first = *next;
    auto last = first;
    while (++next != ascending.end() && *next == last + 1)
      ++last;
    runs.push_back(first == last ? Text(first) : Text(first, "–", last));
  }
  return Join(runs);
}

std::vector<int> Percentages(const Activities& run, const Activities::Slots& slots) {
  std::vector<int> shares;
  for (const float busy : slots) {
    const double left = run.Seconds - static_cast<double>(shares.size()) * run.SlotSeconds;
    if (left <= 0)
      break;
    shares.push_back(static_cast<int>(std::lround(100 * busy / std::min(left, run.SlotSeconds))));
  }
  return shares;
}

/// What some ranks did together.
struct RunTotals {
  RunTotals() = default;
  RunTotals(const RunRecord& record, bool isListed)
      : Seconds(record.When.Seconds), OnlyRead(record.When.OnlyRead), Idle(record.When.Idle),
        Timelines(isListed ? 1 : 0, record.When) {
    AddRank(record.Did, Did);
    for (const TakenSteps& turn : record.When.Assignments)
      if (!turn.Ranks.empty())
        StepsByRanks[turn.Ranks].insert(turn.Steps.begin(), turn.Steps.end());
  }

  void Merge(const RunTotals& later) {
    AddRank(later.Did, Did);
    Seconds += later.Seconds;
    OnlyRead += later.OnlyRead;
    Idle += later.Idle;
    Timelines.insert(Timelines.end(), later.Timelines.begin(), later.Timelines.end());
    for (const auto& [members, steps] : later.StepsByRanks)
      StepsByRanks[members].insert(steps.begin(), steps.end());
  }

  Figures Did;
  double Seconds = 0;
  double OnlyRead = 0;
  double Idle = 0;
  std::vector<Activities> Timelines;
  std::map<std::vector<int>, std::set<std::int64_t>> StepsByRanks;
  SLUICE_SERIALIZE(Did, Seconds, OnlyRead, Idle, Timelines, StepsByRanks);
};

nlohmann::json DescribeActivities(const RunTotals& all) {
  using Json = nlohmann::json;
  Json rows = Json::array();
  for (const Activities& run : all.Timelines) {
    Json turns = Json::array();
    for (const TakenSteps& turn : run.Assignments)
      turns.push_back({{"begin", turn.Begin}, {"end", turn.End}, {"steps", InRuns(turn.Steps)}});
    rows.push_back({{"seconds", run.Seconds},
                    {"slot_seconds", run.SlotSeconds},
                    {"read", Percentages(run, run.Read)},
                    {"compute", Percentages(run, run.Compute)},
                    {"turns", turns}});
  }
  Json compartments = Json::array();
  for (const auto& [members, steps] : all.StepsByRanks)
    compartments.push_back({{"ranks", InRuns(members)}, {"steps", InRuns(steps)}});
  return {{"timeline", rows}, {"compartments", compartments}};
}

} // namespace

std::string SummarizeRun(const Communicator& ranks, const RunRecord& mine,
                         const RunSetting& setting) {
  const auto nodes = static_cast<int>(ranks.Sum(ranks.Node().Rank() == 0 ? 1 : 0));
  RunTotals all(mine, ranks.Rank() < RanksListed);
  ReduceValue(ranks, all, std::mem_fn(&RunTotals::Merge));
  if (ranks.Rank() > 0)
    return "{}";
  RunFacts facts{setting, all.Did, ranks.Size(), nodes};
  facts.ReadShare = all.OnlyRead / (all.Seconds + 1e-9);
  facts.IdleShare = all.Idle / (all.Seconds + 1e-9);
  nlohmann::json run = DescribeActivities(all);
  run.update({{"figures", facts.Totals},
              {"saved", mine.Saved},
              {"advice", Advise(facts)},
              {"endings", Join(ExplainEndings(facts), "\n")}});
  return run.dump();
}

} // namespace sluice
