#pragma once

// VTK's arrays and extents, in Core's terms.

#include "Core/Grid/View.h"
#include "SluiceReadersModule.h"

#include <vtkDataArray.h>
#include <vtkSmartPointer.h>

#include <string>

class vtkDataSet;
class vtkFieldData;

namespace sluice {

/// An uninitialized array that is about to be filled. Throws std::bad_alloc.
SLUICEREADERS_EXPORT vtkSmartPointer<vtkDataArray> NewArray(int vtkType, const std::string& name,
                                                            int components, Index tuples);

/// While one lives, the memory of NewArray's arrays that are freed goes to the next of their size.
/// To clear fresh pages costs as much as to fill them.
class SLUICEREADERS_EXPORT Recycling {
public:
  Recycling();
  Recycling(const Recycling&) = delete;
  ~Recycling();
};

/// `array` itself if it has that type and interleaved components, and else a copy that does.
SLUICEREADERS_EXPORT vtkSmartPointer<vtkDataArray> AsType(vtkDataArray* array, int vtkType);

constexpr int VtkTypeOf(Precision type) {
  return type == Precision::Single ? VTK_FLOAT : VTK_DOUBLE;
}

/// The one to compute in.
constexpr Precision PrecisionFor(int vtkType) {
  return vtkType == VTK_FLOAT ? Precision::Single : Precision::Double;
}

inline vtkSmartPointer<vtkDataArray> AsReals(vtkDataArray* array) {
  return AsType(array, VtkTypeOf(PrecisionFor(array->GetDataType())));
}

/// Whether it has measured values, and not flags or identifiers.
SLUICEREADERS_EXPORT bool IsQuantity(vtkFieldData* arrays, vtkDataArray* array);

/// VTK's ghost array, or null.
SLUICEREADERS_EXPORT const std::uint8_t* FlagsOf(vtkFieldData* arrays);

SLUICEREADERS_EXPORT void AddTexts(const char* name, const std::vector<std::string>& texts,
                                   vtkFieldData* arrays);

SLUICEREADERS_EXPORT Box BoxOf(const int* extent);

/// Of image data or a structured grid; or of a rectilinear one, with its coordinates.
SLUICEREADERS_EXPORT void SetExtent(const Box& box, const std::array<std::vector<double>, 3>& axes,
                                    vtkDataSet* grid);

} // namespace sluice
