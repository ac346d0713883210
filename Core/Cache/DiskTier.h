#pragma once

#include "Core/BlockIO/SourceReader.h"
#include "Core/Cache/CacheSettings.h"
#include "Core/Cache/Pieces.h"
#include "Core/Storage/Store.h"

#include <atomic>

namespace sluice {

/// Decoded values on local disk, between the source and RAM. Thread-safe.
///
/// After Camp et al., "Evaluating the Benefits of an Extended Memory Hierarchy for Parallel
/// Streamline Algorithms". An entry is not a block but what the source gives cheaply: one long run,
/// or whole chunks. Entries do not overlap, so a node reads each source byte once.
class DiskTier {
public:
  /// Its buffers stay within `bufferBytes`, or what one entry needs if that is more.
  DiskTier(CacheSettings settings, const Blocking& blocking, std::size_t bufferBytes,
           SourceReader& source, IoPool& threads, Report& report);

  /// The buffer bytes that one entry of `slice` needs.
  static std::size_t LeastBufferBytes(const Slice& slice);

  /// Whether these should be read through this tier rather than straight from the source.
  bool Serves(const std::vector<Request>& requests);

  /// Whether these are uncompressed, and on this tier's own disk.
  bool AreLocal(const std::vector<Request>& requests) const;
  /// Fills the targets, fetching and keeping what the tier lacks. True if that took the source.
  /// Needs Serves. Throws the source's errors only.
  bool Read(const std::vector<Request>& requests);

  /// Fetches all of `slices` that the tier lacks and can hold, sharing the work with the node's
  /// other ranks. Needs Serves. `progress` is called on this thread, and may throw.
  void StageAll(const std::vector<Slice>& slices, const std::function<void(double)>& progress);

  /// Frees the buffers, and gives a disk that was full another chance.
  void Release();

private:
  struct Task {
    const Slice* Source;
    Box Extent;
    StoreKey Key;
    /// Shared by the steps of the same chunks, so that one process inflates those for all of them.
    StoreKey Claim;
    std::vector<View> Targets;
  };

  Task MakeTask(const Slice& slice, const Box& extent) const;
  bool OpenStore();
  bool IsWorthCaching(const Slice& slice);
  bool TryLoad(const Task& task);
  bool FetchAll(const std::vector<const Task*>& tasks);
  void FetchEntry(const Task& task);
  bool Keep(const Task& task, const View& values, std::byte* piece);

  const CacheSettings Settings;
  const Blocking Blocks;
  SourceReader& Source;
  IoPool& Threads;
  Report& Counts;
  BufferPool EntryBuffers;
  BufferPool PieceBuffers;
  std::atomic<bool> Failed{false};

  std::mutex Lock;
  std::optional<Store> Entries;
  std::map<std::string, bool> SharesDevice;
  /// What the entries kept so far took to fetch, and to keep.
  double FetchSeconds = 0;
  double KeepSeconds = 0;
  Index KeptBytes = 0;
};

} // namespace sluice
