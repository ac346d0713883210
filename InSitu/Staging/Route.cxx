#include "InSitu/Staging/Route.h"

#include "Core/Parallel/Values.h"

#include <thread>

namespace sluice::insitu {
namespace {

constexpr Index LargestMessage = 64 * MiB;
/// More than any socket's buffers take.
constexpr Index ProbeBytes = 16 * MiB;

/// `alone`: no rank can read another's buffer.
std::vector<Group> GroupsOf(int me, const Roles& roles, bool alwaysSends, bool alone) {
  std::map<int, Group> groups;
  for (int rank = 0; rank < static_cast<int>(roles.Nodes.size()); ++rank) {
    const int stager = roles.Stagers[rank];
    const int place = alone ? rank : roles.Nodes[rank];
    if (stager == rank || stager != roles.Stagers[me] ||
        (me != stager && place != (alone ? me : roles.Nodes[me])))
      continue;
    const bool inPlace = !alone && !alwaysSends && roles.Nodes[stager] == roles.Nodes[rank];
    groups.try_emplace(place, Group{{}, stager, inPlace}).first->second.Members.push_back(rank);
  }
  std::vector<Group> list;
  for (auto& each : groups)
    list.push_back(std::move(each.second));
  return list;
}

} // namespace

std::vector<Group> FormGroups(const Communicator& job, const Roles& roles, bool alwaysSends,
                              const MemoryAddress& mine) {
  const std::vector<MemoryAddress> addresses = AllGatherValues(job, mine);
  for (const bool alone : {false, true}) {
    std::vector<Group> groups = GroupsOf(job.Rank(), roles, alwaysSends, alone);
    bool reached = true;
    for (Group& group : groups)
      for (const int member : group.Members)
        if (job.Rank() == (group.InPlace ? group.Stager : group.Members[0]))
          reached = group.Buffers.emplace_back(addresses[member].Open()).IsOpen() && reached;
    if (job.Agree(reached))
      return groups;
  }
  throw Error("Staging needs /proc, and cannot read it.");
}

void Post::Send(int rank, Tag tag, std::string bytes) {
  const std::string& kept = Kept.emplace_back(std::move(bytes));
  MPI_Isend(kept.data(), static_cast<int>(kept.size()), MPI_BYTE, rank, tag, Job.Handle(),
            &Requests.emplace_back());
}

void Post::Send(int rank, const std::byte* data, Index bytes) {
  for (Index at = 0; at < bytes; at += LargestMessage)
    MPI_Isend(data + at, static_cast<int>(std::min(LargestMessage, bytes - at)), MPI_BYTE, rank,
              DataTag, Job.Handle(), &Requests.emplace_back());
}

void Post::Receive(int rank, std::byte* data, Index bytes) {
  for (Index at = 0; at < bytes; at += LargestMessage)
    MPI_Irecv(data + at, static_cast<int>(std::min(LargestMessage, bytes - at)), MPI_BYTE, rank,
              DataTag, Job.Handle(), &Requests.emplace_back());
}

void Post::Discard(int rank, Index bytes) {
  for (Index at = 0; at < bytes; at += LargestMessage)
    SleepUntil([&] { return Job.TryReceive(rank, DataTag).has_value(); });
}

bool Post::IsDone() {
  if (!AllOf(Requests, IsComplete))
    return false;
  Requests.clear();
  Kept.clear();
  return true;
}

void Post::Wait() {
  MPI_Waitall(static_cast<int>(Requests.size()), Requests.data(), MPI_STATUSES_IGNORE);
  Requests.clear();
  Kept.clear();
}

bool ProbeProgress(const Communicator& job, int stager) {
  const std::vector<std::byte> probe(ProbeBytes);
  SleepUntil([&] { return job.TryReceive(stager, ReceiptTag).has_value(); });
  Post post(job);
  post.Send(stager, probe.data(), ProbeBytes);
  std::this_thread::sleep_for(std::chrono::milliseconds(30));
  // The first test may only take in the news.
  const bool arrived = post.IsDone() || post.IsDone(); // NOLINT(misc-redundant-expression)
  post.Wait();
  return arrived;
}

void AnswerProbe(const Communicator& job, int sender) {
  std::vector<std::byte> probe(ProbeBytes);
  Post post(job);
  post.Receive(sender, probe.data(), ProbeBytes);
  post.Send(sender, ReceiptTag, "");
  post.Wait();
}

void SleepUntil(const std::function<bool()>& done) {
  using namespace std::chrono_literals;
  for (auto pause = 10us; !done(); pause = std::min<decltype(pause)>(2 * pause, 1ms))
    std::this_thread::sleep_for(pause);
}

} // namespace sluice::insitu
