#include "Core/Catalog/Formats.h"

#include "Core/Base/Error.h"
#include "Core/Base/EventLog.h"
#include "Core/Base/Strings.h"

#include <filesystem>

namespace sluice {
namespace {

std::string BytesAt(const File& file, Index offset) {
  std::string bytes(8, '\0');
  bytes.resize(file.ReadSome(offset, bytes.data(), bytes.size()));
  return bytes;
}

/// HDF5's signature may follow a user block of 512 bytes times a power of two.
bool IsHdf5(const File& file, const std::string& start, Index size) {
  const std::string signature = "\x89HDF\r\n\x1a\n";
  bool found = start == signature;
  for (Index offset = 512; !found && offset < size; offset *= 2)
    found = BytesAt(file, offset) == signature;
  return found;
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
  return "Check the name, and that the file was copied whole.";
}

} // namespace

FileHeader ScanFile(const std::string& path) {
  const Span span("scan file");
  FileHeader header;
  header.Path = std::filesystem::absolute(path);
  const File file = File::ForReading(header.Path);
  header.Identity = file.SettledIdentity();
  const std::string start = BytesAt(file, 0);
  if (StartsWith(start, "CDF"))
    ScanClassic(file, header);
  else if (IsHdf5(file, start, header.Identity.Size))
    ScanHdf5(header);
  else
    throw InputError(header.Path, ": not a NetCDF file. ", Advice(start));
  return header;
}

} // namespace sluice
