#include "InSitu/Analyses/Crew.h"

#include "Core/Base/EventLog.h"

#include <utility>

namespace sluice::insitu {

bool Crew::IsOff(std::size_t task) const {
  const auto record = Done.find(task);
  return record != Done.end() && !record->second.Failure.empty() && !Tasks[task].Writes();
}

std::string Crew::Try(std::size_t task, const std::string& when,
                      const std::function<void()>& work) {
  const Task& which = Tasks[task];
  Record& record = Done[task];
  const Span span("analyse");
  std::string lost;
  try {
    Ranks.Together(work);
  } catch (const Error& error) {
    const std::string failure =
        Text(which.Place, ": ", which.Type, " failed ", when, ": ", error.what());
    Tell(Ranks, failure + (which.Writes() ? "" : " It is switched off."));
    record.Failure = record.Failure.empty() ? failure : record.Failure;
    lost = which.Writes() || dynamic_cast<const IoError*>(&error) ? failure : "";
  }
  record.Seconds += span.Seconds();
  return lost;
}

std::string Crew::Run(const Snapshot& data, std::vector<std::size_t> due) {
  // A slow analysis must not keep a checkpoint from storage.
  std::stable_partition(due.begin(), due.end(), [&](std::size_t i) { return Tasks[i].Writes(); });
  Scene scene(Ranks, data);
  if (!due.empty() && !data.Form.Unstructured && !std::exchange(HasSeenBlocks, true) &&
      scene.BlocksOverlap())
    Tell(Ranks, Text("At step ", data.Step,
                     ", blocks of one level have cells in common, of which only one block's count. "
                     "Check their `first`."));
  std::string lost;
  for (const std::size_t task : due)
    if (!IsOff(task)) {
      const std::string failure = Try(task, Text("at step ", data.Step), [&] {
        Tasks[task].Work->Run(scene);
        ++Done[task].Runs;
      });
      lost = lost.empty() ? failure : lost;
    }
  return lost;
}

std::string Crew::Finish() {
  std::string lost;
  for (auto& each : Done) {
    Analysis& work = *Tasks[each.first].Work;
    if (!IsOff(each.first)) {
      const std::string failure = Try(each.first, "at the end", [&] { work.Finish(Ranks); });
      lost = lost.empty() ? failure : lost;
    }
    each.second.CopiedBytes = Ranks.Sum(work.CopiedBytes);
  }
  return lost;
}

} // namespace sluice::insitu
