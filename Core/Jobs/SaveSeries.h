#pragma once

// The job that writes a series through a sink, and can take up where an earlier run stopped.

#include "Core/Base/Report.h"
#include "Core/Jobs/GridSource.h"
#include "Core/Output/Sink.h"

namespace sluice {

/// Of all but `Path` and `Steps`, only the first rank's count; and only that needs `Origins`.
struct SaveSettings {
  /// Its ending tells the format.
  std::string Path;
  Provenance Steps;
  /// Keeps the steps that an earlier run has finished, if all they were made from is unchanged.
  bool Resume = false;
  /// A text that changes with any setting that the steps depend on.
  std::string Recipe;
  /// Files that must not be overwritten.
  std::vector<std::string> Inputs;
  /// Files that all steps depend on, beyond their `Origins`; and those that they may depend on.
  std::vector<std::string> SharedInputs;
  std::vector<std::string> PossibleInputs;
  int Compression = 0;
};

/// Collective: computes the `steps` and hands them to the sink, with one Begin before all.
using StepProducer = std::function<void(Sink&, const std::vector<std::size_t>& steps)>;

/// Collective. An older output stays until the new one is whole. Throws the same Error on all
/// ranks.
void SaveSeries(const Communicator& ranks, const SaveSettings& settings,
                const StepProducer& produce, Report& report);

/// A StepProducer's work for a grid of any size. Each rank takes a part of it, through all steps.
void WriteInTiles(const Communicator& ranks, GridSource& source, Sink& sink,
                  const std::vector<std::size_t>& steps, const ProgressHook& progress);

} // namespace sluice
