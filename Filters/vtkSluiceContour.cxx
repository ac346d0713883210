#include "Filters/vtkSluiceContour.h"

#include "Bridge/Boundary.h"

#include <vtkObjectFactory.h>

vtkStandardNewMacro(vtkSluiceContour);

void vtkSluiceContour::Prepare(bool isFirstPiece) {
  Settings.Array = GetArrayName();
  Settings.Validate();
  if (Settings.Levels.empty() && isFirstPiece)
    sluice::ShowWarnings(this, {"Isosurfaces has no value, so the output is empty."});
}
