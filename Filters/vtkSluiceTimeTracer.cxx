#include "vtkSluiceTimeTracer.h"

#include "Bridge/Arrays.h"
#include "Core/Base/Error.h"
#include "Core/Jobs/FileFieldSource.h"
#include "Core/Jobs/Tracing.h"
#include "Executive/Borrowing.h"
#include "Executive/vtkSluiceCompartmentPipeline.h"
#include "Filters/PipelineFieldSource.h"
#include "Readers/vtkSluiceReader.h"

#include <vtkInformation.h>

using namespace sluice;

vtkSluiceTimeTracer::vtkSluiceTimeTracer(const char* outputClass) : vtkSluiceTracer(outputClass) {
  vtkNew<vtkSluiceCompartmentPipeline> loop;
  loop->Describe = [this](bool) {
    Provenance provenance = GetLoop()->GetProvenance(false);
    provenance.Direct = false;
    return provenance;
  };
  vtkSluiceTimeTracer::SetExecutive(loop);
}

vtkSluiceCompartmentPipeline* vtkSluiceTimeTracer::GetLoop() {
  return vtkSluiceCompartmentPipeline::SafeDownCast(GetExecutive());
}

void vtkSluiceTimeTracer::DropTimes(vtkInformation* output) {
  output->Remove(vtkStreamingDemandDrivenPipeline::TIME_STEPS());
  output->Remove(vtkStreamingDemandDrivenPipeline::TIME_RANGE());
}

bool vtkSluiceTimeTracer::RunThroughTime(const std::function<void(const Communicator&)>& work) {
  const Communicator ranks = GetLoop()->GetRanks();
  return Run(ranks, [&] {
    std::optional<HeldFiles> files;
    std::optional<SavedOutputs> saved;
    if (!vtkSluiceReader::Feeding(this)) {
      const Upstream upstream(GetInputAlgorithm(0, 0));
      files.emplace(upstream, ranks, std::vector<double>());
      saved.emplace(upstream, true);
    }
    const Recycling recycling;
    work(ranks);
  });
}

void vtkSluiceTimeTracer::OpenInput(const Communicator& ranks) {
  using Pipeline = vtkStreamingDemandDrivenPipeline;
  Input.reset();
  for (int port = 0; port < GetNumberOfInputPorts(); ++port)
    if (auto* reader =
            GetNumberOfInputConnections(port) > 0
                ? vtkSluiceReader::SafeDownCast(SkipPostFilters(GetInputAlgorithm(port, 0)))
                : nullptr)
      reader->Refresh(ranks);
  ranks.RunCollectively([&] {
    if (vtkSluiceReader* reader = vtkSluiceReader::Feeding(this))
      Input = std::make_unique<FileFieldSource>(reader->GetSeries(), GetRequest());
    else
      Input = std::make_unique<PipelineFieldSource>(
          this, GetRequest(), [this](const Communicator& all, double time) {
            vtkDataObject* data = nullptr;
            all.RunCollectively([&] {
              data = UpdateInput(this, 0, {time, all.Rank(), all.Size()}, Input->GetReport());
            });
            return data;
          });
    if (Input->Clock.Times.empty() && GetInputInformation(0, 0)->Has(Pipeline::TIME_RANGE()))
      throw InputError("The input changes with time, and lists no steps. Give it some, as with "
                       "Generate Time Steps or Temporal Interpolator.");
  });
}
