#pragma once

// Information keys that a Sluice filter sets in FillInputPortInformation. Loops over time steps
// downstream read them, to check and plan their work.

#include "Core/Planning/CostModel.h"
#include "SluiceExecutiveModule.h"

class vtkAlgorithm;
class vtkInformation;

namespace sluice {

/// The input may be a reader that loads on demand: the filter fetches the blocks itself.
SLUICEEXECUTIVE_EXPORT void DeclareBlockInput(vtkInformation* port);
bool TakesBlocks(vtkAlgorithm* algorithm, int port);

/// What the filter does with each step of its first input, for the cost model.
SLUICEEXECUTIVE_EXPORT void DeclareWorkload(vtkInformation* port, const StepWorkload& work);
std::optional<StepWorkload> DeclaredWorkload(vtkAlgorithm* algorithm);

} // namespace sluice
