#include "Writers/PieceFile.h"

#include "Core/Base/Error.h"
#include "Core/Base/NumberType.h"
#include "Core/Output/XmlText.h"
#include "Core/Parallel/Resources.h"
#include "Executive/GridPieces.h"
#include "Readers/Arrays.h"

#include <vtkCellArray.h>
#include <vtkCellData.h>
#include <vtkImageData.h>
#include <vtkPointData.h>
#include <vtkPolyData.h>
#include <vtkRectilinearGrid.h>
#include <vtkStringArray.h>
#include <vtkUnsignedCharArray.h>
#include <vtkUnstructuredGrid.h>

#include <list>

namespace sluice {
namespace {

/// Whether PieceText can write it.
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

class PieceText {
public:
  explicit PieceText(vtkDataSet* piece) {
    const std::string element = ElementFor(piece);
    const std::array<int, 6> extent = ExtentOf(AsGrid(piece) ? HeldExtent(piece) : Box());
    Xml.Add(Text(StartOfVtkPiece(element), '<', element,
                 AsGrid(piece) ? XmlNumbers("WholeExtent", extent) : "", DeclareImage(piece),
                 ">\n"));
    AddArrays("FieldData", "", piece->GetFieldData());
    Xml.Add(Text("<Piece", AsGrid(piece) ? XmlNumbers("Extent", extent) : Counts(piece), ">\n"));
    AddArrays("PointData", DeclareRoles(piece->GetPointData()), piece->GetPointData());
    AddArrays("CellData", DeclareRoles(piece->GetCellData()), piece->GetCellData());
    AddMesh(piece);
    Xml.Add(Text("</Piece>\n</", element, ">\n</VTKFile>\n"));
  }

  XmlText Xml;

private:
  static std::vector<std::pair<std::string, vtkCellArray*>> CellsOf(vtkDataSet* piece) {
    if (auto* mesh = vtkUnstructuredGrid::SafeDownCast(piece))
      return {{"Cells", mesh->GetCells()}};
    if (auto* surface = vtkPolyData::SafeDownCast(piece))
      return {{"Verts", surface->GetVerts()},
              {"Lines", surface->GetLines()},
              {"Strips", surface->GetStrips()},
              {"Polys", surface->GetPolys()}};
    return {};
  }

  static std::string Counts(vtkDataSet* piece) {
    std::string text = XmlAttribute("NumberOfPoints", Text(piece->GetNumberOfPoints()));
    for (const auto& [name, cells] : CellsOf(piece))
      text += XmlAttribute("NumberOf" + name, Text(cells->GetNumberOfCells()));
    return text;
  }

  /// Without its first `skipped` values.
  void AddArray(vtkAbstractArray* array, const std::string& name, const std::string& more = "",
                Index skipped = 0) {
    auto* texts = vtkStringArray::SafeDownCast(array);
    const char* element = texts ? "Array" : "DataArray";
    Xml.Add(Text('<', element, DeclareArray(array, name), more, " format=\"binary\">\n"));
    if (texts) {
      std::string& all = Texts.emplace_back();
      for (vtkIdType i = 0; i < texts->GetNumberOfValues(); ++i)
        all.append(texts->GetValue(i).c_str()).push_back('\0');
      Xml.AddBinary(all);
    } else {
      vtkDataArray* values =
          Kept.emplace_back(AsType(vtkDataArray::SafeDownCast(array), array->GetDataType()));
      const Index size = values->GetDataTypeSize();
      Xml.AddBinary({static_cast<const char*>(values->GetVoidPointer(0)) + skipped * size,
                     static_cast<std::size_t>((values->GetNumberOfValues() - skipped) * size)});
    }
    Xml.Add(Text("\n</", element, ">\n"));
  }

