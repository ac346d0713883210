/**
 * @class vtkSluiceTemporalStatistics
 * @brief Statistics of each point and cell over periods of a series, in time compartments.
 *
 * It computes the period that is asked for, and keeps that one result.
 * Plugin/TimeSeries.xml and docs/reference.md describe the properties.
 */
#pragma once

#include "Core/Jobs/Statistics.h"
#include "Filters/vtkSluiceSeriesFilter.h"
#include "SluiceFiltersModule.h"

class SLUICEFILTERS_EXPORT vtkSluiceTemporalStatistics : public vtkSluiceSeriesFilter {
public:
  static vtkSluiceTemporalStatistics* New();
  vtkTypeMacro(vtkSluiceTemporalStatistics, vtkSluiceSeriesFilter);

  sluiceSetMacro(ComputeAverage, int, Settings.Computed[0]);
  sluiceSetMacro(ComputeMinimum, int, Settings.Computed[1]);
  sluiceSetMacro(ComputeMaximum, int, Settings.Computed[2]);
  sluiceSetMacro(ComputeStandardDeviation, int, Settings.Computed[3]);
  sluiceSetMacro(ComputeSum, int, Settings.Computed[4]);
  sluiceSetMacro(ComputeCount, int, Settings.Computed[5]);
  sluiceSetMacro(ComputeTrend, int, Settings.Trend);
  sluiceListMacro(Percentile, Percentiles, double, Settings.Percentiles);
  sluiceListMacro(Covariance, Covariances, const char*, Settings.Covariances);
  sluiceListMacro(Month, Months, int, Settings.Periods.Months);
  sluiceSetMacro(Period, int, Settings.Periods.Kind);
  sluiceSetMacro(PeriodSteps, int, Settings.Periods.Length);
  sluiceSetMacro(Climatology, int, Settings.Periods.Climatology);
  sluiceSetMacro(Weighting, int, Settings.Periods.Weights);
  sluiceSetMacro(DropIncomplete, int, Settings.Periods.DropIncomplete);
  vtkSetMacro(CompartmentSize, int);

protected:
  vtkSluiceTemporalStatistics();
  ~vtkSluiceTemporalStatistics() override;

#ifndef __VTK_WRAP__
  sluice::Provenance Describe(const sluice::Provenance& input) const override;
  std::shared_ptr<sluice::GridSource>
  MakeGrid(std::shared_ptr<sluice::GridSource> input) const override;
  bool PrefersTiles(const sluice::GridSource& input) const override;
  void RunThroughTime(const sluice::Communicator& ranks, sluice::Index step,
                      vtkInformation* request, vtkDataObject* output) override;
#endif

private:
  class State;

  sluice::StatisticsSettings Settings;
  int CompartmentSize = 0;
  std::unique_ptr<State> Self;
};
