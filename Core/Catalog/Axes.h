#pragma once

#include "Core/Formats/Dimensions.h"

namespace sluice {

/// A dimension as an axis of the output.
struct StoredAxis {
  Axis Output;
  /// The file stores it in descending order.
  bool Reversed = false;
  /// A longitude that the file starts elsewhere on the globe: the output's i-th point is the file's
  /// (i + Roll) % Period-th, counted eastward.
  Index Roll = 0;
  Index Period = 0;
  SLUICE_SERIALIZE(Output, Reversed, Roll, Period);
};
using AxisRef = std::shared_ptr<const StoredAxis>;
using StoredAxes = std::array<AxisRef, 3>;

/// Points are the coordinate's values, or else 0, 1, 2… Throws InputError if they are out of order.
StoredAxis MakeAxis(const FileHeader& file, const std::string& dimension, const DimensionInfo& info,
                    Index size);

/// `axis` with the points of `model`, if those are the same longitudes modulo 360.
std::optional<StoredAxis> InTurnOf(const Axis& model, const StoredAxis& axis);

/// A coordinate's unpacked values; empty if it is null, or is not valid at all `size` indices.
std::vector<double> CoordinateValues(const Variable* coordinate, Index size);

} // namespace sluice
