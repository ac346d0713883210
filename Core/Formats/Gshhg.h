#pragma once

// The Earth's shores, from Wessel and Smith, "A global, self-consistent, hierarchical,
// high-resolution shoreline database".

#include "Core/Base/Box.h"

#include <string>
#include <vector>

namespace sluice {

/// The coasts and the shores of large lakes in a binned file, as lines of longitudes from 0 to 360
/// and latitudes. Throws InputError or IoError.
std::vector<std::vector<Vector3>> ReadShorelines(const std::string& path);

} // namespace sluice
