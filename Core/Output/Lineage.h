#pragma once

#include "Core/Catalog/DataSet.h"

namespace sluice {

/// What is known of a series from the files that it comes from.
struct Lineage : TimeAxis {
  /// Null unless a SluiceReader is at the head of the pipeline.
  std::shared_ptr<const DataSet> Source;
  /// Only Sluice's statistics lie between, so arrays are what their names say.
  bool Direct = false;
  /// The times are in the source's own units.
  bool OnSourceClock = false;
  /// Per step: a hash of the names, sizes and dates of the files that make it.
  std::vector<std::uint64_t> Origins;

  /// Points that are not the source's are still in its coordinates.
  bool InSourceSpace = false;

  /// Set if the steps are a climatology's: the dates that stand for them, and the years they span.
  std::optional<TimeAxis> Climatology;
};

/// For Lineage::Origins.
std::uint64_t OriginOf(const std::vector<std::string>& paths);
std::uint64_t OriginOf(const DataSet& data, Index step);

} // namespace sluice
