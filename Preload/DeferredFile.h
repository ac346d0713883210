#pragma once

#include "Preload/Draft.h"
#include "Preload/Ledger.h"
#include "Preload/Merger.h"
#include "Preload/Queue.h"
#include "Preload/WriteOrder.h"

namespace sluice::preload {

/// Bytes of the program's, and where in a file they go.
struct Write {
  const void* Base;
  Runs InMemory;
  Runs InFile;
};

/// A new file whose writes the queue's thread does, in the order in which the ranks made them.
/// "Collective" means over the ranks that made it.
class DeferredFile : public std::enable_shared_from_this<DeferredFile> {
public:
  /// Collective. `ranks` is null for a process alone. The first rank gives the draft. A process
  /// alone has no `order` either.
  DeferredFile(Place place, MPI_Comm ranks, std::unique_ptr<Draft> draft,
               std::unique_ptr<WriteOrder> order, Queue& queue, Ledger& ledger);

  const Place Where;
  bool IsShared() const { return ProgramComm != MPI_COMM_NULL; }
  bool IsClosed() const { return Closed; }
  bool IsPublished() const { return Published; }
  /// It could not be written, though the program has closed it with success.
  bool IsLost() const { return Lost; }
  bool IsGone() const { return Closed && Work.IsDone(Last) && !Lost; }
  /// The path of its bytes for now.
  std::string CurrentPath() const { return Published ? Where.Path : Where.DraftPath(); }

  /// Once the library has made the draft.
  void Begin();

  /// These two give false if the caller must write, which it may then do at once. `write` is null
  /// if it cannot be told in runs.
  bool Defer(const Write* write, Offset bytes);
  /// Collective.
  bool DeferCollectively(const Write* write, Offset bytes);
  /// Collective.
  void Resize(Offset size);
  /// What is deferred ends before this, or is in the file.
  Offset End();
  /// Whether no deferred work touches the bytes from `start` on. Only if it is not shared.
  bool IsClearFrom(Offset start) const { return start >= Highest && Work.IsDone(LastResize); }

  /// Returns when all that any rank has deferred so far is in the file.
  void Drain(const char* reason);
  /// And this rank's is on storage. The result is an errno. Collective if `together`, and then the
  /// same on all.
  int Sync(bool together = false);
  /// Drains, and defers no more on this rank.
  void GoDirect(const char* reason);
  /// Gives it its name while it is open, since the program is about to change that.
  void Publish();

  /// Collective. It gets its name once all ranks' work is done, unless some failed or it is not
  /// `kept`.
  void Close(bool kept);

private:
  /// Copies the write into the queue, and has its thread call `store`.
  void Submit(const Write& write, Offset bytes, const std::function<bool()>& claim,
              std::function<void(const Payload&)> store);
  Queue::Ticket Enqueue(std::function<void()> work);

  // For the queue's thread.
  void FlushOutput();
  void FlushAndBarrier();
  void Finish(bool kept);

  Queue& Work;
  Ledger& Books;
  std::unique_ptr<Draft> OwnDraft;
  /// For the program's thread, and for the queue's.
  MPI_Comm ProgramComm = MPI_COMM_NULL;
  MPI_Comm QueueComm = MPI_COMM_NULL;
  bool Leads = true;
  std::unique_ptr<WriteOrder> Order;

  std::atomic<bool> Closed = false;
  std::atomic<bool> Published = false;
  std::atomic<bool> Lost = false;
  std::atomic<const char*> Direct = nullptr;
  std::atomic<Queue::Ticket> Last = 0;
  Queue::Ticket LastResize = 0;
  /// Of the writes that no WriteOrder know of, since the last resize.
  Offset Highest = 0;

  Merger Output;
  /// The claims whose work is done, but for what the merger holds back.
  Offset Unreleased = 0;
  bool HasReported = false;
};

} // namespace sluice::preload
