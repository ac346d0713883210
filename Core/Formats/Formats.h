#pragma once

#include "Core/Base/Buffer.h"
#include "Core/Formats/ChunkReader.h"
#include "Core/Storage/ByteStore.h"

namespace sluice {

/// Reads a file's metadata and coordinates, telling the format from the first bytes. A file in
/// none of ours comes back with no FormatName. Throws InputError or IoError.
FileHeader ScanFile(const std::string& path, const DownloadCache& downloads = {});

/// The identity under which a header may be kept; its size is -1 if only a scan can tell.
FileIdentity IdentifyForIndex(const std::string& path);

/// A quick guess. A file with an extension passes, so that reading it can say what is wrong.
bool SeemsReadable(const std::string& fileOrFolder);

/// Whether a file in a folder with this ending, in lower case and with its dot, is meant as data.
bool IsDataExtension(const std::string& extension);

/// The `head` of a file is its first PageBytes, or all of a shorter one. Most headers and
/// coordinates lie within that.
constexpr Index PageBytes = 32 * KiB;

/// A file format. It only describes files: series, caching and parallel reads then work.
struct Format {
  /// With spaces between them.
  const char* Extensions;
  bool (*Recognizes)(const ByteStore& file, const std::string& head);
  /// Fills in `header`, whose paths and identities are set to those of `file`. Throws Error.
  void (*Scan)(const ByteStore& file, const std::string& head, FileHeader& header);
  /// Only if it has variables with an `Encoding`: how its FormatName starts, and their reader.
  const char* Name = nullptr;
  std::unique_ptr<ChunkReader> (*Open)(const FileHeader& header) = nullptr;
};

extern const Format ClassicFiles;
extern const Format BovFiles;
extern const Format Hdf5Files;
extern const Format ZarrFiles;
extern const Format GribFiles;
extern const Format VtkXmlFiles;
extern const Format XdmfFiles;

/// Throws InputError for a URL. `kind` names the format.
const File& RequireLocal(const ByteStore& file, const char* kind);

/// A Zarr store that is no single file is a folder or a URL. ScanZarr is false if it is no store.
bool IsZarrFolder(const std::string& path);
bool ScanZarr(FileHeader& header);

/// Makes the headers of GRIB files describe them as if they were one file. One whose fields all go
/// with those of others is left with no variables. Throws InputError.
void JoinGribFiles(std::vector<FileHeader>& files);

/// A pack is an HDF5 file: ScanHdf5 reads its header, which ScanPack then turns into that of the
/// data.
void ScanHdf5(const File& file, const std::string& head, FileHeader& header);
void ScanPack(FileHeader& header);

/// The stored numbers of a small box of a variable, in row-major order. For coordinates: bulk data
/// goes through BlockIO. Throws InputError or IoError.
std::vector<double> ReadNumbers(const FileHeader& file, const Variable& variable,
                                const std::vector<Index>& start, const std::vector<Index>& count);

/// ReadNumbers for one step and component of a variable of a pack.
std::vector<double> ReadPackedNumbers(const FileHeader& file, const Variable& variable,
                                      const std::vector<Index>& start,
                                      const std::vector<Index>& count);

} // namespace sluice
