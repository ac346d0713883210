// The header of NetCDF classic, 64-bit offset and CDF-5 files, after the "File Format
// Specifications" of the NetCDF User's Guide. No library will do here: netCDF-C does not tell
// where a variable's bytes are, and PnetCDF needs MPI, which the ParaView GUI does not start.

#include "Core/Base/Buffer.h"
#include "Core/Base/Error.h"
#include "Core/Base/Strings.h"
#include "Core/Formats/Dimensions.h"
#include "Core/Formats/Formats.h"

#include <limits>

namespace sluice {
namespace {

constexpr Index Padded(Index size) {
  return CeilDiv(size, 4) * 4;
}

class HeaderParser {
public:
  HeaderParser(const ByteStore& file, std::string head, FileHeader& header)
      : Source(file), Header(header), Bytes(std::move(head)) {}

  void Parse() {
    Version = static_cast<unsigned char>(Take(4)[3]);
    if (Version != 1 && Version != 2 && Version != 5)
      Damaged("its version is unknown");
    const std::uint64_t records = Unsigned(CountSize());
    for (Index left = ListSize(DimensionsTag); left > 0; --left) {
      const std::string name = Name();
      Dimensions.emplace_back(name, Count());
      if (Dimensions.back().second == 0)
        Header.UnlimitedDimensions.push_back(name);
    }
    Header.Attrs = ParseAttributes();
    for (Index left = ListSize(VariablesTag); left > 0; --left)
      Header.Variables.push_back(ParseVariable());
    PlaceRecords(records);
  }

private:
  enum Tag { DimensionsTag = 10, VariablesTag, AttributesTag };
  static constexpr Index LargestHeader = 256 * MiB;
  static constexpr Index LongestList = 32'768;
  /// As in HDF5.
  static constexpr Index HighestRank = 32;
  /// Above any real file, and low enough that sums of sizes cannot overflow.
  static constexpr Index LargestSize = Index{1} << 56;

  [[noreturn]] void Damaged(const char* cause) const {
    throw InputError(Header.Path, ": the NetCDF header is damaged: ", cause,
                     ". Copy or write the file again.");
  }

  void RequireAtMost(Index count, Index most, const char* what) const {
    if (count > most)
      throw InputError(Header.Path, ": its header gives ", count, ' ', what, ", and ", most,
                       " is the most. If it is not damaged, split it, as with `ncks -v`.");
  }

  std::string_view Take(Index size) {
    if (size > std::min(Header.Identity.Size, LargestHeader) - Position)
      Damaged("it is cut short, or gives an impossible size");
    if (const auto held = static_cast<Index>(Bytes.size()); Position + size > held) {
      Bytes.resize(std::min(Header.Identity.Size, std::max(Position + size, 2 * held)));
      Source.Read(held, Bytes.data() + held, Bytes.size() - held);
    }
    Position += size;
    return std::string_view(Bytes).substr(Position - size, size);
  }

  std::uint64_t Unsigned(int size) {
    std::uint64_t value = 0;
    for (const char byte : Take(size))
      value = value << 8 | static_cast<unsigned char>(byte);
    return value;
  }

  Index Size(int bytes) {
    const std::uint64_t value = Unsigned(bytes);
    if (value > LargestSize)
      Damaged("it gives an impossible size");
    return static_cast<Index>(value);
  }

  Index Product(Index a, Index b) const {
    if (b != 0 && a > LargestSize / b)
      Damaged("a variable is impossibly large");
    return a * b;
  }

  int CountSize() const { return Version == 5 ? 8 : 4; }
  Index Count() { return Size(CountSize()); }

  Index ListSize(Tag expected) {
    const Index tag = Size(4);
    const Index count = Count();
    if (tag != expected && (tag != 0 || count != 0))
      Damaged("a list is out of place");
    RequireAtMost(count, LongestList,
                  expected == DimensionsTag  ? "dimensions"
                  : expected == VariablesTag ? "variables"
                                             : "attributes in a list");
    return count;
  }

  std::string Name() {
    const Index size = Count();
    if (size == 0)
      Damaged("a name is empty");
    return std::string(Take(Padded(size)).substr(0, size));
  }

