#pragma once

#include "Core/Base/File.h"
#include "Core/Base/NumberType.h"
#include "Core/Base/Strings.h"
#include "Core/Formats/Pack.h"
#include "Core/Storage/Http.h"

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace sluice {

/// "a/" for "a/b/".
inline std::string GroupAbove(const std::string& group) {
  return group.size() < 2 ? "" : group.substr(0, group.rfind('/', group.size() - 2) + 1);
}

struct Attribute {
  NumberType Type = NumberType::Text;
  std::string Text;
  std::vector<double> Numbers;
  SLUICE_SERIALIZE(Type, Text, Numbers);
};

inline Attribute TextAttribute(std::string text) {
  return {NumberType::Text, std::move(text), {}};
}

struct Attributes {
  std::map<std::string, Attribute> Items;

  const Attribute* Find(const std::string& name) const;
  /// Trimmed; empty if there is no such text.
  std::string TextOf(const std::string& name) const;
  /// The first number, also if it is written as text.
  std::optional<double> NumberOf(const std::string& name) const;
  /// All numbers, or the one that is written as text.
  std::vector<double> NumbersOf(const std::string& name) const;
  void Set(const std::string& name, const std::string& text) { Items[name] = TextAttribute(text); }
  void Set(const std::string& name, const std::vector<double>& numbers) {
    Items[name] = {NumberType::Float64, "", numbers};
  }
  /// Leaves an attribute that has a text already.
  void SetDefault(const std::string& name, const std::string& text);
};

/// The bytes between neighbours along each dimension of a row-major array.
inline std::vector<Index> DenseStrides(const std::vector<Index>& shape, Index valueBytes) {
  std::vector<Index> strides(shape.size(), valueBytes);
  for (std::size_t d = shape.size(); d-- > 1;)
    strides[d - 1] = strides[d] * shape[d];
  return strides;
}

/// The size of an array, as a real number, which cannot overflow.
inline double BytesOf(const std::vector<Index>& shape, NumberType type) {
  auto bytes = static_cast<double>(SizeOf(type));
  for (const Index size : shape)
    bytes *= static_cast<double>(size);
  return bytes;
}

/// Where a chunk's stored bytes are.
struct ChunkPlace {
  /// -1 if only the library can get at them.
  Index Offset = -1;
  /// 0 if the chunk was never written.
  Index Size = 0;
  /// HDF5's mask of the filters that were skipped; in GRIB, the fields before it in its message.
  unsigned Skipped = 0;
  /// 0 if it is in the header's own file; else which of the `Joined` files has it, from 1.
  unsigned File = 0;
  SLUICE_SERIALIZE(Offset, Size, Skipped, File);
};

/// Ends the name of the variable that has a gathered one's values.
constexpr const char* GatheredSuffix = " (gathered)";

/// CF's compression by gathering: several dimensions are stored as one list of their points.
struct Gathering {
  /// The variable that has the values, and the first and the number of the dimensions in its list.
  std::string Stored;
  std::size_t First = 0;
  std::size_t Count = 0;
  /// Each entry's row-major index in those dimensions.
  std::shared_ptr<std::vector<Index>> List;
  SLUICE_SERIALIZE(Stored, First, Count, List);
};

/// Where a variable's bytes are.
struct Storage {
  /// Without chunks: at `Offset`, with `Strides` bytes between neighbours along each dimension.
  Index Offset = 0;
  std::vector<Index> Strides;
  bool BigEndian = false;

  /// What only the format's library can read is read in chunks too, of our choice if it has none.
  std::vector<Index> ChunkShape;
  bool NeedsLibrary = false;
  bool Shuffled = false;
  bool Compressed = false;
  /// If so, and unless it NeedsLibrary: the name of the Codec.
  std::string CodecName;
  /// The bytes are in other files.
  bool Elsewhere = false;
  /// In row-major order; empty if they must be looked up.
  std::vector<ChunkPlace> Chunks;

  /// If this is not empty, the format's ChunkReader reads the chunks, and this tells it how.
  std::string Encoding;

  /// They are large, all listed and not filtered, so any part of one is read as a run of the file.
  bool PlainChunks = false;
  /// In place of all the above, for a variable of a pack.
  std::optional<Packed> InPack;
  /// Likewise, for one that is compressed by gathering.
  std::optional<Gathering> Gathered;
  /// Its path in an HDF5 file or a Zarr store, if that is not its name.
  std::string Dataset;
  /// It is not in the file as it is: a format or a convention has given it its `Values`.
  bool Invented = false;
  /// Whether a chunk must be read whole.
  bool InChunks() const { return !ChunkShape.empty() && !PlainChunks; }

  SLUICE_SERIALIZE(Offset, Strides, BigEndian, ChunkShape, PlainChunks, NeedsLibrary, Shuffled,
                   Compressed, CodecName, Elsewhere, Chunks, InPack, Gathered, Dataset, Invented,
                   Encoding);
};

struct Variable {
  /// With its groups, as in "forecast/u".
  std::string Name;
  std::vector<std::string> Dimensions;
  std::vector<Index> Shape;
  NumberType Type = NumberType::Other;
  Attributes Attrs;
  Storage Stored;
  /// As stored, and only for variables that may be coordinates or their bounds.
  std::vector<double> Values;
  /// Only for text that may hold dates.
  std::vector<std::string> Texts;
  /// NetCDF's default fill value marks what was never written. In other formats it is a number.
  bool HasDefaultFill = true;
  /// In a group that may be one of a run of steps, such as "step_12": its time, and the variable's
  /// name without that group.
  std::optional<double> GroupTime;
  std::string NameInSeries;
  /// On a staggered grid: how many half cells its points lie past the centres, along x and y.
  std::array<int, 2> HalfCells{};
  /// Warnings for those who read it.
  std::vector<std::string> Notes;

  std::string Group() const { return GroupsIn(Name); }
  /// The name without its groups.
  std::string BaseName() const { return WithoutGroups(Name); }
  const std::string& DatasetPath() const { return Stored.Dataset.empty() ? Name : Stored.Dataset; }
  /// The place of a dimension among its own; -1 if it lacks that.
  int PlaceOf(const std::string& dimension) const;
  Index Count() const;
  /// The chunks along each dimension, and in all.
  Index ChunksAlong(std::size_t d) const { return CeilDiv(Shape[d], Stored.ChunkShape[d]); }
  Index ChunkCount() const;
  SLUICE_SERIALIZE(Name, Dimensions, Shape, Type, Attrs.Items, Values, Texts, HasDefaultFill,
                   GroupTime, NameInSeries, HalfCells, Notes, Stored);
};

/// Those values of FileHeader::FormatName that the rest of the code asks for.
constexpr const char* NetCdf4Format = "NetCDF-4";
constexpr const char* Hdf5Format = "HDF5";
constexpr const char* PackFormat = "Sluice pack";

/// In the key of each header in the store. Raise it when a scan's result or these structs change.
constexpr int IndexVersion = 10;

struct FileHeader;

/// One of the files of a collection, or of the grids of a file that has several.
struct Member {
  /// Absolute. Empty if it has its header already.
  std::string Path;
  std::shared_ptr<FileHeader> Header;
  std::optional<double> Time;
  SLUICE_SERIALIZE(Path, Header, Time);
};

/// All that we need to know of a file, in the terms of NetCDF's data model.
struct FileHeader {
  /// Both absolute, or URLs: the file that was named, and the one with the values. They differ for
  /// a .bov.
  std::string Name;
  /// Where a change could go unseen, as on a server that tells no versions, each scan draws
  /// another.
  FileIdentity NameIdentity;
  std::string Path;
  FileIdentity Identity;
  Index PreferredBytes = 0;
  /// As `sluice info` shows it; empty if the format is none of ours.
  std::string FormatName;
  /// Warnings; for an unknown format, why it is none of ours.
  std::vector<std::string> Notes;
  Attributes Attrs;
  std::vector<std::string> UnlimitedDimensions;
  std::vector<Variable> Variables;
  /// Null unless it is a pack.
  std::shared_ptr<PackIndex> Pack;
  /// The other files that hold its values, as behind external links and virtual datasets.
  std::map<std::string, FileIdentity> Linked;
  /// For a URL.
  DownloadCache Downloads;
  /// A file that only lists others, as a .pvd does, has these and no variables.
  std::vector<Member> Members;
  /// For GRIB: what JoinGribFiles needs of it; and after that, the `Linked` files that have some of
  /// its fields.
  std::string Inventory;
  std::vector<std::string> Joined;
  /// Equal for files whose vertical coordinates have the same scalars and lists as terms.
  std::uint64_t LevelsHash = 0;
  /// Its place in the HeaderList that it comes from.
  std::size_t Number = 0;

  const Variable* Find(const std::string& name) const;
  Variable* Find(const std::string& name) {
    return const_cast<Variable*>(std::as_const(*this).Find(name));
  }
  /// A variable that an attribute of `by` names: by its path, or in the nearest group above.
  const Variable* Resolve(const std::string& name, const Variable& by) const;
  /// A server is not asked: each of its replies is checked instead.
  bool IsCurrent() const;
  SLUICE_SERIALIZE(Name, NameIdentity, Path, Identity, PreferredBytes, FormatName, Notes,
                   Attrs.Items, UnlimitedDimensions, Variables, Pack, Linked, Downloads, Members,
                   Inventory, Joined, LevelsHash);
};

using HeaderRef = std::shared_ptr<const FileHeader>;

} // namespace sluice
