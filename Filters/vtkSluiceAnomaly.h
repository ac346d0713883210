#pragma once

/**
 * @class vtkSluiceAnomaly
 * @brief Each step of a series less its climatology.
 *
 * Plugin/Statistics.xml and docs/reference.md describe the properties.
 */

#include "Core/Jobs/Anomaly.h"
#include "Filters/vtkSluiceSeriesFilter.h"
#include "SluiceFiltersModule.h"

class SLUICEFILTERS_EXPORT vtkSluiceAnomaly : public vtkSluiceSeriesFilter {
public:
  static vtkSluiceAnomaly* New();
  vtkTypeMacro(vtkSluiceAnomaly, vtkSluiceSeriesFilter);

  sluiceSetMacro(Period, int, Settings.Period);
  sluiceSetMacro(Weighting, int, Settings.Weights);
  sluiceSet2Macro(BaseTimeRange, double, Settings.Base);

protected:
  vtkSluiceAnomaly();
  ~vtkSluiceAnomaly() override;

#ifndef __VTK_WRAP__
  sluice::Provenance Describe(const sluice::Provenance& input) const override {
    return sluice::Baseline(input, Settings).Describe(input);
  }
  std::shared_ptr<sluice::GridSource>
  MakeGrid(std::shared_ptr<sluice::GridSource> input) const override {
    return sluice::MakeAnomalies(std::move(input), Settings);
  }
  void RunThroughTime(const sluice::Communicator& ranks, sluice::Index step,
                      vtkInformation* request, vtkDataObject* output) override;
#endif

private:
  struct Means;

  sluice::AnomalySettings Settings;
  /// Those that running the input through time has given.
  std::unique_ptr<Means> Known;
};
