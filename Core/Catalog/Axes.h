#pragma once

#include "Core/Catalog/Dimensions.h"

namespace sluice {

/// A dimension as an axis of the output.
struct StoredAxis {
  Axis Output;
  /// The file stores it in descending order.
  bool Reversed = false;
};

/// Points are the coordinate's values, or else 0, 1, 2… Throws InputError if they are out of order.
StoredAxis MakeAxis(const FileHeader& file, const std::string& dimension, const DimensionInfo& info,
                    Index size);

/// A coordinate's unpacked values; empty if it is null, or is not valid at all `size` indices.
std::vector<double> CoordinateValues(const Variable* coordinate, Index size);

} // namespace sluice
