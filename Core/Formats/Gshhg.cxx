#include "Core/Formats/Gshhg.h"

#include "Core/Base/Error.h"
#include "Core/Formats/Formats.h"

namespace sluice {

std::vector<std::vector<Vector3>> ReadShorelines(const std::string& path) {
  const FileHeader file = ScanFile(path);
  const auto refuse = [&] { return InputError(path, ": it is no binned file of GSHHG 2."); };
  const auto read = [&](const char* name) {
    const Variable* variable = file.Find(name);
    if (!variable || variable->Shape.size() != 1)
      throw refuse();
    return [refuse, numbers = ReadNumbers(file, *variable, {0}, variable->Shape)](Index i) {
      if (i < 0 || i >= static_cast<Index>(numbers.size()))
        throw refuse();
      return static_cast<Index>(numbers[i]);
    };
  };
  const double degrees = static_cast<double>(read("Bin_size_in_minutes")(0)) / 60;
  const Index perRow = std::max<Index>(1, read("N_bins_in_360_longitude_range")(0));
  const auto firstSegment = read("Id_of_first_segment_in_a_bin");
  const auto segments = read("N_segments_in_a_bin");
  const auto packed = read("Embedded_npts_levels_exit_entry_for_a_segment");
  const auto firstPoint = read("Id_of_first_point_in_a_segment");
  const auto polygon = read("Id_of_GSHHS_ID");
  const auto area = read("The_km_squared_area_of_polygons");
  const auto east = read("Relative_longitude_from_SW_corner_of_bin");
  const auto north = read("Relative_latitude_from_SW_corner_of_bin");
  // They are unsigned, and stored as signed.
  const auto share = [](Index stored) { return static_cast<double>(stored & 0xFFFF) / 0xFFFF; };

  constexpr Index coast = 1;
  constexpr Index lake = 2;
  constexpr Index smallestLakeKm2 = 5000;
  std::vector<std::vector<Vector3>> lines;
  for (Index bin = 0, bins = read("N_bins_in_file")(0); bin < bins; ++bin) {
    // Rows of bins run from the north.
    const Index row = bin / perRow;
    const Vector3 corner{static_cast<double>(bin % perRow) * degrees,
                         90 - static_cast<double>(row + 1) * degrees, 0};
    for (Index each = firstSegment(bin); each < firstSegment(bin) + segments(bin); ++each) {
      const Index level = packed(each) >> 6 & 7;
      if (level != coast && (level != lake || area(polygon(each)) < smallestLakeKm2))
        continue;
      std::vector<Vector3>& line = lines.emplace_back();
      for (Index i = firstPoint(each); i < firstPoint(each) + (packed(each) >> 9); ++i)
        line.push_back(corner + degrees * Vector3{share(east(i)), share(north(i)), 0});
    }
  }
  return lines;
}

} // namespace sluice
