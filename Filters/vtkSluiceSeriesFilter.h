#pragma once

/**
 * @class vtkSluiceSeriesFilter
 * @brief The base of the filters whose steps come from other steps of their input than their own.
 *
 * Behind a Sluice reader, or another such filter, it works tile by tile within the reader's budget.
 * A result that is too large to hold is then on demand itself. Any other input is run through time.
 */

#include "Bridge/vtkSluiceAlgorithm.h"
#include "Core/Jobs/GridSource.h"
#include "SluiceFiltersModule.h"

class vtkSluiceCompartmentPipeline;

class SLUICEFILTERS_EXPORT vtkSluiceSeriesFilter : public vtkSluiceAlgorithm {
public:
  vtkAbstractTypeMacro(vtkSluiceSeriesFilter, vtkSluiceAlgorithm);

#ifndef __VTK_WRAP__
  std::shared_ptr<sluice::GridSource> GetGrid() override;
  bool IsOnDemand() const override {
    return OnDemand;
  }
  bool WorksByTiles() const override {
    return ByTiles;
  }
#endif

protected:
  vtkSluiceSeriesFilter();

  int FillInputPortInformation(int port, vtkInformation* information) override;
  int RequestDataObject(vtkInformation*, vtkInformationVector**, vtkInformationVector*) override;
  int RequestInformation(vtkInformation*, vtkInformationVector**,
                         vtkInformationVector* outputs) override;
  int RequestData(vtkInformation*, vtkInformationVector**, vtkInformationVector* outputs) override;

#ifndef __VTK_WRAP__
  vtkSluiceCompartmentPipeline* GetLoop();

  // These throw sluice::Error.
  /// Of the output, for those of the input.
  virtual sluice::Provenance Describe(const sluice::Provenance& input) const = 0;
  virtual std::shared_ptr<sluice::GridSource>
  MakeGrid(std::shared_ptr<sluice::GridSource> input) const = 0;
  /// Whether an input that is loaded is still taken by tiles.
  virtual bool PrefersTiles(const sluice::GridSource& /*input*/) const {
    return true;
  }
  /// Collective: makes a step by running the input through time.
  virtual void RunThroughTime(const sluice::Communicator& ranks, sluice::Index step,
                              vtkInformation* request, vtkDataObject* output) = 0;
#endif

private:
  void PutOutTiles(const sluice::Communicator& ranks, sluice::Index step, vtkInformation* request,
                   vtkDataSet* output);

  /// With the input that it was made of, and the time of the settings.
  std::shared_ptr<sluice::GridSource> Grid;
  std::shared_ptr<sluice::GridSource> GridInput;
  vtkMTimeType GridTime = 0;
  bool ByTiles = false;
  bool OnDemand = false;
  bool HasTold = false;
  sluice::TimeAxis Steps;
  /// ParaView sets the properties one by one, and asks in between. So this waits for a run.
  std::exception_ptr Refusal;
  /// The last piece that was made of tiles. An animation asks for many times within one period.
  std::optional<sluice::Piece> Kept;
  std::string KeptFor;
};
