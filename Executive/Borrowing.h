#pragma once

#include "Executive/Upstream.h"

#include <vtkDataObject.h>
#include <vtkInformation.h>
#include <vtkMultiProcessController.h>
#include <vtkSmartPointer.h>

namespace sluice {

/// While this lives, a compartment's ranks are all that the upstream pipeline and the rest of
/// ParaView know of.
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
class SavedOutputs {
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

} // namespace sluice
