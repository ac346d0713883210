#pragma once

// VTK's data objects as Core's pieces, and back. The values of arrays are shared, and
// copied only if VTK stores them in another layout.

#include "Core/Model/GridSurvey.h"
#include "SluiceBridgeModule.h"

#include <vtkDataSet.h>
#include <vtkSmartPointer.h>

class vtkFieldData;

namespace sluice {

/// Null unless it is image data, a rectilinear or a structured grid.
SLUICEBRIDGE_EXPORT vtkDataSet* AsGrid(vtkDataObject* data);

/// The extent of its points, with ghost cells and without them.
SLUICEBRIDGE_EXPORT Box HeldExtent(vtkDataSet* grid);
SLUICEBRIDGE_EXPORT Box OwnExtent(vtkDataSet* grid);

/// Forgets which points and cells are other ranks' too. Those that are hidden stay so. Arrays that
/// it shares are not changed.
SLUICEBRIDGE_EXPORT void ClearDuplicateFlags(vtkDataSet* data);
/// An empty data set of a VTK type. A grid marks its ghost levels a row at a time: VTK's own way,
/// with a call for each point, takes ten times as long as to read them.
SLUICEBRIDGE_EXPORT vtkSmartPointer<vtkDataSet> NewGrid(int dataType);

/// `grid` is image data, a rectilinear or a structured grid.
SLUICEBRIDGE_EXPORT MeshDescriptor DescriptorOf(vtkDataSet* grid);

/// The mesh and the named arrays of a data set or a table. An array of bits gets a byte for each.
SLUICEBRIDGE_EXPORT Piece PieceOf(vtkDataObject* data);

/// The VTK class that holds a kind of mesh.
constexpr int DataTypeOf(MeshKind kind) {
  return std::array{
      VTK_IMAGE_DATA, VTK_RECTILINEAR_GRID,  VTK_STRUCTURED_GRID,
      VTK_POLY_DATA,  VTK_UNSTRUCTURED_GRID, VTK_TABLE}[static_cast<std::size_t>(kind)];
}

/// Gives `output`, which is of the piece's DataTypeOf, the mesh and the arrays of a grid or of a
/// polygonal piece.
SLUICEBRIDGE_EXPORT void SetPiece(const Piece& piece, vtkDataSet* output);

/// Each takes the place of any array of its name.
SLUICEBRIDGE_EXPORT void AddArrays(const std::vector<DataArray>& added, vtkFieldData* arrays);
inline void AddArray(const DataArray& array, vtkFieldData* arrays) {
  AddArrays({array}, arrays);
}

} // namespace sluice
