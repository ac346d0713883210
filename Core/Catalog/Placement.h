#pragma once

#include "Core/Catalog/FileSurvey.h"
#include "Core/Model/Hierarchy.h"

namespace sluice {

/// Which file has which steps and which part of the grid. Variables that lie alike in the same
/// files share one.
struct Placement {
  /// The variable in one of the files.
  struct Part {
    std::uint32_t File;
    /// An index into the series' `Forms`, and one into `Tiles`.
    std::uint32_t Form;
    std::size_t Tile;
    std::shared_ptr<const StoredAxes> Axes;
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

  std::array<Axis, 3> Axes;
  /// In the order of their files' names.
  std::vector<Part> Parts;
  std::vector<Tile> Tiles;
  /// Finds them by place, where there are several that fit together. A patch's number is its tile.
  std::optional<Hierarchy> Mosaic;
  Clock Timing = Clock::None;
  /// By time, and one per tile at most.
  std::vector<Moment> Moments;
  /// Distinct and ascending.
  std::vector<double> Times;
  /// Those of the first part; null if it does not change with time.
  std::shared_ptr<const FileTimes> FirstTimes;
  /// The unit of times that are plain numbers, if the files tell it.
  std::string PlainUnit;
  std::vector<std::string> Warnings;
  /// They name the variable, so a placement that has any is not shared.
  std::vector<std::string> Problems;

  /// Those of a step; none if it has no such step.
  std::pair<const Moment*, const Moment*> MomentsAt(double time) const;
};

/// A placement while it is worked out.
struct PendingPlacement : Placement {
  struct Origin {
    const SurveyedFile* File;
    std::shared_ptr<const FileTimes> Times;
  };

  std::string Name;
  /// One for each part.
  std::vector<Origin> Origins;

  const std::string& FileOf(std::size_t part) const { return Origins[part].File->Name; }
  const Axis& AxisOf(std::size_t part, int axis) const { return (*Parts[part].Axes)[axis]->Output; }
};

/// Sets the axes and tiles. Names each file that is on another grid in the problems.
void PlaceTiles(PendingPlacement& series);
/// Sets the timing, moments and times. Dates become values in `units`, which is set here if they
/// come from the names and it is not set yet.
void OrderSteps(PendingPlacement& series, std::optional<TimeUnits>& units);

} // namespace sluice
