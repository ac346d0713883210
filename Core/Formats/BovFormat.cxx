// VisIt's "brick of values": a text header of KEY: VALUE lines that describes one raw file.

#include "Core/Base/Buffer.h"
#include "Core/Base/Error.h"
#include "Core/Base/Strings.h"
#include "Core/Formats/Dimensions.h"
#include "Core/Formats/Formats.h"
#include "Core/Formats/PlainHdf5.h"

#include <boost/locale/encoding_utf.hpp>
#include <charconv>
#include <cmath>

#include <filesystem>
#include <iomanip>

namespace sluice {
namespace {

/// As UTF-8 with plain blanks and line ends, however an editor saved it.
std::string PlainText(std::string bytes) {
  if (StartsWith(bytes, "\xff\xfe") || StartsWith(bytes, "\xfe\xff")) {
    std::u16string wide;
    for (std::size_t at = 0; at + 1 < bytes.size(); at += 2)
      wide.push_back(
          static_cast<char16_t>(LoadNumber(&bytes[at], NumberType::UInt16, bytes[0] == '\xfe')));
    bytes = boost::locale::conv::utf_to_utf<char>(wide);
  }
  for (const std::string_view blank : {"\xef\xbb\xbf", "\xc2\xa0"})
    for (auto at = bytes.find(blank); at != std::string::npos; at = bytes.find(blank, at))
      bytes.replace(at, blank.size(), " ");
  std::replace(bytes.begin(), bytes.end(), '\r', '\n');
  return bytes;
}

class BovEntries {
public:
  explicit BovEntries(const File& file) : Path(file.Path()) {
    constexpr std::size_t largest = 64 * KiB;
    std::string bytes(largest + 1, 0);
    bytes.resize(file.ReadSome(0, bytes.data(), bytes.size()));
    if (bytes.size() > largest)
      throw InputError(Path, ": too large for a .bov header, which is a few lines of text. Name "
                             "the header, not the values.");
    std::istringstream lines(PlainText(bytes));
    for (std::string line; std::getline(lines, line);) {
      line = Trim(line.substr(0, std::min(line.find(" #"), line.find("\t#"))));
      if (line.empty() || line[0] == '#')
        continue;
      const std::size_t colon = line.find(':');
      if (colon == std::string::npos)
        throw InputError(Path, ": the line \"", line.substr(0, 60), "\" is not KEY: VALUE.");
      std::string key = Lower(Trim(line.substr(0, colon)));
      std::replace(key.begin(), key.end(), ' ', '_');
      std::string value = Trim(line.substr(colon + 1));
      if (value.size() > 1 && (value[0] == '"' || value[0] == '\'') && value.back() == value[0])
        value = value.substr(1, value.size() - 2);
      if (Items.try_emplace(key, value).first->second != value)
        throw InputError(Path, ": ", Trim(line.substr(0, colon)), " is given twice. Keep one.");
    }
  }

  /// Takes the entry out. One with no `fallback` must be there.
  std::string Take(const std::string& key, const char* fallback = nullptr) {
    const auto item = Items.extract(Lower(key));
    if ((!item || item.mapped().empty()) && !fallback)
      throw InputError(Path, ": the .bov header has no ", key, ". Add that line.");
    return item && !item.mapped().empty() ? item.mapped() : fallback;
  }

  std::vector<double> Numbers(const std::string& key, std::size_t count,
                              const char* fallback = nullptr) {
    const std::string text = Take(key, fallback);
    std::vector<double> numbers;
    for (std::string word : Words(text)) {
      word.erase(word.find_last_not_of(',') + 1).erase(0, word.find_first_not_of('+'));
      std::replace_if(
          word.begin(), word.end(), [](char c) { return c == 'd' || c == 'D'; }, 'e');
      const auto [end, error] =
          std::from_chars(word.data(), word.data() + word.size(), numbers.emplace_back());
      if (error != std::errc() || end != word.data() + word.size() ||
          !std::isfinite(numbers.back()))
        Refuse(key, text, Text(count, " number(s)"));
    }
    if (numbers.size() != count && !text.empty())
      Refuse(key, text, Text(count, " number(s)"));
    return numbers;
  }

  std::vector<Index> Counts(const std::string& key, std::size_t count, double least, double most,
                            const char* fallback = nullptr) {
    const auto given = Items.find(Lower(key));
    const std::string text = given != Items.end() ? given->second : "";
    const std::vector<double> numbers = Numbers(key, count, fallback);
    for (const double number : numbers)
      if (number != std::floor(number) || number < least || number > most)
        Refuse(key, text, Text("whole, from ", least, " to ", static_cast<Index>(most)));
    return {numbers.begin(), numbers.end()};
  }

  template <typename Value>
  Value Choice(const std::string& key, const std::vector<std::pair<const char*, Value>>& choices,
               const char* fallback = nullptr) {
    const std::string text = Take(key, fallback);
    std::vector<const char*> names;
    for (const auto& [name, value] : choices)
      if (names.push_back(name); Lower(text) == Lower(name))
        return value;
    Refuse(key, text, "one of " + Join(names));
  }

  [[noreturn]] void Refuse(const std::string& key, const std::string& value,
                           const std::string& wanted) const {
    throw InputError(Path, ": ", key, " is \"", value, "\". Make it ", wanted, ".");
  }