  NumberType Type() {
    using T = NumberType;
    constexpr std::array types{T::Int8,  T::Text,   T::Int16,  T::Int32, T::Float32, T::Float64,
                               T::UInt8, T::UInt16, T::UInt32, T::Int64, T::UInt64};
    const std::uint64_t code = Unsigned(4);
    if (code < 1 || code > types.size())
      Damaged("a type is unknown");
    return types[code - 1];
  }

  Attributes ParseAttributes() {
    Attributes attributes;
    for (Index left = ListSize(AttributesTag); left > 0; --left) {
      Attribute& attribute = attributes.Items[Name()];
      attribute.Type = Type();
      const Index count = Count();
      const Index size = SizeOf(attribute.Type);
      const std::string_view bytes = Take(Padded(count * size));
      if (attribute.Type == NumberType::Text)
        attribute.Text = bytes.substr(0, count);
      else
        for (Index i = 0; i < count; ++i)
          attribute.Numbers.push_back(LoadNumber(&bytes[i * size], attribute.Type, true));
    }
    return attributes;
  }

  Variable ParseVariable() {
    Variable variable;
    variable.Name = Name();
    const Index rank = Count();
    RequireAtMost(rank, HighestRank, "dimensions for one variable");
    for (Index left = rank; left > 0; --left) {
      const auto id = static_cast<std::size_t>(Count());
      if (id >= Dimensions.size() || (Dimensions[id].second == 0 && !variable.Shape.empty()))
        Damaged("a variable has an impossible dimension");
      variable.Dimensions.push_back(Dimensions[id].first);
      variable.Shape.push_back(Dimensions[id].second);
    }
    variable.Attrs = ParseAttributes();
    variable.Type = Type();
    // The stored size overflows for large variables; the shape tells it too.
    Take(CountSize());
    Storage& stored = variable.Stored;
    stored.Offset = Size(Version == 1 ? 4 : 8);
    stored.BigEndian = true;
    stored.Strides.resize(variable.Shape.size());
    Index stride = SizeOf(variable.Type);
    for (std::size_t d = variable.Shape.size(); d-- > 0;) {
      stored.Strides[d] = stride;
      stride = Product(stride, variable.Shape[d]);
    }
    return variable;
  }

  /// Without fill, PnetCDF ends a file with the last variable that was written. A copy that is cut
  /// short ends anywhere, so hardly ever just there.
  bool EndsWithAVariable(Index record, Index recordSize) const {
    return AnyOf(Header.Variables, [&](const Variable& each) {
      const bool inRecords = !each.Shape.empty() && each.Shape[0] == 0;
      if (inRecords && record < 0)
        return false;
      const Index end =
          each.Stored.Offset + (inRecords ? record * recordSize + each.Stored.Strides[0]
                                          : each.Count() * SizeOf(each.Type));
      return inRecords == (record >= 0) &&
             (end == Header.Identity.Size || Padded(end) == Header.Identity.Size);
    });
  }

  /// Interleaves the record variables, and checks that the file holds all that it promises.
  void PlaceRecords(std::uint64_t promised) {
    const Index fileSize = Header.Identity.Size;
    std::vector<Variable*> inRecords;
    std::vector<Variable*> unwritten;
    Index recordSize = 0;
    Index firstRecordEnd = 0;
    for (Variable& variable : Header.Variables) {
      const Storage& stored = variable.Stored;
      if (!variable.Shape.empty() && variable.Shape[0] == 0) {
        inRecords.push_back(&variable);
        recordSize = Product(recordSize + Padded(stored.Strides[0]), 1);
        firstRecordEnd = std::max(firstRecordEnd, stored.Offset + stored.Strides[0]);
      } else if (const Index end = stored.Offset + variable.Count() * SizeOf(variable.Type);
                 end > fileSize) {
        if (stored.Offset < fileSize || !EndsWithAVariable(-1, 0))
          throw InputError(Header.Path, ": the file is cut short: variable ", variable.Name,
                           " ends at byte ", end, " and the file at ", fileSize,
                           MissingStep(variable), ". Copy or write it again.");
        unwritten.push_back(&variable);
      }
    }
    for (Variable* variable : unwritten) {
      // A scalar, such as a grid mapping, is often there only for its attributes.
      if (!variable->Shape.empty())
        Header.Notes.push_back(Text(Header.Path, ": the file ends before ", variable->Name,
                                    ", which was never written or is cut off. It is left out."));
      variable->Type = NumberType::Other;
    }
    if (inRecords.empty())
      return;
    // A lone record variable is not padded.
    if (inRecords.size() == 1)
      recordSize = inRecords[0]->Stored.Strides[0];
    const Index whole =
        fileSize < firstRecordEnd ? 0 : (fileSize - firstRecordEnd) / recordSize + 1;
    const bool streaming =
        promised == std::numeric_limits<std::uint64_t>::max() >> (64 - 8 * CountSize());
    const bool lacksLast =
        promised == static_cast<std::uint64_t>(whole) + 1 && EndsWithAVariable(whole, recordSize);
    if (!streaming && promised > static_cast<std::uint64_t>(whole) && !lacksLast)
      throw InputError(Header.Path, ": the file is cut short: it should have ", promised,
                       " steps, and the first missing one is step ", whole,
                       " (counting from 0). Copy or write it again.");
    for (Variable* variable : inRecords) {
      variable->Shape[0] = streaming ? whole : static_cast<Index>(promised);
      if (lacksLast && variable->Stored.Offset + whole * recordSize >= fileSize) {
        variable->Shape[0] = whole;
        Header.Notes.push_back(Text(Header.Path, ": the file ends before the last step of ",
                                    variable->Name,
                                    ", which was never written or is cut off. It is left out."));
      }
      variable->Stored.Strides[0] = recordSize;
    }
  }

