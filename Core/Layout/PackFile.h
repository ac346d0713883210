#pragma once

#include "Core/Catalog/DataSet.h"
#include "Core/Layout/Ordering.h"

namespace sluice {

/// Fields that are stored together, interleaved.
struct PackArray {
  std::vector<const Field*> Fields;
  /// They have a value for each step.
  bool Timed = false;

  Precision Type() const { return Fields[0]->Type; }
  /// The array's blocks, given those of the grid. A 2-D field has one layer of them.
  Blocking BlocksOf(Blocking grid) const {
    if (Fields[0]->Flat)
      grid.GridShape[2] = grid.Edge[2] = 1;
    return grid;
  }
  Index RecordBytes(const Blocking& blocks) const {
    return blocks.PointsOf(0).Count() * static_cast<Index>(Fields.size()) * SizeOf(Type());
  }
};

/// The selected arrays of `data`, its heights, longitudes and latitudes: the vector's components
/// together, and each other variable on its own. `moving`: the grid does.
std::vector<PackArray> ArraysToPack(const DataSet& data, bool moving);

/// The order of a pack's blocks in the file, and the flow graph that is stored with it.
struct PackOrder {
  std::string Layout;
  Blocking Blocks;
  Flags3 Round{};
  double SeekBytes = 0;
  /// Per block.
  std::vector<std::uint32_t> Slots;
  std::vector<Exits> Graph;
};

/// Makes the file `draft` with all but the values and their checksums, marked as unfinished, and
/// tells where each array goes. Throws Error that names `name`, also if it would not be read back
/// as `data` is.
std::vector<Packed> CreatePack(const std::string& name, const std::string& draft,
                               const std::shared_ptr<const DataSet>& data,
                               const std::vector<PackArray>& arrays, const PackOrder& order);

/// Marks it as finished. Throws IoError.
void SealPack(const std::string& draft);

} // namespace sluice
