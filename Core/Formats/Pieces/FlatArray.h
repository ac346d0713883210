#pragma once

// The lists of numbers that VTK's XML files and XDMF keep their arrays in.

#include "Core/Formats/ChunkReader.h"

#include <mutex>

namespace sluice {

struct FlatArray {
  enum class Forms { Raw, Base64, Text, Hdf5, Given };

  Forms Form = Forms::Given;
  NumberType Type = NumberType::Float64;
  Index Count = 0;
  std::vector<double> Values;

  std::string Path;
  FileIdentity Identity;
  Index Offset = 0;
  /// Of a text.
  Index End = 0;
  bool BigEndian = false;
  /// VTK puts sizes before the values: numbers of so many bytes. With a Codec, they are of blocks.
  Index HeaderBytes = 0;
  std::string CodecName;
  std::string Dataset;

  /// As it is stored; and for a hyperslab of that, its start, step and size along each dimension.
  Indices Shape;
  std::array<Indices, 3> Slab;

  /// Its values lie at `Offset` and on, just as they are, after any header.
  bool IsPlain() const { return Form == Forms::Raw && CodecName.empty() && Slab[0].empty(); }
  SLUICE_SERIALIZE(Form, Type, Count, Values, Path, Identity, Offset, End, BigEndian, HeaderBytes,
                   CodecName, Dataset, Shape, Slab);
};

/// Where the blocks of one of VTK's binary arrays are.
struct BlockTable {
  /// Throws InputError or IoError.
  BlockTable(const File& file, const FlatArray& array);

  /// In the file: where the stream of the blocks starts, and a place that it reaches.
  Index Start = 0;
  Index End = 0;
  /// In that stream, of each block and of its end.
  Indices Offsets;
  /// Inflated: of each block but the last, and of all.
  Index BlockBytes = 0;
  Index Bytes = 0;
};

/// Thread-safe. Throws InputError or IoError.
class FlatReader {
public:
  /// `count` values from `first` on, in this machine's byte order. Gives the bytes that it read.
  Index Read(const FlatArray& array, Index first, Index count, std::byte* to);
  std::vector<double> Numbers(const FlatArray& array, Index first, Index count);
  std::vector<double> Numbers(const FlatArray& array) { return Numbers(array, 0, array.Count); }

private:
  Index ReadStored(const FlatArray& array, Index first, Index count, std::byte* to);
  Index ReadBlocks(const File& file, const FlatArray& array, Index first, Index size,
                   std::byte* to);

  using Key = std::pair<std::string, Index>;
  std::mutex Lock;
  std::map<Key, std::shared_ptr<const BlockTable>> Tables;
  /// The last that was parsed.
  std::pair<Key, std::shared_ptr<const std::vector<double>>> Parsed;
};

/// Stores numbers as `type`, which should hold them.
void StoreNumbers(const double* numbers, Index count, NumberType type, std::byte* to);

} // namespace sluice
