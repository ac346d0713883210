#include "vtkSluiceErrors.h"

#include "Bridge/Boundary.h"
#include "Bridge/ScriptErrors.h"
#include "Core/Parallel/Values.h"

#include <vtkMultiProcessController.h>
#include <vtkObjectFactory.h>
#include <vtkProcessModule.h>

vtkStandardNewMacro(vtkSluiceErrors);

void vtkSluiceErrors::Take() {
  const sluice::Communicator ranks = sluice::RanksOf(
      vtkProcessModule::GetSymmetricMPIMode() ? nullptr
                                              : vtkMultiProcessController::GetGlobalController());
  Messages->Reset();
  for (const std::string& message : sluice::DistinctOnFirstRank(ranks, sluice::TakeErrors()))
    Messages->InsertNextValue(message);
}
