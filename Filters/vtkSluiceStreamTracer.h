/**
 * @class vtkSluiceStreamTracer
 * @brief Streamlines of a field that may be larger than memory, in parallel over seeds.
 *
 * The second input gives the seeds.
 */
#pragma once

#include "vtkSluiceTracer.h"

class SLUICEFILTERS_EXPORT vtkSluiceStreamTracer : public vtkSluiceTracer {
public:
  static vtkSluiceStreamTracer* New();
  vtkTypeMacro(vtkSluiceStreamTracer, vtkSluiceTracer);

  sluiceSetMacro(IntegrationDirection, int, Settings.Trace.Way);
  sluiceSetMacro(IntegrationStepUnit, int, Settings.Trace.Unit);
  sluiceSetMacro(InitialStepLength, double, Settings.Trace.InitialStep);
  sluiceSetMacro(MinimumStepLength, double, Settings.Trace.MinimumStep);
  sluiceSetMacro(MaximumStepLength, double, Settings.Trace.MaximumStep);
  sluiceSetMacro(MaximumSteps, int, Settings.Trace.MaximumSteps);
  sluiceSetMacro(MaximumStreamlineLength, double, Settings.Trace.MaximumLength);
  sluiceSetMacro(MaximumTime, double, Settings.Trace.MaximumTime);
  sluiceSetMacro(TerminalSpeed, double, Settings.Trace.TerminalSpeed);
  sluiceSetMacro(ComputeVorticity, int, Settings.Trace.Vorticity);

protected:
  int RequestUpdateExtent(vtkInformation*, vtkInformationVector** inputs,
                          vtkInformationVector*) override;
  int RequestData(vtkInformation*, vtkInformationVector** inputs,
                  vtkInformationVector* outputs) override;

private:
  /// Sets `Input`, and gives the step to trace.
  sluice::Index OpenInput(vtkInformation* input);
};
