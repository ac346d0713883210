#pragma once

#include "Core/Cache/BlockCache.h"

class vtkDataSet;
class vtkInformation;
class vtkPolyData;

// How a data set appears as VTK data.
namespace sluice {

/// The VTK type that holds the grid exactly.
int DataTypeFor(const Geometry& grid);

/// Tells the pipeline the grid's extent and spacing.
void DescribeGrid(const Geometry& grid, vtkInformation* information);

/// Gives `output`, which is of the grid's type, the points of `box`; a structured grid, only its
/// extent.
void SetPoints(const Geometry& grid, const Box& box, vtkDataSet* output);

/// Adds the step's `Date`, and the names of the `VectorComponents`, where there are such.
void AddFieldData(const DataSet& data, Index step, vtkDataSet* output);

/// Gives `output` the twelve edges of a box.
void SetOutline(const std::array<Range, 3>& bounds, vtkPolyData* output);

/// Adds `arrays` for the points of `box`, and gives the places, empty or not, that await each
/// field's values.
std::vector<FieldView> AddArrays(const DataSet& data, const std::vector<std::string>& arrays,
                                 const Box& box, vtkDataSet* output);

} // namespace sluice
