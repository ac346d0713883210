#include "Core/Formats/Formats.h"

#include "Core/Base/Error.h"
#include "Core/Base/EventLog.h"
#include "Core/Base/Strings.h"
#include "Core/Formats/FileList.h"
#include "Core/Formats/Hdf5.h"

#include <filesystem>
#include <numeric>
#include <random>

namespace sluice {
namespace {

/// In the order in which they are tried.
const std::array AllFormats{&ClassicFiles, &BovFiles,  &ZarrFiles, &GribFiles,
                            &VtkXmlFiles,  &XdmfFiles, &Hdf5Files};

const Format* FormatOf(const ByteStore& file, const std::string& head) {
  for (const Format* format : AllFormats)
    if (format->Recognizes(file, head))
      return format;
  return nullptr;
}

const char* Advice(const std::string& start) {
  if (start.empty())
    return "It is empty.";
  if (StartsWith(start, "\x1f\x8b") || StartsWith(start, "BZh"))
    return "It is a compressed archive: unpack it first.";
  if (StartsWith(start, "# vtk DataFile"))
    return "It is in VTK's legacy format: use ParaView's own reader.";
  if (StartsWith(start, "\x0e\x03\x13\x01"))
    return "It is HDF4: convert it, as with `h4toh5`.";
  return "Check that it was copied whole. Raw numbers need a .bov header; name that instead.";
}

void ScanBytes(const ByteStore& file, FileHeader& header) {
  const std::string start = file.BytesAt(0, std::min(PageBytes, header.Identity.Size));
  if (const Format* format = FormatOf(file, start))
    format->Scan(file, start, header);
  else
    header.Notes = {Text(header.Path,
                         ": not a NetCDF, HDF5, Zarr, GRIB, XDMF, VTK XML or .bov file. ",
                         Advice(start))};
}

bool IsNamedAsZarr(const std::string& url) {
  return EndsWith(Lower(url), ".zarr");
}

/// A server has no folders, so a store shows only by its keys.
void ScanUrl(FileHeader& header) {
  bool isLasting = false;
  std::optional<FileIdentity> identity;
  std::exception_ptr failure;
  try {
    if (!IsNamedAsZarr(header.Path))
      identity = HttpClient({}).Identify(header.Path, &isLasting);
  } catch (const AccessDenied&) {
    // Some servers deny all that they lack, such as the folder of a store.
    failure = std::current_exception();
  }
  if (identity && identity->Size >= 0) {
    header.NameIdentity = header.Identity = *identity;
    ScanBytes(*OpenByteStore(header.Path, header.Downloads, *identity), header);
  }
  if (header.FormatName.empty() && ScanZarr(header))
    isLasting = false;
  if (header.FormatName.empty() && failure)
    std::rethrow_exception(failure);
  if (header.FormatName.empty() && header.Notes.empty())
    throw InputError(header.Path,
                     identity ? ": the server does not tell the file's size. Download it."
                              : ": the server has no such file or Zarr store. Check the address.");
  if (std::random_device random; !isLasting)
    header.NameIdentity = {0, random(), random()};
}

} // namespace

FileHeader ScanFile(const std::string& path, const DownloadCache& downloads) {
  const Span span("scan file");
  FileHeader header;
  header.Name = header.Path = IsUrl(path) ? path : std::filesystem::absolute(path).string();
  if (IsUrl(path)) {
    header.Downloads = downloads;
    ScanUrl(header);
  } else if (IsZarrFolder(header.Path)) {
    header.NameIdentity = header.Identity = Identify(header.Path);
    ScanZarr(header);
  } else {
    const LocalFile file(header.Path);
    header.NameIdentity = header.Identity = file.Local()->SettledIdentity();
    header.PreferredBytes = file.Local()->PreferredBytes();
    ScanBytes(file, header);
  }
  return header;
}

FileIdentity IdentifyForIndex(const std::string& path) {
  if (!IsUrl(path))
    return IsZarrFolder(path) ? FileIdentity() : Identify(path);
  try {
    bool isLasting = false;
    const auto identity =
        IsNamedAsZarr(path) ? std::nullopt : HttpClient({}).Identify(path, &isLasting);
    return isLasting ? identity.value() : FileIdentity();
  } catch (const AccessDenied&) {
    return {};
  }
}

const File& RequireLocal(const ByteStore& file, const char* kind) {
  if (!file.Local())
    throw InputError(file.Path(), ": it is ", kind,
                     ", which cannot be read from a URL. Download it. "
                     "Zarr, NetCDF-3 and GRIB can.");
  return *file.Local();
}

std::unique_ptr<ChunkReader> OpenChunkReader(const FileHeader& file) {
  for (const Format* format : AllFormats)
    if (format->Name && StartsWith(file.FormatName, format->Name))
      return format->Open(file);
  throw std::logic_error(file.FormatName + " has no ChunkReader.");
}

bool IsDataExtension(const std::string& extension) {
  return AnyOf(AllFormats, [&](const Format* format) {
    const std::vector<std::string> own = Words(format->Extensions);
    return IsIn(extension, own);
  });
}

bool SeemsReadable(const std::string& fileOrFolder) {
  const auto hasData = [](const ListedFile& listed) {
    const LocalFile file(listed.Path);
    return FormatOf(file, file.BytesAt(0, PageBytes)) != nullptr;
  };
  try {
    const std::vector<ListedFile> files = ListFiles({fileOrFolder});
    if (IsUrl(fileOrFolder) || IsZarrFolder(files[0].Path))
      return true;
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
    const Indices strides = DenseStrides(variable.Shape, 1);
    Indices last = start;
    for (std::size_t d = 0; d < last.size(); ++d)
      last[d] += count[d] - 1;
    std::vector<double> numbers;
    if (!IsIn(0, count))
      ForEachBetween(start, last, [&](const Indices& at) {
        numbers.push_back(variable.Values.at(
            std::inner_product(at.begin(), at.end(), strides.begin(), Index{0})));
      });
    return numbers;
  }
  if (!stored.Encoding.empty())
    return ReadNumbers(*OpenChunkReader(file), variable, start, count);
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
  const std::unique_ptr<ByteStore> source = OpenByteStore(file.Path, file.Downloads, file.Identity);
  if (count.empty()) {
    std::string value(SizeOf(variable.Type), 0);
    source->Read(stored.Offset, value.data(), value.size());
    return {LoadNumber(value.data(), variable.Type, stored.BigEndian)};
  }
  // Rows that are close together come in one request, which may be to a server.
  const Index rowBytes = (count.back() - 1) * stored.Strides.back() + SizeOf(variable.Type);
  const bool close = count.size() > 1 && stored.Strides.end()[-2] <= 2 * rowBytes;
  std::string held;
  Index heldFrom = 0;
  for (std::size_t first = 0; first < numbers.size(); first += count.back()) {
    Index offset = stored.Offset;
    for (Index d = static_cast<Index>(count.size()) - 1, rest = static_cast<Index>(first); d >= 0;
         rest /= count[d--])
      offset += (start[d] + rest % count[d]) * stored.Strides[d];
    if (offset < heldFrom || offset + rowBytes > heldFrom + static_cast<Index>(held.size())) {
      const Index rows =
          close ? count.end()[-2] - 1 - static_cast<Index>(first) / count.back() % count.end()[-2]
                : 0;
      const Index stride = close ? stored.Strides.end()[-2] : 1;
      held.resize(rowBytes + std::min(rows, Index{4 * MiB} / std::max<Index>(1, stride)) * stride);
      source->Read(heldFrom = offset, held.data(), held.size());
    }
    for (Index i = 0; i < count.back(); ++i)
      numbers[first + i] = LoadNumber(&held[offset - heldFrom + i * stored.Strides.back()],
                                      variable.Type, stored.BigEndian);
  }
  return numbers;
}

} // namespace sluice
