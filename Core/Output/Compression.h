#pragma once

#include <string>

namespace sluice {

/// Puts a copy of the NetCDF file `plain` at `path`, as NetCDF-4 with shuffle and deflate of
/// `level` on its grids. The copy appears whole or not at all. Throws IoError.
void CompressNetCdf(const std::string& plain, const std::string& path, int level);

} // namespace sluice
