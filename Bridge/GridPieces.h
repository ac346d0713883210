#pragma once

// Image data, rectilinear and structured grids that are spread over ranks.

#include "Core/Base/Box.h"
#include "SluiceBridgeModule.h"

#include <vtkDataSet.h>

namespace sluice {

/// Null unless it is one of those three.
SLUICEBRIDGE_EXPORT vtkDataSet* AsGrid(vtkDataObject* data);

/// The extent of its points, with ghost cells and without them.
SLUICEBRIDGE_EXPORT Box HeldExtent(vtkDataSet* grid);
SLUICEBRIDGE_EXPORT Box OwnExtent(vtkDataSet* grid);

/// Forgets which points and cells are other ranks' too. Those that are hidden stay so. Arrays that
/// it shares are not changed.
SLUICEBRIDGE_EXPORT void ClearDuplicateFlags(vtkDataSet* data);

} // namespace sluice
