#pragma once

// The preload library. It works on two levels.
//
// Deferring is done beneath PnetCDF and HDF5, at the MPI-IO and POSIX calls by which they write a
// file that they are making. The libraries then do all their own work, so the bytes are theirs
// whatever the program calls, and all that could see a file passes a few functions.
//
// Analyses are fed above them, from the calls that name a variable and a part of it.

#include "InSitu/Watch/Watcher.h"
#include "Preload/Files.h"
#include "Preload/Real.h"

namespace sluice::preload {

/// The state of this library in one process: the deferred files, the analyses and the counts.
/// It is never destroyed: files are closed by exit handlers, and waited for after those.
class Process {
public:
  static Process& Get();

  /// Null if writes are not deferred, or this thread is Inside.
  static Files* FilesToHook();
  /// Calls `work` with those files, if there are any, under an Inside.
  template <typename Work>
  static void WithFiles(Work work) {
    if (Files* files = FilesToHook()) {
      const Inside inside;
      work(*files);
    }
  }
  /// Null if there is no analysis, or this thread is Inside. Loads them at the first call.
  static Watcher* WatcherToFeed();
  /// Collective: Watcher::Open, or null if there is no watcher to feed.
  static std::shared_ptr<WatchedFile> Watch(const char* path, MPI_Comm ranks, bool isNew);

  /// After MPI has started.
  void JoinMpi();
  /// At exit, unless MPI is still running and so may yet end them together.
  void EndAnalyses();
  /// Waits for all, and gives the status to end with.
  int End(int status);

  Ledger Books;

private:
  Process();
  void LeaveMpi();
  void Report(bool everywhere);

  std::optional<Files> Deferred;
  std::once_flag Loading;
  Watcher* Analyses = nullptr;
};

} // namespace sluice::preload
