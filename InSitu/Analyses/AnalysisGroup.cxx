#include "InSitu/Analyses/AnalysisGroup.h"

#include "Core/Base/EventLog.h"
#include "Core/Parallel/Values.h"

#include <list>
#include <utility>

namespace sluice::insitu {

bool AnalysisGroup::IsOff(std::size_t task) const {
  const auto record = Done.find(task);
  return record != Done.end() && !record->second.Failure.empty() && !Tasks[task].Writes();
}

std::string AnalysisGroup::Try(std::size_t task, const std::string& when,
                               const std::function<void()>& work) {
  const Task& which = Tasks[task];
  Record& record = Done[task];
  const Span span("analyse");
  std::string lost;
  try {
    Ranks.RunCollectively(work);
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

void AnalysisGroup::StartAt(const StepTime& start) {
  for (const Task& task : Tasks)
    if (std::optional<StepTime>& known = task.Work->Start;
        task.Staged == Staged && (!known || start.Step < known->Step))
      known = start;
}

void AnalysisGroup::Prepare(std::size_t task) {
  Analysis& work = *Tasks[task].Work;
  if (!work.Start)
    return;
  const StepTime start = *work.Start;
  Index shift = Shifts[task];
  Ranks.RunOnFirstRank([&] {
    work.Claim();
    const Index every = Tasks[task].Every;
    if (const History earlier = work.Earlier(); CountsAnew(earlier, start.Step, start.Time))
      shift = CeilDiv(StepAt(earlier, start.Time) - start.Step, every) * every;
  });
  BroadcastValues(Ranks, shift);
  work.Resume(Ranks, start.Step + (Shifts[task] = shift));
  work.Start.reset();
}

std::string AnalysisGroup::Run(const Snapshot& data, std::vector<std::size_t> due) {
  // A slow analysis must not keep a checkpoint from storage.
  std::stable_partition(due.begin(), due.end(), [&](std::size_t i) { return Tasks[i].Writes(); });
  if (!due.empty() && !std::exchange(HasSeenBlocks, true))
    for (const Snapshot* each : data.Channels())
      if (!each->Form.Unstructured && Scene(Ranks, *each).BlocksOverlap())
        Tell(Ranks,
             Text("At step ", data.Step,
                  ", blocks of one level have cells in common, of which only one block's count. "
                  "Check their `first`."));
  // Analyses of one channel share what its scene has learnt of the blocks.
  std::list<Snapshot> shown;
  std::map<std::pair<std::optional<std::string>, Index>, Scene> scenes;
  const auto sceneFor = [&](const std::optional<std::string>& channel, Index shift) -> Scene& {
    if (const auto known = scenes.find({channel, shift}); known != scenes.end())
      return known->second;
    Snapshot& own = shown.emplace_back(channel ? data.OnChannel(*channel) : data);
    own.Step += shift;
    return scenes.try_emplace({channel, shift}, Ranks, own).first->second;
  };
  std::string lost;
  for (const std::size_t task : due)
    if (!IsOff(task)) {
      const std::string failure = Try(task, Text("at step ", data.Step), [&] {
        Prepare(task);
        Analysis& work = *Tasks[task].Work;
        work.Run(sceneFor(work.Channel, Shifts[task]));
        ++Done[task].Runs;
      });
      lost = lost.empty() ? failure : lost;
    }
  return lost;
}

std::string AnalysisGroup::Finish() {
  std::string lost;
  for (std::size_t task = 0; task < Tasks.size(); ++task) {
    Analysis& work = *Tasks[task].Work;
    if (Tasks[task].Staged != Staged)
      continue;
    // One that was never due may have stale steps to drop.
    if ((Done.count(task) > 0 || work.Start) && !IsOff(task)) {
      const std::string failure = Try(task, "at the end", [&] {
        Prepare(task);
        work.Finish(Ranks);
      });
      lost = lost.empty() ? failure : lost;
    }
    if (Done.count(task) > 0)
      Done[task].CopiedBytes = Ranks.Sum(work.CopiedBytes);
    work.Unclaim();
  }
  return lost;
}

} // namespace sluice::insitu
