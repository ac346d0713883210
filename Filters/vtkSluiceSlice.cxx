#include "Filters/vtkSluiceSlice.h"

#include <vtkObjectFactory.h>

using namespace sluice;

vtkStandardNewMacro(vtkSluiceSlice);

void vtkSluiceSlice::Prepare(bool /*isFirstPiece*/) {
  if (!Plane)
    return;
  Plane->GetOrigin(Settings.Origin.data());
  Plane->GetNormal(Settings.Normal.data());
  // ParaView's plane has an offset too.
  if (const double offset = Plane->EvaluateFunction(Settings.Origin.data()); offset != 0)
    Settings.Origin =
        Settings.Origin - offset / Dot(Settings.Normal, Settings.Normal) * Settings.Normal;
}
