// Finds a chunk's bytes: an object of the store, or a range of a shard.

#include "Core/Base/Buffer.h"
#include "Core/Base/Bytes.h"
#include "Core/Formats/Zarr/ZarrArray.h"
#include "Core/Storage/ObjectStore.h"

#include <cmath>
#include <mutex>

namespace sluice::zarr {
namespace {

class Chunks : public ChunkReader {
public:
  explicit Chunks(const FileHeader& header)
      : ChunkReader(header),
        Objects(OpenObjectStore(header.Path, header.Downloads, header.Identity)) {}

  Index Read(const Variable& variable, const Indices& origin, std::byte* to) override {
    const Array& array = ArrayOf(variable);
    Indices object;
    Index inner = 0;
    for (std::size_t d = 0; d < array.Shape.size(); ++d) {
      object.push_back(origin[d] / array.Outer[d]);
      inner =
          inner * (array.Outer[d] / array.Chunk[d]) + origin[d] % array.Outer[d] / array.Chunk[d];
    }
    const std::string key = variable.Stored.Dataset + array.KeyOf(object);
    // Filters may widen the numbers, and no codec adds much.
    const Index most = 9 * array.ChunkValues() * array.Type.Size + Index{MiB};
    const std::optional<Download> stored =
        array.IsSharded ? FromShard(array, key, inner, most) : Objects->Get(key, {}, most, {});
    if (!stored)
      Fill(array, to);
    else if (!DecodeChunk(array, stored->Bytes, to))
      Damaged(key);
    return stored ? static_cast<Index>(stored->Bytes.size()) : 0;
  }

  std::string VersionOf(const Variable& variable, const Indices& first,
                        const Indices& last) override {
    const Array& array = ArrayOf(variable);
    Indices low;
    Indices high;
    for (std::size_t d = 0; d < array.Shape.size(); ++d) {
      low.push_back(first[d] / array.Outer[d]);
      high.push_back(last[d] / array.Outer[d]);
    }
    std::vector<FileIdentity> versions;
    ForEachBetween(low, high, [&](const Indices& object) {
      versions.push_back(Identify(Objects->FileOf(variable.Stored.Dataset + array.KeyOf(object))));
    });
    return ToBytes(versions);
  }

private:
  struct ShardIndex {
    std::mutex Lock;
    bool IsRead = false;
    std::optional<Download> Table;
  };

  [[noreturn]] void Damaged(const std::string& key) const {
    throw InputError(Header.Path, ": the chunk ", key,
                     " is damaged or cut short. Copy or write it again.");
  }

  const Array& ArrayOf(const Variable& variable) {
    const std::lock_guard lock(Lock);
    const std::string& metadata = variable.Stored.Encoding;
    auto found = Arrays.find(metadata);
    if (found == Arrays.end())
      found = Arrays.emplace(metadata, Array(Json::parse(metadata))).first;
    const Array& array = found->second;
    if (!array.Problem.empty())
      throw InputError(Header.Path, ": ", variable.Name, " has ", array.Problem,
                       ", which Sluice does not read. Write it with the default codecs.");
    for (const Stage& stage : array.Stages)
      if (stage.Compressor && !stage.Compressor->Decode)
        throw LeftOut(Header.Path, "the codec " + stage.Name, stage.Compressor->Library);
    return array;
  }

  static void Fill(const Array& array, std::byte* to) {
    VisitType(array.Type.Number(), [&](auto value) {
      using Limits = std::numeric_limits<decltype(value)>;
      const double fill = array.Fill.value_or(Limits::is_integer ? 0 : NAN);
      if (Limits::is_integer && fill >= static_cast<double>(Limits::max()))
        value = Limits::max();
      else if (!Limits::is_integer || fill >= static_cast<double>(Limits::lowest()))
        value = static_cast<decltype(value)>(fill);
      for (Index i = 0; i < array.ChunkValues() * array.Type.Length(); ++i)
        std::memcpy(to + i * sizeof value, &value, sizeof value);
    });
  }

  std::shared_ptr<const ShardIndex> IndexOf(const Array& array, const std::string& key) {
    constexpr Index mostKept = 32 * MiB;
    const auto chunks =
        static_cast<Index>(BytesOf(array.Outer, NumberType::Int8)) / array.ChunkValues();
    if (chunks > mostKept / 16)
      throw InputError(Header.Path, ": the shard ", key, " has ", chunks, " chunks, and ",
                       mostKept / 16, " is the most.");
    const Index size = 16 * chunks + (array.IndexHasChecksum ? 4 : 0);
    std::unique_lock finding(Lock);
    if (Shards.count(key) == 0 && (KeptBytes += size + Index{KiB}) > mostKept) {
      Shards.clear();
      KeptBytes = size;
    }
    std::shared_ptr<ShardIndex> index =
        Shards.try_emplace(key, std::make_shared<ShardIndex>()).first->second;
    finding.unlock();
    const std::lock_guard reading(index->Lock);
    if (index->IsRead)
      return index;
    index->Table = Objects->Get(key, {array.IndexIsFirst ? 0 : -size, size}, size, {});
    if (const std::optional<Download>& table = index->Table;
        table && (static_cast<Index>(table->Bytes.size()) != size ||
                  (array.IndexHasChecksum &&
                   Crc32c(std::string_view(table->Bytes).substr(0, size - 4)) !=
                       LoadNumber(&table->Bytes[size - 4], NumberType::UInt32, false))))
      Damaged(key);
    index->IsRead = true;
    return index;
  }

  std::optional<Download> FromShard(const Array& array, const std::string& key, Index inner,
                                    Index most) {
    const std::shared_ptr<const ShardIndex> index = IndexOf(array, key);
    const std::optional<Download>& table = index->Table;
    if (!table)
      return std::nullopt;
    const double offset = LoadNumber(&table->Bytes[16 * inner], NumberType::UInt64, false);
    const double size = LoadNumber(&table->Bytes[16 * inner + 8], NumberType::UInt64, false);
    if (offset == 0x1p64 && size == 0x1p64)
      return std::nullopt;
    if (size == 0 || size > static_cast<double>(most) || offset > 0x1p53)
      Damaged(key);
    std::optional<Download> chunk = Objects->Get(
        key, {static_cast<Index>(offset), static_cast<Index>(size)}, most, table->Identity);
    RequireUnchanged(Header.Path + "/" + key, table->Identity,
                     chunk ? chunk->Identity : FileIdentity());
    return chunk;
  }

  const std::unique_ptr<ObjectStore> Objects;
  std::mutex Lock;
  std::map<std::string, Array> Arrays;
  std::map<std::string, std::shared_ptr<ShardIndex>> Shards;
  Index KeptBytes = 0;
};

} // namespace

std::unique_ptr<ChunkReader> OpenChunks(const FileHeader& header) {
  return std::make_unique<Chunks>(header);
}

} // namespace sluice::zarr
