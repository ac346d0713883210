#pragma once

// All that differs between the versions of VTK that Sluice builds with.

#include <vtkCellTypes.h>
#include <vtkOverlappingAMR.h>
#include <vtkStructuredData.h>
#include <vtkUnsignedCharArray.h>
#include <vtkUnstructuredGrid.h>
#include <vtkVersionMacros.h>

#include <vector>

#if VTK_VERSION_NUMBER >= VTK_VERSION_CHECK(9, 6, 0)
#include <vtkCellTypeUtilities.h>

namespace sluice {

using VtkCellTypes = vtkCellTypeUtilities;

inline vtkDataArray* CellTypesOf(vtkUnstructuredGrid& mesh) {
  return mesh.GetCellTypes();
}

inline void InitializeAmr(vtkOverlappingAMR& amr, const std::vector<int>& blocks, bool isFlat) {
  amr.Initialize(std::vector<unsigned>(blocks.begin(), blocks.end()));
  amr.SetGridDescription(isFlat ? vtkStructuredData::VTK_STRUCTURED_XY_PLANE
                                : vtkStructuredData::VTK_STRUCTURED_XYZ_GRID);
}

} // namespace sluice

#else

namespace sluice {

using VtkCellTypes = vtkCellTypes;

inline vtkDataArray* CellTypesOf(vtkUnstructuredGrid& mesh) {
  return mesh.GetCellTypesArray();
}

inline void InitializeAmr(vtkOverlappingAMR& amr, const std::vector<int>& blocks, bool isFlat) {
  amr.Initialize(static_cast<int>(blocks.size()), blocks.data());
  amr.SetGridDescription(isFlat ? VTK_XY_PLANE : VTK_XYZ_GRID);
}

} // namespace sluice

#endif
