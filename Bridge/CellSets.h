#pragma once

#include "Core/Model/CellSet.h"
#include "SluiceBridgeModule.h"

class vtkDataObject;

namespace sluice {

/// The highest of the cells of all blocks.
SLUICEBRIDGE_EXPORT int CellDimensionsOf(vtkDataObject* data);

/// The cells of all blocks that have so many `dimensions`, but for ghosts and those that are
/// hidden. Their values are the components of `arrays`, in that order. A block that lacks the first
/// array is left out, and another that it lacks is NaN. Throws InputError for a cell that is
/// broken.
SLUICEBRIDGE_EXPORT CellSet CellSetOf(vtkDataObject* data, int dimensions,
                                      const std::vector<ArrayDescriptor>& arrays);

} // namespace sluice
