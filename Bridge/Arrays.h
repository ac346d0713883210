#pragma once

// VTK's arrays and extents, in Core's terms.

#include "Core/Base/ArrayMemory.h"
#include "Core/Model/DataArray.h"
#include "SluiceBridgeModule.h"

#include <vtkDataArray.h>
#include <vtkSmartPointer.h>

#include <string>

class vtkFieldData;

namespace sluice {

/// `array` itself if it has that type and interleaved components, and else a copy that does.
SLUICEBRIDGE_EXPORT vtkSmartPointer<vtkDataArray> AsType(vtkDataArray* array, int vtkType);

constexpr int VtkTypeOf(NumberType type) {
  return std::array{std::is_signed_v<char> ? VTK_CHAR : VTK_SIGNED_CHAR,
                    VTK_TYPE_UINT8,
                    VTK_TYPE_INT16,
                    VTK_TYPE_UINT16,
                    VTK_TYPE_INT32,
                    VTK_TYPE_UINT32,
                    VTK_TYPE_INT64,
                    VTK_TYPE_UINT64,
                    VTK_FLOAT,
                    VTK_DOUBLE,
                    VTK_STRING,
                    VTK_TYPE_UINT8}[static_cast<std::size_t>(type)];
}

constexpr int VtkTypeOf(Precision type) {
  return VtkTypeOf(NumberTypeOf(type));
}

/// `Other` for bits and variants.
SLUICEBRIDGE_EXPORT NumberType NumberTypeOf(vtkAbstractArray* array);

inline Precision PrecisionFor(vtkDataArray* array) {
  return PrecisionFor(NumberTypeOf(array));
}

inline vtkSmartPointer<vtkDataArray> AsReals(vtkDataArray* array) {
  return AsType(array, VtkTypeOf(PrecisionFor(array)));
}

/// Whether it has measured values, and not flags or identifiers.
SLUICEBRIDGE_EXPORT bool IsQuantity(vtkFieldData* arrays, vtkDataArray* array);

/// VTK's ghost array, or null.
SLUICEBRIDGE_EXPORT const std::uint8_t* FlagsOf(vtkFieldData* arrays);

SLUICEBRIDGE_EXPORT void AddTexts(const char* name, const std::vector<std::string>& texts,
                                  vtkFieldData* arrays);

SLUICEBRIDGE_EXPORT Box BoxOf(const int* extent);

} // namespace sluice
