#pragma once

#include "Core/Base/Report.h"
#include "InSitu/Staging/Route.h"

namespace sluice::insitu {

/// Sends steps from the simulation's ranks to the stagers, the ranks that are set aside for
/// analyses. All calls are collective over the simulation.
class Handover {
public:
  /// Collective over `job`, whose stagers make a Stager meanwhile.
  Handover(const Communicator& job, Communicator simulation, const Roles& roles,
           const Settings& settings, Report& report);

  /// As AnalysisGroup::StartAt. The stagers learn of it with the next notice.
  void StartAt(const StepTime& start);

  /// Copies the step's fields that the `due` tasks need, and returns. If the buffer is full, it
  /// waits, or skips the tasks that do not write. Throws the same Error on all ranks.
  void Give(const Snapshot& data, std::vector<std::size_t> due);

  /// Frees what the stagers are done with. Tells why output was lost, if any was since the last
  /// call.
  std::string Collect();

  /// Waits until the stagers are done with all, and ends them. Tells what Collect does.
  std::string Finish();

  const Records& GetRecords() const { return Done; }

private:
  struct Transfer {
    Mapping Memory;
    Post Messages;
  };

  bool Leads() const { return Neighbours.Rank() == 0; }
  void Poll();
  bool HasRoomFor(Index bytes) const;
  Snapshot NeededBy(const Snapshot& data, const std::vector<std::size_t>& due) const;

  const Communicator Job;
  const Communicator Simulation;
  const Settings& Wanted;
  Report& Counts;
  std::optional<SharedBuffer> Buffer;
  Group Mine;
  Communicator Neighbours;
  /// The group's share of its node's.
  Index Limit;

  /// The steps that have no receipt yet; and on the group's first rank, their messages.
  Index Outstanding = 0;
  std::list<Transfer> Transfers;
  std::string Failure;
  Records Done;
  std::optional<StepTime> Start;
  /// Messages to the stager arrive while the simulation computes.
  bool MovesAlone = false;
  bool HasWarned = false;
};

} // namespace sluice::insitu
