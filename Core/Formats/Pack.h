#pragma once

// A pack: an HDF5 file whose values lie block by block, in an order of its own. docs/packs.md
// describes the format.

#include "Core/Model/Blocking.h"

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>

namespace sluice {

constexpr int PackVersion = 1;
constexpr int FaceCount = 6;

/// Of the particles in a block, the shares that leave through each face (-x, +x, -y, +y, -z, +z),
/// in 255ths: going forward, and going backward.
using Exits = std::array<std::array<std::uint8_t, FaceCount>, 2>;

/// The block beyond a face; -1 if there is none. `round`: the axes whose ends meet.
BlockId BlockBeyond(const Blocking& blocks, const Flags3& round, BlockId id, int face);

/// The fewest blocks that hold a box of points, as a box of block indices.
Box BlockPlacesOver(const Blocking& blocks, const Box& points);

/// XXH3 of 64 bits, with the seed 0.
std::uint64_t PackChecksum(const void* data, std::size_t size);
/// The same as 16 hexadecimal digits.
std::string PackChecksumText(const void* data, std::size_t size);

/// Where a variable of a pack has its values.
struct Packed {
  /// Those of an array with one layer only are in serial order, and have no graph.
  Blocking Blocks;
  bool Ordered = true;
  /// The variable's dimensions along x, y and z, time and components; -1 for those it lacks.
  std::array<int, 5> Dimensions{};
  /// Of its array, which may have other variables too; and the first that is its own.
  Index Components = 1;
  Index First = 0;
  Index ValueBytes = 0;
  Index ValuesOffset = 0;
  Index ChecksumsOffset = 0;
  /// Those that its source lacked, rising. They are invalid.
  std::vector<Index> MissingSteps;

  /// The points that each record has room for.
  Box Room() const { return Blocks.PointsOf(0); }
  Index RecordBytes() const { return Room().Count() * Components * ValueBytes; }
  /// From a value's `index`, the entry along x, y, z, time or components (`which` is 0 to 4).
  Index Along(const std::vector<Index>& index, int which) const {
    return Dimensions[which] < 0 ? 0 : index[Dimensions[which]];
  }
  Index3 PointOf(const std::vector<Index>& index) const {
    return {Along(index, 0), Along(index, 1), Along(index, 2)};
  }
  /// The bytes from the start of a block's record to a value that it has.
  Index Within(BlockId block, const std::vector<Index>& index) const;
  SLUICE_SERIALIZE(Blocks, Ordered, Dimensions, Components, First, ValueBytes, ValuesOffset,
                   ChecksumsOffset, MissingSteps);
};

/// Reads bytes of a file at an offset.
using ByteReader = std::function<void(Index offset, void* data, Index size)>;

/// A pack's order and graph. They grow with the grid, so they are read only when first needed.
/// Thread-safe; all throw InputError or IoError that names the file.
class PackIndex {
public:
  struct Tables {
    /// Each block's slot in the file, and each slot's block.
    std::vector<std::uint32_t> Slots;
    std::vector<std::uint32_t> Blocks;
    std::vector<Exits> Graph;
  };

  std::string Path;
  std::string Layout;
  Blocking Blocks;
  Flags3 Round{};
  /// As many bytes as could be read in the time of a short seek, on the storage it was made for.
  double SeekBytes = 0;
  Index SlotsOffset = 0;
  Index GraphOffset = 0;
  std::string Checksum;

  /// With no `read`, it opens the file.
  const Tables& GetTables(const ByteReader& read = {}) const;
  /// The file offset of a block's record at a step.
  Index OffsetOf(const Packed& variable, Index step, BlockId block) const;
  /// Throws unless the record that was read at `offset` is as it was written.
  void Verify(const Packed& variable, const std::string& name, Index offset, const void* record,
              const ByteReader& read) const;
  /// Reads a step's checksums now, which lie near the other tables.
  void Prepare(const Packed& variable, Index step, const ByteReader& read) const;
  SLUICE_SERIALIZE(Path, Layout, Blocks, Round, SeekBytes, SlotsOffset, GraphOffset, Checksum);

private:
  using Checksums = std::shared_ptr<const std::vector<std::uint64_t>>;
  Checksums ChecksumsOf(const Packed& variable, Index step, const ByteReader& read) const;

  mutable std::mutex Lock;
  mutable std::unique_ptr<const Tables> Loaded;
  /// By offset.
  mutable std::map<Index, Checksums> Known;
};

/// The checksum of the slots, followed by that of the graph.
std::string ChecksumOfTables(const std::vector<std::uint32_t>& slots,
                             const std::vector<Exits>& graph);

} // namespace sluice
