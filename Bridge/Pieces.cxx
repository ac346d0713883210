#include "Bridge/Pieces.h"

#include "Bridge/Arrays.h"
#include "Bridge/Versions/Vtk.h"

#include <vtkCellArray.h>
#include <vtkDataSetAttributes.h>
#include <vtkImageData.h>
#include <vtkMatrix3x3.h>
#include <vtkPolyData.h>
#include <vtkRectilinearGrid.h>
#include <vtkStringArray.h>
#include <vtkStructuredGrid.h>
#include <vtkTable.h>
#include <vtkUnsignedCharArray.h>
#include <vtkUnstructuredGrid.h>

#include <map>
#include <mutex>
#include <set>

namespace sluice {
namespace {

static_assert(HiddenPoint == vtkDataSetAttributes::HIDDENPOINT &&
              HiddenCell == vtkDataSetAttributes::HIDDENCELL &&
              RefinedCell == vtkDataSetAttributes::REFINEDCELL);

/// Keeps Core's values alive while VTK's arrays use them. VTK frees by a plain function, which gets
/// only the address.
class Loans {
public:
  static void* Lend(const std::shared_ptr<void>& values) {
    const std::lock_guard lock(Get().Lock);
    return Get().Lent.emplace(values.get(), values)->first;
  }

  static void Return(void* values) {
    // It is freed after the lock, since it may own another of VTK's arrays.
    decltype(Lent)::node_type last;
    const std::lock_guard lock(Get().Lock);
    last = Get().Lent.extract(values);
  }

private:
  static Loans& Get() {
    // Never destroyed: arrays may outlive any static.
    static auto* const loans = new Loans;
    return *loans;
  }

