#pragma once

#include "Core/Jobs/SeedTable.h"

namespace sluice {

/// Reads a CSV file of seeds; docs/drift.md describes the format. Throws Error that names the file
/// and the line.
SeedTable ReadSeeds(const std::string& path);

} // namespace sluice
