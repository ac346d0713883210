#include "Bridge/OnDemand.h"

#include "Bridge/Arrays.h"
#include "Bridge/Boundary.h"
#include "Bridge/Consumers.h"
#include "Bridge/FailedOutputs.h"
#include "Bridge/Pieces.h"
#include "Bridge/vtkSluiceAlgorithm.h"
#include "Core/Base/Error.h"
#include "Core/Base/Strings.h"

#include <vtkCallbackCommand.h>
#include <vtkInformation.h>
#include <vtkInformationDoubleVectorKey.h>
#include <vtkInformationIntegerKey.h>
#include <vtkInformationIntegerVectorKey.h>
#include <vtkNew.h>
#include <vtkStreamingDemandDrivenPipeline.h>

namespace sluice {
namespace {

using Requests = vtkStreamingDemandDrivenPipeline;

/// It only shows the outline, moves it to a client, or reads its date.
bool TakesOutlines(vtkAlgorithm* consumer) {
  return StartsWith(consumer->GetClassName(), "vtkSluice") ||
         Contains(consumer->GetClassName(), "Outline") ||
         AnyOf(std::array{"vtkPVDataRepresentation", "vtkReductionFilter",
                          "vtkClientServerMoveData", "vtkPVExtractSelection",
                          "vtkTimeToTextConvertor", "vtkAnnotateGlobalDataFilter"},
               [&](const char* name) { return consumer->IsA(name) != 0; });
}

void RefuseOutline(vtkObject* caller, unsigned long /*event*/, void* /*client*/, void* /*call*/) {
  auto* consumer = vtkAlgorithm::SafeDownCast(caller);
  vtkAlgorithm* producer = OutlineBefore(consumer);
  if (producer)
    Guard(producer, [&] { throw BudgetError(OutlineRefusal(producer, consumer)); });
  if (consumer->GetNumberOfOutputPorts() > 0)
    NoteOutcome(consumer, !producer);
}

} // namespace

void DescribeMesh(vtkInformation* output, const MeshDescriptor* mesh) {
  mesh = mesh && mesh->IsGrid() ? mesh : nullptr;
  for (vtkInformationKey* key : std::initializer_list<vtkInformationKey*>{
           Requests::WHOLE_EXTENT(), Requests::UPDATE_EXTENT(), vtkDataObject::ORIGIN(),
           vtkDataObject::SPACING(), vtkDataObject::DIRECTION(),
           vtkAlgorithm::CAN_PRODUCE_SUB_EXTENT(), vtkAlgorithm::CAN_HANDLE_PIECE_REQUEST()})
    output->Remove(key);
  output->Set(
      mesh ? vtkAlgorithm::CAN_PRODUCE_SUB_EXTENT() : vtkAlgorithm::CAN_HANDLE_PIECE_REQUEST(), 1);
  if (mesh)
    output->Set(Requests::WHOLE_EXTENT(), ExtentOf(mesh->Extent).data(), 6);
  if (mesh && mesh->Kind == MeshKind::Image) {
    output->Set(vtkDataObject::ORIGIN(), mesh->Origin.data(), 3);
    output->Set(vtkDataObject::SPACING(), mesh->Spacing.data(), 3);
  }
}

void DescribeTimes(vtkInformation* output, const std::vector<double>& times) {
  output->Remove(Requests::TIME_STEPS());
  output->Remove(Requests::TIME_RANGE());
  if (times.empty())
    return;
  output->Set(Requests::TIME_STEPS(), times.data(), static_cast<int>(times.size()));
  output->Set(Requests::TIME_RANGE(), std::array{times.front(), times.back()}.data(), 2);
}

Index AskedStep(vtkInformation* request, const TimeAxis& steps) {
  return request->Has(Requests::UPDATE_TIME_STEP())
             ? steps.StepAt(request->Get(Requests::UPDATE_TIME_STEP()))
             : 0;
}

Box AskedBox(vtkInformation* request, const Box& whole) {
  const Box box = Intersect(BoxOf(request->Get(Requests::UPDATE_EXTENT())), whole);
  return box.Empty() ? Box() : box;
}

MeshShare AskedShare(vtkInformation* request) {
  return {request->Get(Requests::UPDATE_PIECE_NUMBER()),
          std::max(1, request->Get(Requests::UPDATE_NUMBER_OF_PIECES())),
          request->Get(Requests::UPDATE_NUMBER_OF_GHOST_LEVELS())};
}

std::string OutlineRefusal(vtkAlgorithm* producer, vtkAlgorithm* consumer) {
  const std::shared_ptr<GridSource> grid = vtkSluiceAlgorithm::SafeDownCast(producer)->GetGrid();
  return Text(grid ? grid->Data().Name + ": " : "",
              vtkSluiceAlgorithm::Before(producer) ? "the result is too large to hold, and is"
                                                   : "the reader loads",
              " on demand, so ", consumer->GetClassName(),
              " would get only an outline or an overview, and it needs whole steps. "
              "Put a Sluice Overview, Slice "
              "or Contour before it, or use the reader's Formulas. "
              "Or set Loading to Full; to make a step fit, select fewer PointArrays, set Bounds, "
              "raise MemoryBudget or use more ranks.");
}

void WatchOutline(vtkAlgorithm* producer) {
  // VTK owns all keys.
  static auto* const watched = vtkInformationIntegerKey::MakeKey("OUTLINE_WATCHED", "Sluice");
  for (vtkAlgorithm* consumer : ConsumersOf(producer)) {
    if (consumer->IsA("vtkPVPostFilter"))
      WatchOutline(consumer);
    if (consumer->IsA("vtkPVPostFilter") || TakesOutlines(consumer) ||
        consumer->GetInformation()->Has(watched))
      continue;
    consumer->GetInformation()->Set(watched, 1);
    vtkNew<vtkCallbackCommand> refuse;
    refuse->SetCallback(RefuseOutline);
    consumer->AddObserver(vtkCommand::EndEvent, refuse);
    WatchWritersAfter(consumer);
  }
}

} // namespace sluice
