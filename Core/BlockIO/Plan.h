#pragma once

// Turns the boxes that are wanted of some variables into requests to storage.

#include "Core/Catalog/Slice.h"

#include <unordered_map>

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

/// What a want has of one cell of a slice: of one run of the file, one chunk, or one record.
struct WantedCell {
  Want Wanted;
  /// Among those of the request.
  std::size_t Slice;
  /// The whole cell, and in a pack its block.
  Box Cell;
  BlockId Block;
  SLUICE_SERIALIZE(Wanted, Slice, Cell, Block);
};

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

  const Slice& First() const { return *Segments[0].Source; }
  bool IsChunk() const { return First().Source->Stored.InChunks(); }
  /// The time steps that its bytes hold.
  Index Steps() const;
  /// The memory that it takes.
  Index BufferBytes() const;
};

/// Fetches in the order of the files, and the wants that their segments name. No chunk is in two of
/// them. It points into the requests.
struct FetchPlan {
  std::vector<Want> Wants;
  std::vector<Fetch> Fetches;
};

/// Per request and slice, the box around all that is wanted of it.
using WantedBoxes = std::vector<std::vector<Box>>;
WantedBoxes EncloseWants(const std::vector<Request>& requests, const std::vector<Want>& wants);

/// Cuts wants into cells, and joins cells into fetches. Ranks that give it the same get the same
/// cells, whatever each of them wants.
class CellPlanner {
public:
  /// A run is about `runBytes` long at most. `requests` must outlive it.
  CellPlanner(const std::vector<Request>& requests, WantedBoxes wanted, Index runBytes);

  std::vector<WantedCell> Cut(const std::vector<Want>& wants) const;
  /// One of `parts` shares of all cells, as wanted by `rank`. Not for packs.
  std::vector<WantedCell> ShareOfAll(int part, int parts, int rank) const;
  /// Of the wants of one cell, the segment keeps the order.
  FetchPlan Join(const std::vector<WantedCell>& cells) const;

  /// The whole cell that this is a part of.
  Segment SegmentOf(const WantedCell& cell) const;
  /// The numbers of its file and, if it is a chunk, of its variable.
  std::array<Index, 2> SourceOf(const Slice& slice) const;

private:
  const std::vector<Request>& Requests;
  const WantedBoxes Wanted;
  const Index RunBytes;
  /// By first use, since addresses differ from rank to rank.
  std::unordered_map<const FileHeader*, Index> Files;
};

/// For all targets, on one rank.
FetchPlan PlanFetches(const std::vector<Request>& requests, Index runBytes);

/// The longest run that suits buffers of `bufferBytes`.
Index LongestRun(Index bufferBytes);

} // namespace sluice
