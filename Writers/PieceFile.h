#pragma once

#include <vtkDataObject.h>
#include <vtkSmartPointer.h>

#include <string>

namespace sluice {

/// Text for an XML attribute.
std::string EscapeXml(const std::string& text);

/// A copy that shares what it can, and has no ghost cells. It is empty if it had only those.
vtkSmartPointer<vtkDataObject> WithoutGhosts(vtkDataObject* piece);

/// As "vtp". Throws InputError if VTK's XML formats have none for it.
std::string ExtensionFor(vtkDataObject* piece);

/// Writes one of VTK's XML files, with inline binary data: Debian 12's ParaView cannot read the
/// appended kind. It is on storage when this returns, and appears whole. `piece` may be changed.
/// Throws IoError.
void WritePiece(vtkDataObject* piece, const std::string& path);

} // namespace sluice
