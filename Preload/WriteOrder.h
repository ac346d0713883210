#pragma once

#include "Preload/Runs.h"

#include <future>
#include <mutex>

namespace sluice::preload {

/// Keeps the order of the independent calls of several ranks on one file. The program may order two
/// by any message, which we do not see, so a thread on the first rank notes each call before it
/// returns. Its deferred work then waits for all earlier work on the same bytes.
class WriteOrder {
public:
  /// Collective.
  explicit WriteOrder(MPI_Comm ranks);
  WriteOrder(const WriteOrder&) = delete;
  /// Only when all claims of all ranks are released.
  ~WriteOrder();

  /// Collective. False if the first rank cannot start its thread; no other call may follow then.
  bool Start();

  /// Tells whether the work must call Await first.
  bool Claim(Run bytes);
  /// Where the last bytes that any rank has claimed, and not released, end.
  Offset End();

  // For the thread that does the work, in the order of the claims.
  void Await();
  void Release(Offset count);

private:
  Offset Ask(Offset what, Run bytes);

  MPI_Comm Comm = MPI_COMM_NULL;
  bool Started = false;
  std::mutex Asking;
  /// On the first rank.
  std::future<void> Stopped;
};

} // namespace sluice::preload
