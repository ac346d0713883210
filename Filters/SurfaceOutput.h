#pragma once

#include "Core/Grid/Box.h"

#include <vtkPolyData.h>
#include <vtkSmartPointer.h>

namespace sluice {

struct ContourSettings {
  std::string Array;
  std::vector<double> Levels;
  bool Normals = true;
  bool Scalars = true;
  int Threads = 1;
};

/// Adds each level's surface within the points `own` of `grid` to `surfaces`, with the grid's other
/// arrays. `dimensions` is the whole grid's. Throws Error.
void AddSurfaces(vtkDataSet* grid, const Box& own, int dimensions, const ContourSettings& settings,
                 std::vector<vtkSmartPointer<vtkPolyData>>& surfaces);

} // namespace sluice
