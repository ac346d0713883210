#include "InSitu/Staging/Stager.h"

#include "Core/Parallel/DeferredFailure.h"
#include "Core/Parallel/Values.h"
#include "InSitu/Data/Packing.h"

namespace sluice::insitu {
namespace {

/// What a group sends as messages: nothing if the stager reads its buffers in place.
Index BytesSentBy(const Group& group, const Notice& notice) {
  Index bytes = 0;
  for (const Slot& slot : notice.Slots)
    bytes += slot.Bytes;
  return group.InPlace ? 0 : bytes;
}

/// All ranks have the same channels.
void Merge(Snapshot theirs, Snapshot& all) {
  std::move(theirs.Parts.begin(), theirs.Parts.end(), std::back_inserter(all.Parts));
  std::tie(all.Step, all.Time, all.Form, all.Channel, all.Parameters) =
      std::tie(theirs.Step, theirs.Time, theirs.Form, theirs.Channel, theirs.Parameters);
  all.Others.resize(theirs.Others.size());
  for (std::size_t i = 0; i < all.Others.size(); ++i)
    Merge(std::move(theirs.Others[i]), all.Others[i]);
}

} // namespace

Stager::Stager(const Communicator& job, Communicator stagers, const Roles& roles, bool alwaysSends)
    : Job(job), Stagers(std::move(stagers)) {
  // Here the others make their buffers.
  job.RunCollectively([] {});
  Groups = FormGroups(job, roles, alwaysSends, {});
  for (const Group& group : Groups) {
    SleepUntil([&] { return Job.TryReceive(group.Members[0], NoticeTag).has_value(); });
    if (!group.InPlace)
      AnswerProbe(Job, group.Members[0]);
  }
}

std::vector<Notice> Stager::NextNotices() {
  std::vector<Notice> notices;
  for (const Group& group : Groups)
    SleepUntil([&] {
      const std::optional<Message> message = Job.TryReceive(group.Members[0], NoticeTag);
      if (message)
        FromBytes(message->Bytes, notices.emplace_back());
      return message.has_value();
    });
  // One with no group must sleep too.
  if (MPI_Request all = MPI_REQUEST_NULL; Stagers.Size() > 1) {
    MPI_Ibarrier(Stagers.Handle(), &all);
    SleepUntil([&] { return IsComplete(all); });
  }
  return notices;
}

Snapshot Stager::Receive(const std::vector<Notice>& notices) {
  Index coming = 0;
  for (std::size_t i = 0; i < Groups.size(); ++i)
    coming += BytesSentBy(Groups[i], notices[i]);
  DeferredFailure failure;
  failure.Guard([&] {
    if (static_cast<Index>(Inbox.Size()) < coming) {
      Inbox = Buffer();
      Inbox = Buffer(coming);
    }
  });
  // The senders cannot take their messages back, so those must be received even with no room.
  std::vector<std::byte*> starts(Groups.size());
  std::byte* next = Inbox.Data();
  Post messages(Job);
  for (std::size_t i = 0; i < Groups.size(); ++i) {
    const Index bytes = BytesSentBy(Groups[i], notices[i]);
    if (failure)
      messages.Discard(Groups[i].Members[0], bytes);
    else
      messages.Receive(Groups[i].Members[0], starts[i] = std::exchange(next, next + bytes), bytes);
  }
  messages.Wait();

  Snapshot data;
  Stagers.RunCollectively([&] {
    failure.Rethrow();
    for (std::size_t i = 0; i < Groups.size(); ++i) {
      std::byte* at = Groups[i].InPlace
                          ? Mapped.emplace_back(Groups[i].Buffers, notices[i].Slots).Data()
                          : starts[i];
      for (const Slot& slot : notices[i].Slots) {
        Merge(Unpack(std::exchange(at, at + slot.Bytes)), data);
      }
    }
  });
  // A stager with no group has seen nothing of the step.
  std::size_t others = data.Others.size();
  BroadcastValues(Stagers, data.Step, data.Time, data.Form, data.Channel, data.Parameters, others);
  data.Others.resize(others);
  for (Snapshot& other : data.Others)
    BroadcastValues(Stagers, other.Step, other.Time, other.Form, other.Channel);
  return data;
}

std::string Stager::Serve(AnalysisGroup& analysts) {
  std::string firstLoss;
  Post receipts(Job);
  for (bool last = false; !last;) {
    const std::vector<Notice> notices = NextNotices();
    Notice first = notices.empty() ? Notice() : notices[0];
    BroadcastValues(Stagers, first);
    if (first.Start)
      analysts.StartAt(*first.Start);
    Receipt receipt;
    if ((last = first.Slots.empty())) {
      receipt.Failure = analysts.Finish();
      receipt.Done = analysts.GetRecords();
    } else {
      try {
        receipt.Failure = analysts.Run(Receive(notices), first.Due);
      } catch (const Error& error) {
        receipt.Failure = Text("A stager could not take a step: ", error.what());
        Tell(Stagers, receipt.Failure);
      }
    }
    Mapped.clear();
    firstLoss = firstLoss.empty() ? receipt.Failure : firstLoss;
    // This lets go of those that have arrived.
    receipts.IsDone();
    for (const Group& group : Groups)
      receipts.Send(group.Members[0], ReceiptTag, ToBytes(receipt));
  }
  receipts.Wait();
  return firstLoss;
}

} // namespace sluice::insitu
