#include "vtkSluicePathTracer.h"

#include "Bridge/Arrays.h"
#include "Bridge/Pieces.h"
#include "Core/Base/Error.h"
#include "Core/Jobs/FileFieldSource.h"
#include "Executive/Borrowing.h"
#include "Executive/vtkSluiceCompartmentPipeline.h"
#include "Readers/vtkSluiceReader.h"

#include <vtkInformation.h>
#include <vtkInformationVector.h>
#include <vtkObjectFactory.h>
#include <vtkPolyData.h>

using namespace sluice;

vtkStandardNewMacro(vtkSluicePathTracer);

vtkSluicePathTracer::vtkSluicePathTracer() {
  vtkSluicePathTracer::SetNumberOfInputPorts(3);
  GetLoop()->Describe = [this, ofInput = GetLoop()->Describe](bool withOrigins) {
    Provenance provenance = ofInput(withOrigins);
    if (ShowsParticles())
      return provenance;
    Provenance lines;
    lines.Source = provenance.Source;
    lines.HasTracks = true;
    return lines;
  };
}

std::unique_ptr<FieldSource> vtkSluicePathTracer::OpenAddedFlow() {
  if (GetNumberOfInputConnections(2) == 0)
    return nullptr;
  auto* reader = vtkSluiceReader::SafeDownCast(SkipPostFilters(GetInputAlgorithm(2, 0)));
  if (!reader || reader == vtkSluiceReader::Feeding(this))
    throw InputError("AddedFlow must be a second Sluice Reader, with no filter in between.");
  return std::make_unique<FileFieldSource>(reader->GetSeries(), FieldRequest());
}

void vtkSluicePathTracer::Begin(const Communicator& ranks) {
  Paths.reset();
  Added.reset();
  OpenInput(ranks);
  SeedTable seeds;
  ranks.RunCollectively([&] {
    Added = OpenAddedFlow();
    const SavedOutputs saved(Upstream(GetInputAlgorithm(1, 0)), true);
    seeds = SeedsOf(UpdateInput(this, 1, {TimeOfSeeds(*Input, Times), ranks.Rank(), ranks.Size()},
                                Input->GetReport()),
                    true);
  });
  // A rank that is asked for a later piece on its own would only repeat the first.
  if (ranks.Size() == 1 &&
      GetOutputInformation(0)->Get(vtkStreamingDemandDrivenPipeline::UPDATE_PIECE_NUMBER()) > 0)
    seeds = {};
  Paths.emplace(ranks, *Input, Added.get(), Times, Settings, SpreadSeeds(ranks, std::move(seeds)),
                Coordinates);
  GetLoop()->NoteResult();
  BegunOn = ranks.Size();
}

void vtkSluicePathTracer::Execute(const Communicator& ranks, vtkInformation* request,
                                  vtkPolyData* output) {
  vtkInformationDoubleKey* asked = vtkStreamingDemandDrivenPipeline::UPDATE_TIME_STEP();
  const auto elapsed = [&] {
    return request->Has(asked) ? Paths->GetSchedule().ElapsedAt(request->Get(asked)) : 0;
  };
  if (!ranks.Agree(Paths && BegunOn == ranks.Size() && GetLoop()->IsResultCurrent() &&
                   Paths->CanReach(elapsed()) && Input->Resume() && (!Added || Added->Resume())))
    Begin(ranks);
  SetPiece(ShowsParticles() ? Paths->ParticlesAt(ranks, elapsed())
                            : Paths->Finish(ranks, GetLoop()->Outlet),
           output);
  if (!ShowsParticles())
    return;
  const TimeSchedule& schedule = Paths->GetSchedule();
  const double time = request->Has(asked) ? request->Get(asked) : schedule.ValueAt(0);
  output->GetInformation()->Set(vtkDataObject::DATA_TIME_STEP(), time);
  if (Input->Clock.Dates)
    AddTexts("Date",
             {Input->Clock.Dates->DateOf(
                 elapsed() > schedule.Duration ? schedule.ValueAt(schedule.Duration) : time)},
             output->GetFieldData());
}

int vtkSluicePathTracer::RequestInformation(vtkInformation*, vtkInformationVector** inputs,
                                            vtkInformationVector* outputs) {
  using Pipeline = vtkStreamingDemandDrivenPipeline;
  vtkInformation* output = outputs->GetInformationObject(0);
  if (!ShowsParticles()) {
    DropTimes(output);
  } else if (!inputs[0]->GetInformationObject(0)->Has(Pipeline::TIME_RANGE())) {
    // A steady flow has no steps of its own to play.
    const auto given = [](double time) { return std::abs(time) < EndOfData ? time : 0; };
    const auto [least, most] = std::minmax({given(Times.Start), given(Times.End)});
    output->Set(Pipeline::TIME_RANGE(), std::array{least, most}.data(), 2);
  }
  return 1;
}

int vtkSluicePathTracer::RequestData(vtkInformation*, vtkInformationVector**,
                                     vtkInformationVector* outputs) {
  vtkInformation* request = outputs->GetInformationObject(0);
  vtkPolyData* output = vtkPolyData::GetData(request);
  if (!RunThroughTime([&](const Communicator& ranks) { Execute(ranks, request, output); }) ||
      !ShowsParticles()) {
    Paths.reset();
    Input.reset();
    Added.reset();
  }
  return 1;
}
