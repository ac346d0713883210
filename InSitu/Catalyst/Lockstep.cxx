#include "InSitu/Catalyst/Lockstep.h"

#include "Core/Base/Error.h"
#include "Core/Base/EventLog.h"
#include "Core/Base/Strings.h"
#include "InSitu/Analyses/Analysis.h"

#include <vtkSmartPyObject.h>

#include <cmath>
#include <thread>

namespace sluice::insitu {
namespace {

bool StartsWithAny(std::string_view text, std::initializer_list<std::string_view> starts) {
  return AnyOf(starts, [&](std::string_view start) { return StartsWith(text, start); });
}

bool NamesCollective(std::string_view method) {
  return StartsWithAny(Lower(std::string(method)),
                       {"all", "barrier", "bcast", "broadcast", "dup", "gather", "reduce", "scan",
                        "scatter", "split"});
}

/// From mpi4py 4 on, methods are Cython's functions, of which Python tells no profiler.
bool IsCythonCollective(PyObject* callable) {
  PyObject* function = PyMethod_Check(callable) ? PyMethod_GET_FUNCTION(callable) : callable;
  if (!Contains(Py_TYPE(function)->tp_name, "cython_function"))
    return false;
  const auto textOf = [&](const char* attribute) -> std::string {
    const vtkSmartPyObject value(PyObject_GetAttrString(function, attribute));
    const char* text = value ? PyUnicode_AsUTF8(value) : nullptr;
    PyErr_Clear();
    return text ? text : "";
  };
  return StartsWith(textOf("__module__"), "mpi4py") && NamesCollective(textOf("__name__"));
}

/// While it lives, Python calls `callback` before any call. Before Python 3.12, it does nothing.
class CallMonitor {
public:
  explicit CallMonitor(PyObject* callback) : Monitoring(PySys_GetObject("monitoring")) {
    if (!Monitoring || !Call("use_tool_id", "is", "sluice")) {
      Monitoring = nullptr;
      return;
    }
    const vtkSmartPyObject events(PyObject_GetAttrString(Monitoring, "events"));
    const vtkSmartPyObject event(PyObject_GetAttrString(events, "CALL"));
    Call("register_callback", "iOO", event.GetPointer(), callback);
    Call("set_events", "iO", event.GetPointer());
  }
  CallMonitor(const CallMonitor&) = delete;
  ~CallMonitor() {
    if (Monitoring && Call("set_events", "ii", 0))
      Call("free_tool_id", "i");
  }

private:
  template <typename... Arguments>
  bool Call(const char* method, const char* format, Arguments... arguments) const {
    // Python reserves this number for no kind of tool.
    constexpr int tool = 4;
    const vtkSmartPyObject result(
        PyObject_CallMethod(Monitoring, method, format, tool, arguments...));
    PyErr_Clear();
    return result.GetPointer() != nullptr;
  }

