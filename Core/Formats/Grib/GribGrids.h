#pragma once

#include "Core/Formats/Grib/EcCodes.h"
#include "Core/Formats/Grib/GribMessages.h"

namespace sluice::grib {

/// A horizontal grid in CF's terms.
struct Grid {
  Grid() = default;
  /// `suffix` ends its names. `place` is that of a field on it.
  Grid(const Message& message, const FieldPlace& place, const std::string& suffix);

  std::vector<std::string> Dimensions;
  Indices Shape;
  std::vector<Variable> Coordinates;
  /// Its longitudes and latitudes have two dimensions, and winds are along its own axes.
  bool IsProjected = false;
  bool HasTurnedWinds = false;
  bool IsReduced = false;
  /// What kind it is, if Sluice cannot read it.
  std::string Problem;
  SLUICE_SERIALIZE(Dimensions, Shape, Coordinates, IsProjected, HasTurnedWinds, IsReduced, Problem);
};

/// A coordinate that is not in the file as it is.
Variable ListOf(const std::string& name, std::vector<double> values,
                const std::map<std::string, std::string>& attributes);

} // namespace sluice::grib
