#pragma once

#include "InSitu/Watch/Background.h"
#include "InSitu/Watch/RecordLog.h"

#include <set>

namespace sluice::insitu {

/// Under `sluice run`, the analyses of one communicator that writes files: numbers the records as
/// steps, joins variables that are needed together, and runs the tasks. All calls are collective.
class Team {
public:
  /// `start` gives its own copy of the settings, once there is something to analyse. `capacity` is
  /// what this rank may keep in copies.
  Team(Communicator ranks, std::function<Settings(const Communicator&)> start, Index capacity)
      : Ranks(std::move(ranks)), Capacity(capacity), Start(std::move(start)) {}

  const Communicator Ranks;
  const Index Capacity;

  /// The step of a record of a variable, which the settings know as `field`. Steps count on from
  /// one file, or group, to the next, and from the results of earlier runs.
  Index StepOf(const std::string& path, const std::string& variable, const std::string& field,
               Index record, std::optional<double> time);
  /// A file of this name is made anew.
  void Forget(const std::string& path) { Firsts.erase(path); }

  /// Runs the tasks that have all their variables with the one field of `data`. Throws the same
  /// Error on all ranks.
  void Take(const Snapshot& data);
  /// Counts a step of a variable as skipped.
  void Skip(const std::string& field, Index step);
  /// Says so once.
  void Warn(const std::string& message);

  /// Has Finish tell that output was lost. Not collective.
  void Fail() { Lost = true; }

  /// False if output was lost.
  bool Finish();
  Records GetRecords() const;

private:
  /// A variable that waits for the others of some tasks.
  struct Held {
    Buffer Copy;
    std::set<std::size_t> Tasks;
  };

  const Settings& GetSettings();
  std::vector<std::size_t> TasksOf(const std::string& field);
  /// On the first rank: the steps that earlier runs gave `field`, or a field that goes with it.
  History EarlierOf(const std::string& field);
  std::vector<std::size_t> DueFor(const std::string& field, Index step);
  void Run(const Snapshot& data, const std::vector<std::size_t>& due);
  /// The fields of a task from the variables of one step, all on the parts of `last`.
  Snapshot Assemble(const Task& task, const Snapshot& last, Scratch& scratch);
  void Hold(const Snapshot& data, std::set<std::size_t> tasks);
  void DropOldest();

  const std::function<Settings(const Communicator&)> Start;
  std::optional<Settings> Wanted;
  std::optional<AnalysisGroup> Inline;
  std::optional<Background> Staged;
  bool Lost = false;

  /// By file and variable, the step of its first record; and by field, the next that is free.
  std::map<std::string, std::map<std::string, Index>> Firsts;
  std::map<std::string, Index> Next;
  std::set<std::size_t> Started;
  /// On the first rank: what each task's output had before this run, and the log for fields with no
  /// time.
  std::map<std::size_t, History> Earlier;
  std::optional<RecordLog> Untimed;
  std::map<std::pair<Index, std::string>, Held> Waiting;
  std::map<std::size_t, std::set<Index>> Skipped;
  std::set<std::string> Told;
};

} // namespace sluice::insitu
