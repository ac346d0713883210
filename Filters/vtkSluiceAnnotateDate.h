/**
 * @class vtkSluiceAnnotateDate
 * @brief Puts out the date of its input's step as text for the view.
 */
#ifndef vtkSluiceAnnotateDate_h
#define vtkSluiceAnnotateDate_h

#include "SluiceFiltersModule.h"

#include <vtkTableAlgorithm.h>

#include <string>

class SLUICEFILTERS_EXPORT vtkSluiceAnnotateDate : public vtkTableAlgorithm {
public:
  static vtkSluiceAnnotateDate* New();
  vtkTypeMacro(vtkSluiceAnnotateDate, vtkTableAlgorithm);
  vtkSluiceAnnotateDate(const vtkSluiceAnnotateDate&) = delete;
  void operator=(const vtkSluiceAnnotateDate&) = delete;

  vtkSetStdStringFromCharMacro(Prefix);
  vtkSetMacro(TimeOfDay, int);

protected:
  vtkSluiceAnnotateDate() = default;
  ~vtkSluiceAnnotateDate() override = default;

  int FillInputPortInformation(int port, vtkInformation* information) override;
  int RequestData(vtkInformation*, vtkInformationVector** inputs,
                  vtkInformationVector* outputs) override;

private:
  std::string Prefix;
  int TimeOfDay = 0;
};

#endif
