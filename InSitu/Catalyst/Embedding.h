#pragma once

// ParaView and Python inside a simulation's process.

#include <vtkPython.h>

#include "Core/Parallel/Communicator.h"

#include <vtkCPProcessor.h>
#include <vtkNew.h>
#include <vtkSmartPyObject.h>

namespace sluice::insitu {

/// ParaView starts once in a process, and ends when the last script does.
class ParaView {
public:
  /// Collective. Throws Error.
  static std::shared_ptr<ParaView> Get(const Communicator& ranks, const std::string& prefix);

  ParaView(const Communicator& ranks, const std::string& prefix);
  ParaView(const ParaView&) = delete;
  ~ParaView();

  bool HasPlugin = false;

private:
  const bool HostIsPython;
  MPI_Comm Comm = MPI_COMM_NULL;
  vtkNew<vtkCPProcessor> Processor;
};

/// VTK takes Python's lock only in some builds, and a host written in Python may have let go of it.
/// The parentheses keep out VTK's macros, which do nothing.
class PythonLock {
public:
  PythonLock() : State((PyGILState_Ensure)()) {}
  PythonLock(const PythonLock&) = delete;
  ~PythonLock() { (PyGILState_Release)(State); }

private:
  PyGILState_STATE State;
};

/// Takes over the new reference that a call has given. If that is null, throws InputError with
/// Python's message.
vtkSmartPyObject Checked(PyObject* result);

} // namespace sluice::insitu
