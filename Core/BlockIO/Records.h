#pragma once

#include "Core/Catalog/Slice.h"

namespace sluice {

// Maps boxes of a variable to the records of a pack file. A record is one block at one time step.

/// The part of a box of a slice that one block of the pack holds.
struct RecordPart {
  BlockId Block;
  Box Extent;
};

/// As few as hold `box`, which lies in the slice. They do not overlap.
std::vector<RecordPart> RecordsOver(const Slice& slice, const Box& box);

/// In a record, the bytes between the slice's neighbouring points.
Index3 RecordStrides(const Slice& slice);

/// Whether the slice is the pack's whole grid, so that its blocks are the pack's own.
bool IsWholePack(const Slice& slice);

} // namespace sluice
