#include "Executive/Declarations.h"

#include <vtkAlgorithm.h>
#include <vtkInformation.h>
#include <vtkInformationDoubleVectorKey.h>
#include <vtkInformationIntegerKey.h>

namespace sluice {
namespace {

// VTK owns the keys, and frees them at exit.
vtkInformationIntegerKey* BlockInputKey() {
  static auto* const key = vtkInformationIntegerKey::MakeKey("BLOCK_INPUT", "sluice");
  return key;
}

vtkInformationDoubleVectorKey* WorkloadKey() {
  static auto* const key = vtkInformationDoubleVectorKey::MakeKey("WORKLOAD", "sluice");
  return key;
}

} // namespace

void DeclareBlockInput(vtkInformation* port) {
  port->Set(BlockInputKey(), 1);
  // Else the pipeline would run the filter once per block of a composite, a different number of
  // times on each rank.
  port->Set(vtkAlgorithm::INPUT_REQUIRED_DATA_TYPE(), "vtkDataObject");
}

bool TakesBlocks(vtkAlgorithm* algorithm, int port) {
  return algorithm->GetInputPortInformation(port)->Has(BlockInputKey()) != 0;
}

void DeclareWorkload(vtkInformation* port, const StepWorkload& work) {
  port->Set(WorkloadKey(), std::array{work.Passes, work.Held, work.Merged}.data(), 3);
}

std::optional<StepWorkload> DeclaredWorkload(vtkAlgorithm* algorithm) {
  const double* work = algorithm->GetNumberOfInputPorts() > 0
                           ? algorithm->GetInputPortInformation(0)->Get(WorkloadKey())
                           : nullptr;
  return work ? std::optional(StepWorkload{work[0], work[1], work[2]}) : std::nullopt;
}

} // namespace sluice
