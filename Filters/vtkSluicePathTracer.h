/**
 * @class vtkSluicePathTracer
 * @brief Pathlines through a series that may be larger than memory, or the particles at one time.
 *
 * The second input gives the seeds, as they are at the start. A third, which is optional, is a
 * vtkSluiceReader whose vector is added to the flow.
 */
#pragma once

#include "Core/Jobs/PathlineJob.h"
#include "vtkSluiceTimeTracer.h"

class vtkPolyData;

class SLUICEFILTERS_EXPORT vtkSluicePathTracer : public vtkSluiceTimeTracer {
public:
  static vtkSluicePathTracer* New();
  vtkTypeMacro(vtkSluicePathTracer, vtkSluiceTimeTracer);

  sluiceSetMacro(ReleaseEvery, int, Settings.ReleaseEvery);
  sluiceSetMacro(HorizontalDiffusivity, double, Settings.Drift.HorizontalDiffusivity);
  sluiceSetMacro(VerticalDiffusivity, double, Settings.Drift.VerticalDiffusivity);
  sluiceSetMacro(VerticalDiffusivityArray, const char*, Request.Mixing);
  sluiceSetMacro(RandomSeed, int, Settings.Drift.RandomSeed);
  sluiceSetMacro(SettlingVelocity, double, Settings.Drift.SettlingVelocity);
  sluiceSetMacro(AddedFlowFactor, double, Settings.Drift.AddedFlowFactor);
  sluiceSetMacro(MaximumAge, double, Settings.Drift.MaximumAge);
  sluiceSetMacro(RecordInterval, double, Settings.Drift.RecordInterval);

protected:
  vtkSluicePathTracer();

  int RequestInformation(vtkInformation*, vtkInformationVector** inputs,
                         vtkInformationVector* outputs) override;
  int RequestData(vtkInformation*, vtkInformationVector** inputs,
                  vtkInformationVector* outputs) override;

private:
  bool ShowsParticles() const { return Settings.Trace.Record == sluice::Recording::Particles; }
  /// Null if there is no third input. Throws Error.
  std::unique_ptr<sluice::FieldSource> OpenAddedFlow();
  /// Collective: sets `Input`, `Added` and `Paths`.
  void Begin(const sluice::Communicator& ranks);
  void Execute(const sluice::Communicator& ranks, vtkInformation* request, vtkPolyData* output);

  /// Kept from frame to frame while it shows particles.
  std::optional<sluice::PathlineJob> Paths;
  /// The ranks that it was begun with.
  int BegunOn = 0;
};
