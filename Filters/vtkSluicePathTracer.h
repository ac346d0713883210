/**
 * @class vtkSluicePathTracer
 * @brief Pathlines through a series that may be larger than memory, or the particles at one time.
 *
 * The second input gives the seeds, as they are at the start.
 */
#pragma once

#include "vtkSluiceTimeTracer.h"

class vtkPolyData;

class SLUICEFILTERS_EXPORT vtkSluicePathTracer : public vtkSluiceTimeTracer {
public:
  static vtkSluicePathTracer* New();
  vtkTypeMacro(vtkSluicePathTracer, vtkSluiceTimeTracer);

  sluiceSetMacro(ReleaseEvery, int, Settings.ReleaseEvery);

protected:
  int RequestInformation(vtkInformation*, vtkInformationVector** inputs,
                         vtkInformationVector* outputs) override;
  int RequestData(vtkInformation*, vtkInformationVector** inputs,
                  vtkInformationVector* outputs) override;

private:
  bool ShowsParticles() const { return Settings.Trace.Record == sluice::Recording::Particles; }
  /// Collective: sets `Input` and `Paths`.
  void Begin(const sluice::Communicator& ranks);
  void Execute(const sluice::Communicator& ranks, vtkInformation* request, vtkPolyData* output);

  /// Kept from frame to frame while it shows particles.
  std::optional<sluice::PathlineJob> Paths;
  /// The ranks that it was begun with.
  int BegunOn = 0;
};
