#include "Core/Planning/RunSummary.h"

#include "Core/Base/Bytes.h"
#include "Core/Base/Error.h"
#include "Core/Parallel/Compartments.h"

#include <cereal/types/map.hpp>
#include <nlohmann/json.hpp>

#include <cmath>
#include <set>

namespace sluice {

template <typename Archive>
void serialize(Archive& archive, TakenSteps& turn) {
  archive(turn.Ranks, turn.Steps, turn.Begin, turn.End);
}

template <typename Archive>
void serialize(Archive& archive, RunRecord& record) {
  Activities& when = record.When;
  archive(record.Did, record.Saved, when.Seconds, when.SlotSeconds, when.Read, when.Compute,
          when.OnlyRead, when.Idle, when.Assignments);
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

nlohmann::json DescribeActivities(const std::vector<RunRecord>& ranks) {
  using Json = nlohmann::json;
  Json rows = Json::array();
  std::map<std::vector<int>, std::set<std::int64_t>> stepsByRanks;
  for (const RunRecord& rank : ranks) {
    const Activities& run = rank.When;
    Json turns = Json::array();
    for (const TakenSteps& turn : run.Assignments) {
      if (!turn.Ranks.empty())
        stepsByRanks[turn.Ranks].insert(turn.Steps.begin(), turn.Steps.end());
      turns.push_back({{"begin", turn.Begin}, {"end", turn.End}, {"steps", InRuns(turn.Steps)}});
    }
    rows.push_back({{"seconds", run.Seconds},
                    {"slot_seconds", run.SlotSeconds},
                    {"read", Percentages(run, run.Read)},
                    {"compute", Percentages(run, run.Compute)},
                    {"turns", turns}});
  }
  Json compartments = Json::array();
  for (const auto& [members, steps] : stepsByRanks)
    compartments.push_back({{"ranks", InRuns(members)}, {"steps", InRuns(steps)}});
  return {{"timeline", rows}, {"compartments", compartments}};
}

RunFacts FactsOf(const std::vector<RunRecord>& ranks, const std::vector<int>& nodes,
                 const RunSetting& setting) {
  RunFacts run{setting,
               {},
               static_cast<int>(ranks.size()),
               static_cast<int>(std::set(nodes.begin(), nodes.end()).size())};
  double seconds = 1e-9;
  for (const RunRecord& rank : ranks) {
    AddRank(rank.Did, run.Totals);
    seconds += rank.When.Seconds;
    run.ReadShare += rank.When.OnlyRead;
    run.IdleShare += rank.When.Idle;
  }
  run.ReadShare /= seconds;
  run.IdleShare /= seconds;
  return run;
}

} // namespace

std::string SummarizeRun(const Communicator& ranks, const RunRecord& mine,
                         const RunSetting& setting) {
  const std::vector<int> nodes = NodesOf(ranks);
  std::vector<RunRecord> records;
  for (const std::string& bytes : ranks.Gather(ToBytes(mine)))
    FromBytes(bytes, records.emplace_back());
  if (records.empty())
    return "{}";
  const RunFacts facts = FactsOf(records, nodes, setting);
  nlohmann::json run = DescribeActivities(records);
  run.update({{"figures", facts.Totals},
              {"saved", mine.Saved},
              {"advice", Advise(facts)},
              {"endings", Join(ExplainEndings(facts), "\n")}});
  return run.dump();
}

} // namespace sluice
