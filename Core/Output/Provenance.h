#pragma once

#include "Core/Catalog/DataSet.h"

#include <set>

namespace sluice {

struct WeightedStep {
  Index Step = 0;
  double Weight = 1;
};

/// The arrays that filters have made or changed, so that the files' attributes do not describe
/// them.
struct ArrayChanges {
  std::set<std::string> Names;
  /// A filter that we do not know may have changed any.
  bool Any = false;

  bool Has(const std::string& name) const { return Any || Names.count(name) > 0; }
};

/// What one of Sluice's filters has done to all arrays. Each adds one suffix to their names.
struct Reduction {
  /// As CF's cell methods name it: "time", "area", "lon"; empty for an anomaly.
  std::string Over;
  /// Over the years of a climatology.
  bool Pools = false;
  /// The units of the cells' sizes in an integral; empty if they are not known.
  std::string Measure;
};

/// What is known of a series from the files that it comes from.
struct Provenance : TimeAxis {
  /// Null unless a SluiceReader is at the head of the pipeline.
  std::shared_ptr<const DataSet> Source;
  /// Only Sluice's statistics lie between, so the grid is the files' own.
  bool Direct = false;
  /// The times are in the source's own units.
  bool OnSourceClock = false;
  /// Per step: a hash of the names and identities of the files that make it.
  std::vector<std::uint64_t> Origins;

  /// Points that are not the source's are still in its coordinates.
  bool InSourceSpace = false;

  /// The one step has a tracer's lines.
  bool HasTracks = false;
  /// Set if the steps are a climatology's: the dates that stand for them, and the years they span.
  std::optional<TimeAxis> Climatology;
  /// Per step of statistics: the source's steps that it pools. Else empty.
  std::vector<std::vector<WeightedStep>> Pooled;
  /// What a filter says of the arrays that it makes, by their names.
  std::map<std::string, Attributes> Described;
  ArrayChanges Changes;
  /// In their order.
  std::vector<Reduction> Reductions;
  /// The axes of the source that they have averaged away.
  Flags3 Reduced{};

  /// Those that make a step, with weights that sum to 1; none unless it is OnSourceClock.
  std::vector<WeightedStep> SourceStepsOf(Index step) const;
};

/// Of a data set's own steps. To find their `Origins` takes time.
Provenance ProvenanceOf(const std::shared_ptr<const DataSet>& data, bool withOrigins);

/// For Provenance::Origins.
std::uint64_t OriginOf(const std::vector<std::string>& paths);

} // namespace sluice
