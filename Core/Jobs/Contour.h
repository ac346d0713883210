#pragma once

// The contour job: isosurfaces of a 3-D grid, and isolines of a 2-D one.

#include "Core/Jobs/FileJob.h"

namespace sluice {

struct ContourSettings {
  std::string Array;
  std::vector<double> Levels;
  bool Normals = true;
  bool Scalars = true;
  bool OnCells = false;

  /// Throws InputError.
  void Validate() const;
};

/// A piece's point array of one component, as real numbers. Throws InputError.
DataArray ScalarsOf(const Piece& grid, const std::string& name);

/// The surfaces within the `Own` points of `grid`, which is a part of `whole`, with its other point
/// arrays. `cells`, if given, is told the grid's cell that each cell lies in. Throws Error.
Piece Contour(const Piece& grid, const Box& whole, const ContourSettings& settings,
              std::vector<Index>* cells = nullptr);

/// The same for one of `partCount` parts of a step, read in slabs that fit the budget. `progress`
/// is told the finished share, and may throw. `outlet` is that of SurfaceParts.
Piece ContourInSlabs(GridSource& source, Index step, int part, int partCount,
                     const ContourSettings& settings, const ProgressHook& progress,
                     const PartOutlet& outlet = {});

void SaveContours(const FileJob& job, const ContourSettings& settings);

} // namespace sluice
