#include "Core/Parallel/StepScheduler.h"

#include "Core/Base/EventLog.h"
#include "Core/Parallel/DeferredFailure.h"

#include "Core/Parallel/Values.h"

#include <algorithm>

namespace sluice {
namespace {
constexpr int StopTag = 1'001;
} // namespace

std::vector<std::int64_t> CutLots(std::int64_t steps, int compartments,
                                  const std::function<bool(std::int64_t)>& breaks) {
  const std::int64_t longest = (steps + compartments - 1) / compartments;
  std::vector<std::int64_t> starts;
  for (std::int64_t step = 0; step < steps; ++step)
    if (step == 0 || step - starts.back() >= longest || breaks(step))
      starts.push_back(step);
  starts.push_back(steps);
  return starts;
}

StepScheduler::StepScheduler(const Compartments& groups, std::vector<std::int64_t> starts)
    : Groups(groups), Starts(std::move(starts)) {
  const auto nodeOf = [&](int number) { return groups.Nodes[groups.Members[number][0]]; };
  const int node = groups.Leads() ? nodeOf(groups.Number) : -1;
  int before = 0;
  int here = 0;
  int place = 0;
  for (int number = 0; number < groups.Count(); ++number) {
    before += nodeOf(number) < node ? 1 : 0;
    here += nodeOf(number) == node ? 1 : 0;
    place += nodeOf(number) == node && number < groups.Number ? 1 : 0;
  }
  const auto lots = static_cast<std::int64_t>(Starts.size()) - 1;
  const auto lotsOf = [&](int count) {
    return (lots * count + groups.Count() - 1) / groups.Count();
  };
  FirstLot = lotsOf(before);
  EndLot = lotsOf(before + here);
  // The first lots are fixed, or an early compartment would claim its second before a late one
  // had any.
  Take(FirstLot + place);
  Own.NextLot = FirstLot + here;
  if (groups.Count() > 1)
    ShareCounters(groups.All.Split(node >= 0 ? node : groups.All.Size() + groups.All.Rank()));
}

void StepScheduler::ShareCounters(const Communicator& neighbours) {
  if (neighbours.Size() == 1)
    return;
  void* memory = nullptr;
  MPI_Aint size = neighbours.Rank() == 0 ? sizeof(Counters) : 0;
  int unit = 1;
  MPI_Win_allocate_shared(size, unit, MPI_INFO_NULL, neighbours.Handle(), &memory, &Window);
  MPI_Win_shared_query(Window, 0, &size, &unit, &memory);
  Shared = static_cast<Counters*>(memory);
  if (neighbours.Rank() == 0)
    (new (memory) Counters)->NextLot = Own.NextLot.load();
  MPI_Barrier(neighbours.Handle());
}

void StepScheduler::Take(std::int64_t lot) {
  if (lot < EndLot)
    for (std::int64_t step = Starts[lot]; step < Starts[lot + 1]; ++step)
      ClaimedSteps.push_back(step);
}

std::optional<StepScheduler::Assignment> StepScheduler::NextAssignment() {
  if (std::exchange(Begun, true) && !ClaimedSteps.empty()) {
    ClaimedSteps.pop_front();
    ++Shared->Finished;
  }
  int told = 0;
  // A first probe may only make progress.
  for (int probe = 0; probe < 2 && Groups.Count() > 1; ++probe)
    MPI_Iprobe(MPI_ANY_SOURCE, StopTag, Groups.All.Handle(), &told, MPI_STATUS_IGNORE);
  if (told || Stopped || ClaimedSteps.empty())
    return std::nullopt;
  if (ClaimedSteps.size() == 1)
    Take(Shared->NextLot++);
  return Assignment{ClaimedSteps[0],
                    ClaimedSteps.size() > 1 ? std::optional(ClaimedSteps[1]) : std::nullopt};
}

std::optional<StepScheduler::Assignment> StepScheduler::Claim() {
  std::optional<Assignment> assignment = Groups.Leads() ? NextAssignment() : std::nullopt;
  BroadcastValues(Groups.Mine, assignment);
  return assignment;
}

void StepScheduler::Run(const std::function<void(const std::optional<Assignment>&)>& begin,
                        const std::function<void(const Assignment&)>& work, Report& report) {
  DeferredFailure failure;
  std::optional<Assignment> assignment = Claim();
  failure.Guard([&] { begin(assignment); });
  while (assignment && !failure) {
    failure.Guard([&] { Groups.Mine.RunCollectively([&] { work(*assignment); }); });
    if (failure)
      Stop();
    else
      assignment = Claim();
  }
  const Span waiting("wait for compartments", Activity::Idle);
  Close();
  report.Add("idle_seconds", waiting.Seconds());
  Groups.All.RunCollectively([&] { failure.Rethrow(); });
}

double StepScheduler::Progress(double part) const {
  const auto steps = static_cast<double>(Starts[EndLot] - Starts[FirstLot]);
  return steps > 0 ? std::min(1.0, (static_cast<double>(Shared->Finished) + part) / steps) : 1;
}

void StepScheduler::Stop() {
  if (!Groups.Leads() || std::exchange(Stopped, 1) != 0)
    return;
  for (const std::vector<int>& members : Groups.Members)
    if (members[0] != Groups.All.Rank())
      MPI_Isend(nullptr, 0, MPI_BYTE, members[0], StopTag, Groups.All.Handle(),
                &Sent.emplace_back());
}

void StepScheduler::Close() {
  if (Groups.Count() == 1)
    return;
  int stops = 0;
  MPI_Allreduce(&Stopped, &stops, 1, MPI_INT, MPI_SUM, Groups.All.Handle());
  for (int heard = Stopped; Groups.Leads() && heard < stops; ++heard)
    MPI_Recv(nullptr, 0, MPI_BYTE, MPI_ANY_SOURCE, StopTag, Groups.All.Handle(), MPI_STATUS_IGNORE);
  MPI_Waitall(static_cast<int>(Sent.size()), Sent.data(), MPI_STATUSES_IGNORE);
  Own.Finished = Shared->Finished.load();
  Shared = &Own;
  if (Window != MPI_WIN_NULL)
    MPI_Win_free(&Window);
}

} // namespace sluice
