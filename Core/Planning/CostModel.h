#pragma once

// How long a series takes in compartments of each size. It extends the model of Nouanesengsy et
// al.; docs/compartments.md has the formula.

#include "Core/Catalog/DataSet.h"
#include "Core/Planning/Profile.h"

namespace sluice {

/// What is done with each step, in units of the bytes of the step's values.
struct StepWorkload {
  /// The time of the work, as a multiple of the time that one core takes to copy those bytes.
  double Passes = 0;
  /// The memory that a compartment needs beside the step, and the part that is merged at the end.
  double Held = 0;
  double Merged = 0;
  /// How often the ranks of a compartment exchange them, beside for reading.
  double Exchanges = 0;

  StepWorkload operator+(const StepWorkload& more) const {
    return {Passes + more.Passes, Held + more.Held, Merged + more.Merged,
            Exchanges + more.Exchanges};
  }
};

/// The default statistics of floats, if whole steps are read; and if blocks are, as in a Sweep.
constexpr StepWorkload StatisticsWorkload{6, 11, 7};
constexpr StepWorkload SweepWorkload{2.5, 11, 7};
constexpr StepWorkload ContourWorkload{10, 1};
/// Of a filter that we know nothing about.
constexpr StepWorkload FilterWorkload{30, 2};
/// Of writing a grid, and of writing something that is cut from one.
constexpr StepWorkload GridWritingWorkload{12, 1, 0, 1};
constexpr StepWorkload SurfaceWritingWorkload{10};

struct Workload {
  /// Null if another reader reads; it is then taken to read `StepBytes` once.
  const DataSet* Data = nullptr;
  /// The step of `Data` that is taken as typical.
  Index Sample = 0;
  double StepBytes = 0;
  Index Steps = 1;
  /// The number of groups of steps that share stored chunks, and so go to one compartment.
  Index Lots = 1;
  StepWorkload Work;
  /// It is read in blocks that fit any budget.
  bool Streams = false;
  /// False if a loop upstream does the reading.
  bool Reads = true;
  /// Each rank reads blocks of its own, as a Sweep does.
  bool Sweeps = false;
  /// Ranks that are left over stay idle, and do not join the compartments.
  bool Rests = false;
};

struct Machine {
  int Ranks = 1;
  int RanksPerNode = 1;
  int CoresPerNode = 1;
  /// Per rank.
  std::size_t Budget = 0;
};

/// The one that this job runs on, with the default budget. `nodes` is as NodesOf gives it.
Machine MachineOf(const std::vector<int>& nodes);

struct Forecast {
  int Size;
  int Compartments;
  double Seconds;
  double ReadSeconds;
  double ComputeSeconds;
  /// Per rank.
  double Bytes;
  bool Fits;
};

Forecast Predict(const Workload& work, const Machine& machine, const Profile& profile, int asked);

/// For each size up to 64; above that, for each that leaves the fewest ranks over.
std::vector<Forecast> PredictSizes(const Workload& work, const Machine& machine,
                                   const Profile& profile);

/// The fastest that fits the budget; if none does, the largest.
const Forecast& Best(const std::vector<Forecast>& forecasts);

} // namespace sluice
