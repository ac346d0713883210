#pragma once

#include "Core/Formats/FileHeader.h"
#include "Core/Model/View.h"

#include <limits>

namespace sluice {

/// How stored numbers become values: CF's masking and packing.
struct Decoding {
  /// The stored type, made unsigned if `_Unsigned` says so.
  NumberType Type = NumberType::Float32;
  /// Stored numbers that mark an invalid value.
  std::vector<double> Marks;
  /// Stored numbers outside these are invalid.
  double Lowest = -std::numeric_limits<double>::infinity();
  double Highest = std::numeric_limits<double>::infinity();
  double Scale = 1;
  double Offset = 0;
  Precision Result = Precision::Single;
  /// None of the above is applied: targets get the stored numbers, in this machine's byte order.
  bool AsStored = false;

  static Decoding Of(const Variable& variable);

  bool IsMarked(double stored) const { return IsIn(stored, Marks); }
  double Unpack(double stored) const { return stored * Scale + Offset; }
};

} // namespace sluice
