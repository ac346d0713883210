/**
 * @class vtkSluiceCompartmentPipeline
 * @brief The spatio-temporal executive: runs an algorithm's upstream pipeline through time.
 *
 * It passes no request for data upstream. Instead its algorithm calls Loop while it executes, and
 * the ranks split into compartments that each run that pipeline on steps of their own.
 *
 * After Nouanesengsy et al., "Optimizing File Access Patterns through the Spatio-Temporal
 * Pipeline".
 */
#pragma once

#include "Core/Base/Report.h"
#include "Core/Output/Sink.h"
#include "Executive/LoopJob.h"
#include "SluiceExecutiveModule.h"

#include <vtkPVCompositeDataPipeline.h>

class SLUICEEXECUTIVE_EXPORT vtkSluiceCompartmentPipeline : public vtkPVCompositeDataPipeline {
public:
  static vtkSluiceCompartmentPipeline* New();
  vtkTypeMacro(vtkSluiceCompartmentPipeline, vtkPVCompositeDataPipeline);

  /// Collective: the ranks that execute the algorithm together. They are all ranks if each is asked
  /// for one piece, and else this rank alone.
  sluice::Communicator GetRanks();

  /// The input's times and source files. `withOrigins` adds a hash of each step's files.
  sluice::Provenance GetProvenance(bool withOrigins);

  /// Throws Error if one of our readers upstream could not open its files, or if the input is only
  /// the bounding box that a reader gives in place of data that it has not loaded.
  void CheckInput();

  /// Collective. Leaves the pipeline as it was. Throws the same Error on all `ranks`.
  void Loop(const sluice::Communicator& ranks, const sluice::LoopJob& job, sluice::Report& report);

  /// Collective: runs `work`, which takes tiles from the grids upstream and does not run their
  /// algorithms. The files are held meanwhile, and what the reading costs goes to `report`. Throws
  /// the same Error on all `ranks`.
  void WithTiles(const sluice::Communicator& ranks, sluice::Report& report,
                 const std::function<void()>& work);
  /// For an algorithm that keeps a result between executions: it has just made one.
  void NoteResult();
  /// Whether the pipeline and its files are as they were then. A reader that finds its files
  /// changed does not count as modified, and one output must not mix two versions of them.
  bool IsResultCurrent();

  /// Set by an algorithm that puts out a series: as GetProvenance, for its output.
  std::function<sluice::Provenance(bool)> Describe;
  /// Set by a writer right downstream that takes lines while they are traced.
  sluice::LineOutlet Outlet;
  /// Set by a loop downstream: the time that it will ask for next.
  std::optional<double> NextTime;

protected:
  using vtkPVCompositeDataPipeline::ForwardUpstream;
  int ForwardUpstream(vtkInformation* request) override;
  void CopyDefaultInformation(vtkInformation* request, int direction, vtkInformationVector** inputs,
                              vtkInformationVector* outputs) override;

private:
  vtkTimeStamp ResultTime;
  std::string ResultFiles;
};
