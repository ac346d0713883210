#pragma once

#include "Core/Parallel/Communicator.h"

class vtkDataObject;

namespace sluice {

/// Collective: writes one step into `folder` in VTK's XML formats, without its ghosts. Its own file
/// is named `stem` and an extension, and appears last; those of its pieces have "`stem`_" in front.
/// Throws the same Error on all ranks.
void WriteStepFiles(const Communicator& ranks, vtkDataObject* data, const std::string& folder,
                    const std::string& stem);

/// Whether a step's own file, and all that it names, are there to their ends.
bool IsStepWhole(const std::string& folder, const std::string& name);

} // namespace sluice
