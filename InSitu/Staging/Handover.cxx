#include "InSitu/Staging/Handover.h"

#include "Core/Base/EventLog.h"
#include "Core/Parallel/Values.h"
#include "InSitu/Data/Packing.h"

namespace sluice::insitu {

Handover::Handover(const Communicator& job, Communicator simulation, const Roles& roles,
                   const Settings& settings, Report& report)
    : Job(job), Simulation(std::move(simulation)), Wanted(settings), Counts(report) {
  job.RunCollectively([&] { Buffer.emplace(); });
  Mine = std::move(FormGroups(job, roles, settings.Staging.AlwaysSends, Buffer->Address())[0]);
  Neighbours = Simulation.Split(Mine.Members[0]);
  Index onNode = 0;
  for (int rank = 0; rank < job.Size(); ++rank)
    onNode += roles.Nodes[rank] == roles.Nodes[job.Rank()] && !roles.IsStager(rank) ? 1 : 0;
  Limit = settings.Staging.BufferBytes / onNode * Neighbours.Size();
  // The first message makes the connection, for which both ends must be in MPI.
  if (Post greeting(Job); Leads()) {
    greeting.Send(Mine.Stager, NoticeTag, "");
    greeting.Wait();
    MovesAlone = !Mine.InPlace && ProbeProgress(Job, Mine.Stager);
  }
}

void Handover::StartAt(const StepTime& start) {
  if (!Start || start.Step < Start->Step)
    Start = start;
}

void Handover::Poll() {
  Index finished = 0;
  while (const std::optional<Message> message =
             Leads() ? Job.TryReceive(Mine.Stager, ReceiptTag) : std::nullopt) {
    Receipt receipt;
    FromBytes(message->Bytes, receipt);
    Failure = Failure.empty() ? receipt.Failure : Failure;
    for (auto& [task, record] : receipt.Done) {
      record.Skipped = Done[task].Skipped;
      Done[task] = record;
    }
    Transfers.front().Messages.Wait();
    Transfers.pop_front();
    ++finished;
  }
  // The stager is waiting for this one, and it may move only while we are in MPI.
  if (!Transfers.empty() && !MovesAlone)
    Transfers.front().Messages.Wait();
  for (finished = Neighbours.Sum(finished); finished > 0; --finished, --Outstanding)
    Buffer->FreeOldest();
}

std::string Handover::Collect() {
  Poll();
  // Every group gets the same receipts, but not at the same time, so one speaks for all.
  std::string failure = Simulation.Rank() == 0 ? Failure : "";
  Failure.clear();
  return Simulation.Agree(failure.empty()) ? "" : Simulation.Broadcast(failure);
}

bool Handover::HasRoomFor(Index bytes) const {
  const Slot slot = Buffer->SlotFor(bytes);
  std::vector<Index> sums{Buffer->Size(), std::max(Buffer->Size(), slot.Offset + slot.Bytes)};
  Neighbours.SumEach(sums);
  // A step that is larger than the whole buffer goes alone.
  return Simulation.Agree(sums[1] <= std::max(sums[0], Limit) || Outstanding == 0);
}

Snapshot Handover::NeededBy(const Snapshot& data, const std::vector<std::size_t>& due) const {
  std::vector<std::string> names;
  for (const std::size_t task : due) {
    const std::vector<std::string>& fields = Wanted.Tasks[task].Work->Fields;
    if (fields.empty())
      return data;
    names.insert(names.end(), fields.begin(), fields.end());
  }
  return data.Select(names);
}

void Handover::Give(const Snapshot& data, std::vector<std::size_t> due) {
  const Span span("hand over");
  Poll();
  Snapshot needed = NeededBy(data, due);
  if (Wanted.Staging.SkipsWhenFull && !HasRoomFor(Packing(needed).Bytes())) {
    const auto skipped = std::stable_partition(
        due.begin(), due.end(), [&](std::size_t task) { return Wanted.Tasks[task].Writes(); });
    Counts.Add("skipped_steps", skipped != due.end() ? 1 : 0);
    std::for_each(skipped, due.end(), [&](std::size_t task) { ++Done[task].Skipped; });
    due.erase(skipped, due.end());
    if (due.empty())
      return;
    needed = NeededBy(data, due);
  }
  const Packing packing(needed);
  const Stopwatch waited;
  if (!HasRoomFor(packing.Bytes())) {
    SleepUntil([&] {
      Poll();
      return HasRoomFor(packing.Bytes());
    });
    Counts.Add("waiting_seconds", waited.Seconds());
  }

  const Slot slot = Buffer->SlotFor(packing.Bytes());
  Simulation.RunCollectively([&] { packing.WriteTo(Buffer->Reserve(slot)); });
  Notice notice{{}, due, {}};
  for (const std::string& theirs : Neighbours.Gather(ToBytes(slot)))
    FromBytes(theirs, notice.Slots.emplace_back());
  Mapping all;
  Simulation.RunCollectively([&] {
    if (Leads() && !Mine.InPlace)
      all = Mapping(Mine.Buffers, notice.Slots);
  });
  Buffer->Take(slot);
  notice.Start = std::exchange(Start, std::nullopt);
  ++Outstanding;
  if (Leads()) {
    Transfer& transfer = Transfers.emplace_back(Transfer{std::move(all), Post(Job)});
    transfer.Messages.Send(Mine.Stager, NoticeTag, ToBytes(notice));
    transfer.Messages.Send(Mine.Stager, transfer.Memory.Data(), transfer.Memory.Size());
    Counts.Add("sent_bytes", static_cast<double>(transfer.Memory.Size()));
    Counts.Add("transfers", Mine.InPlace ? 0 : 1);
  }
  Poll();
  Counts.Add("staged_bytes", static_cast<double>(slot.Bytes));
  Counts.Set("buffer_bytes", static_cast<double>(Buffer->Size()));
  if (!HasWarned && (HasWarned = !Simulation.Agree(Neighbours.Sum(slot.Bytes) <= Limit)))
    Tell(Simulation, Text("Step ", data.Step,
                          " is larger than buffer_mib, so it is staged alone, "
                          "in more memory than that."));
}

std::string Handover::Finish() {
  if (Leads())
    Transfers.emplace_back(Transfer{{}, Post(Job)})
        .Messages.Send(Mine.Stager, NoticeTag, ToBytes(Notice{{}, {}, Start}));
  Buffer->Take({});
  ++Outstanding;
  SleepUntil([&] {
    Poll();
    return Simulation.Agree(Outstanding == 0);
  });
  return Collect();
}

} // namespace sluice::insitu
