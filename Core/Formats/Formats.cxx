#include "Core/Formats/Formats.h"

#include "Core/Base/Error.h"
#include "Core/Base/EventLog.h"
#include "Core/Base/Strings.h"
#include "Core/Formats/FileList.h"
#include "Core/Formats/Hdf5.h"

#include <filesystem>
#include <numeric>

namespace sluice {
namespace {

std::string BytesAt(const File& file, Index offset, Index size) {
  std::string bytes(size, 0);
  bytes.resize(file.ReadSome(offset, bytes.data(), bytes.size()));
  return bytes;
}

/// In the order in which they are tried.
const std::array<const Format*, 3> AllFormats{&ClassicFiles, &BovFiles, &Hdf5Files};

const Format* FormatOf(const File& file, const std::string& head) {
  for (const Format* format : AllFormats)
    if (format->Recognizes(file, head))
      return format;
  return nullptr;
}

const char* Advice(const std::string& start) {
  if (start.empty())
    return "It is empty.";
  if (StartsWith(start, "GRIB"))
    return "It is GRIB: convert it, as with `cdo -f nc4 copy`.";
  if (StartsWith(start, "\x1f\x8b") || StartsWith(start, "PK") || StartsWith(start, "BZh"))
    return "It is a compressed archive: unpack it first.";
  if (StartsWith(start, "\x0e\x03\x13\x01"))
    return "It is HDF4: convert it, as with `h4toh5`.";
  return "Check that it was copied whole. Raw numbers need a .bov header; name that instead.";
}

} // namespace

FileHeader ScanFile(const std::string& path) {
  const Span span("scan file");
  FileHeader header;
  header.Name = header.Path = std::filesystem::absolute(path);
  const File file = File::ForReading(header.Path);
  header.NameIdentity = header.Identity = file.SettledIdentity();
  header.PreferredBytes = file.PreferredBytes();
  const std::string start = BytesAt(file, 0, std::min(PageBytes, header.Identity.Size));
  if (const Format* format = FormatOf(file, start))
    format->Scan(file, start, header);
  else
    header.Notes = {Text(header.Path, ": not a NetCDF, HDF5 or .bov file. ", Advice(start))};
  return header;
}

bool IsDataExtension(const std::string& extension) {
  return AnyOf(AllFormats, [&](const Format* format) {
    const std::vector<std::string> own = Words(format->Extensions);
    return IsIn(extension, own);
  });
}

bool SeemsReadable(const std::string& fileOrFolder) {
  const auto hasData = [](const ListedFile& listed) {
    const File file = File::ForReading(listed.Path);
    return FormatOf(file, BytesAt(file, 0, PageBytes)) != nullptr;
  };
  try {
    const std::vector<ListedFile> files = ListFiles({fileOrFolder});
    if (!std::filesystem::is_directory(fileOrFolder))
      return std::filesystem::path(fileOrFolder).has_extension() || hasData(files[0]);
    constexpr std::ptrdiff_t worthOpening = 32;
    return !AllOf(files, std::mem_fn(&ListedFile::Optional)) ||
           std::any_of(files.begin(),
                       files.begin() + std::min(worthOpening, files.end() - files.begin()),
                       hasData);
  } catch (const std::runtime_error&) {
    return false;
  }
}

std::vector<double> ReadNumbers(const FileHeader& file, const Variable& variable,
                                const std::vector<Index>& start, const std::vector<Index>& count) {
  const Storage& stored = variable.Stored;
  if (stored.Invented) {
    const auto first = variable.Values.begin() + (start.empty() ? 0 : start[0]);
    return {first, first + (count.empty() ? 1 : count[0])};
  }
  if (stored.InPack)
    return ReadPackedNumbers(file, variable, start, count);
  if (stored.ChunkShape.empty() && stored.Strides.size() != count.size())
    throw InputError(file.Name, ": ", variable.Name,
                     " is compressed by gathering, which a coordinate cannot be.");
  std::vector<double> numbers(
      std::accumulate(count.begin(), count.end(), Index{1}, std::multiplies<>()));
  if (!stored.ChunkShape.empty() || stored.NeedsLibrary) {
    const hdf5::Lock lock;
    const hdf5::Handle source = hdf5::OpenForReading(file.Path);
    const hdf5::Handle dataset(H5Dopen2(source, variable.DatasetPath().c_str(), H5P_DEFAULT));
    if (!hdf5::ReadBox(dataset, start, count, count, H5T_NATIVE_DOUBLE, numbers.data()))
      hdf5::Fail(file.Path, "read " + variable.Name);
    return numbers;
  }
  const File source = File::ForReading(file.Path);
  if (count.empty()) {
    std::string value(SizeOf(variable.Type), 0);
    source.Read(stored.Offset, value.data(), value.size());
    return {LoadNumber(value.data(), variable.Type, stored.BigEndian)};
  }
  std::string row((count.back() - 1) * stored.Strides.back() + SizeOf(variable.Type), 0);
  for (std::size_t first = 0; first < numbers.size(); first += count.back()) {
    Index offset = stored.Offset;
    for (Index d = static_cast<Index>(count.size()) - 1, rest = static_cast<Index>(first); d >= 0;
         rest /= count[d--])
      offset += (start[d] + rest % count[d]) * stored.Strides[d];
    source.Read(offset, row.data(), row.size());
    for (Index i = 0; i < count.back(); ++i)
      numbers[first + i] =
          LoadNumber(&row[i * stored.Strides.back()], variable.Type, stored.BigEndian);
  }
  return numbers;
}

} // namespace sluice
