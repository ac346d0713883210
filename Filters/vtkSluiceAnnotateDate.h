/**
 * @class vtkSluiceAnnotateDate
 * @brief Puts out the date of its input's step as text for the view.
 */
#pragma once

#include "Bridge/vtkSluiceAlgorithm.h"
#include "SluiceFiltersModule.h"

class SLUICEFILTERS_EXPORT vtkSluiceAnnotateDate : public vtkSluiceAlgorithm {
public:
  static vtkSluiceAnnotateDate* New();
  vtkTypeMacro(vtkSluiceAnnotateDate, vtkSluiceAlgorithm);

  vtkSetStdStringFromCharMacro(Prefix);
  vtkSetMacro(TimeOfDay, int);

protected:
  vtkSluiceAnnotateDate() : vtkSluiceAlgorithm("vtkTable") {}

  int RequestData(vtkInformation*, vtkInformationVector** inputs,
                  vtkInformationVector* outputs) override;

private:
  std::string Prefix;
  int TimeOfDay = 0;
};
