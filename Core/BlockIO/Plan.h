#pragma once

// Plans two-phase I/O: which rank (the aggregator) reads or writes which bytes, and in which round.
// These are pure functions, so each rank works out the same plan. After Kendall et al., "Towards a
// General I/O Layer for Parallel Visualization Applications".

#include "Core/Catalog/Slice.h"

namespace sluice {

/// One variable at one step: where the files store it, and the memory that this rank wants it in.
struct Request {
  std::vector<Slice> Slices;
  std::vector<View> Targets;

  /// Fills with NaN each target that the slices do not cover whole.
  void FillUncovered() const;
};

/// The box that one rank wants of a request. `Request` and `Target` are indices.
struct Want {
  std::size_t Request;
  std::size_t Target;
  Box Extent;
  int Rank;
  SLUICE_SERIALIZE(Request, Target, Extent, Rank);
};

std::vector<Want> WantsOf(const std::vector<Request>& requests, int rank);

/// A box of a slice that lies in one run of the file, or in one chunk.
struct Segment {
  const Slice* Source;
  Box Extent;
  /// Those that overlap it, in rising order.
  std::vector<std::size_t> Wants;
  /// Its bytes in the file; for a chunk, its number and its inflated size.
  Index Offset;
  Index Bytes;
  /// In a pack, the block whose record those are.
  BlockId Block = 0;
};

/// One request to storage: segments that are close together in a file, or in one chunk.
struct Fetch {
  std::vector<Segment> Segments;
  Index Offset;
  Index Bytes;
  /// The rank that makes it, and in which round.
  int Aggregator = 0;
  Index Round = 0;

  const Slice& First() const { return *Segments[0].Source; }
  bool IsChunk() const { return First().Source->Stored.InChunks(); }
  /// The time steps that its bytes hold.
  Index Steps() const;
  /// The memory that it takes.
  Index BufferBytes() const;
};

/// The fetches that serve all wants, in the order of the files. No chunk is in two of them, and a
/// run is about `runBytes` long at most. The result points into `requests`.
std::vector<Fetch> PlanFetches(const std::vector<Request>& requests, const std::vector<Want>& wants,
                               Index runBytes);

/// The boxes that all ranks want, and the buffer and stripe sizes to plan with.
struct Demand {
  std::vector<Want> Wants;
  int Ranks = 1;
  /// Of the rank that has least.
  Index BufferBytes = 0;
  /// 0 means what the file system says, and at least 1 MiB.
  Index StripeBytes = 0;
};

/// Plans the fetches, and deals them out. Each aggregator gets one stretch of the files, so that
/// different files are read at the same time and each in order. No two start runs in one stripe,
/// and fewer ranks read if there are fewer stripes than ranks. An aggregator's round takes half of
/// the buffers at most, unless it is a single fetch.
std::vector<Fetch> PlanCollective(const std::vector<Request>& requests, const Demand& demand);

/// The longest run that suits buffers of `bufferBytes`.
Index LongestRun(Index bufferBytes);

} // namespace sluice
