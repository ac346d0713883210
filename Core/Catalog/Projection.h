#pragma once

// CF's grid mappings (Appendix F), through PROJ.

#include "Core/Catalog/Field.h"

namespace sluice {

/// The grid mapping of a variable's own axes; null if it names none that the file has.
const Variable* GridMappingOf(const FileHeader& file, const Variable& variable);

/// The Earth's sphere unless the attributes give another figure.
Ellipsoid FigureOf(const Attributes& attributes);

/// From a map's x and y to longitude and latitude, in degrees. A point that is not on the planet
/// gets NaN.
class Projection : public Derivation {
public:
  /// Throws InputError that names `file` if PROJ cannot do it.
  Projection(const std::string& file, const Variable& mapping, const std::array<Axis, 3>& axes);

  void Compute(const Box& box, Index step, const std::vector<View>& inputs,
               const std::vector<View>& outputs) const override;

  /// Those of the points that it computes.
  std::array<Axis, 3> Axes;

private:
  class Transformation;

  /// The file and the variable, for messages.
  std::string Name;
  /// An operation, or a coordinate reference system.
  std::string Definition;
  bool IsSystem = false;
  /// PROJ takes `(x - Origin) * Scale`.
  std::array<double, 2> Origin{};
  std::array<double, 2> Scale{1, 1};
  double PrimeMeridian = 0;
};

} // namespace sluice
