#pragma once

#include "Core/Base/File.h"
#include "Core/Catalog/NumberType.h"
#include "Core/Grid/Box.h"

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace sluice {

struct Attribute {
  NumberType Type = NumberType::Text;
  std::string Text;
  std::vector<double> Numbers;
};

struct Attributes {
  std::map<std::string, Attribute> Items;

  const Attribute* Find(const std::string& name) const;
  /// Trimmed; empty if there is no such text.
  std::string TextOf(const std::string& name) const;
  /// The first number, also if it is written as text.
  std::optional<double> NumberOf(const std::string& name) const;
};

/// Where a variable's bytes are.
struct Storage {
  enum class Kind {
    /// At `Offset`, with `Strides` bytes between neighbours along each dimension.
    Strided,
    /// In chunks that we can decode.
    Chunked,
    /// Only the format's library can read it.
    Library
  };

  Kind How = Kind::Strided;
  bool BigEndian = false;
  Index Offset = 0;
  std::vector<Index> Strides;
  /// Empty if the variable is not in chunks.
  std::vector<Index> ChunkShape;
  bool Shuffled = false;
  bool Compressed = false;
  /// The bytes are in other files, whose changes we would not notice.
  bool Elsewhere = false;
};

struct Variable {
  /// With its groups, as in "forecast/u".
  std::string Name;
  std::vector<std::string> Dimensions;
  std::vector<Index> Shape;
  NumberType Type = NumberType::Other;
  Attributes Attrs;
  Storage Stored;
  /// As stored, and only for variables that may be coordinates.
  std::vector<double> Values;

  /// The name without its groups.
  std::string BaseName() const { return Name.substr(Name.rfind('/') + 1); }
  Index Count() const;
};

enum class Format { Classic, NetCDF4 };

/// All that we need to know of a file, in the terms of NetCDF's data model.
struct FileHeader {
  /// Absolute.
  std::string Path;
  FileIdentity Identity;
  Format Kind = Format::Classic;
  Attributes Attrs;
  std::vector<std::string> UnlimitedDimensions;
  std::vector<Variable> Variables;

  const Variable* Find(const std::string& name) const;
};

} // namespace sluice
