#pragma once

// The variables of a file of CF trajectories, in the form that Parcels and OpenDrift write: a row
// of each per line, padded with NaN.

#include "Core/Model/Piece.h"
#include "Core/Output/Provenance.h"
#include "Core/Output/TrackSpool.h"

namespace sluice {

/// A variable with a value per point.
struct TrackColumn {
  std::string Name;
  /// The array of the lines that it comes from; empty for their points.
  std::string Array;
  int Component = 0;
  NumberType Type = NumberType::Float64;
  double Factor = 1;
  /// A row is padded with its last value.
  bool Repeats = false;
  Attributes Attrs;
  SLUICE_SERIALIZE(Name, Array, Component, Type, Factor, Repeats, Attrs.Items);
};

/// What is known of a line as a whole.
struct Track {
  Index Length = 0;
  /// 0 until it has ended.
  int Ending = 0;
  /// The values of its seed's arrays.
  std::vector<double> Numbers;
  std::vector<std::string> Texts;
  SLUICE_SERIALIZE(Length, Ending, Numbers, Texts);
};

struct TrajectoryLayout {
  TrajectoryLayout() = default;
  /// For lines like these. `source` is the data that they were traced through, or null.
  TrajectoryLayout(const Piece& lines, const DataSet* source);

  /// For `count` rows. It has the values and texts of `tracks`, which are the rows from `first` on.
  FileHeader HeaderFor(const std::map<TrackKey, Track>& tracks, Index first, Index count,
                       Index longest) const;

  std::vector<TrackColumn> Columns;
  /// The arrays of cells that come from the seeds.
  std::vector<ArrayDescriptor> OfSeeds;
  SLUICE_SERIALIZE(Columns, OfSeeds);
};

} // namespace sluice
