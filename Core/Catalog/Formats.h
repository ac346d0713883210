#pragma once

#include "Core/Catalog/FileHeader.h"

namespace sluice {

/// Reads a file's metadata and coordinates, telling the format from the first bytes.
/// Throws InputError or IoError.
FileHeader ScanFile(const std::string& path);

/// One per format: fill in `header`, whose path and identity are set.
void ScanClassic(const File& file, FileHeader& header);
void ScanHdf5(FileHeader& header);

} // namespace sluice
