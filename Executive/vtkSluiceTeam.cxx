#include "vtkSluiceTeam.h"

#include "Bridge/Boundary.h"
#include "Executive/Upstream.h"

#include <vtkAlgorithm.h>
#include <vtkMultiProcessController.h>
#include <vtkObjectFactory.h>

vtkStandardNewMacro(vtkSluiceTeam);

void vtkSluiceTeam::Form() {
  World = vtkMultiProcessController::GetGlobalController();
  const sluice::Communicator all = sluice::RanksOf(World);
  Teams.emplace(all, sluice::NodesOf(all), Size, sluice::Leftover::Join);
  Standing[0] = Teams->Number;
  Standing[1] = Teams->Count();
  if (Teams->Count() > 1) {
    Own.TakeReference(World->PartitionController(Teams->Number, 0));
    vtkMultiProcessController::SetGlobalController(Own);
  }
}

void vtkSluiceTeam::Dissolve() {
  CloseDeal();
  Source = nullptr;
  Teams.reset();
  // ParaView finalizes MPI through the global controller.
  if (World)
    vtkMultiProcessController::SetGlobalController(World);
}

void vtkSluiceTeam::CloseDeal() {
  if (!Steps)
    return;
  Steps->Close();
  Steps.reset();
  sluice::Upstream(Source).GuessAgain();
}

void vtkSluiceTeam::Deal() {
  CloseDeal();
  if (!Teams || !Source)
    return;
  Times = sluice::ProvenanceOf(Source, 0, false).Times;
  Steps.emplace(*Teams, sluice::Upstream(Source).LotsOf(Times, Teams->Count()));
}

void vtkSluiceTeam::Claim() {
  const auto turn = Steps ? Steps->Claim() : std::nullopt;
  Standing[2] = turn ? static_cast<int>(turn->Step) : -1;
  if (!turn)
    return CloseDeal();
  sluice::Upstream(Source).Expect(Times[turn->Step],
                                  turn->Next ? std::optional(Times[*turn->Next]) : std::nullopt);
}
