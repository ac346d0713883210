#pragma once

#include "Core/Cache/RunSummary.h"
#include "SluiceReadersModule.h"

class vtkAlgorithm;

namespace sluice {

/// The record lives as long as the algorithm, which need not be ours.
SLUICEREADERS_EXPORT void KeepRecord(vtkAlgorithm* algorithm, RunRecord record);

/// Null if it has none.
SLUICEREADERS_EXPORT const RunRecord* RecordOf(vtkAlgorithm* algorithm);

} // namespace sluice
