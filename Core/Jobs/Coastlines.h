#pragma once

#include "Core/Jobs/GridSource.h"

namespace sluice {

struct CoastlineSettings {
  /// The values are those of the filter's `Origin` property.
  enum class Origin { Auto, Mask, Gshhg };

  Origin From = Origin::Auto;
  /// Has GSHHG's binned NetCDF files, as GMT reads them.
  std::string Folder = "/usr/share/gmt-gshhg";
};

/// Lines on top of a source's grid, where its points are drawn: around the invalid points of the
/// first array's top level at the first step, or along the Earth's shores. Throws Error.
Piece CoastlinesOf(GridSource& source, const CoastlineSettings& settings);

} // namespace sluice
