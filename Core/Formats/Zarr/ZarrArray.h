#pragma once

// The metadata of one array, in the same terms for Zarr's versions 2 and 3.

#include "Core/Formats/ChunkReader.h"
#include "Core/Storage/Codec.h"

#include <nlohmann/json.hpp>

namespace sluice::zarr {

using Json = nlohmann::json;

struct DataType {
  /// As in NumPy: b, i, u, f, M, S or U. 0 for what holds no numbers or text of a fixed length.
  char Kind = 0;
  Index Size = 1;
  bool BigEndian = false;
  /// Of dates.
  std::string Unit;

  /// What it is read as.
  NumberType Number() const;
  /// Of text, whose characters become a dimension; else 1.
  Index Length() const { return Kind == 'S' ? Size : Kind == 'U' ? Size / 4 : 1; }
};

/// One of the codecs and filters between an array's values and a chunk's bytes.
struct Stage {
  enum class Kinds { Compress, Checksum, Shuffle, Cast, Delta, Scale };

  Kinds Kind = Kinds::Compress;
  std::string Name;
  const Codec* Compressor = nullptr;
  bool ChecksumIsFirst = false;
  DataType Decoded;
  DataType Encoded;
  double Factor = 1;
  double Offset = 0;
  /// The size of what it decodes to; -1 if that varies.
  Index Bytes = -1;
};

struct Array {
  /// Throws Json::exception or std::invalid_argument if the metadata are malformed.
  explicit Array(const Json& metadata);

  /// The key of the object with that place among the objects, from the array's folder.
  std::string KeyOf(const Indices& object) const;
  Index ChunkValues() const;

  int Version = 2;
  Indices Shape;
  DataType Type;
  /// The shape of a stored object, and of what is decoded at once. They differ if it is a shard.
  Indices Outer;
  Indices Chunk;
  bool IsSharded = false;
  bool IndexIsFirst = false;
  bool IndexHasChecksum = false;
  /// The array's dimension for each of a stored chunk's.
  std::vector<std::size_t> Order;
  /// In the order of encoding.
  std::vector<Stage> Stages;
  std::optional<double> Fill;
  /// Why its chunks cannot be read; empty if they can.
  std::string Problem;

private:
  void AddCodecs(const Json& codecs, bool isInner);
  void AddSharding(const Json& settings);
  void AddStage(const std::string& name, const Json& settings);
  void MeasureStages();

  std::string KeyStart;
  std::string Separator;
};

/// Undoes the stages and the order. False if the bytes are damaged.
bool DecodeChunk(const Array& array, std::string_view bytes, std::byte* to);

std::uint32_t Crc32c(std::string_view bytes);

std::unique_ptr<ChunkReader> OpenChunks(const FileHeader& header);

} // namespace sluice::zarr
