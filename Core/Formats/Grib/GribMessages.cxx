#include "Core/Formats/Grib/GribMessages.h"

#include "Core/Base/Buffer.h"
#include "Core/Base/Strings.h"

#include <array>

namespace sluice::grib {
namespace {

constexpr Index LargestMessage = Index{1} << 31;
constexpr Index LargestDescription = 16 * MiB;

/// By their numbers in GRIB 2. Those that are absent have no size.
using Sections = std::array<ByteRange, 8>;

std::string BigEndian(Index number, int size) {
  std::string bytes(size, 0);
  for (int i = size; i-- > 0; number >>= 8)
    bytes[i] = static_cast<char>(number & 255);
  return bytes;
}

/// Reads a file through one page, since the ends of sections lie together.
class Walker {
public:
  explicit Walker(const ByteStore& file) : Source(file), FileSize(file.Identity().Size) {}

  /// Goes to the first message from `offset` on, past any padding or bulletin header.
  bool Seek(Index offset) {
    for (Index size = 16; offset + 8 <= FileSize;
         offset += size - 7, size = std::min<Index>(4 * size, MiB))
      if (const std::size_t at = FindMessage(Bytes(offset, std::min(size, FileSize - offset)));
          at != std::string::npos) {
        Start = offset + static_cast<Index>(at);
        return true;
      }
    return false;
  }

  /// All in one request.
  void Load(Index offset, Index size) { Bytes(Start = offset, size); }
  std::string TakePage() { return std::move(Page); }

  bool IsEdition1() const { return Front.at(7) == 1; }

  /// Also sets `Size`.
  std::vector<Sections> Fields() {
    Front = Bytes(Start, std::min<Index>(3 * KiB, FileSize - Start));
    std::vector<Sections> fields = IsEdition1() ? std::vector{Edition1()} : Edition2();
    if (Bytes(Start + Size - 4, 4) != "7777")
      Damaged("it does not end where it says");
    return fields;
  }

  std::string Section(const ByteRange& range) {
    if (range.Size <= 0)
      return "";
    // The walk has passed it, and to go back would cost a request.
    const bool isKept = range.Offset >= Start &&
                        range.Offset + range.Size <= Start + static_cast<Index>(Front.size());
    return isKept ? Front.substr(range.Offset - Start, range.Size)
                  : std::string(Bytes(range.Offset, range.Size));
  }

  std::string Assemble(Sections sections, bool withValues) {
    std::string message = Section(sections[0]);
    const bool first = IsEdition1();
    for (int number = 1; number <= (withValues ? 7 : 5); ++number) {
      message += Section(sections[number]);
    }
    if (!withValues && first) {
      // It has no bitmap now, and its values are cut after their header.
      message[15] = static_cast<char>(message[15] & ~0x40);
      const Index kept = std::min<Index>(32, sections[7].Size);
      message += BigEndian(kept, 3) + Section({sections[7].Offset + 3, kept - 3});
    } else if (!withValues) {
      message += BigEndian(6, 4) + "\6\xff" + BigEndian(5, 4) + "\7";
    }
    message += "7777";
    const int width = first ? 3 : 8;
    return message.replace(first ? 4 : 8, width,
                           BigEndian(static_cast<Index>(message.size()), width));
  }

  Index Start = 0;
  Index Size = 0;

private:
  [[noreturn]] void Damaged(const char* cause) const {
    throw InputError(Source.Path(), ": the GRIB message at byte ", Start, " is damaged: ", cause,
                     ". Copy or write the file again.");
  }

  std::string_view Bytes(Index offset, Index size) {
    if (offset + size > FileSize)
      Damaged("the file is cut short");
    if (offset < PageStart || offset + size > PageStart + static_cast<Index>(Page.size())) {
      // A request to a server costs as much as many bytes.
      const Index least = Source.Local() ? 4 * KiB : 64 * KiB;
      Page.resize(std::min(std::max(size, least), FileSize - offset));
      Source.Read(PageStart = offset, Page.data(), Page.size());
    }
    return std::string_view(Page).substr(offset - PageStart, size);
  }

