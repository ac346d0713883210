#include "vtkSluiceStreamTracer.h"

#include "Bridge/Boundary.h"
#include "Bridge/Pieces.h"
#include "Core/Jobs/FileFieldSource.h"
#include "Core/Jobs/Tracing.h"
#include "Executive/Borrowing.h"
#include "Filters/PipelineFieldSource.h"
#include "Readers/vtkSluiceReader.h"

#include <vtkInformation.h>
#include <vtkInformationVector.h>
#include <vtkObjectFactory.h>
#include <vtkPolyData.h>
#include <vtkStreamingDemandDrivenPipeline.h>

using namespace sluice;

vtkStandardNewMacro(vtkSluiceStreamTracer);

Index vtkSluiceStreamTracer::OpenInput(vtkInformation* input) {
  if (vtkSluiceReader* reader = vtkSluiceReader::Feeding(this)) {
    vtkSluiceReader::Supply supply = reader->GetSupply();
    Input = std::make_unique<FileFieldSource>(supply.Files, GetRequest(), std::move(supply.Loaded));
    return supply.Step;
  }
  Input = std::make_unique<PipelineFieldSource>(
      this, GetRequest(), [this](const Communicator& ranks, double) {
        return InputWithInvalidValues(this, [&] { return ranks; });
      });
  vtkInformationDoubleKey* time = vtkStreamingDemandDrivenPipeline::UPDATE_TIME_STEP();
  return input->Has(time) ? Input->Clock.StepAt(input->Get(time)) : 0;
}

int vtkSluiceStreamTracer::RequestUpdateExtent(vtkInformation*, vtkInformationVector** inputs,
                                               vtkInformationVector*) {
  // ParaView itself may move the vector from the cells to the points, which takes a level. But its
  // Extract Surface crashes if it is asked for one.
  const int level = vtkPolyData::GetData(inputs[0]) ? 0 : 1;
  if (!vtkSluiceReader::Feeding(this))
    AskForGhostLevels(inputs[0]->GetInformationObject(0),
                      std::max(level, Upstream(GetInputAlgorithm(0, 0)).GhostLevels()));
  // Else a grid of seeds would be asked for the extent of the field.
  using Pipeline = vtkStreamingDemandDrivenPipeline;
  if (vtkInformation* seeds = inputs[1]->GetInformationObject(0);
      seeds->Has(Pipeline::WHOLE_EXTENT()))
    seeds->Set(Pipeline::UPDATE_EXTENT(), seeds->Get(Pipeline::WHOLE_EXTENT()), 6);
  return 1;
}

int vtkSluiceStreamTracer::RequestData(vtkInformation*, vtkInformationVector** inputs,
                                       vtkInformationVector* outputs) {
  const Communicator ranks = GlobalRanks();
  Run(ranks, [&] {
    Index step = 0;
    SeedTable mine;
    ranks.RunCollectively([&] {
      step = OpenInput(inputs[0]->GetInformationObject(0));
      mine = SeedsOf(vtkDataObject::GetData(inputs[1]), false);
    });
    SetPiece(TraceStreamlines(ranks, *Input, step, Settings.Trace,
                              SpreadSeeds(ranks, std::move(mine)), Coordinates),
             vtkPolyData::GetData(outputs));
  });
  Input.reset();
  return 1;
}
