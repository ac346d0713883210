#pragma once

// What a filter needs to update its upstream pipeline itself, for other times or pieces than were
// requested, and to restore that pipeline afterwards.

#include "Core/Base/Report.h"
#include "Core/Parallel/Communicator.h"
#include "Executive/Upstream.h"

#include <vtkDataObject.h>
#include <vtkInformation.h>
#include <vtkMultiProcessController.h>
#include <vtkSmartPointer.h>

namespace sluice {

/// While this lives, `inner` is the global controller and that of the upstream algorithms, so that
/// they see only the ranks of one compartment.
class ControllerSwap {
public:
  ControllerSwap(const Upstream& upstream, vtkSmartPointer<vtkMultiProcessController> inner);
  ControllerSwap(const ControllerSwap&) = delete;
  ~ControllerSwap();

private:
  const Upstream& Pipeline;
  vtkSmartPointer<vtkMultiProcessController> Outer;
  vtkSmartPointer<vtkMultiProcessController> Inner;
};

/// Keeps what the upstream pipeline was asked for and what it held, and puts both back at its end:
/// another filter may be waiting to read them.
///
/// All outputs are left due to run again. Else the next update would run only those ranks that
/// hold another step than it wants, and a collective filter would hang.
class SLUICEEXECUTIVE_EXPORT SavedOutputs {
public:
  /// `keepsLast`: this rank is of the first compartment. An output that had nothing current keeps
  /// that one's last step, so that ParaView knows its arrays.
  SavedOutputs(const Upstream& upstream, bool keepsLast);
  SavedOutputs(const SavedOutputs&) = delete;
  ~SavedOutputs();

  /// Frees the step that was last asked for, so that it need not share the memory with the next.
  void ReleaseStep() const;

private:
  struct Output {
    vtkSmartPointer<vtkInformation> Port;
    vtkSmartPointer<vtkInformation> Request;
    /// Null if it was not current.
    vtkSmartPointer<vtkDataObject> Data;
  };
  std::vector<Output> Outputs;
  bool KeepsLast;
};

/// While this lives, our readers upstream keep to one version of their files.
class SLUICEEXECUTIVE_EXPORT HeldFiles {
public:
  /// Collective. `times` are the steps that will be read, or empty for any. Throws the same Error
  /// on all ranks.
  HeldFiles(const Upstream& upstream, const Communicator& ranks, const std::vector<double>& times);

private:
  std::vector<std::shared_ptr<vtkSluiceReader>> Readers;
};

struct StepRequest {
  /// NaN for an input that has none.
  double Time;
  int Piece;
  int Pieces;
  /// Those that the filters upstream need are added.
  int GhostLevels = 0;
};

/// Runs the pipeline before an input of `owner`, which is executing, and gives its output. Its
/// warnings go to `report`, and invalid values stay invalid on the way. Throws Error.
SLUICEEXECUTIVE_EXPORT vtkDataObject* UpdateInput(vtkAlgorithm* owner, int input,
                                                  const StepRequest& step, Report& report);

/// For a filter that the pipeline runs in the usual way: its first input. If invalid values have
/// become numbers on the way there, the pipeline is borrowed to make it anew.
///
/// Collective over what `ranks` gives, which is called only if that may have happened. Throws
/// Error.
SLUICEEXECUTIVE_EXPORT vtkSmartPointer<vtkDataObject>
InputWithInvalidValues(vtkAlgorithm* owner, const std::function<Communicator()>& ranks);

/// For such a filter's RequestUpdateExtent. A whole data set has no ghosts to ask for.
SLUICEEXECUTIVE_EXPORT void AskForGhostLevels(vtkInformation* input, int levels);

} // namespace sluice
