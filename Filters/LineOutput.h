#pragma once

#include "Core/Advection/Polylines.h"

class vtkPolyData;

namespace sluice {

/// Fills `output` with traced lines, under the array names of VTK's stream tracer.
/// `samples` names the sampled arrays. Throws std::bad_alloc.
void SetLines(Polylines lines, Recording record, const std::string& vector,
              const std::vector<std::string>& samples, vtkPolyData* output);

} // namespace sluice
