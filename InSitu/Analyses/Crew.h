#pragma once

#include "InSitu/Settings/Settings.h"

#include <map>

namespace sluice::insitu {

/// What became of one task.
struct Record {
  Index Runs = 0;
  Index Skipped = 0;
  Index CopiedBytes = 0;
  double Seconds = 0;
  /// The first; a task that does not write is off from then on.
  std::string Failure;

  template <typename Archive>
  void serialize(Archive& archive) {
    archive(Runs, Skipped, CopiedBytes, Seconds, Failure);
  }
};

/// By the task's place in the settings.
using Records = std::map<std::size_t, Record>;

/// Runs tasks on a group of ranks, and keeps one that fails from harming the others. All calls are
/// collective.
class Crew {
public:
  Crew(Communicator ranks, const std::vector<Task>& tasks)
      : Ranks(std::move(ranks)), Tasks(tasks) {}

  // These two give a message if output was lost, and else an empty text. They never throw.
  std::string Run(const Snapshot& data, std::vector<std::size_t> due);
  std::string Finish();

  const Records& GetRecords() const { return Done; }
  bool IsOff(std::size_t task) const;

private:
  std::string Try(std::size_t task, const std::string& when, const std::function<void()>& work);

  const Communicator Ranks;
  const std::vector<Task>& Tasks;
  Records Done;
  bool HasSeenBlocks = false;
};

} // namespace sluice::insitu
