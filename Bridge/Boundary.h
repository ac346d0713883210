#pragma once

// Turns Core's exceptions into VTK errors, and VTK's controllers into Core's communicators.

#include "Core/Parallel/Communicator.h"
#include "SluiceBridgeModule.h"

class vtkAlgorithm;
class vtkMultiProcessController;
class vtkObject;

namespace sluice {

/// Runs `work`, and turns what it throws into a VTK error of `owner`. False if it threw.
///
/// Callers tell the pipeline that they succeeded even so: a failed request would skip the filters
/// downstream on this rank alone, and the other ranks would wait for it there for ever.
SLUICEBRIDGE_EXPORT bool Guard(vtkObject* owner, const std::function<void()>& work);

SLUICEBRIDGE_EXPORT void ShowWarnings(vtkObject* owner, const std::vector<std::string>& warnings);

/// ParaView puts a filter after every source, which changes no value. Null stays null.
SLUICEBRIDGE_EXPORT vtkAlgorithm* SkipPostFilters(vtkAlgorithm* algorithm);

/// Collective. `controller` may be null.
SLUICEBRIDGE_EXPORT Communicator RanksOf(vtkMultiProcessController* controller);
/// Collective: those of the global controller.
SLUICEBRIDGE_EXPORT Communicator GlobalRanks();

/// All ranks of the global controller, if they all call this with the same `purpose` at about the
/// same time; and else this rank alone, with a warning if some stay away. Not collective.
SLUICEBRIDGE_EXPORT Communicator RanksThatMeet(const std::string& purpose);

} // namespace sluice
