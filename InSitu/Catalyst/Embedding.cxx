#include "InSitu/Catalyst/Embedding.h"

#include "Core/Base/Error.h"

#include <vtkMPI.h>
#include <vtkPVPluginLoader.h>
#include <vtkPythonInterpreter.h>

#include <clocale>
#include <csignal>

namespace sluice::insitu {
namespace {

/// Puts back what ParaView and Python change as they start, and a simulation relies on: how it
/// prints numbers, and its handlers, as for a last checkpoint on SIGTERM.
class HostState {
public:
  HostState() {
    for (int signal = 1; signal < Signals; ++signal)
      sigaction(signal, nullptr, &Actions[signal]);
  }
  HostState(const HostState&) = delete;
  ~HostState() {
    for (int signal = 1; signal < Signals; ++signal)
      sigaction(signal, &Actions[signal], nullptr);
    std::setlocale(LC_ALL, Locale.c_str());
  }

private:
  static constexpr int Signals = 32;
  std::array<struct sigaction, Signals> Actions{};
  const std::string Locale = std::setlocale(LC_ALL, nullptr);
};

} // namespace

std::shared_ptr<ParaView> ParaView::Get(const Communicator& ranks, const std::string& prefix) {
  static std::weak_ptr<ParaView> running;
  static bool started = false;
  std::shared_ptr<ParaView> paraview = running.lock();
  if (!paraview && std::exchange(started, true))
    throw Error("ParaView cannot start a second time in one process.");
  running = paraview = paraview ? paraview : std::make_shared<ParaView>(ranks, prefix);
  return paraview;
}

ParaView::ParaView(const Communicator& ranks, const std::string& prefix)
    : HostIsPython(Py_IsInitialized()) {
  const HostState kept;
  MPI_Comm_dup(ranks.Size() > 1 ? ranks.Handle() : MPI_COMM_SELF, &Comm);
  vtkMPICommunicatorOpaqueComm comm(&Comm);
  Processor->Initialize(comm);
  vtkNew<vtkPVPluginLoader> loader;
  HasPlugin = loader->LoadPlugin((prefix + "/" SLUICE_PLUGIN_DIR "/Sluice/Sluice.so").c_str());
  vtkPythonInterpreter::Initialize(0);
  vtkPythonInterpreter::PrependPythonPath((prefix + "/" SLUICE_PYTHON_DIR).c_str());
}

ParaView::~ParaView() {
  // That would end the simulation's own interpreter.
  if (HostIsPython)
    Processor->Register(nullptr);
  else
    Processor->Finalize();
}

vtkSmartPyObject Checked(PyObject* result) {
  if (result)
    return {result};
  std::array<PyObject*, 3> error{};
  PyErr_Fetch(&error[0], &error[1], &error[2]);
  const std::array<vtkSmartPyObject, 3> owned{error[0], error[1], error[2]};
  const vtkSmartPyObject message(PyObject_Str(owned[1]));
  const char* text = message ? PyUnicode_AsUTF8(message) : nullptr;
  throw InputError(text ? text : "Python failed.");
}

} // namespace sluice::insitu
