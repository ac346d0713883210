#pragma once

/**
 * @class vtkSluiceCoastlines
 * @brief The coasts of a grid of any size, as lines to draw on it.
 *
 * Plugin/Looking.xml and docs/reference.md describe the properties.
 */

#include "Bridge/vtkSluiceAlgorithm.h"
#include "Core/Jobs/Coastlines.h"
#include "SluiceFiltersModule.h"

class SLUICEFILTERS_EXPORT vtkSluiceCoastlines : public vtkSluiceAlgorithm {
public:
  static vtkSluiceCoastlines* New();
  vtkTypeMacro(vtkSluiceCoastlines, vtkSluiceAlgorithm);

  sluiceSetMacro(Origin, int, Settings.From);
  sluiceSetMacro(GshhgFolder, const char*, Settings.Folder);

protected:
  vtkSluiceCoastlines();

  int FillInputPortInformation(int port, vtkInformation* information) override;
  int RequestInformation(vtkInformation*, vtkInformationVector**,
                         vtkInformationVector* outputs) override;
  int RequestData(vtkInformation*, vtkInformationVector**, vtkInformationVector* outputs) override;

private:
  sluice::CoastlineSettings Settings;
};