  std::map<std::string, std::string> Items;

private:
  std::string Path;
};

Variable DescribeBrick(BovEntries& entries, const std::vector<Index>& size) {
  using T = NumberType;
  Variable brick{entries.Take("VARIABLE", "var"), {"z", "y", "x"}, {size[2], size[1], size[0]}};
  brick.Type = entries.Choice<T>("DATA_FORMAT", {{"BYTE", T::UInt8},
                                                 {"SHORT", T::Int16},
                                                 {"INT", T::Int32},
                                                 {"FLOAT", T::Float32},
                                                 {"DOUBLE", T::Float64},
                                                 {"CHAR", T::UInt8},
                                                 {"UCHAR", T::UInt8},
                                                 {"USHORT", T::UInt16},
                                                 {"UINT", T::UInt32},
                                                 {"FLOATS", T::Float32},
                                                 {"REAL", T::Float32},
                                                 {"DOUBLES", T::Float64}});
  brick.HasDefaultFill = false;
  if (Lower(entries.Items["data_components"]) == "complex")
    entries.Items["data_components"] = "2";
  if (const Index components = entries.Counts("DATA_COMPONENTS", 1, 1, MostComponents, "1")[0];
      components > 1) {
    brick.Dimensions.emplace_back("component");
    brick.Shape.push_back(components);
  }
  brick.Stored.BigEndian =
      entries.Choice<bool>("DATA_ENDIAN", {{"LITTLE", false}, {"BIG", true}}, "LITTLE");
  brick.Stored.Offset = entries.Counts("BYTE_OFFSET", 1, 0, 0x1p50, "0")[0];
  return brick;
}

void FindValues(const std::string& name, const Variable& brick, FileHeader& header) {
  const std::filesystem::path folder = std::filesystem::path(header.Name).parent_path();
  std::string slashed = name;
  std::replace(slashed.begin(), slashed.end(), '\\', '/');
  header.Path = folder / (Identify(folder / name).Size >= 0 ? name : slashed);
  if (Identify(header.Path).Size < 0)
    throw InputError(header.Name, ": its DATA_FILE, ", header.Path,
                     ", is not there. Name one uncompressed file, from the header's folder.");
  header.Identity = File::ForReading(header.Path).SettledIdentity();
  const double wanted = BytesOf(brick.Shape, brick.Type) + static_cast<double>(brick.Stored.Offset);
  const auto held = static_cast<double>(header.Identity.Size);
  const std::string sizes = Text(header.Name, ": it describes ", std::fixed, std::setprecision(0),
                                 wanted, " bytes, and ", header.Path, " has ", held);
  if (wanted > held)
    throw InputError(sizes,
                     ". The file is cut short, or DATA_SIZE, DATA_FORMAT or BYTE_OFFSET is wrong.");
  // A Fortran record ends with its length.
  if (held > wanted + 8)
    header.Notes.push_back(sizes +
                           ". Check DATA_SIZE, DATA_FORMAT, DATA_COMPONENTS and BYTE_OFFSET.");
}

void ScanBov(const ByteStore& file, const std::string& /*head*/, FileHeader& header) {
  header.FormatName = "BOV";
  BovEntries entries(RequireLocal(file, "a .bov header"));
  const std::vector<Index> size = entries.Counts("DATA_SIZE", 3, 1, LongestAxis);
  Variable brick = DescribeBrick(entries, size);
  FindValues(entries.Take("DATA_FILE"), brick, header);
  brick.Stored.Strides = DenseStrides(brick.Shape, SizeOf(brick.Type));
  header.Variables.push_back(brick);

  const bool zonal =
      entries.Choice<bool>("CENTERING", {{"ZONAL", true}, {"NODAL", false}}, "ZONAL");
  const std::vector<double> origin = entries.Numbers("BRICK_ORIGIN", 3, "0 0 0");
  const std::vector<double> extent = entries.Numbers("BRICK_SIZE", 3, "1 1 1");
  for (int axis = 0; axis < 3; ++axis) {
    if (extent[axis] == 0 && size[axis] > 1)
      entries.Refuse("BRICK_SIZE", Join(extent, " "), "other than 0");
    const double spacing =
        extent[axis] / static_cast<double>(std::max<Index>(1, size[axis] - (zonal ? 0 : 1)));
    const std::string name(1, "xyz"[axis]);
    header.Variables.push_back(
        EvenCoordinate(name, name, size[axis], origin[axis] + (zonal ? spacing / 2 : 0), spacing));
  }
  if (const std::vector<double> time = entries.Numbers("TIME", 1, ""); !time.empty())
    header.Attrs.Items["time"] = {NumberType::Float64, "", time};
  for (const auto& item : entries.Items)
    if (!IsOneOf(item.first, {"divide_brick", "data_bricklets", "cycle", "variable_min",
                              "variable_max", "bov_version"}))
      header.Notes.push_back(Text(header.Name, ": passed over the unknown key \"", item.first,
                                  "\". Check its spelling."));
}

bool IsBov(const ByteStore& file, const std::string& /*head*/) {
  return EndsWith(Lower(file.Path()), ".bov");
}

} // namespace

const Format BovFiles{".bov", IsBov, ScanBov};

} // namespace sluice
