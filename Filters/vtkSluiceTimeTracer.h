/**
 * @class vtkSluiceTimeTracer
 * @brief What the filters that move particles through a series have in common.
 *
 * The pipeline does not run their inputs for them: they ask for the steps that they need.
 */
#pragma once

#include "vtkSluiceTracer.h"

class vtkSluiceCompartmentPipeline;

class SLUICEFILTERS_EXPORT vtkSluiceTimeTracer : public vtkSluiceTracer {
public:
  vtkAbstractTypeMacro(vtkSluiceTimeTracer, vtkSluiceTracer);

  sluiceSetMacro(StartTime, double, Times.Start);
  sluiceSetMacro(EndTime, double, Times.End);
  sluiceSetMacro(TimeUnit, const char*, Times.Unit);
  sluiceSetMacro(TimeStep, double, Settings.TimeStep);
  sluiceSetMacro(Fetching, int, Settings.Reading);

protected:
  explicit vtkSluiceTimeTracer(const char* outputClass = "vtkPolyData");

  vtkSluiceCompartmentPipeline* GetLoop();
  /// Tells the pipeline that the output is the same at all times.
  static void DropTimes(vtkInformation* output);
  /// As Run, with the ranks that execute together. Any input that `work` has run is put back as
  /// it was.
  bool RunThroughTime(const std::function<void(const sluice::Communicator&)>& work);
  /// Collective: sets `Input`.
  void OpenInput(const sluice::Communicator& ranks);

  sluice::TimeSettings Times;
};
