#include "Preload/DeferredFile.h"

#include "Core/Base/Error.h"
#include "Preload/Real.h"

#include <algorithm>
#include <array>
#include <cstring>

namespace sluice::preload {
namespace {

constexpr const char* OddLayout = "its layout is one that we cannot follow";
constexpr Offset LongPayload = Offset{4} << 20;
/// No write starts before 0.
constexpr Run WholeFile{-1, INT64_MAX};

Run Around(const Runs& runs) {
  Offset first = runs.empty() ? 0 : INT64_MAX;
  Offset end = 0;
  for (const Run& run : runs) {
    first = std::min(first, run.Start);
    end = std::max(end, run.End());
  }
  return {first, end - first};
}

} // namespace

DeferredFile::DeferredFile(Place place, MPI_Comm ranks, std::unique_ptr<Draft> draft,
                           std::unique_ptr<WriteOrder> order, Queue& queue, Ledger& ledger)
    : Where(std::move(place)), Work(queue), Books(ledger), OwnDraft(std::move(draft)),
      Leads(OwnDraft != nullptr), Order(std::move(order)) {
  if (ranks == MPI_COMM_NULL)
    return;
  MPI_Comm_dup(ranks, &ProgramComm);
  MPI_Comm_dup(ranks, &QueueComm);
}

Queue::Ticket DeferredFile::Enqueue(std::function<void()> work) {
  return Last = Work.Submit([self = shared_from_this(), work = std::move(work)] { work(); });
}

void DeferredFile::Begin() {
  // Not later, when the program may have renamed its folder.
  Output.Open(Where.DraftPath(), IsShared());
}

void DeferredFile::FlushOutput() {
  Output.Flush();
  if (Output.Failure() != 0 && !std::exchange(HasReported, true))
    Books.Fail(Text(Where.Path, ": a deferred write failed: ",
                    std::generic_category().message(Output.Failure()),
                    ". The file is lost, any older one stays, and the job will fail."));
  if (Order)
    Order->Release(std::exchange(Unreleased, 0));
}

void DeferredFile::FlushAndBarrier() {
  FlushOutput();
  if (MPI_Request all = MPI_REQUEST_NULL; IsShared()) {
    MPI_Ibarrier(QueueComm, &all);
    SleepOn(all);
  }
}

void DeferredFile::Submit(const Write& write, Offset bytes, const std::function<bool()>& claim,
                          std::function<void(const Payload&)> store) {
  std::unique_lock turn(Work.Mutex);
  const auto list = static_cast<Offset>(write.InFile.size() * sizeof(Run));
  const Queue::Room room = Work.Reserve(list + bytes);
  Payload payload{write.InFile.data(), write.InFile.size()};
  std::vector<std::byte> gathered;
  if (room.Data) {
    std::copy(write.InFile.begin(), write.InFile.end(), reinterpret_cast<Run*>(room.Data));
    Gather(write.Base, write.InMemory, room.Data + list);
    payload = {reinterpret_cast<Run*>(room.Data), payload.Count, room.Data + list};
  } else if (write.InMemory.size() == 1) {
    payload.Data = static_cast<const std::byte*>(write.Base) + write.InMemory[0].Start;
  } else {
    gathered.resize(bytes);
    Gather(write.Base, write.InMemory, gathered.data());
    payload.Data = gathered.data();
  }
  const Queue::Ticket ticket = Last = Work.Submit(
      [this, self = shared_from_this(), waits = claim(), isLong = bytes >= LongPayload, payload,
       store = std::move(store)] {
        if (isLong)
          Work.Linger();
        if (waits) {
          FlushOutput();
          Order->Await();
        }
        store(payload);
        if (!Work.NextIs(this))
          FlushOutput();
      },
      room, this);
  turn.unlock();
  const auto amount = static_cast<double>(bytes);
  if (!room.Data) {
    Books.Add(Text(Ledger::Direct, "the write is larger than the queue"), amount);
    return Work.WaitFor(ticket);
  }
  Books.Add("deferred_bytes", amount);
  Books.Add("deferred_writes", bytes > 0 ? 1 : 0);
  Books.Add("spilled_bytes", room.OnDisk ? amount : 0);
  if (room.Waited)
    Books.Add(Text(Ledger::Waits, "it was full"));
}

bool DeferredFile::Defer(const Write* write, Offset bytes) {
  if (const char* reason = Direct ? Direct.load() : write ? nullptr : OddLayout) {
    Drain(reason);
    Books.Add(Text(Ledger::Direct, reason), static_cast<double>(bytes));
    return false;
  }
  if (bytes == 0)
    return true;
  const Run around = Around(write->InFile);
  Highest = std::max(Highest, around.End());
  Submit(
      *write, bytes, [&] { return Order && Order->Claim(around); },
      [this](const Payload& payload) {
        Output.Write(payload);
        ++Unreleased;
      });
  return true;
}

bool DeferredFile::DeferCollectively(const Write* write, Offset bytes) {
  if (!IsShared())
    return Defer(write, bytes);
  // With shorter runs than this, a rank's own writes would be mostly seeks.
  constexpr Offset longEnough = 256 << 10;
  const char* reason = Direct ? Direct.load() : write ? nullptr : OddLayout;
  const Runs none;
  const Runs& runs = reason ? none : write->InFile;
  const auto isOutOfOrder = [](Run a, Run b) { return b.Start < a.End(); };
  std::array<Offset, 4> most{
      reason != nullptr, Around(runs).End(),
      runs.size() > 1 && bytes < longEnough * static_cast<Offset>(runs.size()),
      std::adjacent_find(runs.begin(), runs.end(), isOutOfOrder) != runs.end()};
  // It also puts this call after all earlier ones of all ranks, which keeps the queues from waiting
  // for each other in a circle.
  MPI_Allreduce(MPI_IN_PLACE, most.data(), most.size(), MPI_INT64_T, MPI_MAX, ProgramComm);
  const auto [refused, end, isShort, isUnsorted] = most;
  if (refused != 0) {
    reason = reason ? reason : "another rank could not defer its part";
    Drain(reason);
    Books.Add(Text(Ledger::Direct, reason), static_cast<double>(bytes));
    return false;
  }
  Highest = std::max(Highest, end);
  Submit(
      *write, bytes, [] { return false; },
      [this, together = isShort != 0 && isUnsorted == 0](const Payload& payload) {
        FlushAndBarrier();
        if (together)
          Output.WriteCollectively(QueueComm, payload);
        else
          Output.Write(payload);
        FlushAndBarrier();
      });
  return true;
}

void DeferredFile::Resize(Offset size) {
  if (IsShared())
    MPI_Barrier(ProgramComm);
  Highest = 0;
  LastResize = Enqueue([this, size] {
    FlushAndBarrier();
    if (Leads)
      Output.Resize(size);
    FlushAndBarrier();
  });
  if (Direct)
    Drain(Direct);
}

Offset DeferredFile::End() {
  if (!Work.IsDone(LastResize))
    Drain("the program asked for a file's size");
  return std::max(Highest, Order ? Order->End() : 0);
}

void DeferredFile::Drain(const char* reason) {
  std::unique_lock turn(Work.Mutex);
  bool waits = !Work.IsDone(Last);
  if (IsShared() && !Closed) {
    const bool others = Order->Claim(WholeFile);
    waits = waits || others;
    Enqueue([this, others] {
      if (others)
        Order->Await();
      ++Unreleased;
      FlushOutput();
    });
  }
  turn.unlock();
  if (waits)
    Books.Add(Text(Ledger::Waits, reason));
  Work.WaitFor(Last);
}

int DeferredFile::Sync(bool together) {
  Drain("the program synced a file");
  int failure = 0;
  Work.WaitFor(Enqueue([&] {
    Output.Sync();
    FlushOutput();
    failure = Output.Failure();
  }));
  if (together && IsShared())
    MPI_Allreduce(MPI_IN_PLACE, &failure, 1, MPI_INT, MPI_MAX, ProgramComm);
  return failure;
}

void DeferredFile::GoDirect(const char* reason) {
  Direct = reason;
  Drain(reason);
}

void DeferredFile::Publish() {
  Drain("the program renamed or removed a file that was open");
  if (!Published.exchange(true))
    std::ignore =
        OwnDraft ? OwnDraft->Commit() : rename(Where.DraftPath().c_str(), Where.Path.c_str());
}

void DeferredFile::Close(bool kept) {
  if (OwnDraft)
    OwnDraft->Close();
  // No rank may return and look for the file while others would still take it for open.
  if (int published = Published; IsShared()) {
    MPI_Allreduce(MPI_IN_PLACE, &published, 1, MPI_INT, MPI_MAX, ProgramComm);
    Published = published != 0;
  }
  const std::lock_guard turn(Work.Mutex);
  Enqueue([this, kept] { Finish(kept); });
  Closed = true;
}

void DeferredFile::Finish(bool kept) {
  const auto anywhere = [&](int failure) {
    if (MPI_Request all = MPI_REQUEST_NULL; IsShared()) {
      MPI_Iallreduce(MPI_IN_PLACE, &failure, 1, MPI_INT, MPI_MAX, QueueComm, &all);
      SleepOn(all);
    }
    return failure;
  };
  Output.Close();
  HasReported = HasReported || !kept;
  FlushOutput();
  int failure = anywhere(Output.Failure());
  if (OwnDraft && (failure != 0 || !kept)) {
    OwnDraft->Discard();
  } else if (OwnDraft && !Published && (failure = OwnDraft->Commit()) != 0) {
    Books.Fail(Text(Where.DraftPath(), ": the file is whole, and cannot be given its name: ",
                    std::generic_category().message(failure), ". The job will fail."));
  }
  OwnDraft.reset();
  Lost = anywhere(failure) != 0 && kept;
  if (Lost)
    Books.Fail("");
  if (Leads && kept)
    Books.Add(failure == 0 ? "deferred_files" : "failed_files");
  if (IsShared()) {
    Order.reset();
    MPI_Comm_free(&QueueComm);
    MPI_Comm front = ProgramComm;
    MPI_Comm_free(&front);
  }
}

} // namespace sluice::preload
