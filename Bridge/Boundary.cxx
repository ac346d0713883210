#include "Bridge/Boundary.h"

#include "Core/Base/Error.h"

#include "Bridge/ErrorCapture.h"
#include "Bridge/ScriptErrors.h"
#include "Core/Parallel/Rendezvous.h"
#include "Core/Storage/Store.h"

#include <vtkAlgorithm.h>
#include <vtkErrorCode.h>
#include <vtkMPI.h>
#include <vtkMPICommunicator.h>
#include <vtkMultiProcessController.h>

namespace sluice {

bool Guard(vtkObject* owner, const std::function<void()>& work) {
  try {
    Communicator().RunCollectively(work);
    return true;
  } catch (const Error& error) {
    if (ErrorCapture* capture = ErrorCapture::Innermost()) {
      capture->Catch(std::current_exception());
    } else if (dynamic_cast<const Aborted*>(&error)) {
      ShowWarnings(owner, {error.what()});
    } else {
      RecordError(error.what());
      vtkErrorWithObjectMacro(owner, << error.what());
    }
  }
  return false;
}

void ShowWarnings(vtkObject* owner, const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings)
    if (ErrorCapture* capture = ErrorCapture::Innermost())
      capture->Warnings.push_back(warning);
    else
      vtkWarningWithObjectMacro(owner, << warning);
}

vtkAlgorithm* SkipPostFilters(vtkAlgorithm* algorithm) {
  while (algorithm && algorithm->IsA("vtkPVPostFilter"))
    algorithm = algorithm->GetInputAlgorithm(0, 0);
  return algorithm;
}

namespace {

/// A controller's own communicator is the user's too, often MPI_COMM_WORLD. For its remote calls
/// it keeps a duplicate, on which it receives only its own tags.
struct RemoteCalls : vtkMultiProcessController {
  static auto Duplicate() { return &RemoteCalls::RMICommunicator; }
};

MPI_Comm HandleOf(vtkMultiProcessController* controller) {
  auto* mpi = controller ? vtkMPICommunicator::SafeDownCast(controller->*RemoteCalls::Duplicate())
                         : nullptr;
  return mpi && controller->GetNumberOfProcesses() > 1 ? *mpi->GetMPIComm()->GetHandle()
                                                       : MPI_COMM_NULL;
}

} // namespace

Communicator RanksOf(vtkMultiProcessController* controller) {
  MPI_Comm comm = HandleOf(controller);
  return comm == MPI_COMM_NULL ? Communicator() : Communicator(comm);
}

Communicator GlobalRanks() {
  return RanksOf(vtkMultiProcessController::GetGlobalController());
}

Communicator RanksThatMeet(const std::string& purpose) {
  // Where the others keep staying away, a loop over many steps must not wait long for each.
  constexpr double longest = 3;
  constexpr double shortest = 0.02;
  static double patience = longest;
  MPI_Comm comm = HandleOf(vtkMultiProcessController::GetGlobalController());
  const bool met = comm != MPI_COMM_NULL && Rendezvous(comm, StoreKey::Of(purpose).Low, patience);
  patience = met ? longest : std::max(shortest, patience / 3);
  return met ? Communicator(comm) : Communicator();
}

} // namespace sluice
