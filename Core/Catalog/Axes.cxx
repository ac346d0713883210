#include "Core/Catalog/Axes.h"

#include "Core/Base/Error.h"
#include "Core/Base/Strings.h"
#include "Core/Formats/Decoding.h"

#include <cmath>
#include <numeric>

namespace sluice {
namespace {

bool IsMonotonic(const std::vector<double>& values) {
  return std::adjacent_find(values.begin(), values.end(), std::greater_equal<>()) == values.end() ||
         std::adjacent_find(values.begin(), values.end(), std::less_equal<>()) == values.end();
}

/// 170, 180, -170 becomes 170, 180, 190.
void Unwrap(std::vector<double>& longitudes) {
  for (std::size_t i = 1; i < longitudes.size(); ++i)
    longitudes[i] -= 360 * std::round((longitudes[i] - longitudes[i - 1]) / 360);
}

/// Doubles that were once floats are only as exact as floats.
double RoundingOf(const std::vector<double>& values) {
  const bool floats =
      AllOf(values, [](double value) { return static_cast<float>(value) == value; });
  return floats ? std::numeric_limits<float>::epsilon() : std::numeric_limits<double>::epsilon();
}

} // namespace

std::vector<double> CoordinateValues(const Variable* coordinate, Index size) {
  if (!coordinate || static_cast<Index>(coordinate->Values.size()) < size)
    return {};
  // The valid range is not applied: files with wrong ones on their axes are common.
  const Decoding decoding = Decoding::Of(*coordinate);
  std::vector<double> values(coordinate->Values.begin(), coordinate->Values.begin() + size);
  for (double& value : values) {
    // Some writers mark 0 as missing on every variable, so a mark only counts if it is far out.
    if (!std::isfinite(value) || (decoding.IsMarked(value) && std::abs(value) >= 999))
      return {};
    value = decoding.Unpack(value);
  }
  return values;
}

std::optional<StoredAxis> InTurnOf(const Axis& model, const StoredAxis& axis) {
  const Axis& own = axis.Output;
  if (model.Kind != AxisKind::Longitude || own.Kind != model.Kind || own.Size() != model.Size())
    return std::nullopt;
  const double tolerance = std::max(model.Tolerance(), own.Tolerance());
  const auto same = [&](double a, double b) {
    return std::abs(std::remainder(a - b, 360)) <= tolerance;
  };
  StoredAxis turned{model, axis.Reversed};
  turned.Output.Name = own.Name;
  turned.Period =
      own.Size() - (own.Size() > 1 && same(own.Points.front(), own.Points.back()) ? 1 : 0);
  while (turned.Roll < turned.Period && !same(own.Points[turned.Roll], model.Points[0]))
    ++turned.Roll;
  for (Index i = 0; i < model.Size(); ++i)
    if (!same(own.Points[(i + turned.Roll) % turned.Period], model.Points[i]))
      return std::nullopt;
  return turned;
}

StoredAxis MakeAxis(const FileHeader& file, const std::string& dimension, const DimensionInfo& info,
                    Index size) {

  if (size > LongestAxis)
    throw InputError(file.Name, ": dimension ", dimension, " has ", size, " points, and ",
                     LongestAxis, " is the most.");
  RequireWritten(file, size, "points along " + dimension);
  StoredAxis axis;
  axis.Output.Name = dimension;
  if (info.Coordinate) {
    const std::string standard = info.Coordinate->Attrs.TextOf("standard_name");
    axis.Output.EndsOnEdges = info.Coordinate->Attrs.Find(OnCornersAttribute) != nullptr;
    axis.Output.Parametric = info.Coordinate->Attrs.Find("formula_terms") ||
                             info.Coordinate->Attrs.Find(FormulaAttribute) ||
                             Contains(standard, "sigma_") || Contains(standard, "_hybrid_") ||
                             StartsWith(standard, "ocean_s_coordinate");
    axis.Output.IsVertical =
        info.Role == Role::Z &&
        (info.Downward || axis.Output.Parametric || info.Coordinate->Attrs.Find("positive") ||
         IsOneOf(standard, {"depth", "height", "altitude"}) ||
         IsOneOf(Lower(WithoutGroups(dimension)), {"depth", "height", "altitude"}));
  }
  std::vector<double> points = CoordinateValues(info.Coordinate, size);
  const double rounding = RoundingOf(points);
  if (info.Coordinate && points.empty() && !CoordinateValues(info.Coordinate, 1).empty())
    throw InputError(file.Name, ": coordinate ", info.Coordinate->Name,
                     " has invalid values. Mend them, or remove the variable.");
  if (points.empty()) {
    points.resize(size);
    std::iota(points.begin(), points.end(),
              info.Coordinate ? info.Coordinate->Attrs.NumberOf(FirstIndexAttribute).value_or(0)
                              : 0);
  } else {
    axis.Output.Units = info.Coordinate->Attrs.TextOf("units");
    axis.Output.Kind = info.Kind;
    axis.Output.Measured = true;
    if (info.Kind != AxisKind::Plain && StartsWith(Lower(axis.Output.Units), "rad")) {
      axis.Output.Units = "degrees";
      for (double& point : points)
        point /= RadiansPerDegree;
    }
    if (info.Kind == AxisKind::Longitude && !IsMonotonic(points))
      Unwrap(points);
    if (!IsMonotonic(points))
      throw InputError(file.Name, ": the values of coordinate ", info.Coordinate->Name,
                       " neither rise nor fall throughout. Sort the file along it.");
    if (info.Downward)
      for (double& point : points)
        point = 0.0 - point;
  }
  axis.Reversed = points.front() > points.back();
  if (axis.Reversed)
    std::reverse(points.begin(), points.end());
  axis.Output.SetPoints(std::move(points), rounding);
  return axis;
}

} // namespace sluice
