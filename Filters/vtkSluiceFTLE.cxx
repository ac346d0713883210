#include "vtkSluiceFTLE.h"

#include "Bridge/Arrays.h"
#include "Bridge/Boundary.h"
#include "Bridge/Pieces.h"
#include "Core/Jobs/Tracing.h"
#include "Executive/vtkSluiceCompartmentPipeline.h"
#include "Readers/vtkSluiceReader.h"

#include <vtkInformation.h>
#include <vtkInformationVector.h>
#include <vtkObjectFactory.h>

using namespace sluice;

vtkStandardNewMacro(vtkSluiceFTLE);

vtkSluiceFTLE::vtkSluiceFTLE() : vtkSluiceTimeTracer("vtkDataSet") {
  vtkSluiceFTLE::SetNumberOfInputPorts(1);
  GetLoop()->Describe = [this](bool) {
    Provenance provenance;
    provenance.Source = GetLoop()->GetProvenance(false).Source;
    // A filter in between may have moved the points.
    provenance.InSourceSpace = vtkSluiceReader::Feeding(this) != nullptr;
    DescribeFtle(Times.Unit, provenance);
    return provenance;
  };
}

Index3 vtkSluiceFTLE::GetShape() {
  const vtkSluiceReader* reader = vtkSluiceReader::Feeding(this);
  const int* extent =
      GetInputInformation(0, 0)->Get(vtkStreamingDemandDrivenPipeline::WHOLE_EXTENT());
  const Index3 grid = reader && reader->GetCache() ? reader->GetCache()->Data().Grid.EvenShape()
                      : extent                     ? BoxOf(extent).Shape()
                                                   : Index3();
  return LatticeShape(grid, Lattice);
}

void vtkSluiceFTLE::Compute(const Communicator& ranks, vtkInformation* request) {
  constexpr Index margin = 2;
  Kept.reset();
  OpenInput(ranks);
  const TimeSchedule schedule = ScheduleSteps(ranks, *Input, Times);
  const Box asked = BoxOf(request->Get(vtkStreamingDemandDrivenPipeline::UPDATE_EXTENT()));
  Kept = ComputeFtle(ranks, *Input, schedule, Settings, Lattice, GetShape(),
                     Grow(asked, margin, {{}, GetShape()}));
  GetLoop()->NoteResult();
}

void vtkSluiceFTLE::PutOut(const Box& box, vtkDataSet* output) const {
  Piece piece = Kept->Crop(box);
  // The output's type was chosen before a filter upstream could move the points off the globe.
  if (output->GetDataObjectType() == VTK_STRUCTURED_GRID && !piece.Points) {
    Vector3* points = piece.NewPoints(box.Count());
    ForEachIndex(box, [&](const Index3& at) {
      const Index3 i = at - box.Lo;
      *points++ = {piece.Axes[0][i[0]], piece.Axes[1][i[1]], piece.Axes[2][i[2]]};
    });
  }
  SetPiece(piece, output);
}

int vtkSluiceFTLE::RequestDataObject(vtkInformation*, vtkInformationVector**,
                                     vtkInformationVector*) {
  const std::shared_ptr<const DataSet> source = GetLoop()->GetProvenance(false).Source;
  SetOutputType(source && source->Grid.Sphere ? VTK_STRUCTURED_GRID : VTK_IMAGE_DATA);
  return 1;
}

int vtkSluiceFTLE::RequestInformation(vtkInformation*, vtkInformationVector**,
                                      vtkInformationVector* outputs) {
  using Pipeline = vtkStreamingDemandDrivenPipeline;
  vtkInformation* information = outputs->GetInformationObject(0);
  DropTimes(information);
  information->Remove(vtkDataObject::ORIGIN());
  information->Remove(vtkDataObject::SPACING());
  information->Remove(vtkDataObject::DIRECTION());
  information->Remove(Pipeline::UPDATE_EXTENT());
  // With no points it would not be run, and could not say what is wrong.
  const Box lattice = Enclose({{}, GetShape()}, {{}, {1, 1, 1}});
  information->Set(Pipeline::WHOLE_EXTENT(), ExtentOf(lattice).data(), 6);
  information->Set(CAN_PRODUCE_SUB_EXTENT(), 1);
  return 1;
}

int vtkSluiceFTLE::RequestData(vtkInformation*, vtkInformationVector**,
                               vtkInformationVector* outputs) {
  vtkInformation* request = outputs->GetInformationObject(0);
  vtkDataSet* output = vtkDataSet::GetData(request);
  const Box asked = BoxOf(request->Get(vtkStreamingDemandDrivenPipeline::UPDATE_EXTENT()));
  const Box box = asked.Empty() ? Box() : asked;
  const bool current =
      Kept && GetLoop()->IsResultCurrent() && Intersect(box, Kept->Extent).Count() == box.Count();
  if (GetLoop()->GetRanks().Agree(current))
    Guard(this, [&] { PutOut(box, output); });
  else
    RunThroughTime([&](const Communicator& ranks) {
      Compute(ranks, request);
      ranks.RunCollectively([&] { PutOut(box, output); });
    });
  Input.reset();
  return 1;
}
