#include "vtkSluiceCompartmentPipeline.h"

#include "Bridge/Boundary.h"
#include "Core/Base/ArrayMemory.h"
#include "Core/Parallel/DeferredFailure.h"
#include "Executive/Borrowing.h"
#include "Executive/TimeLoop.h"
#include "Readers/vtkSluiceReader.h"

#include <vtkInformationRequestKey.h>
#include <vtkObjectFactory.h>

namespace {

/// Only these concern the series as a whole, and not one step.
bool IsAboutSeries(vtkInformation* request) {
  return request->Has(vtkDemandDrivenPipeline::REQUEST_DATA_OBJECT()) ||
         request->Has(vtkDemandDrivenPipeline::REQUEST_INFORMATION());
}

std::optional<sluice::TimeLoop::Share> ShareAskedOf(vtkAlgorithm* algorithm) {
  using Pipeline = vtkStreamingDemandDrivenPipeline;
  if (algorithm->GetNumberOfOutputPorts() == 0)
    return std::nullopt;
  vtkInformation* request = algorithm->GetOutputInformation(0);
  return sluice::TimeLoop::Share{request->Get(Pipeline::UPDATE_PIECE_NUMBER()),
                                 std::max(1, request->Get(Pipeline::UPDATE_NUMBER_OF_PIECES()))};
}

} // namespace

vtkStandardNewMacro(vtkSluiceCompartmentPipeline);

int vtkSluiceCompartmentPipeline::ForwardUpstream(vtkInformation* request) {
  return IsAboutSeries(request) ? Superclass::ForwardUpstream(request) : 1;
}

void vtkSluiceCompartmentPipeline::CopyDefaultInformation(vtkInformation* request, int direction,
                                                          vtkInformationVector** inputs,
                                                          vtkInformationVector* outputs) {
  if (IsAboutSeries(request))
    Superclass::CopyDefaultInformation(request, direction, inputs, outputs);
}

sluice::Communicator vtkSluiceCompartmentPipeline::GetRanks() {
  auto* global = vtkMultiProcessController::GetGlobalController();
  const auto share = ShareAskedOf(Algorithm);
  return sluice::RanksOf(
      !share || (global && share->Pieces == global->GetNumberOfProcesses()) ? global : nullptr);
}

sluice::Provenance vtkSluiceCompartmentPipeline::GetProvenance(bool withOrigins) {
  int port = 0;
  vtkAlgorithm* producer = Algorithm->GetInputAlgorithm(0, 0, port);
  return sluice::ProvenanceOf(producer, port, withOrigins);
}

void vtkSluiceCompartmentPipeline::CheckInput() {
  sluice::Upstream(Algorithm).RequireWholeSteps();
}

void vtkSluiceCompartmentPipeline::WithTiles(const sluice::Communicator& ranks,
                                             sluice::Report& report,
                                             const std::function<void()>& work) {
  const sluice::Upstream upstream(Algorithm->GetInputAlgorithm(0, 0));
  const sluice::HeldFiles files(upstream, ranks, {});
  const sluice::Recycling recycling;
  sluice::DeferredFailure failure;
  failure.Guard([&] {
    ranks.RunCollectively([&] { upstream.Readers(true).at(0)->GetSeries(); });
    ranks.RunCollectively(work);
  });
  for (const vtkSluiceReader* reader : upstream.Readers(true)) {
    reader->GetCache()->EndRun();
    report.Absorb(reader->GetCache()->GetReport());
  }
  failure.Rethrow();
}

void vtkSluiceCompartmentPipeline::NoteResult() {
  ResultFiles = sluice::Upstream(Algorithm).Version();
  ResultTime.Modified();
}

bool vtkSluiceCompartmentPipeline::IsResultCurrent() {
  return GetPipelineMTime() < ResultTime.GetMTime() &&
         sluice::Upstream(Algorithm).Version() == ResultFiles;
}

void vtkSluiceCompartmentPipeline::Loop(const sluice::Communicator& ranks,
                                        const sluice::LoopJob& job, sluice::Report& report) {
  sluice::TimeLoop(Algorithm, ranks, ShareAskedOf(Algorithm).value_or(sluice::TimeLoop::Share()),
                   job, report)
      .Run();
}
