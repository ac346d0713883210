#include "vtkSluicePathTracer.h"

#include "Bridge/Arrays.h"
#include "Bridge/Pieces.h"
#include "Executive/Borrowing.h"
#include "Executive/vtkSluiceCompartmentPipeline.h"

#include <vtkInformation.h>
#include <vtkInformationVector.h>
#include <vtkObjectFactory.h>
#include <vtkPolyData.h>

using namespace sluice;

vtkStandardNewMacro(vtkSluicePathTracer);

void vtkSluicePathTracer::Begin(const Communicator& ranks) {
  Paths.reset();
  TimeSchedule schedule = OpenInput(ranks);
  std::vector<Vector3> seeds;
  ranks.RunCollectively([&] {
    const SavedOutputs saved(Upstream(GetInputAlgorithm(1, 0)), true);
    const double time = Input->Clock.Times.empty() ? NAN : schedule.ValueAt(0);
    seeds = PointsOf(UpdateInput(this, 1, {time, ranks.Rank(), ranks.Size()}, Input->GetReport()));
  });
  // A rank that is asked for a later piece on its own would only repeat the first.
  if (ranks.Size() == 1 &&
      GetOutputInformation(0)->Get(vtkStreamingDemandDrivenPipeline::UPDATE_PIECE_NUMBER()) > 0)
    seeds.clear();
  Paths.emplace(ranks, *Input, std::move(schedule), Settings, seeds);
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
                   Paths->CanReach(elapsed()) && Input->Resume()))
    Begin(ranks);
  SetPiece(ShowsParticles() ? Paths->ParticlesAt(ranks, elapsed()) : Paths->Finish(ranks), output);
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
  }
  return 1;
}
