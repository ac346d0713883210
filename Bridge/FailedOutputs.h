#pragma once

// An algorithm of ours that fails leaves its output empty and lets the pipeline go on, as Guard
// explains. ParaView's writers would then replace a good file with an empty one.

#include "SluiceBridgeModule.h"

class vtkAlgorithm;

namespace sluice {

/// Ends each execution. After a failure it empties the output, and no writer downstream writes
/// until the algorithm has succeeded.
SLUICEBRIDGE_EXPORT void NoteOutcome(vtkAlgorithm* algorithm, bool succeeded);

/// Makes that hold for writers that were connected after the failure. It is for
/// ComputePipelineMTime, the one call that reaches an algorithm which is up to date.
SLUICEBRIDGE_EXPORT void WatchWriters(vtkAlgorithm* algorithm);

/// Makes that hold for `algorithm`, if it is a writer, and for all downstream.
void WatchWritersAfter(vtkAlgorithm* algorithm);

/// One of an algorithm's inputs that is on demand, or null.
vtkAlgorithm* OutlineBefore(vtkAlgorithm* algorithm);

} // namespace sluice
