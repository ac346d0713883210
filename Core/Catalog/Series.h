#pragma once

#include "Core/Catalog/FileVariables.h"
#include "Core/Formats/Decoding.h"
#include "Core/Model/Hierarchy.h"
#include "Core/Model/Quantity.h"

namespace sluice {

/// One variable through all the files that have it, which may split its time and its space.
struct Series : Quantity {
  /// The variable in one of the files.
  struct Part : FileVariable {
    Decoding Decode;
    /// An index into `Tiles`.
    std::size_t Tile = 0;
  };
  struct Tile {
    Box Extent;
    /// What no earlier tile covers.
    std::vector<Box> Own;
    /// Its places in `Moments`, ascending; only where there are several tiles.
    std::vector<std::size_t> Moments;
  };
  /// One time step in one file.
  struct Moment {
    double Time;
    std::size_t Part;
    Index Step;
    /// NaN if it has none.
    TimeSpan Bounds;
  };
  /// What the times are: none, 0, 1, 2…, the files' own numbers, or dates.
  enum class Clock { None, Count, Numbers, Dates };

  Precision Type = Precision::Single;
  Index Components = 1;
  /// The places that a value may be in, of which the first valid one counts.
  Index Slots = 1;
  std::array<Axis, 3> Axes;
  std::vector<Part> Parts;
  std::vector<Tile> Tiles;
  /// Finds them by place, where there are several that fit together. A patch's number is its tile.
  std::optional<Hierarchy> Mosaic;
  Clock Timing = Clock::None;
  /// By time, and one per tile at most.
  std::vector<Moment> Moments;
  /// Distinct and ascending.
  std::vector<double> Times;
  std::vector<std::string> Warnings;
  /// Why it cannot be read; empty if it can.
  std::vector<std::string> Problems;

  /// Those of a step; none if it has no such step.
  std::pair<const Moment*, const Moment*> MomentsAt(double time) const;
};

/// `variables` are in the order of their files' names. Dates become values in `units`, which is set
/// here if they come from the names and it is not set yet.
Series AssembleSeries(const std::string& name, const std::vector<FileVariable>& variables,
                      std::optional<TimeUnits>& units);

// The stages of AssembleSeries.

/// Sets the axes and tiles. Names each file that is on another grid in the problems.
void PlaceTiles(Series& series);
/// Sets the timing, moments and times.
void OrderSteps(Series& series, std::optional<TimeUnits>& units);

} // namespace sluice
