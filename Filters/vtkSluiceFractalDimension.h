/**
 * @class vtkSluiceFractalDimension
 * @brief The box-counting dimension of level sets, as a table on the first rank.
 *
 * Behind a vtkSluiceReader that loads on demand, it reads the grid a part at a time.
 * Plugin/Fractal.xml and docs/reference.md describe the properties.
 */
#pragma once

#include "Bridge/vtkSluiceAlgorithm.h"
#include "Core/Analysis/BoxCounting.h"
#include "SluiceFiltersModule.h"

class SLUICEFILTERS_EXPORT vtkSluiceFractalDimension : public vtkSluiceAlgorithm {
public:
  static vtkSluiceFractalDimension* New();
  vtkTypeMacro(vtkSluiceFractalDimension, vtkSluiceAlgorithm);

  sluiceListMacro(Value, Values, double, Settings.Isovalues);
  sluiceSet3Macro(Regions, int, Settings.Regions);

protected:
  vtkSluiceFractalDimension() : vtkSluiceAlgorithm("vtkTable") {}

  int FillInputPortInformation(int port, vtkInformation* information) override;
  int RequestUpdateExtent(vtkInformation*, vtkInformationVector** inputs,
                          vtkInformationVector*) override;
  int RequestData(vtkInformation*, vtkInformationVector** inputs,
                  vtkInformationVector* outputs) override;

private:
  std::vector<sluice::BoxCount> Count(const sluice::Communicator& ranks);

  sluice::BoxCountSettings Settings;
};
