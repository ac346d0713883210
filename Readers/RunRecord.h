#pragma once

#include "Core/Base/Activity.h"
#include "Core/Base/Report.h"
#include "SluiceReadersModule.h"

class vtkAlgorithm;

namespace sluice {

/// What one rank did in an algorithm's last run, for the GUI's panel.
struct RunRecord {
  Figures Did;
  Activities When;
  /// The run was the saving of the algorithm's series.
  bool Saved = false;
};

/// The record lives as long as the algorithm, which need not be ours.
SLUICEREADERS_EXPORT void KeepRecord(vtkAlgorithm* algorithm, RunRecord record);

/// Null if it has none.
SLUICEREADERS_EXPORT const RunRecord* RecordOf(vtkAlgorithm* algorithm);

} // namespace sluice
