#pragma once

#include "Core/Base/Report.h"
#include "Core/BlockIO/BufferPool.h"
#include "Core/BlockIO/Decode.h"
#include "Core/BlockIO/Hdf5Access.h"
#include "Core/BlockIO/OpenFiles.h"
#include "Core/Parallel/Threads.h"

namespace sluice {

/// One variable at one step, and the places that want its values.
struct ReadRequest {
  std::vector<Slice> Slices;
  std::vector<View> Targets;

  /// Fills with NaN each target that the slices do not cover whole.
  void FillUncovered() const;
};

/// Reads values from source files by byte range, on threads. Thread-safe.
class SourceReader {
public:
  /// Its buffers stay within `bufferBytes`, or what one chunk needs if that is more.
  SourceReader(std::size_t bufferBytes, IoPool& threads, Report& report);

  /// The buffer bytes that reading `slice` needs at least.
  static std::size_t LeastBufferBytes(const Slice& slice);

  /// Fills all targets, reading no byte of a request twice. Points that no slice covers become NaN.
  /// Throws IoError or InputError.
  void Read(const std::vector<ReadRequest>& requests);

  /// Closes the files and frees the buffers, between runs.
  void Release();

private:
  using Consumer = std::function<void(const StoredBox&)>;
  void ReadSegment(const Slice& slice, const Box& box, const Consumer& use);
  void ReadRun(const Slice& slice, const Box& box, const Consumer& use);
  bool ReadChunk(const Slice& slice, const Box& box, const Consumer& use);
  void ReadByLibrary(const Slice& slice, const Box& box, const Consumer& use);
  void Transfer(Index bytes, const std::function<void()>& read);

  const std::size_t BufferBytes;
  IoPool& Threads;
  Report& Counts;
  BufferPool Buffers;
  OpenFiles Files;
  Hdf5Access Library;
};

} // namespace sluice
