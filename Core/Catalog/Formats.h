#pragma once

#include "Core/Base/Buffer.h"
#include "Core/Catalog/FileHeader.h"

namespace sluice {

/// Reads a file's metadata and coordinates, telling the format from the first bytes. A file in
/// none of ours comes back as Format::Unknown. Throws InputError or IoError.
FileHeader ScanFile(const std::string& path);

/// A quick guess. A file with an extension passes, so that reading it can say what is wrong.
bool SeemsReadable(const std::string& fileOrFolder);

const char* NameOf(Format format);

/// One per format: fill in `header`, whose paths and identities are set to those of `file`. `head`
/// is its first PageBytes, or all of a shorter file; most headers and coordinates lie within that.
constexpr Index PageBytes = 32 * KiB;
void ScanClassic(const File& file, const std::string& head, FileHeader& header);
void ScanHdf5(const File& file, const std::string& head, FileHeader& header);
void ScanBov(const File& file, FileHeader& header);
/// After ScanHdf5, for a file that says that it is a pack.
void ScanPack(FileHeader& header);

/// The stored numbers of a small box of a variable, in row-major order. For coordinates: bulk data
/// goes through BlockIO. Throws InputError or IoError.
std::vector<double> ReadNumbers(const FileHeader& file, const Variable& variable,
                                const std::vector<Index>& start, const std::vector<Index>& count);

/// Its part for one step and component of a variable of a pack.
std::vector<double> ReadPackedNumbers(const FileHeader& file, const Variable& variable,
                                      const std::vector<Index>& start,
                                      const std::vector<Index>& count);

} // namespace sluice
