#pragma once

#include "Preload/DeferredFile.h"

#include <array>
#include <climits>

namespace sluice::preload {

using FileRef = std::shared_ptr<DeferredFile>;

/// What a call is about to do with a path.
enum class Use { Look, Open, Remove };

/// This process's deferred files. To the program, each is under its own name and whole.
class Files {
public:
  Files(Offset ramBytes, Offset diskBytes, const std::string& folder, Ledger& ledger)
      : Work(ramBytes, diskBytes, folder), Books(ledger) {}

  /// Collective over `ranks`, which is null for a process alone. Null if the file is not deferred.
  FileRef Create(const char* path, MPI_Comm ranks, bool exclusive);

  /// Waits for what the call must see. Gives the path to use in place of this one, or nothing.
  std::string Resolve(int base, const char* path, Use use);
  /// The one that is open under a path, if any.
  FileRef FindOpen(const char* path);
  /// Before a folder is listed, or with no path, before any may be.
  void AwaitClosed(const char* folder, const char* reason);
  /// Gives an open draft its own name in a folder's list. False if the entry is to be left out.
  static bool Disguise(int folder, char* name);
  /// Before another program may look at any file.
  void DrainAll(const char* reason);
  /// As Queue has it.
  void Prefault() { Work.Prefault(); }
  /// The result is an errno.
  int SyncUnshared();
  /// At the end: waits for the queue. Those that are open are closed if `closes` says so, and else
  /// stay drafts.
  void Finish(const std::function<bool(const DeferredFile&)>& closes);
  /// Needs no lock, for a child that shares our memory.
  void AwaitQueue() const;

  /// Descriptors whose writes are deferred. False if there is no room for one more.
  bool Track(int descriptor, FileRef file);
  FileRef Tracked(int descriptor, bool forget = false);

private:
  std::vector<FileRef> Current();

  Queue Work;
  Ledger& Books;
  std::mutex Lock;
  std::vector<FileRef> All;
  /// Each is one more than a descriptor, or 0. Any write looks here, also in a signal handler.
  std::array<std::atomic<int>, 64> Descriptors{};
  std::array<FileRef, 64> Behind;
};

/// Marks the scope of a call such as H5Fcreate, so that the hooks beneath it recognize the new
/// file.
class Creation {
public:
  /// Collective, like Files::Create.
  Creation(const char* path, MPI_Comm ranks, bool exclusive);
  Creation(const Creation&) = delete;
  ~Creation();

  /// The file that this thread is making, if it is deferred.
  static Creation* Current();
  /// Whether it is making any.
  static bool IsUnderWay();

  FileRef File;
  /// Whether a descriptor that the library opens is followed, and not only its MPI-IO. That is safe
  /// only for a library of which all calls on a descriptor are known.
  bool FollowsDescriptor = false;
  /// The library has it open in a way that we see.
  bool Adopted = false;
  bool Succeeded = false;
};

/// Counts a file that is opened for writing, and so is not deferred. `ranks` may be null.
void NoteReopening(MPI_Comm ranks);

/// Collective, for a file that the library has closed. While it is being made, its Creation
/// decides.
void CloseUnlessBeingMade(const FileRef& file);

} // namespace sluice::preload
