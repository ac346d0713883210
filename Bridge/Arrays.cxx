#include "Bridge/Arrays.h"

#include <vtkDataSetAttributes.h>
#include <vtkStringArray.h>
#include <vtkUnsignedCharArray.h>

namespace sluice {
vtkSmartPointer<vtkDataArray> AsType(vtkDataArray* array, int vtkType) {
  if (array->GetDataType() == vtkType && array->HasStandardMemoryLayout())
    return array;
  auto copy = vtk::TakeSmartPointer(vtkDataArray::CreateDataArray(vtkType));
  copy->DeepCopy(array);
  copy->SetName(array->GetName());
  return copy;
}

NumberType NumberTypeOf(vtkAbstractArray* array) {
  switch (array->GetDataType()) {
    vtkTemplateMacro(return TypeOf<VTK_TT>());
  case VTK_STRING:
    return NumberType::Text;
  default:
    return NumberType::Other;
  }
}

bool IsQuantity(vtkFieldData* arrays, vtkDataArray* array) {
  auto* attributes = vtkDataSetAttributes::SafeDownCast(arrays);
  return array && array->GetName() && IsQuantityName(array->GetName()) &&
         !(attributes &&
           (array == attributes->GetGlobalIds() || array == attributes->GetPedigreeIds()));
}

const std::uint8_t* FlagsOf(vtkFieldData* arrays) {
  auto* flags =
      vtkUnsignedCharArray::SafeDownCast(arrays->GetArray(vtkDataSetAttributes::GhostArrayName()));
  return flags ? flags->GetPointer(0) : nullptr;
}

void AddTexts(const char* name, const std::vector<std::string>& texts, vtkFieldData* arrays) {
  vtkNew<vtkStringArray> array;
  array->SetName(name);
  for (const std::string& text : texts)
    array->InsertNextValue(text);
  arrays->AddArray(array);
}

Box BoxOf(const int* extent) {
  const Box box{{extent[0], extent[2], extent[4]}, {extent[1] + 1, extent[3] + 1, extent[5] + 1}};
  return box.Empty() ? Box() : box;
}

} // namespace sluice
