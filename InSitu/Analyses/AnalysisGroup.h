#pragma once

#include "InSitu/Settings/Settings.h"

#include <map>

namespace sluice::insitu {

/// One task's counts and first error, for the summary.
struct Record {
  Index Runs = 0;
  Index Skipped = 0;
  Index CopiedBytes = 0;
  double Seconds = 0;
  /// The first; a task that does not write is off from then on.
  std::string Failure;
  SLUICE_SERIALIZE(Runs, Skipped, CopiedBytes, Seconds, Failure);
};

/// By the task's place in the settings.
using Records = std::map<std::size_t, Record>;

/// Runs tasks on a group of ranks, and keeps one that fails from harming the others. All calls are
/// collective.
class AnalysisGroup {
public:
  /// It runs those of `tasks` that are `staged`, or else the others.
  AnalysisGroup(Communicator ranks, const std::vector<Task>& tasks, bool staged)
      : Ranks(std::move(ranks)), Tasks(tasks), Staged(staged) {}

  /// The simulation starts at this step, or goes back to it.
  void StartAt(const StepTime& start);

  // These two give a message if output was lost, and else an empty text. They never throw.
  std::string Run(const Snapshot& data, std::vector<std::size_t> due);
  std::string Finish();

  const Records& GetRecords() const { return Done; }
  bool IsOff(std::size_t task) const;

private:
  std::string Try(std::size_t task, const std::string& when, const std::function<void()>& work);
  /// Claims a task's output, and tells it of a start that it does not know of yet.
  void Prepare(std::size_t task);

  const Communicator Ranks;
  const std::vector<Task>& Tasks;
  const bool Staged;
  Records Done;
  /// By task: what is added to the steps of a simulation that counts anew in each run.
  std::map<std::size_t, Index> Shifts;
  bool HasSeenBlocks = false;
};

} // namespace sluice::insitu
