#pragma once

// What a rank is busy with, through the time of a run.

#include <array>
#include <chrono>
#include <cstdint>
#include <vector>

namespace sluice {

enum class Activity { Idle, Read, Compute };

/// While it lives this thread does `what`, and afterwards what it did before.
class Doing {
public:
  explicit Doing(Activity what);
  Doing(const Doing&) = delete;
  ~Doing();

private:
  const Activity Before;
};

/// Some time steps that a compartment took at once.
struct TakenSteps {
  /// The compartment's, on the rank that leads it; else empty.
  std::vector<int> Ranks;
  std::vector<std::int64_t> Steps;
  /// Seconds into the run.
  double Begin = 0;
  double End = 0;
};

/// One rank's run, in slots of equal length. Its size does not grow with the run's time.
struct Activities {
  static constexpr std::size_t SlotCount = 256;
  using Slots = std::array<float, SlotCount>;

  double Seconds = 0;
  double SlotSeconds = 1e-5;
  /// The seconds of each slot in which some thread read, and in which some thread computed.
  Slots Read{};
  Slots Compute{};
  /// Of the whole run: the seconds in which it only read, and in which it did neither.
  double OnlyRead = 0;
  double Idle = 0;
  std::vector<TakenSteps> Assignments;

  /// Lengthens the run to `seconds`.
  void Extend(double seconds, bool reads, bool computes);
};

/// Records this process's activities while it lives. For the main thread; logs may nest.
class ActivityLog {
public:
  /// `own` is what this thread does where nothing else is said.
  explicit ActivityLog(Activity own);
  ActivityLog(const ActivityLog&) = delete;
  ~ActivityLog();

  double Seconds() const;
  Activities SoFar();

  /// Tells the innermost log, if there is one, of a turn that took until now.
  static void NoteAssignment(std::vector<int> ranks, std::vector<std::int64_t> steps,
                             double seconds);

private:
  friend class Doing;
  /// Makes this thread do `what`, and gives what it did.
  static Activity Switch(Activity what);
  void CatchUp();

  const Doing Own;
  const std::chrono::steady_clock::time_point Start = std::chrono::steady_clock::now();
  ActivityLog* Outer = nullptr;
  Activities Kept;
};

} // namespace sluice
