#include "Plugin/Support/RunSummary.h"

#include "Core/Base/Error.h"

#include <nlohmann/json.hpp>

#include <cmath>
#include <set>

namespace sluice {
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

} // namespace

nlohmann::json DescribeActivities(const std::vector<RunRecord>& ranks) {
  using Json = nlohmann::json;
  Json rows = Json::array();
  std::map<std::vector<int>, std::set<std::int64_t>> stepsByRanks;
  for (const RunRecord& rank : ranks) {
    const Activities& run = rank.When;
    Json turns = Json::array();
    for (const TakenSteps& turn : run.Turns) {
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

} // namespace sluice
