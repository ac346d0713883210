#pragma once

#include "Core/Base/Report.h"
#include "Core/BlockIO/BufferPool.h"
#include "Core/BlockIO/ChunkSpool.h"
#include "Core/BlockIO/Decode.h"
#include "Core/BlockIO/Hdf5Access.h"
#include "Core/BlockIO/MemoryTier.h"
#include "Core/BlockIO/OpenFiles.h"
#include "Core/BlockIO/Plan.h"
#include "Core/Parallel/Threads.h"

namespace sluice {

/// The stored numbers of a fetch's segments, and what keeps them in memory.
struct Fetched {
  std::shared_ptr<const void> Owner;
  std::vector<StoredBox> Segments;
};

/// Reads source files by byte range. Thread-safe. Throws IoError or InputError.
class SourceReader {
public:
  /// Its buffers stay within `bufferBytes`, or what one chunk needs if that is more. What it keeps
  /// for later goes into `kept`.
  SourceReader(std::size_t bufferBytes, MemoryTier& kept, IoPool& threads, Report& report);

  Index BufferBytes() const { return static_cast<Index>(Capacity); }
  IoPool& Threads() const { return Pool; }

  /// Fills all targets, on threads. Points that no slice covers become NaN.
  void Read(const std::vector<Request>& requests);

  /// How many steps of each chunk can be kept, if all of one rank's fetches are to keep theirs.
  Index StepsToKeep(const std::vector<Fetch>& fetches) const;

  /// Of a chunk that holds several steps, up to `steps` around this one are kept for later calls.
  /// Waits for buffers, so the results that the caller holds must leave room.
  Fetched Load(const Fetch& fetch, Index steps);

  /// While this is set, Load keeps there the chunks that have more steps than it is asked for.
  std::atomic<ChunkSpool*> Spool{nullptr};

  /// Where Preload finds the bytes; nothing if they are at hand or take the HDF5 library, which
  /// ParaView's own readers may be using while we read ahead.
  std::optional<ChunkPlace> PlanPreload(const Fetch& fetch, Index steps);
  /// Does the work of a later Load, if there is room. Gives a key to Drop from the RAM tier after
  /// it.
  std::optional<MemoryTier::Key> Preload(const Fetch& fetch, const ChunkPlace& place, Index steps,
                                         Report& report);
  MemoryTier& Kept() const { return Memory; }

  /// For a slice of a pack: reads the tables that its blocks will need, while the head is near
  /// them.
  void OpenPack(const Slice& slice);

  /// As ChunkReader has it.
  std::string VersionOf(const Slice& slice, const Box& box);

  /// Between runs. Fresh buffers cost page faults, so keep them if more reads are to come.
  void CloseFiles();
  void FreeBuffers() { Buffers.FreeIdle(); }

private:
  /// The inflated chunk, at `home` or else somewhere in `buffer`.
  const std::byte* ReadChunk(const Fetch& fetch, ChunkPlace place, std::byte* buffer,
                             Report& report, std::byte* home = nullptr);
  Fetched LoadThrough(ChunkSpool& spool, const Fetch& fetch,
                      const std::shared_ptr<const void>& owner, std::byte* buffer);
  ChunkPlace Locate(const Fetch& fetch);
  /// Reads a fetch that is no chunk; of a pack, it checks each record.
  void ReadRun(const Fetch& fetch, std::byte* data, Report& report);
  ByteReader ReaderOf(const FileHeader& file, Report& report);

  const std::size_t Capacity;
  MemoryTier& Memory;
  IoPool& Pool;
  Report& Counts;
  BufferPool Buffers;
  OpenFiles Files;
  Hdf5Access Library;
};

} // namespace sluice