  Index Number(Index offset, int size) {
    Index number = 0;
    for (const char byte : Bytes(offset, size))
      if (number = number << 8 | static_cast<std::uint8_t>(byte); number > 2 * LargestMessage)
        Damaged("it gives an impossible size");
    return number;
  }

  Sections Edition1() {
    Sections sections{};
    sections[0] = {Start, 8};
    Size = Number(Start + 4, 3);
    const Index flags = Number(Start + 15, 1);
    Index at = Start + 8;
    for (const auto& [number, least] : {std::pair(1, 28), {3, 32}, {6, 6}, {7, 11}}) {
      if ((number == 3 && (flags & 0x80) == 0) || (number == 6 && (flags & 0x40) == 0))
        continue;
      Index size = Number(at, 3);
      // ECMWF counts a message of over 8 MiB in units of 120 bytes.
      if (number == 7 && Size >= 0x800000 && size < 120) {
        Size = (Size & 0x7fffff) * 120 - size + 4;
        size = Start + Size - 4 - at;
      }
      if (size < least || at + size + 4 > Start + Size)
        Damaged("a section has an impossible size");
      sections[number] = {at, size};
      at += size;
    }
    return sections;
  }

  std::vector<Sections> Edition2() {
    std::vector<Sections> fields;
    Sections sections{};
    sections[0] = {Start, 16};
    Size = Number(Start + 8, 8);
    if (Size > LargestMessage)
      Damaged("it gives an impossible size");
    ByteRange bitmap;
    Index last = 0;
    for (Index at = Start + 16; at < Start + Size - 4;) {
      const Index size = Number(at, 4);
      const Index number = Number(at + 4, 1);
      const bool follows = number == last + 1 || (last == 1 && number == 3) ||
                           (last == 7 && number >= 2 && number <= 4);
      if (!follows || number > 7 || (number < 6 && size > LargestDescription) ||
          size < (number == 6 ? 6 : 5) || at + size > Start + Size - 4)
        Damaged("its sections are out of order, or have impossible sizes");
      sections[last = number] = {at, size};
      // A later field may use the bitmap of an earlier one.
      if (const Index kind = number == 6 ? Number(at + 5, 1) : 255; kind == 0)
        bitmap = sections[6];
      else if (kind != 255 && (kind != 254 || (sections[6] = bitmap).Size < 0))
        Damaged("its bitmap is not in the message");
      if (number == 7)
        fields.push_back(sections);
      at += size;
    }
    if (last != 7)
      Damaged("it has no values");
    return fields;
  }

  const ByteStore& Source;
  const Index FileSize;
  /// Of the message.
  std::string Front;
  std::string Page;
  Index PageStart = 0;
};

} // namespace

std::size_t FindMessage(std::string_view bytes) {
  std::size_t at = bytes.find("GRIB");
  while (at != std::string::npos &&
         !(at + 7 < bytes.size() && (bytes[at + 7] == 1 || bytes[at + 7] == 2)))
    at = bytes.find("GRIB", at + 1);
  return at;
}

void ForEachField(
    const ByteStore& file,
    const std::function<void(const FieldPlace&, const std::string&, const std::string&)>& use) {
  Walker walker(file);
  for (Index offset = 0; walker.Seek(offset); offset = walker.Start + walker.Size) {
    unsigned number = 0;
    for (const Sections& field : walker.Fields()) {
      const std::string description = walker.Assemble(field, false);
      use({walker.Start, walker.Size, number++}, description, walker.Section(field[3]));
    }
  }
}

std::string ReadField(const ByteStore& file, const FieldPlace& place) {
  Walker walker(file);
  walker.Load(place.Offset, place.Size);
  const std::vector<Sections> fields = walker.Fields();
  if (place.Number >= fields.size() || walker.Size != place.Size)
    throw IoError(file.Path(), ": the file changed while it was being read. Reload it.");
  if (fields.size() > 1)
    return walker.Assemble(fields[place.Number], true);
  std::string message = walker.TakePage();
  message.resize(place.Size);
  return message;
}

} // namespace sluice::grib