  std::string MissingStep(const Variable& variable) const {
    if (variable.Shape.size() < 2 ||
        DescribeDimension(Header, variable.Dimensions[0]).Role != Role::Time)
      return "";
    const Index held = std::max<Index>(0, Header.Identity.Size - variable.Stored.Offset);
    return Text("; the first missing one is step ", held / variable.Stored.Strides[0],
                " (counting from 0)");
  }

  const ByteStore& Source;
  FileHeader& Header;
  std::string Bytes;
  Index Position = 0;
  int Version = 0;
  std::vector<std::pair<std::string, Index>> Dimensions;
};

/// All of a variable's bytes, without the other variables' records.
std::string LoadBytes(const ByteStore& file, const std::string& head, const Variable& variable) {
  const Index rows = variable.Shape.empty() ? 1 : variable.Shape[0];
  std::string all;
  if (rows == 0)
    return all;
  const Index rowBytes = variable.Count() / rows * SizeOf(variable.Type);
  const Index stride = variable.Shape.empty() ? rowBytes : variable.Stored.Strides[0];
  // Short records are cheaper to read through than to seek over.
  const Index rowsPerRead = stride > Index{16 * KiB} ? 1 : Index{MiB} / stride;
  std::string bytes;
  for (Index first = 0; first < rows; first += rowsPerRead) {
    const Index count = std::min(rowsPerRead, rows - first);
    bytes.resize((count - 1) * stride + rowBytes);
    const std::size_t offset = variable.Stored.Offset + first * stride;
    if (offset + bytes.size() <= head.size())
      head.copy(bytes.data(), bytes.size(), offset);
    else
      file.Read(static_cast<Index>(offset), bytes.data(), bytes.size());
    for (Index row = 0; row < count; ++row)
      all.append(bytes, row * stride, rowBytes);
  }
  return all;
}

void LoadValues(const ByteStore& file, const std::string& head, Variable& variable) {
  const std::string bytes = LoadBytes(file, head, variable);
  const Index size = IsNumeric(variable.Type) ? SizeOf(variable.Type) : variable.Shape.back();
  for (std::size_t at = 0; at < bytes.size(); at += size)
    if (IsNumeric(variable.Type))
      variable.Values.push_back(LoadNumber(&bytes[at], variable.Type, true));
    else
      variable.Texts.push_back(Trim(bytes.substr(at, size)));
}

void ScanClassic(const ByteStore& file, const std::string& head, FileHeader& header) {
  header.FormatName = "NetCDF-3";
  HeaderParser(file, head, header).Parse();
  for (Variable* variable : CoordinateVariables(header))
    LoadValues(file, head, *variable);
}

bool IsClassic(const ByteStore& /*file*/, const std::string& head) {
  return StartsWith(head, "CDF");
}

} // namespace

const Format ClassicFiles{".nc .nc3 .cdf .netcdf", IsClassic, ScanClassic};

} // namespace sluice
