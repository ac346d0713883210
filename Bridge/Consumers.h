#pragma once

// Who takes an algorithm's output. VTK's own list of them cannot be walked: it keeps the addresses
// of consumers that were deleted.

#include <vector>

class vtkAlgorithm;

namespace sluice {

/// From now on, notes each algorithm that is connected behind `producer`, however far.
void FollowConsumers(vtkAlgorithm* producer);

/// Those that exist, and are connected directly.
std::vector<vtkAlgorithm*> ConsumersOf(vtkAlgorithm* producer);

} // namespace sluice
