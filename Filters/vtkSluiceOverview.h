#pragma once

/**
 * @class vtkSluiceOverview
 * @brief A thinned copy of a grid of any size, which every filter takes.
 *
 * Plugin/Looking.xml and docs/reference.md describe the properties.
 */

#include "Bridge/vtkSluiceAlgorithm.h"
#include "Core/Jobs/Overview.h"
#include "SluiceFiltersModule.h"

class SLUICEFILTERS_EXPORT vtkSluiceOverview : public vtkSluiceAlgorithm {
public:
  static vtkSluiceOverview* New();
  vtkTypeMacro(vtkSluiceOverview, vtkSluiceAlgorithm);

  vtkSetMacro(MaximumPoints, int);
  vtkSetMacro(ComputeRanges, int);

protected:
  vtkSluiceOverview();

  int FillInputPortInformation(int port, vtkInformation* information) override;
  int RequestDataObject(vtkInformation*, vtkInformationVector**, vtkInformationVector*) override;
  int RequestInformation(vtkInformation*, vtkInformationVector**,
                         vtkInformationVector* outputs) override;
  int RequestData(vtkInformation*, vtkInformationVector**, vtkInformationVector* outputs) override;

private:
  int MaximumPoints = 2000000;
  int ComputeRanges = 1;
  /// Set unless there is a `Refusal`, which waits for a run.
  std::optional<sluice::Thinning> Thinned;
  std::exception_ptr Refusal;
  /// All of the last step that was made.
  std::optional<sluice::Piece> Kept;
  sluice::Index KeptStep = 0;
};
