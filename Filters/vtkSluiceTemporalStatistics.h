/**
 * @class vtkSluiceTemporalStatistics
 * @brief Statistics of each point and cell over periods of a series, in time compartments.
 *
 * It computes the period that is asked for, and keeps that one result.
 * Plugin/TimeSeries.xml and docs/reference.md describe the properties.
 */
#pragma once

#include "Bridge/vtkSluiceAlgorithm.h"
#include "Core/Jobs/Statistics.h"
#include "SluiceFiltersModule.h"

class SLUICEFILTERS_EXPORT vtkSluiceTemporalStatistics : public vtkSluiceAlgorithm {
public:
  static vtkSluiceTemporalStatistics* New();
  vtkTypeMacro(vtkSluiceTemporalStatistics, vtkSluiceAlgorithm);

  sluiceSetMacro(ComputeAverage, int, Settings.Computed[0]);
  sluiceSetMacro(ComputeMinimum, int, Settings.Computed[1]);
  sluiceSetMacro(ComputeMaximum, int, Settings.Computed[2]);
  sluiceSetMacro(ComputeStandardDeviation, int, Settings.Computed[3]);
  sluiceSetMacro(ComputeSum, int, Settings.Computed[4]);
  sluiceSetMacro(ComputeCount, int, Settings.Computed[5]);
  sluiceSetMacro(Period, int, Settings.Periods.Kind);
  sluiceSetMacro(PeriodSteps, int, Settings.Periods.Length);
  sluiceSetMacro(Climatology, int, Settings.Periods.Climatology);
  sluiceSetMacro(Weighting, int, Settings.Periods.Weights);
  sluiceSetMacro(DropIncomplete, int, Settings.Periods.DropIncomplete);
  vtkSetMacro(CompartmentSize, int);

protected:
  vtkSluiceTemporalStatistics();
  ~vtkSluiceTemporalStatistics() override;

  int RequestDataObject(vtkInformation*, vtkInformationVector**, vtkInformationVector*) override;
  int RequestInformation(vtkInformation*, vtkInformationVector** inputs,
                         vtkInformationVector* outputs) override;
  int RequestData(vtkInformation*, vtkInformationVector** inputs,
                  vtkInformationVector* outputs) override;

private:
  class State;

  sluice::StatisticsSettings Settings;
  int CompartmentSize = 0;
  std::unique_ptr<State> Self;
};
