/**
 * @class vtkSluiceStreamTracer
 * @brief Streamlines of a field that may be larger than memory, in parallel over seeds.
 *
 * The second input gives the seeds.
 */
#ifndef vtkSluiceStreamTracer_h
#define vtkSluiceStreamTracer_h

#include "vtkSluiceTracer.h"

#include <cstdint>

class vtkPolyData;

class SLUICEFILTERS_EXPORT vtkSluiceStreamTracer : public vtkSluiceTracer {
public:
  static vtkSluiceStreamTracer* New();
  vtkTypeMacro(vtkSluiceStreamTracer, vtkSluiceTracer);
  vtkSluiceStreamTracer(const vtkSluiceStreamTracer&) = delete;
  void operator=(const vtkSluiceStreamTracer&) = delete;

  void SetSeedAlgorithm(vtkAlgorithm* seeds) {
    SetSourceConnection(seeds ? seeds->GetOutputPort() : nullptr);
  }

  vtkSetMacro(IntegrationDirection, int);
  vtkSetMacro(IntegrationStepUnit, int);
  vtkSetMacro(InitialStepLength, double);
  vtkSetMacro(MinimumStepLength, double);
  vtkSetMacro(MaximumStepLength, double);
  vtkSetMacro(MaximumSteps, int);
  vtkSetMacro(MaximumStreamlineLength, double);
  vtkSetMacro(MaximumTime, double);
  vtkSetMacro(TerminalSpeed, double);
  vtkSetMacro(ComputeVorticity, int);
  vtkSetMacro(SeedsMayMiss, int);

protected:
  vtkSluiceStreamTracer() = default;
  ~vtkSluiceStreamTracer() override = default;

  int RequestUpdateExtent(vtkInformation*, vtkInformationVector** inputs,
                          vtkInformationVector*) override;
  int RequestData(vtkInformation*, vtkInformationVector** inputs,
                  vtkInformationVector* outputs) override;

private:
#ifndef __VTK_WRAP__
  sluice::TraceSettings GetStreamSettings() const;
  /// Sets `Input`, and gives the step to trace.
  std::int64_t OpenInput(vtkInformation* input);
  void Execute(const sluice::Communicator& ranks, vtkInformationVector** inputs,
               vtkPolyData* output);
#endif

  int IntegrationDirection = 2;
  int IntegrationStepUnit = 2;
  double InitialStepLength = 0.2;
  double MinimumStepLength = 0.01;
  double MaximumStepLength = 0.5;
  int MaximumSteps = 2000;
  double MaximumStreamlineLength = 0;
  double MaximumTime = 0;
  double TerminalSpeed = 1e-12;
  int ComputeVorticity = 0;
  int SeedsMayMiss = 0;
};

#endif
