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

/// Gives `output`, which is of the grid's type, the points of `box`.
void SetPoints(const Geometry& grid, const Box& box, vtkDataSet* output);

/// Gives `output` the twelve edges of the grid's bounds.
void SetOutline(const Geometry& grid, vtkPolyData* output);

/// The bytes of `arrays` at one point.
Index BytesPerPoint(const DataSet& data, const std::vector<std::string>& arrays);

/// Adds `arrays` for the points of `box`, and gives the places that await each field's values.
std::vector<FieldView> AddArrays(const DataSet& data, const std::vector<std::string>& arrays,
                                 const Box& box, vtkDataSet* output);

} // namespace sluice
