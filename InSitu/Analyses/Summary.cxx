#include "InSitu/Analyses/Summary.h"

#include "Core/Base/DraftFile.h"
#include "Core/Base/EventLog.h"
#include "Core/Base/Strings.h"
#include "Core/Parallel/Values.h"

#include <nlohmann/json.hpp>

namespace sluice::insitu {
namespace {

constexpr int SummaryVersion = 1;

nlohmann::json SummaryOf(const Settings& settings, const std::vector<Figures>& ranks,
                         const Records& records) {
  // Times pass on all ranks at once, and all see the same steps.
  Figures totals;
  for (const Figures& figures : ranks)
    for (const auto& [name, value] : figures)
      totals[name] = EndsWith(name, "seconds") || EndsWith(name, "steps")
                         ? std::max(totals[name], value)
                         : totals[name] + value;
  nlohmann::json summary{{"version", SummaryVersion}, {"analyses", nlohmann::json::array()}};
  for (const auto& [name, value] : totals)
    summary[nlohmann::json::json_pointer("/" + name)] =
        EndsWith(name, "seconds") ? nlohmann::json(value) : nlohmann::json(std::llround(value));
  for (std::size_t i = 0; i < settings.Tasks.size(); ++i) {
    const Task& task = settings.Tasks[i];
    const Record record = records.count(i) > 0 ? records.at(i) : Record();
    summary["analyses"].push_back(
        {{"type", task.Type},
         {"where", task.Staged ? "staged" : "inline"},
         {"runs", record.Runs},
         {"skipped", record.Skipped},
         {"seconds", record.Seconds},
         {"copied_bytes", record.CopiedBytes},
         {"error", record.Failure.empty() ? nlohmann::json() : nlohmann::json(record.Failure)}});
  }
  return summary;
}

} // namespace

void Summarize(const Communicator& ranks, const Settings& settings, const Figures& figures,
               const Records& records) {
  for (const auto& [task, record] : records)
    if (record.Skipped > 0)
      Tell(ranks, Text(settings.Tasks[task].Place, ": ", settings.Tasks[task].Type, " skipped ",
                       record.Skipped, " steps, for which the buffer was full."));
  // The summary's format lists every rank.
  std::vector<Figures> all;
  if (!settings.Summary.empty())
    for (const std::string& theirs : ranks.Gather(ToBytes(figures)))
      FromBytes(theirs, all.emplace_back());
  const std::string log = EventLogPath();
  const std::vector<std::string> events =
      ranks.Gather(log.empty() ? "" : SerializeEvents(ranks.Rank()));
  ranks.RunOnFirstRank([&] {
    if (!settings.Summary.empty())
      WriteWhole(settings.Summary,
                 SummaryOf(settings, all, records)
                         .dump(2, ' ', false, nlohmann::json::error_handler_t::replace) +
                     "\n");
    if (!log.empty())
      WriteEventLog(log, events);
  });
}

} // namespace sluice::insitu
