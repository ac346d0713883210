#pragma once

/**
 * @class vtkSluiceSpatialStatistics
 * @brief Statistics through space, weighted by true areas or volumes: a table of all steps, or a
 * grid.
 *
 * Plugin/Statistics.xml and docs/reference.md describe the properties.
 */

#include "Bridge/vtkSluiceAlgorithm.h"
#include "Core/Jobs/SpatialStatistics.h"
#include "SluiceFiltersModule.h"

class vtkSluiceCompartmentPipeline;

class SLUICEFILTERS_EXPORT vtkSluiceSpatialStatistics : public vtkSluiceAlgorithm {
public:
  static vtkSluiceSpatialStatistics* New();
  vtkTypeMacro(vtkSluiceSpatialStatistics, vtkSluiceAlgorithm);

  sluiceSet3Macro(Axes, int, Settings.Axes);
  vtkSetMacro(CompartmentSize, int);

protected:
  vtkSluiceSpatialStatistics();

  int FillInputPortInformation(int port, vtkInformation* information) override;
  int RequestDataObject(vtkInformation*, vtkInformationVector**, vtkInformationVector*) override;
  int RequestInformation(vtkInformation*, vtkInformationVector**,
                         vtkInformationVector* outputs) override;
  int RequestData(vtkInformation*, vtkInformationVector**, vtkInformationVector* outputs) override;

private:
  vtkSluiceCompartmentPipeline* GetLoop();
  /// Collective, with the same result on all ranks.
  sluice::Piece Compute(const sluice::Communicator& ranks, sluice::Index step,
                        sluice::Report& report);
  sluice::Piece RunThroughTime(const sluice::Communicator& ranks, sluice::Index step,
                               sluice::Report& report);

  sluice::SpatialReduction Settings;
  int CompartmentSize = 0;
  bool IsTable = true;
  /// Of the output.
  sluice::TimeAxis Steps;
  std::optional<sluice::Piece> Kept;
  sluice::Index KeptStep = 0;
  /// The input's points, if it is a grid.
  sluice::Box Whole;
};
