#include "Filters/vtkSluiceContour.h"

#include "Bridge/Boundary.h"

#include <vtkDataObject.h>
#include <vtkInformation.h>
#include <vtkObjectFactory.h>

vtkStandardNewMacro(vtkSluiceContour);

bool vtkSluiceContour::NeedsCellValues() {
  return GetInputArrayInformation(0)->Get(vtkDataObject::FIELD_ASSOCIATION()) ==
         vtkDataObject::FIELD_ASSOCIATION_CELLS;
}

void vtkSluiceContour::Prepare(bool isFirstPiece) {
  Settings.OnCells = NeedsCellValues();
  Settings.Array = GetArrayName();
  Settings.Validate();
  if (Settings.Levels.empty() && isFirstPiece)
    sluice::ShowWarnings(this, {"Isosurfaces has no value, so the output is empty."});
}