  PyObject* Monitoring;
};

/// Whether a call runs a pipeline or is a collective operation itself.
bool MayBeCollective(PyObject* function) {
  PyObject* self = PyCFunction_Check(function) ? PyCFunction_GET_SELF(function) : nullptr;
  if (!self)
    return false;
  const std::string_view type =
      (PyType_Check(self) ? reinterpret_cast<PyTypeObject*>(self) : Py_TYPE(self))->tp_name;
  const std::string_view name = reinterpret_cast<PyCFunctionObject*>(function)->m_ml->ml_name;
  if (name == ShowFunctionName)
    return true;
  if (StartsWith(type, "mpi4py") || EndsWith(type, "MPIController") ||
      EndsWith(type, "vtkMultiProcessController") || EndsWith(type, "Communicator"))
    return NamesCollective(name);
  // Many scripts run a serial filter or writer on one rank alone.
  return Contains(type, "vtk") && name != "UpdateVTKObjects" &&
         !StartsWith(name, "UpdateProperty") &&
         StartsWithAny(name, {"Capture", "Extract", "InteractiveRender", "PostInitialize", "Render",
                              "Rescale", "ResetCamera", "Show", "StillRender", "Update", "Write",
                              "Zoom"}) &&
         (Contains(type, "vtkSM") || PyObject_HasAttrString(self, "GetController") != 0);
}

Lockstep& LockstepIn(PyObject* capsule) {
  return *static_cast<Lockstep*>(PyCapsule_GetPointer(capsule, nullptr));
}

/// Not an Exception, which scripts often catch.
void RaiseStop() {
  PyErr_SetString(PyExc_GeneratorExit, "The script has failed on another rank.");
}

} // namespace

Lockstep::Lockstep(const Communicator& ranks, std::string script, double timeout)
    : Ranks(ranks.Split(0)), Script(std::move(script)), Timeout(timeout), Patience(timeout / 10) {}

PyObject* Lockstep::NewFunction() {
  static PyMethodDef method{
      "run_together",
      [](PyObject* capsule, PyObject* work) { return LockstepIn(capsule).Run(work); }, METH_O,
      nullptr};
  const vtkSmartPyObject capsule(PyCapsule_New(this, nullptr, nullptr));
  return PyCFunction_New(&method, capsule);
}

PyObject* Lockstep::Run(PyObject* work) {
  if (Ranks.Size() == 1)
    return PyObject_CallNoArgs(work);
  Failed = Uneven = GaveUp = false;
  Depth = 0;
  Thread = std::this_thread::get_id();
  const PyThreadState* thread = PyThreadState_Get();
  const Py_tracefunc theirs = thread->c_profilefunc;
  Py_XINCREF(thread->c_profileobj);
  const vtkSmartPyObject theirObject(thread->c_profileobj);
  const vtkSmartPyObject capsule(PyCapsule_New(this, nullptr, nullptr));
  static PyMethodDef monitor{"monitor", Monitor, METH_VARARGS, nullptr};
  const vtkSmartPyObject callback(PyCFunction_New(&monitor, capsule));
  PyObject* result = nullptr;
  std::array<PyObject*, 3> error{};
  {
    const CallMonitor monitoring(callback);
    PyEval_SetProfile(Profile, capsule);
    result = PyObject_CallNoArgs(work);
    PyErr_Fetch(&error[0], &error[1], &error[2]);
    PyEval_SetProfile(theirs, theirObject);
  }
  PyErr_Restore(error[0], error[1], error[2]);
  Conclude(!result);
  if (!result || !Failed)
    return result;
  Py_DECREF(result);
  RaiseStop();
  return nullptr;
}

int Lockstep::Profile(PyObject* capsule, PyFrameObject* /*frame*/, int event, PyObject* function) {
  Lockstep& self = LockstepIn(capsule);
  // Python that a filter runs is left alone: an exception would not get past the filter.
  if (self.Depth > 0) {
    self.Depth += event == PyTrace_C_CALL                                     ? 1
                  : event == PyTrace_C_RETURN || event == PyTrace_C_EXCEPTION ? -1
                                                                              : 0;
    return 0;
  }
  if (event != PyTrace_C_CALL || !MayBeCollective(function))
    return 0;
  if (self.MayEnter()) {
    self.Depth = 1;
    return 0;
  }
  RaiseStop();
  return -1;
}

PyObject* Lockstep::Monitor(PyObject* capsule, PyObject* event) {
  Lockstep& self = LockstepIn(capsule);
  // Unlike a profiler, it hears of all threads.
  if (std::this_thread::get_id() != self.Thread || self.Depth > 0 ||
      !IsCythonCollective(PyTuple_GET_ITEM(event, 2)) || self.MayEnter())
    Py_RETURN_NONE;
  RaiseStop();
  return nullptr;
}

bool Lockstep::MayEnter() {
  if (Failed)
    return false;
  Cast(false, true);
  GaveUp = !Await(GaveUp ? 0 : Patience) || GaveUp;
  return !Failed;
}

void Lockstep::Conclude(bool failed) {
  // A rank that has ended answers the votes of those that go on.
  do {
    Cast(failed, false);
    if (!Await(failed ? Timeout : INFINITY)) {
      Tell({}, Text(Script, ": the script failed on rank ", Ranks.Rank(), ", and after ", Timeout,
                    " s the others have not stopped. They may be waiting for it, so the job is "
                    "aborted. If they are only slow, raise `timeout`."));
      MPI_Abort(Ranks.Handle(), 1);
    }
  } while (AnyIsRunning);
  // Then the wait was for a call that the others never made, and would be in vain at each step.
  if (!Ranks.Agree(!GaveUp) && Uneven)
    Patience = 0;
}

void Lockstep::Cast(bool failed, bool running) {
  Vote& vote = Open.emplace_back(Vote{{failed, running, !running}, MPI_REQUEST_NULL});
  MPI_Iallreduce(MPI_IN_PLACE, vote.Flags.data(), FlagCount, MPI_INT, MPI_MAX, Ranks.Handle(),
                 &vote.Request);
}

bool Lockstep::Await(double seconds) {
  for (const Stopwatch waited; !Open.empty();)
    if (Vote& vote = Open.front(); IsComplete(vote.Request)) {
      Failed = Failed || vote.Flags[HasFailed] != 0;
      AnyIsRunning = vote.Flags[IsRunning] != 0;
      Uneven = Uneven || (AnyIsRunning && vote.Flags[HasEnded] != 0);
      Open.pop_front();
    } else if (waited.Seconds() > seconds) {
      return false;
    } else if (waited.Seconds() > 1e-3) {
      std::this_thread::sleep_for(std::chrono::microseconds(100));
    }
  return true;
}

} // namespace sluice::insitu
