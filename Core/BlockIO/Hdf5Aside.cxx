#include "Core/BlockIO/Hdf5Aside.h"

#include "Core/Base/Buffer.h"
#include "Core/Base/DraftFile.h"
#include "Core/Base/Error.h"
#include "Core/Formats/Formats.h"

#include <fcntl.h>
#include <unistd.h>

#include <set>

namespace sluice {
namespace {

/// A new file, in the first place that has room for `bytes` within a file of `size`.
std::unique_ptr<DraftFile> MakeScratchFile(const std::string& beside, double bytes, double size) {
  const char* temporary = std::getenv("TMPDIR");
  const std::vector<std::string> places{"/dev/shm/sluice",
                                        Text(temporary ? temporary : "/tmp", "/sluice"), beside};
  for (auto place = places.begin();; ++place)
    try {
      auto scratch = std::make_unique<DraftFile>(*place);
      const File file(scratch->Path(), O_WRONLY | O_CREAT | O_EXCL);
      const std::string zeros(static_cast<std::size_t>(bytes), '\0');
      file.Write(0, zeros.data(), zeros.size());
      file.Resize(static_cast<Index>(size));
      return scratch;
    } catch (const IoError&) {
      if (place + 1 == places.end())
        throw;
    }
}

/// From the first byte of each to the one after its last.
using ByteRanges = std::map<Index, Index>;

/// All of an HDF5 file but the values of its variables, unless those are `kept`.
ByteRanges MetadataOf(const File& file, const std::set<std::string>& kept) {
  FileHeader header{file.Path(), file.Identity(), file.Path(), file.Identity()};
  std::string head(PageBytes, '\0');
  file.ReadSome(0, head.data(), head.size());
  ScanHdf5(file, head, header);
  ByteRanges values{{header.Identity.Size, header.Identity.Size}};
  for (const Variable& variable : header.Variables)
    if (const Storage& stored = variable.Stored;
        !stored.Strides.empty() && kept.count(variable.Name) == 0)
      values[stored.Offset] = stored.Offset + variable.Count() * SizeOf(variable.Type);
  ByteRanges rest;
  Index at = 0;
  for (const auto& [begin, end] : values)
    rest[std::exchange(at, end)] = begin;
  return rest;
}

void CopyRanges(const File& from, const ByteRanges& ranges, const File& to) {
  to.Resize(from.Identity().Size);
  for (const auto& [begin, end] : ranges)
    for (Index at = begin; at < end; at += MiB) {
      std::string bytes(std::min<Index>(MiB, end - at), '\0');
      from.Read(at, bytes.data(), bytes.size());
      to.Write(at, bytes.data(), bytes.size());
    }
}

} // namespace

void MakeHdf5Aside(const std::string& draft, const FileHeader& plan, const Hdf5Work& make) {
  double bytes = 16 * KiB;
  double size = 0;
  std::set<std::string> written;
  for (const Variable& variable : plan.Variables) {
    bytes += 8 * KiB + (variable.Values.empty() ? 0 : BytesOf(variable.Shape, variable.Type));
    size += BytesOf(variable.Shape, variable.Type);
    if (!variable.Values.empty())
      written.insert(variable.Name);
  }
  const auto scratch = MakeScratchFile(draft, bytes, bytes + size);
  make(scratch->Path());
  const File made = File::ForReading(scratch->Path());
  CopyRanges(made, MetadataOf(made, written), File(draft, O_WRONLY | O_CREAT | O_TRUNC, 0666));
}

void EditHdf5Aside(const std::string& path, const Hdf5Work& edit) {
  const File file(path, O_RDWR);
  const ByteRanges before = MetadataOf(file, {});
  double bytes = 64 * KiB;
  for (const auto& [begin, end] : before)
    bytes += static_cast<double>(end - begin);
  const auto scratch =
      MakeScratchFile(path, bytes, static_cast<double>(file.Identity().Size) + bytes);
  const File copy(scratch->Path(), O_RDWR | O_TRUNC);
  CopyRanges(file, before, copy);
  edit(scratch->Path());
  ByteRanges after = before;
  after.rbegin()->second = copy.Identity().Size;
  CopyRanges(copy, after, file);
}

} // namespace sluice
