#include "Writers/PieceFile.h"

#include "Bridge/Arrays.h"
#include "Bridge/Pieces.h"
#include "Core/Base/DraftFile.h"
#include "Core/Base/Error.h"
#include "Core/Base/File.h"
#include "Core/Output/XmlText.h"

#include <vtkCallbackCommand.h>
#include <vtkExecutive.h>
#include <vtkFieldData.h>
#include <vtkImageData.h>
#include <vtkPolyData.h>
#include <vtkRectilinearGrid.h>
#include <vtkStringArray.h>
#include <vtkStructuredGrid.h>
#include <vtkUnstructuredGrid.h>
#include <vtkXMLDataObjectWriter.h>
#include <vtkXMLWriter.h>

namespace sluice {
namespace {

vtkSmartPointer<vtkXMLWriter> WriterFor(vtkDataObject* piece) {
  auto writer =
      vtk::TakeSmartPointer(vtkXMLDataObjectWriter::NewWriter(piece->GetDataObjectType()));
  if (!writer)
    throw InputError("The input has a ", piece->GetClassName(),
                     ", which VTK's XML files cannot hold. Convert it, as with Merge Blocks.");
  return writer;
}

/// VTK's writers put names into the XML as they are.
void EscapeNames(vtkDataObject* piece) {
  for (int place = 0; place < vtkDataObject::NUMBER_OF_ATTRIBUTE_TYPES; ++place) {
    vtkFieldData* arrays = piece->GetAttributesAsFieldData(place);
    std::vector<vtkSmartPointer<vtkAbstractArray>> odd;
    for (int i = 0; arrays && i < arrays->GetNumberOfArrays(); ++i)
      if (const char* name = arrays->GetArrayName(i); name && EscapeXml(name) != name)
        odd.emplace_back(arrays->GetAbstractArray(i));
    for (const auto& array : odd) {
      const auto copy = vtk::TakeSmartPointer(array->NewInstance());
      copy->DeepCopy(array);
      copy->SetName(array->GetName());
      // Under the old name it takes the place and the role of the old one.
      arrays->AddArray(copy);
      copy->SetName(EscapeXml(array->GetName()).c_str());
    }
  }
}

/// Whether WriteVtkPiece can write it.
bool IsPlain(vtkDataObject* piece) {
  auto* mesh = vtkUnstructuredGrid::SafeDownCast(piece);
  bool plain =
      AsGrid(piece) || vtkPolyData::SafeDownCast(piece) || (mesh && mesh->GetNumberOfCells() > 0);
  for (vtkIdType cell = 0; plain && mesh && cell < mesh->GetNumberOfCells(); ++cell)
    plain = mesh->GetCellType(cell) < VTK_CONVEX_POINT_SET;
  for (const int place : {vtkDataObject::POINT, vtkDataObject::CELL, vtkDataObject::FIELD}) {
    vtkFieldData* arrays = piece->GetAttributesAsFieldData(place);
    for (int i = 0; plain && i < arrays->GetNumberOfArrays(); ++i) {
      vtkAbstractArray* array = arrays->GetAbstractArray(i);
      plain = array->GetName() && array->GetDataType() != VTK_BIT &&
              (vtkDataArray::SafeDownCast(array) || vtkStringArray::SafeDownCast(array));
    }
  }
  return plain && vtkDataSet::SafeDownCast(piece)->GetNumberOfPoints() > 0;
}

/// A copy that shares what it can. It is empty if it had only ghost cells.
vtkSmartPointer<vtkDataObject> WithoutGhosts(vtkDataObject* piece) {
  auto copy = vtk::TakeSmartPointer(piece->NewInstance());
  copy->ShallowCopy(piece);
  auto* data = vtkDataSet::SafeDownCast(copy);
  if (!data)
    return copy;
  if (AsGrid(data) && OwnExtent(data).Empty())
    data->Initialize();
  if (AsGrid(data) && !(OwnExtent(data) == HeldExtent(data)))
    data->Crop(ExtentOf(OwnExtent(data)).data());
  if (!AsGrid(data) && data->HasAnyGhostCells()) {
    // Some versions remove them in place.
    copy->DeepCopy(piece);
    if (auto* surface = vtkPolyData::SafeDownCast(data))
      surface->RemoveGhostCells();
    if (auto* mesh = vtkUnstructuredGrid::SafeDownCast(data))
      mesh->RemoveGhostCells();
  }
  ClearDuplicateFlags(data);
  return copy;
}

void WritePieceByVtk(vtkDataObject* piece, const std::string& path) {
  const auto writer = WriterFor(piece);
  EscapeNames(piece);
  // The writer crashes on a mesh that has no list of cells.
  if (auto* mesh = vtkUnstructuredGrid::SafeDownCast(piece); mesh && mesh->GetNumberOfCells() == 0)
    mesh->AllocateExact(0, 0);
  writer->SetDataModeToBinary();
  writer->SetCompressorTypeToNone();
  writer->SetHeaderTypeToUInt64();
  writer->SetInputDataObject(piece);
  // We say what went wrong ourselves.
  vtkNew<vtkCallbackCommand> silence;
  writer->AddObserver(vtkCommand::ErrorEvent, silence);
  writer->GetExecutive()->AddObserver(vtkCommand::ErrorEvent, silence);
  WriteWhole(path, [&](const File& draft) {
    writer->SetFileName(draft.Path().c_str());
    if (writer->Write() == 0 || writer->GetErrorCode() != 0)
      throw IoError(path, ": cannot write the file. Check the space on the disk.");
  });
}

} // namespace

VtkPieceFile PieceFileOf(vtkDataObject* data) {
  const vtkSmartPointer<vtkDataObject> piece = WithoutGhosts(data);
  VtkPieceFile file(PieceOf(piece));
  if (IsPlain(piece))
    return file;
  file.IsPlain = false;
  file.Type.Extension = WriterFor(piece)->GetDefaultFileExtension();
  if (!vtkDataSet::SafeDownCast(piece)) {
    file.Type.Element = piece->GetClassName() + std::strlen("vtk");
    file.IsEmpty = piece->GetNumberOfElements(vtkDataObject::CELL) +
                       piece->GetNumberOfElements(vtkDataObject::ROW) ==
                   0;
  }
  file.Write = [piece](const Piece& content, const std::string& path) {
    // It may have been given flags, to match the other ranks' pieces.
    for (const int place : {vtkDataObject::POINT, vtkDataObject::CELL})
      if (const DataArray* flags = content.Find(GhostArrayName, place == vtkDataObject::CELL);
          flags && vtkDataSet::SafeDownCast(piece))
        AddArray(*flags, piece->GetAttributesAsFieldData(place));
    WritePieceByVtk(piece, path);
  };
  return file;
}

} // namespace sluice
