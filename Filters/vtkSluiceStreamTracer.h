/**
 * @class vtkSluiceStreamTracer
 * @brief Streamlines of a field that may be larger than memory, in parallel over seeds.
 *
 * The first input must be a vtkSluiceReader, and the second gives the seeds.
 * Plugin/StreamTracers.xml and docs/reference.md describe the properties.
 */
#ifndef vtkSluiceStreamTracer_h
#define vtkSluiceStreamTracer_h

#include "SluiceFiltersModule.h"

#include <vtkPolyDataAlgorithm.h>

#include <string>
#include <vector>

class vtkDataSet;

class SLUICEFILTERS_EXPORT vtkSluiceStreamTracer : public vtkPolyDataAlgorithm {
public:
  static vtkSluiceStreamTracer* New();
  vtkTypeMacro(vtkSluiceStreamTracer, vtkPolyDataAlgorithm);
  vtkSluiceStreamTracer(const vtkSluiceStreamTracer&) = delete;
  void operator=(const vtkSluiceStreamTracer&) = delete;

  void SetSourceConnection(vtkAlgorithmOutput* seeds) { SetInputConnection(1, seeds); }

  vtkSetMacro(IntegrationDirection, int);
  vtkSetMacro(IntegratorType, int);
  vtkSetMacro(IntegrationStepUnit, int);
  vtkSetMacro(InitialStepLength, double);
  vtkSetMacro(MinimumStepLength, double);
  vtkSetMacro(MaximumStepLength, double);
  vtkSetMacro(MaximumError, double);
  vtkSetMacro(MaximumSteps, int);
  vtkSetMacro(MaximumStreamlineLength, double);
  vtkSetMacro(MaximumTime, double);
  vtkSetMacro(TerminalSpeed, double);
  vtkSetMacro(ComputeVorticity, int);
  vtkSetMacro(Record, int);
  vtkSetMacro(RecordEvery, int);
  vtkSetMacro(InvalidValues, int);
  vtkSetVector3Macro(Periodic, int);
  vtkSetVector3Macro(Periods, double);
  void AddSampleArray(const char* name);
  void ClearSampleArrays();

  /// The figures of the last run, as JSON.
  const char* GetReport() { return Report.c_str(); }

protected:
  vtkSluiceStreamTracer();
  ~vtkSluiceStreamTracer() override = default;

  int FillInputPortInformation(int port, vtkInformation* information) override;
  int RequestUpdateExtent(vtkInformation*, vtkInformationVector** inputs,
                          vtkInformationVector*) override;
  int RequestData(vtkInformation*, vtkInformationVector** inputs,
                  vtkInformationVector* outputs) override;

private:
  class Run;

  int IntegrationDirection = 2;
  int IntegratorType = 2;
  int IntegrationStepUnit = 2;
  double InitialStepLength = 0.2;
  double MinimumStepLength = 0.01;
  double MaximumStepLength = 0.5;
  double MaximumError = 1e-6;
  int MaximumSteps = 2000;
  double MaximumStreamlineLength = 0;
  double MaximumTime = 0;
  double TerminalSpeed = 1e-12;
  int ComputeVorticity = 0;
  int Record = 0;
  int RecordEvery = 1;
  int InvalidValues = 0;
  int Periodic[3] = {0, 0, 0};
  double Periods[3] = {0, 0, 0};
  std::vector<std::string> SampleArrays;
  std::string Report;
};

#endif
