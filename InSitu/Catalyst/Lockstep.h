#pragma once

// MPI cannot call off a collective operation, so a rank must not enter one if another has failed
// and will not come. While a script runs, Python's profiling hook therefore stops each rank before
// each call that may be collective, until all have come that far or one has failed.

#include <vtkPython.h>

#include "Core/Parallel/Communicator.h"

#include <array>
#include <deque>
#include <thread>

namespace sluice::insitu {

/// The one function of ours that a script reaches, and that is collective.
constexpr const char* ShowFunctionName = "show_channel";

/// Runs a script's functions so that an exception on some ranks stops them on all. Needs Python's
/// lock.
class Lockstep {
public:
  /// Collective. If a rank has failed and the others are still busy after `timeout` seconds, they
  /// wait for it in a call that we do not know, and the job is aborted.
  Lockstep(const Communicator& ranks, std::string script, double timeout);
  Lockstep(const Lockstep&) = delete;

  /// A new reference to a Python function that calls its argument on all ranks, and raises on all
  /// if that did on any. It must not outlive this.
  PyObject* NewFunction();

private:
  /// What the ranks tell each other, each as the greatest of all.
  enum Flag { HasFailed, IsRunning, HasEnded, FlagCount };
  struct Vote {
    std::array<int, FlagCount> Flags;
    MPI_Request Request;
  };

  static int Profile(PyObject* capsule, PyFrameObject* frame, int event, PyObject* function);
  static PyObject* Monitor(PyObject* capsule, PyObject* event);
  PyObject* Run(PyObject* work);
  /// False if another rank has failed.
  bool MayEnter();
  void Conclude(bool failed);
  void Cast(bool failed, bool running);
  /// For all votes that are cast. False if time runs out.
  bool Await(double seconds);

  const Communicator Ranks;
  const std::string Script;
  const double Timeout;
  /// How long to wait before a call, which the other ranks may not make at all.
  double Patience;

  std::deque<Vote> Open;
  /// Of one run: whether any rank has failed, and whether some made more calls than others.
  bool Failed = false;
  bool Uneven = false;
  bool GaveUp = false;
  /// The last vote that is counted.
  bool AnyIsRunning = false;
  /// The calls of C functions under way since the one that was entered together.
  int Depth = 0;
  std::thread::id Thread;
};

} // namespace sluice::insitu
