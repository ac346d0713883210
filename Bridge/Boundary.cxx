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
  vtkMultiProcessController* controller = vtkMultiProcessController::GetGlobalController();
  MPI_Comm comm = HandleOf(controller);
  if (comm == MPI_COMM_NULL)
    return {};
  // The more ranks, the further they drift apart, and the more it costs if each reads alone.
  const double longest = std::clamp(controller->GetNumberOfProcesses() / 2.0, 3.0, 600.0);
  // Where the others keep staying away, a loop over many steps must not wait long for each.
  static double share = 1;
  const double patience = std::max(0.02, share * longest);
  const Meeting outcome = Rendezvous(comm, StoreKey::Of(purpose).Low, patience);
  // One of the first two is nearly always there, and thousands would drown the log.
  if (outcome == Meeting::SomeAbsent && share == 1 && controller->GetLocalProcessId() < 2)
    vtkGenericWarningMacro(<< Text("Sluice: some of the ", controller->GetNumberOfProcesses(),
                                   " ranks did not come to read within ", patience,
                                   " s, so the others read independently, which is slower. Update "
                                   "the reader on all ranks together."));
  share = outcome == Meeting::SomeAbsent ? share / 3 : 1;
  return outcome == Meeting::Met ? Communicator(comm) : Communicator();
}

} // namespace sluice
