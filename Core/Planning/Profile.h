#pragma once

#include <array>
#include <limits>
#include <optional>
#include <string>
#include <vector>

namespace sluice {

/// The speeds of storage and of one core. The defaults are those of a modest file server.
struct Profile {
  static constexpr int FormatVersion = 1;

  double OpenSeconds = 1e-3;
  double SeekSeconds = 1e-3;
  /// Bytes per second: to one rank, to one node, and to all nodes together.
  double RankBandwidth = 500e6;
  double NodeBandwidth = 1e9;
  double TotalBandwidth = std::numeric_limits<double>::infinity();
  /// Bytes per second that one core copies in memory, and that it inflates.
  double CopyBandwidth = 8e9;
  double InflateBandwidth = 700e6;
  /// Distances in bytes, rising, each with the seconds that a seek over it takes.
  std::vector<std::array<double, 2>> SeekCurve;

  std::string ToJson() const;
  /// Throws InputError or IoError that names the file.
  static Profile Read(const std::string& path);

  /// The one that SLUICE_PROFILE names; or else the one that was kept for the file system that has
  /// `path`. Throws as Read does.
  static std::optional<Profile> Find(const std::string& path);
  /// Keeps it in the disk tier for Find, if there can be one.
  void Keep(const std::string& path) const;
};

/// Measures the storage under `folder` by reading its largest files, or else a file that it writes
/// there for the purpose. Takes a few seconds. Throws InputError or IoError.
Profile Calibrate(const std::string& folder);

} // namespace sluice
