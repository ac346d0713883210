#include "Bridge/FailedOutputs.h"

#include "Bridge/Boundary.h"
#include "Bridge/CallByName.h"
#include "Bridge/Consumers.h"
#include "Bridge/vtkSluiceAlgorithm.h"
#include "Core/Base/Error.h"
#include "Core/Base/Strings.h"

#include <vtkAlgorithm.h>
#include <vtkCommand.h>
#include <vtkDataObject.h>
#include <vtkExecutive.h>
#include <vtkInformation.h>
#include <vtkInformationIntegerKey.h>
#include <vtkNew.h>

#include <filesystem>

namespace sluice {
namespace {

// VTK owns all keys.
vtkInformationIntegerKey* FailedKey() {
  static auto* const key = vtkInformationIntegerKey::MakeKey("FAILED", "Sluice");
  return key;
}

vtkInformationIntegerKey* WatchedKey() {
  static auto* const key = vtkInformationIntegerKey::MakeKey("WATCHED", "Sluice");
  return key;
}

/// It runs its inputs itself, and fails if they do.
bool RunsItsInputs(vtkAlgorithm* algorithm) {
  return algorithm->GetExecutive()->IsA("vtkSluiceCompartmentPipeline") != 0;
}

/// Null if there is none.
vtkAlgorithm* FailureBefore(vtkAlgorithm* algorithm) {
  if (!algorithm || algorithm->GetInformation()->Get(FailedKey()) != 0)
    return algorithm;
  for (int port = 0; port < algorithm->GetNumberOfInputPorts() && !RunsItsInputs(algorithm); ++port)
    for (int i = 0; i < algorithm->GetNumberOfInputConnections(port); ++i)
      if (vtkAlgorithm* failed = FailureBefore(algorithm->GetInputAlgorithm(port, i)))
        return failed;
  return nullptr;
}

/// A writer cannot be stopped on one rank, for which the others may wait. So it writes into a
/// folder that is then thrown away.
class WriteDiverter : public vtkCommand {
public:
  static WriteDiverter* New() { return new WriteDiverter; }

  void Execute(vtkObject* caller, unsigned long event, void* /*unused*/) override {
    auto* writer = vtkAlgorithm::SafeDownCast(caller);
    if (event == StartEvent && Wanted.empty())
      Divert(writer);
    else if (event == EndEvent && !Wanted.empty())
      Restore(writer);
  }

private:
  void Divert(vtkAlgorithm* writer) {
    vtkAlgorithm* failed = FailureBefore(writer);
    Wanted = failed || OutlineBefore(writer) ? TextByName(writer, "GetFileName").value_or("") : "";
    if (Wanted.empty())
      return;
    // If it cannot be made, the writer fails there, which does as well.
    std::error_code error;
    Scratch = std::filesystem::temp_directory_path(error) / "sluice-XXXXXX";
    Made = mkdtemp(Scratch.data()) != nullptr;
    CallByName(writer, "SetFileName", (Scratch / std::filesystem::path(Wanted).filename()).c_str());
    if (failed)
      Guard(failed, [&] {
        throw Error(Wanted, ": not written, since ", failed->GetClassName(),
                    " upstream has failed.");
      });
  }

  void Restore(vtkAlgorithm* writer) {
    CallByName(writer, "SetFileName", std::exchange(Wanted, "").c_str());
    if (std::error_code error; Made)
      std::filesystem::remove_all(Scratch, error);
  }

  /// The writer's own file name, while it has another.
  std::string Wanted;
  std::string Scratch;
  bool Made = false;
};

} // namespace

vtkAlgorithm* OutlineBefore(vtkAlgorithm* algorithm) {
  for (int port = 0; port < algorithm->GetNumberOfInputPorts(); ++port)
    for (int i = 0; i < algorithm->GetNumberOfInputConnections(port); ++i)
      if (auto* input = vtkSluiceAlgorithm::SafeDownCast(
              SkipPostFilters(algorithm->GetInputAlgorithm(port, i)));
          input && input->IsOnDemand())
        return input;
  return nullptr;
}

void WatchWritersAfter(vtkAlgorithm* algorithm) {
  if (vtkInformation* own = algorithm->GetInformation();
      Contains(algorithm->GetClassName(), "Writer") && !own->Has(WatchedKey())) {
    own->Set(WatchedKey(), 1);
    vtkNew<WriteDiverter> diverter;
    algorithm->AddObserver(vtkCommand::StartEvent, diverter);
    algorithm->AddObserver(vtkCommand::EndEvent, diverter);
  }
  for (vtkAlgorithm* next : ConsumersOf(algorithm))
    if (!RunsItsInputs(next))
      WatchWritersAfter(next);
}

void NoteOutcome(vtkAlgorithm* algorithm, bool succeeded) {
  algorithm->GetInformation()->Set(FailedKey(), succeeded ? 0 : 1);
  for (int port = 0; !succeeded && port < algorithm->GetNumberOfOutputPorts(); ++port)
    if (vtkDataObject* output = vtkDataObject::GetData(algorithm->GetOutputInformation(port)))
      output->Initialize();
  WatchWriters(algorithm);
}

void WatchWriters(vtkAlgorithm* algorithm) {
  FollowConsumers(algorithm);
  if (algorithm->GetInformation()->Get(FailedKey()) != 0)
    WatchWritersAfter(algorithm);
}

} // namespace sluice
