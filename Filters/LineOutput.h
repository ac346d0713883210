#pragma once

#include "Core/Advection/Pathlines.h"
#include "Filters/Flow.h"

class vtkPolyData;

namespace sluice {

/// Fills `output` with traced lines, under the array names of VTK's stream tracer. `paths` is what
/// has traced them, or null for streamlines. Throws std::bad_alloc.
void SetLines(Polylines lines, Recording record, const FlowRequest& names, const Pathlines* paths,
              vtkPolyData* output);

} // namespace sluice
