#include "Core/Formats/Grib/GribGrids.h"

#include <cmath>

namespace sluice::grib {
namespace {

constexpr Index LongestSide = 1 << 20;
/// GRIB 1 has angles in thousandths of a degree.
constexpr double Rounding = 0.0025;

double AngleOf(const Message& message, const char* key) {
  const std::optional<double> angle = message.Number(key);
  if (!angle)
    message.Damaged(Text("it has no ", key));
  return *angle;
}

std::vector<double> Evenly(double first, double length, Index count) {
  std::vector<double> values(count, first);
  for (Index i = 1; i < count; ++i)
    values[i] += length * static_cast<double>(i) / static_cast<double>(count - 1);
  return values;
}

std::vector<double> LongitudesOf(const Message& message, Index count) {
  const double way = message.Is("iScansNegatively") ? -1 : 1;
  double first = AngleOf(message, "longitudeOfFirstGridPointInDegrees");
  double length = way * (AngleOf(message, "longitudeOfLastGridPointInDegrees") - first);
  length += length <= 0 ? 360 : 0;
  if (const double round = 360 - 360 / static_cast<double>(count);
      std::abs(length - round) < Rounding)
    length = round;
  // GRIB 2 has no negative longitudes.
  first -= std::max(first, first + way * length) > 360 + Rounding ? 360 : 0;
  return Evenly(first, way * length, count);
}

std::vector<double> LatitudesOf(const Message& message, Index count, bool gaussian) {
  const double first = AngleOf(message, "latitudeOfFirstGridPointInDegrees");
  const double last = AngleOf(message, "latitudeOfLastGridPointInDegrees");
  if (count > 1 && first != last && (last > first) != message.Is("jScansPositively"))
    message.Damaged("its first and last latitudes contradict its scanning mode");
  if (!gaussian)
    return Evenly(first, last - first, count);
  std::vector<double> all = message.GaussianLatitudes(message.Count("N", 10'000));
  if (last > first)
    std::reverse(all.begin(), all.end());
  const auto start = std::min_element(all.begin(), all.end(), [&](double a, double b) {
    return std::abs(a - first) < std::abs(b - first);
  });
  if (all.end() - start < count)
    message.Damaged("it has more rows than its Gaussian grid");
  return {start, start + count};
}

/// The points of the longest row; 0 unless the rows go round the globe.
Index WidthOfReduced(const Message& message, const std::vector<double>& lengths) {
  const double longest = *std::max_element(lengths.begin(), lengths.end());
  const double length = AngleOf(message, "longitudeOfLastGridPointInDegrees") -
                        AngleOf(message, "longitudeOfFirstGridPointInDegrees");
  return longest > 0 && longest < LongestSide &&
                 std::abs(std::remainder(length, 360)) < 2 * 360 / longest + Rounding
             ? static_cast<Index>(longest)
             : 0;
}

} // namespace

Variable ListOf(const std::string& name, std::vector<double> values,
                const std::map<std::string, std::string>& attributes) {
  Variable list{name, {name}, {static_cast<Index>(values.size())}, NumberType::Float64};
  list.Values = std::move(values);
  list.Stored.Invented = true;
  for (const auto& [key, text] : attributes)
    if (!text.empty())
      list.Attrs.Set(key, text);
  return list;
}

Grid::Grid(const Message& message, const FieldPlace& place, const std::string& suffix) {
  const std::string kind = message.TextOf("gridType");
  const bool byColumns = message.Is("jPointsAreConsecutive");
  const bool usual = !byColumns && !message.Is("iScansNegatively");
  IsReduced = IsOneOf(kind, {"reduced_gg", "reduced_ll"});
  IsProjected = IsOneOf(kind, {"rotated_ll", "lambert", "polar_stereographic", "mercator",
                               "lambert_azimuthal_equal_area"});
  HasTurnedWinds = IsProjected && message.Is("uvRelativeToGrid");
  if (!IsReduced && !IsProjected && !IsOneOf(kind, {"regular_ll", "regular_gg"}))
    Problem = kind == "sh" ? "spherical harmonics"
                           : "a grid of the type " + (kind.empty() ? "unknown" : kind);
  // ecCodes places the points of a projection as if they ran east and then north.
  else if ((IsReduced || IsProjected) &&
           (!usual || (IsProjected && kind != "rotated_ll" && !message.Is("jScansPositively"))))
    Problem = "a grid of the type " + kind + " with an unusual scanning mode";
  if (!Problem.empty())
    return;
  const Index rows = message.Count("Nj", LongestSide);
  const std::vector<double> lengths =
      IsReduced ? message.Numbers("pl", rows) : std::vector<double>();
  const Index width =
      lengths.empty() ? message.Count("Ni", LongestSide) : WidthOfReduced(message, lengths);
  if (IsReduced && width == 0) {
    Problem = "a reduced grid that does not go round the globe";
    return;
  }
  if (rows * width == 0 || rows * width > MostPoints)
    message.Damaged(
        Text("it has ", rows * width, " points, and 1 to ", MostPoints, " can be read"));
  // GRIB 1 tells that only by its values.
  if (!IsReduced && message.Number("edition") == 2 &&
      message.Count("numberOfDataPoints", MostPoints) != rows * width)
    message.Damaged("its sides do not give its number of points");
  Dimensions = {(IsProjected ? "y" : "latitude") + suffix,
                (IsProjected ? "x" : "longitude") + suffix};
  Shape = {rows, width};
  Coordinates = {
      ListOf("latitude" + suffix, {}, {{"standard_name", "latitude"}, {"units", "degrees_north"}}),
      ListOf("longitude" + suffix, {},
             {{"standard_name", "longitude"}, {"units", "degrees_east"}})};
  for (const int d : {0, 1}) {
    Variable& angle = Coordinates[d];
    if (IsProjected) {
      angle.Dimensions = Dimensions;
      angle.Stored = {0, {}, HostIsBigEndian, angle.Shape = Shape};
      angle.Stored.Chunks = {{place.Offset, place.Size, place.Number}};
      angle.Stored.Encoding = d == 0 ? Latitudes : Longitudes;
      continue;
    }
    angle.Shape = {Shape[d]};
    angle.Values = d == 0      ? LatitudesOf(message, rows, EndsWith(kind, "gg"))
                   : IsReduced ? Evenly(AngleOf(message, "longitudeOfFirstGridPointInDegrees"),
                                        360 - 360 / static_cast<double>(width), width)
                               : LongitudesOf(message, width);
  }
  if (byColumns) {
    std::swap(Dimensions[0], Dimensions[1]);
    std::swap(Shape[0], Shape[1]);
  }
}

} // namespace sluice::grib
