/**
 * @class vtkSluiceTracer
 * @brief What the filters that move particles have in common.
 *
 * Right behind a vtkSluiceReader they fetch blocks from its cache; any other structured input is
 * traced from the ranks' pieces. docs/reference.md describes the properties.
 */
#pragma once

#include "Bridge/vtkSluiceAlgorithm.h"
#include "Core/Jobs/Tracing.h"
#include "SluiceFiltersModule.h"

#include <vtkSmartPointer.h>

class SLUICEFILTERS_EXPORT vtkSluiceTracer : public vtkSluiceAlgorithm {
public:
  vtkAbstractTypeMacro(vtkSluiceTracer, vtkSluiceAlgorithm);

  /// For those that have a second input: the seeds of a source, or while that is null, of a widget.
  void SetSourceConnection(vtkAlgorithmOutput* seeds);
  void SetSeedAlgorithm(vtkAlgorithm* seeds);

  sluiceSetMacro(IntegratorType, int, Settings.Trace.Integrator);
  sluiceSetMacro(MaximumError, double, Settings.Trace.MaximumError);
  sluiceSetMacro(InvalidValues, int, Settings.Trace.Invalid);
  sluiceSetMacro(Record, int, Settings.Trace.Record);
  sluiceSetMacro(RecordEvery, int, Settings.Trace.RecordEvery);
  sluiceSet3Macro(PunctureOrigin, double, Settings.Trace.PunctureOrigin);
  sluiceSet3Macro(PunctureNormal, double, Settings.Trace.PunctureNormal);
  sluiceSetMacro(PunctureDirection, int, Settings.Trace.PunctureWay);
  sluiceSet3Macro(Periodic, int, Request.Periodic);
  sluiceSet3Macro(Periods, double, Request.Periods);
  sluiceSetMacro(MapFactor, int, Request.MapFactor);
  sluiceSetMacro(Interpolation, int, Request.Method);
  sluiceSetMacro(MeshRim, int, Request.Rim);
  sluiceSetMacro(SeedCoordinates, int, Coordinates);
  sluiceSetMacro(MaximumPunctures, int, Settings.Trace.MaximumPunctures);
  sluiceListMacro(SampleArray, SampleArrays, const char*, Request.Samples);

protected:
  explicit vtkSluiceTracer(const char* outputClass = "vtkPolyData");

  int FillInputPortInformation(int port, vtkInformation* information) override;

  sluice::FieldRequest GetRequest();
  /// The points of a source that are no ghosts, and their arrays if `withArrays`.
  static sluice::SeedTable SeedsOf(vtkDataObject* source, bool withArrays);
  /// Collective: as Attempt, for `work` that sets `Input`. It then publishes the report.
  bool Run(const sluice::Communicator& ranks, const std::function<void()>& work);

  sluice::PathSettings Settings;
  sluice::SeedCoordinates Coordinates = sluice::SeedCoordinates::Grid;
  std::unique_ptr<sluice::FieldSource> Input;
  /// A second flow, or null.
  std::unique_ptr<sluice::FieldSource> Added;
  sluice::FieldRequest Request;

private:
  vtkSmartPointer<vtkAlgorithm> WidgetSeeds;
  bool HasSeedSource = false;
};
