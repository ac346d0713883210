/**
 * @class vtkSluiceAnnotateDate
 * @brief Puts out the date of its input's step as text for the view.
 */
#pragma once

#include "SluiceFiltersModule.h"

#include <vtkTableAlgorithm.h>

#include <string>

class SLUICEFILTERS_EXPORT vtkSluiceAnnotateDate : public vtkTableAlgorithm {
public:
  static vtkSluiceAnnotateDate* New();
  vtkTypeMacro(vtkSluiceAnnotateDate, vtkTableAlgorithm);

  vtkSetStdStringFromCharMacro(Prefix);
  vtkSetMacro(TimeOfDay, int);

protected:
  int FillInputPortInformation(int port, vtkInformation* information) override;
  int RequestData(vtkInformation*, vtkInformationVector** inputs,
                  vtkInformationVector* outputs) override;

private:
  std::string Prefix;
  int TimeOfDay = 0;
};
