#pragma once

// One piece of data as one of VTK's XML files.

#include <vtkDataObject.h>
#include <vtkSmartPointer.h>

#include <string>

class vtkAbstractArray;
class vtkDataSetAttributes;

namespace sluice {

/// A copy that shares what it can, and has no ghost cells. It is empty if it had only those.
vtkSmartPointer<vtkDataObject> WithoutGhosts(vtkDataObject* piece);

/// As "vtp". Throws InputError if there is no such format for it.
std::string ExtensionFor(vtkDataObject* piece);
/// As "PolyData".
std::string ElementFor(vtkDataObject* piece);

/// The XML attributes that give an array's type, name and components.
std::string DeclareArray(vtkAbstractArray* array, const std::string& name);
/// Those that name the active scalars, normals and so on.
std::string DeclareRoles(vtkDataSetAttributes* arrays);
/// Those that place image data; none for other data.
std::string DeclareImage(vtkDataObject* piece);

/// With inline binary data: Debian 12's ParaView cannot read the appended kind. The file appears
/// whole, and is on storage when this returns. `piece` may be changed. Throws IoError.
void WritePiece(vtkDataObject* piece, const std::string& path);

/// The same through VTK's writers, which know every kind of cell and array. They take ten times as
/// long, mostly to find ranges.
void WritePieceByVtk(vtkDataObject* piece, const std::string& path);

} // namespace sluice