  void AddArrays(const std::string& element, const std::string& roles, vtkFieldData* arrays) {
    Xml.Add(Text('<', element, roles, ">\n"));
    for (int i = 0; i < arrays->GetNumberOfArrays(); ++i) {
      vtkAbstractArray* array = arrays->GetAbstractArray(i);
      AddArray(array, array->GetName(),
               element == "FieldData"
                   ? XmlAttribute("NumberOfTuples", Text(array->GetNumberOfTuples()))
                   : "");
    }
    Xml.Add(Text("</", element, ">\n"));
  }

  void AddMesh(vtkDataSet* piece) {
    if (auto* points = vtkPointSet::SafeDownCast(piece)) {
      Xml.Add("<Points>\n");
      AddArray(points->GetPoints()->GetData(), "Points");
      Xml.Add("</Points>\n");
    }
    if (auto* grid = vtkRectilinearGrid::SafeDownCast(piece)) {
      Xml.Add("<Coordinates>\n");
      AddArray(grid->GetXCoordinates(), "x");
      AddArray(grid->GetYCoordinates(), "y");
      AddArray(grid->GetZCoordinates(), "z");
      Xml.Add("</Coordinates>\n");
    }
    for (const auto& [element, cells] : CellsOf(piece)) {
      if (cells->GetNumberOfCells() == 0)
        continue;
      Xml.Add(Text('<', element, ">\n"));
      AddArray(cells->GetConnectivityArray(), "connectivity");
      AddArray(cells->GetOffsetsArray(), "offsets", "", 1);
      if (auto* mesh = vtkUnstructuredGrid::SafeDownCast(piece))
        AddArray(mesh->GetCellTypesArray(), "types");
      Xml.Add(Text("</", element, ">\n"));
    }
  }

  std::vector<vtkSmartPointer<vtkDataArray>> Kept;
  std::list<std::string> Texts;
};

} // namespace

std::string ElementFor(vtkDataObject* piece) {
  for (const char* name : {"vtkImageData", "vtkPolyData", "vtkUnstructuredGrid"})
    if (piece->IsA(name))
      return name + 3;
  return piece->GetClassName() + 3;
}

std::string DeclareArray(vtkAbstractArray* array, const std::string& name) {
  const int type = array->GetDataType();
  const bool real = type == VTK_FLOAT || type == VTK_DOUBLE;
  const std::string word = type == VTK_STRING ? "String"
                           : type == VTK_BIT
                               ? "Bit"
                               : Text(real                                     ? "Float"
                                      : vtkDataArray::GetDataTypeMin(type) < 0 ? "Int"
                                                                               : "UInt",
                                      8 * array->GetDataTypeSize());
  std::string text = XmlAttribute("type", word) + XmlAttribute("Name", name) +
                     XmlAttribute("NumberOfComponents", Text(array->GetNumberOfComponents()));
  for (int c = 0; c < array->GetNumberOfComponents(); ++c)
    if (const char* component = array->GetComponentName(c))
      text += XmlAttribute(Text("ComponentName", c), component);
  return text + (type == VTK_ID_TYPE ? XmlAttribute("IdType", "1") : "");
}

std::string DeclareRoles(vtkDataSetAttributes* arrays) {
  std::string text;
  for (int role = 0; role < vtkDataSetAttributes::NUM_ATTRIBUTES; ++role)
    if (vtkAbstractArray* array = arrays->GetAbstractAttribute(role); array && array->GetName())
      text += XmlAttribute(vtkDataSetAttributes::GetAttributeTypeAsString(role), array->GetName());
  return text;
}

std::string DeclareImage(vtkDataObject* piece) {
  if (!vtkImageData::SafeDownCast(piece))
    return "";
  const GridSurvey image = SurveyPiece(AsGrid(piece));
  return XmlNumbers("Origin", image.Origin) + XmlNumbers("Spacing", image.Spacing) +
         XmlNumbers("Direction", image.Direction);
}

void WritePiece(vtkDataObject* piece, const std::string& path) {
  if (IsPlain(piece))
    PieceText(vtkDataSet::SafeDownCast(piece)).Xml.Write(path, ThreadsPerRank());
  else
    WritePieceByVtk(piece, path);
}

} // namespace sluice
