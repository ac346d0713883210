/**
 * @class vtkSluiceContour
 * @brief Isosurfaces of a grid, or isolines of a flat one, that leave out invalid cells.
 *
 * Behind a vtkSluiceReader that loads on demand, it reads the grid a part at a time.
 * Plugin/TimeSeries.xml and docs/reference.md describe the properties.
 */
#pragma once

#include "Bridge/vtkSluiceAlgorithm.h"
#include "Core/Jobs/Contour.h"
#include "SluiceFiltersModule.h"

class SLUICEFILTERS_EXPORT vtkSluiceContour : public vtkSluiceAlgorithm {
public:
  static vtkSluiceContour* New();
  vtkTypeMacro(vtkSluiceContour, vtkSluiceAlgorithm);

  sluiceListMacro(Value, Values, double, Settings.Levels);
  sluiceSetMacro(ComputeNormals, int, Settings.Normals);
  sluiceSetMacro(ComputeScalars, int, Settings.Scalars);

protected:
  vtkSluiceContour() : vtkSluiceAlgorithm("vtkPolyData") {}

  int FillInputPortInformation(int port, vtkInformation* information) override;
  int RequestUpdateExtent(vtkInformation*, vtkInformationVector** inputs,
                          vtkInformationVector*) override;
  int RequestData(vtkInformation*, vtkInformationVector** inputs,
                  vtkInformationVector* outputs) override;

private:
  void Contour(vtkInformation* input, vtkInformation* request);

  sluice::ContourSettings Settings;
};
