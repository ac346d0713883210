#include "Core/Formats/Pack.h"

#include "Core/Base/Buffer.h"
#include "Core/Base/Error.h"
#include "Core/Base/File.h"

#include <xxhash.h>

#include <iomanip>

namespace sluice {

BlockId BlockBeyond(const Blocking& blocks, const Flags3& round, BlockId id, int face) {
  const int axis = face / 2;
  const Index count = blocks.Counts()[axis];
  Index3 place = blocks.PlaceOf(id);
  place[axis] += face % 2 == 0 ? -1 : 1;
  if (count == 1 || (!round[axis] && (place[axis] < 0 || place[axis] == count)))
    return -1;
  place[axis] = (place[axis] + count) % count;
  return blocks.IdAt(place);
}

std::uint64_t PackChecksum(const void* data, std::size_t size) {
  return XXH3_64bits(data, size);
}

std::string PackChecksumText(const void* data, std::size_t size) {
  return Text(std::hex, std::setfill('0'), std::setw(16), PackChecksum(data, size));
}

std::string ChecksumOfTables(const std::vector<std::uint32_t>& slots,
                             const std::vector<Exits>& graph) {
  return PackChecksumText(slots.data(), slots.size() * sizeof(std::uint32_t)) +
         PackChecksumText(graph.data(), graph.size() * sizeof(Exits));
}

Box BlockPlacesOver(const Blocking& blocks, const Box& points) {
  Box places;
  for (int a = 0; a < 3; ++a) {
    const Index last = blocks.Counts()[a] - 1;
    places.Lo[a] = std::min(last, points.Lo[a] / blocks.Edge[a]);
    places.Hi[a] = std::min(last, std::max(points.Lo[a], points.Hi[a] - 2) / blocks.Edge[a]) + 1;
  }
  return places;
}

Index Packed::Within(BlockId block, const std::vector<Index>& index) const {
  const Index point = Dot(PointOf(index) - Blocks.PointsOf(block).Lo, Room().Strides());
  return (point * Components + First + Along(index, 4)) * ValueBytes;
}

const PackIndex::Tables& PackIndex::GetTables(const ByteReader& read) const {
  const std::lock_guard lock(Lock);
  if (Loaded)
    return *Loaded;
  const File file = read ? File() : File::ForReading(Path);
  const auto get = [&](Index offset, auto& table) {
    table.resize(Blocks.Count());
    const auto bytes = static_cast<Index>(table.size() * sizeof table[0]);
    read ? read(offset, table.data(), bytes) : file.Read(offset, table.data(), bytes);
  };
  auto tables = std::make_unique<Tables>();
  get(SlotsOffset, tables->Slots);
  get(GraphOffset, tables->Graph);
  bool sound = ChecksumOfTables(tables->Slots, tables->Graph) == Checksum;
  tables->Blocks.assign(tables->Slots.size(), UINT32_MAX);
  for (std::uint32_t block = 0; sound && block < tables->Slots.size(); ++block)
    sound = tables->Slots[block] < tables->Blocks.size() &&
            std::exchange(tables->Blocks[tables->Slots[block]], block) == UINT32_MAX;
  if (!sound)
    throw InputError(Path, ": the pack is damaged: its order and graph fail their checksum. Copy "
                           "or pack it again.");
  Loaded = std::move(tables);
  return *Loaded;
}

Index PackIndex::OffsetOf(const Packed& variable, Index step, BlockId block) const {
  const Index slot = variable.Ordered ? GetTables().Slots[block] : block;
  return variable.ValuesOffset + (step * variable.Blocks.Count() + slot) * variable.RecordBytes();
}

PackIndex::Checksums PackIndex::ChecksumsOf(const Packed& variable, Index step,
                                            const ByteReader& read) const {
  constexpr Index size = sizeof(std::uint64_t);
  const Index count = variable.Blocks.Count();
  const Index offset = variable.ChecksumsOffset + step * count * size;
  const std::lock_guard lock(Lock);
  if (const auto found = Known.find(offset); found != Known.end())
    return found->second;
  if (Known.size() > 8 + 4 * MiB / size / count)
    Known.clear();
  std::vector<std::uint64_t> sums(count);
  read(offset, sums.data(), count * size);
  return Known[offset] = std::make_shared<const std::vector<std::uint64_t>>(std::move(sums));
}

void PackIndex::Prepare(const Packed& variable, Index step, const ByteReader& read) const {
  GetTables(read);
  ChecksumsOf(variable, step, read);
}

void PackIndex::Verify(const Packed& variable, const std::string& name, Index offset,
                       const void* record, const ByteReader& read) const {
  const Index number = (offset - variable.ValuesOffset) / variable.RecordBytes();
  const Index step = number / variable.Blocks.Count();
  const Index slot = number % variable.Blocks.Count();
  if (PackChecksum(record, variable.RecordBytes()) != (*ChecksumsOf(variable, step, read))[slot])
    throw InputError(Path, ": the pack is damaged: the block of ", name, " in slot ", slot,
                     " of step ", step, " fails its checksum. Copy or pack it again.");
}

} // namespace sluice