  std::mutex Lock;
  std::multimap<void*, std::shared_ptr<void>> Lent;
};

vtkSmartPointer<vtkDataArray> ToVtk(const DataArray& array) {
  auto numbers = vtk::TakeSmartPointer(vtkDataArray::CreateDataArray(VtkTypeOf(array.Type)));
  numbers->SetName(array.Name.c_str());
  numbers->SetNumberOfComponents(array.Components);
  if (array.Data()) {
    numbers->SetVoidArray(Loans::Lend(array.Values), array.Tuples * array.Components, 0,
                          vtkAbstractArray::VTK_DATA_ARRAY_USER_DEFINED);
    numbers->SetArrayFreeFunction(Loans::Return);
  }
  return numbers;
}

DataArray FromVtk(vtkAbstractArray* array, const std::string& name) {
  DataArray result{{name, false, NumberTypeOf(array)}};
  if (auto* numbers = vtkDataArray::SafeDownCast(array)) {
    const auto plain = AsType(numbers, result.Type == NumberType::Other ? VTK_UNSIGNED_CHAR
                                                                        : array->GetDataType());
    result.Values = {plain->GetVoidPointer(0), [plain](void*) {}};
    result.Bytes = plain->GetNumberOfValues() * plain->GetDataTypeSize();
  } else {
    std::vector<std::string> texts;
    for (vtkIdType i = 0; i < array->GetNumberOfValues(); ++i)
      texts.push_back(array->GetVariantValue(i).ToString());
    result = DataArray::OfTexts(name, texts);
  }
  result.Tuples = array->GetNumberOfTuples();
  result.Components = array->GetNumberOfComponents();
  result.HoldsIds = array->GetDataType() == VTK_ID_TYPE;
  for (int c = 0; array->HasAComponentName() && c < result.Components; ++c)
    result.ComponentNames.emplace_back(array->GetComponentName(c) ? array->GetComponentName(c)
                                                                  : "");
  return result;
}

void TakeArrays(vtkFieldData* arrays, bool onCells, std::vector<DataArray>& into) {
  auto* attributes = vtkDataSetAttributes::SafeDownCast(arrays);
  for (int i = 0; arrays && i < arrays->GetNumberOfArrays(); ++i) {
    vtkAbstractArray* array = arrays->GetAbstractArray(i);
    if (!array->GetName())
      continue;
    DataArray& taken = into.emplace_back(FromVtk(array, array->GetName()));
    taken.OnCells = onCells;
    for (int role = 0; attributes && role < vtkDataSetAttributes::NUM_ATTRIBUTES; ++role)
      if (attributes->GetAbstractAttribute(role) == array)
        taken.Roles.emplace_back(vtkDataSetAttributes::GetAttributeTypeAsString(role));
  }
}

void TakeCells(CellList::Kinds kind, vtkCellArray* cells, vtkDataArray* types, Piece& piece) {
  if (cells && cells->GetNumberOfCells() > 0)
    piece.Cells.push_back({kind, FromVtk(cells->GetOffsetsArray(), "offsets"),
                           FromVtk(cells->GetConnectivityArray(), "connectivity"),
                           types ? std::optional(FromVtk(types, "types")) : std::nullopt});
}

void Attach(const DataArray& array, vtkFieldData* arrays, bool isNew) {
  if (array.Type == NumberType::Text) {
    vtkNew<vtkStringArray> texts;
    texts->SetName(array.Name.c_str());
    texts->SetNumberOfComponents(array.Components);
    for (const std::string& text : array.Texts())
      texts->InsertNextValue(text);
    arrays->AddArray(texts);
    return;
  }
  const vtkSmartPointer<vtkDataArray> numbers = ToVtk(array);
  // VTK compares the name with all that it has. It must see that of the flags.
  if (isNew && array.Name != GhostArrayName)
    numbers->SetName(nullptr);
  const int place = arrays->AddArray(numbers);
  numbers->SetName(array.Name.c_str());
  for (int role = 0; role < vtkDataSetAttributes::NUM_ATTRIBUTES; ++role)
    if (array.HasRole(vtkDataSetAttributes::GetAttributeTypeAsString(role)))
      vtkDataSetAttributes::SafeDownCast(arrays)->SetActiveAttribute(place, role);
}

} // namespace

MeshDescriptor DescriptorOf(vtkDataSet* grid) {
  auto* image = vtkImageData::SafeDownCast(grid);
  auto* stretched = vtkRectilinearGrid::SafeDownCast(grid);
  MeshDescriptor mesh{image       ? MeshKind::Image
                      : stretched ? MeshKind::Rectilinear
                                  : MeshKind::Structured,
                      HeldExtent(grid)};
  if (mesh.Extent.Empty())
    return mesh;
  if (image) {
    image->GetOrigin(mesh.Origin.data());
    image->GetSpacing(mesh.Spacing.data());
    std::copy_n(image->GetDirectionMatrix()->GetData(), 9, mesh.Direction.begin());
    for (int axis = 0; axis < 3; ++axis)
      for (Index i = mesh.Extent.Lo[axis]; i < mesh.Extent.Hi[axis]; ++i)
        mesh.Axes[axis].push_back(mesh.Origin[axis] + static_cast<double>(i) * mesh.Spacing[axis]);
  } else if (stretched) {
    const std::array along{stretched->GetXCoordinates(), stretched->GetYCoordinates(),
                           stretched->GetZCoordinates()};
    for (int axis = 0; axis < 3; ++axis)
      for (Index i = 0; i < mesh.Extent.Size(axis); ++i)
        mesh.Axes[axis].push_back(along[axis]->GetComponent(i, 0));
  }
  return mesh;
}

Piece PieceOf(vtkDataObject* data) {
  Piece piece{{vtkTable::SafeDownCast(data) ? MeshKind::Table : MeshKind::Unstructured}};
  if (vtkDataSet* grid = AsGrid(data)) {
    piece = {DescriptorOf(grid), OwnExtent(grid)};
  } else if (auto* surface = vtkPolyData::SafeDownCast(data)) {
    piece.Kind = MeshKind::Polygonal;
    TakeCells(CellList::Verts, surface->GetVerts(), nullptr, piece);
    TakeCells(CellList::Lines, surface->GetLines(), nullptr, piece);
    TakeCells(CellList::Strips, surface->GetStrips(), nullptr, piece);
    TakeCells(CellList::Polys, surface->GetPolys(), nullptr, piece);
  } else if (auto* mesh = vtkUnstructuredGrid::SafeDownCast(data)) {
    TakeCells(CellList::Mixed, mesh->GetCells(), CellTypesOf(*mesh), piece);
  }
  if (auto* points = vtkPointSet::SafeDownCast(data); points && points->GetPoints())
    piece.Points = FromVtk(points->GetPoints()->GetData(), "Points");
  for (const int place : {vtkDataObject::POINT, vtkDataObject::CELL, vtkDataObject::ROW})
    TakeArrays(data->GetAttributes(place), place == vtkDataObject::CELL, piece.Arrays);
  TakeArrays(data->GetFieldData(), false, piece.FieldData);
  return piece;
}

void AddArrays(const std::vector<DataArray>& added, vtkFieldData* arrays) {
  std::set<std::string> names;
  for (int i = 0; i < arrays->GetNumberOfArrays(); ++i)
    names.insert(arrays->GetArrayName(i) ? arrays->GetArrayName(i) : "");
  for (const DataArray& array : added)
    Attach(array, arrays, names.insert(array.Name).second);
}

void SetPiece(const Piece& piece, vtkDataSet* output) {
  std::array<int, 6> extent = ExtentOf(piece.Extent);
  if (auto* curved = vtkStructuredGrid::SafeDownCast(output)) {
    curved->SetExtent(extent.data());
  } else if (auto* stretched = vtkRectilinearGrid::SafeDownCast(output)) {
    const auto coordinates = [&](int axis) {
      const auto copy = std::make_shared<std::vector<double>>(piece.Axes[axis]);
      return ToVtk(
          {{std::string(1, "xyz"[axis])}, static_cast<Index>(copy->size()), {copy, copy->data()}});
    };
    stretched->SetExtent(extent.data());
    stretched->SetXCoordinates(coordinates(0));
    stretched->SetYCoordinates(coordinates(1));
    stretched->SetZCoordinates(coordinates(2));
  } else if (auto* image = vtkImageData::SafeDownCast(output)) {
    image->SetExtent(extent.data());
    image->SetOrigin(piece.Origin.data());
    image->SetSpacing(piece.Spacing.data());
    image->SetDirectionMatrix(piece.Direction.data());
  }
  if (piece.Points) {
    vtkNew<vtkPoints> points;
    points->SetData(ToVtk(*piece.Points));
    vtkPointSet::SafeDownCast(output)->SetPoints(points);
  }
  for (const CellList& list : piece.Cells) {
    vtkNew<vtkCellArray> cells;
    cells->SetData(ToVtk(list.Offsets), ToVtk(list.Connectivity));
    if (auto* mesh = vtkUnstructuredGrid::SafeDownCast(output)) {
      mesh->SetCells(vtkUnsignedCharArray::SafeDownCast(ToVtk(list.Types.value())), cells);
      continue;
    }
    const std::array setters{&vtkPolyData::SetVerts, &vtkPolyData::SetLines,
                             &vtkPolyData::SetStrips, &vtkPolyData::SetPolys};
    (vtkPolyData::SafeDownCast(output)->*setters.at(list.Kind))(cells);
  }
  std::array<std::vector<DataArray>, 2> byPlace;
  for (const DataArray& array : piece.Arrays)
    byPlace[array.OnCells].push_back(array);
  AddArrays(byPlace[0], output->GetAttributes(vtkDataObject::POINT));
  AddArrays(byPlace[1], output->GetAttributes(vtkDataObject::CELL));
  AddArrays(piece.FieldData, output->GetFieldData());
}

} // namespace sluice
