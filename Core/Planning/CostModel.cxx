#include "Core/Planning/CostModel.h"

#include "Core/Base/Buffer.h"
#include "Core/BlockIO/CollectivePlan.h"
#include "Core/Cache/FieldReads.h"
#include "Core/Cache/Sweep.h"
#include "Core/Parallel/Resources.h"

#include <cmath>
#include <set>

namespace sluice {
namespace {

// In copies of the bytes concerned, fitted to the benchmarks.
constexpr double ReadPasses = 3;
constexpr double DecodePasses = 1.5;
constexpr double ExchangePasses = 8;
constexpr double MergePasses = 3;
constexpr double FirstTouchPasses = 2;
/// The share of the shorter of reading and computing that the longer does not hide.
constexpr double Unhidden = 0.15;
/// What each rank of a compartment adds to a step by waiting for the others.
constexpr double ContentionSeconds = 1e-4;
/// The share of a core that is lost to each rank that waits on it for the rest of its compartment.
constexpr double Polling = 0.2;
constexpr double RequestsInFlight = 4;

/// What the planner makes of one step.
struct StepReads {
  double StoredBytes = 0;
  double InflatedBytes = 0;
  double Requests = 0;
  double Opens = 0;
  double Aggregators = 1;
};

StepReads PlanStep(const Workload& work, const Machine& machine, int size) {
  if (!work.Reads)
    return {};
  if (!work.Data)
    return {work.StepBytes, 0, static_cast<double>(size), static_cast<double>(size),
            static_cast<double>(size)};
  const FieldReads reads(*work.Data, work.Data->FieldsOf(work.Data->Selected), work.Sample);
  std::vector<Want> wants;
  for (std::size_t request = 0; request < reads.Requests().size(); ++request)
    wants.push_back({request, 0, work.Data->Grid.Extent(), 0});
  const Demand demand(reads.Requests(), wants,
                      static_cast<Index>(std::min(machine.Budget / 8, 256 * MiB)), 0);
  RankPlanner planner(reads.Requests(), wants, demand, 0, size);
  const auto dealt = planner.Deal(planner.Stripes());
  StepReads step;
  std::set<std::pair<int, const FileHeader*>> opens;
  for (const auto& [aggregator, cells] : dealt)
    for (const Fetch& fetch : planner.FetchesFor(cells).Fetches) {
      const Variable& variable = *fetch.First().Source;
      const double share = 1 / static_cast<double>(fetch.Steps());
      const Index stored =
          !fetch.IsChunk() || variable.Stored.Elsewhere ? fetch.Bytes
          : variable.Stored.Chunks.empty()
              ? std::min(fetch.Bytes, fetch.First().File->Identity.Size / variable.ChunkCount())
              : variable.Stored.Chunks[fetch.Offset].Size;
      step.StoredBytes += share * static_cast<double>(stored);
      step.InflatedBytes +=
          variable.Stored.Compressed ? share * static_cast<double>(fetch.Bytes) : 0;
      step.Requests += share;
      opens.emplace(aggregator, fetch.First().File.get());
    }
  step.Opens = static_cast<double>(opens.size());
  step.Aggregators = std::max(1.0, static_cast<double>(dealt.size()));
  return step;
}

} // namespace

Machine MachineOf(const std::vector<int>& nodes) {
  return {static_cast<int>(nodes.size()),
          static_cast<int>(std::count(nodes.begin(), nodes.end(), 0)),
          std::min(CoresOnNode(), RanksOnNode() * ThreadsPerRank()), DefaultMemoryBudget()};
}

Forecast Predict(const Workload& work, const Machine& machine, const Profile& profile, int asked) {
  const int compartments = machine.Ranks / asked;
  const int size = work.Rests ? asked : machine.Ranks / compartments;
  const int sharers =
      work.Sweeps && work.Data
          ? static_cast<int>(std::min<Index>(size, Sweep::MostSharers(*work.Data, work.Sample)))
          : size;
  const StepReads step = PlanStep(work, machine, sharers);
  const auto steps = static_cast<double>(work.Steps);
  const auto lots = static_cast<double>(work.Lots);
  const double busy = std::min<double>(compartments, lots);
  const double rounds = std::ceil(lots / busy) * steps / lots;
  const double nodes = std::ceil(static_cast<double>(machine.Ranks) / machine.RanksPerNode);
  const double bandwidth = std::min(profile.TotalBandwidth, nodes * profile.NodeBandwidth);
  const double threads = std::max(1, machine.CoresPerNode / machine.RanksPerNode);
  const double cores = nodes * machine.CoresPerNode;
  const double crowding = std::max(1.0, busy * size / cores);
  const double pass = work.StepBytes / profile.CopyBandwidth;

  const double ownRead = (step.StoredBytes / profile.RankBandwidth +
                          (step.Requests * profile.SeekSeconds + step.Opens * profile.OpenSeconds) /
                              RequestsInFlight) /
                         step.Aggregators;
  const double decode = ReadPasses * step.StoredBytes / profile.CopyBandwidth +
                        step.InflatedBytes / profile.InflateBandwidth;
  const double exchange = work.Sweeps ? 0 : ExchangePasses * (1 - 1.0 / size);
  const double rest = pass * (work.Work.Passes + work.Work.Exchanges * exchange +
                              (work.Reads ? DecodePasses + exchange : 0));
  const bool inStep = size > 1 && !work.Sweeps;
  const double waiting = inStep ? ContentionSeconds * size * crowding : 0;
  const double useful = cores / (1 + (inStep ? Polling * (crowding - 1) : 0));
  // For `count` steps, of which one compartment has `each`.
  const auto reading = [&](double count, double each) {
    return std::max(each * ownRead, count * step.StoredBytes / bandwidth);
  };
  const auto computing = [&](double count, double each) {
    return std::max(each * (decode / step.Aggregators + rest / sharers) / threads,
                    count * (decode + rest) / useful) +
           each * waiting;
  };
  const double read = reading(steps, rounds);
  const double compute = computing(steps, rounds);
  // Nothing is computed while the first steps are read, nor read while the last are computed.
  const double overlapped = std::max(read + computing(busy, 1), reading(busy, 1) + compute) +
                            Unhidden * std::min(read, compute);
  const bool merges = busy > 1 || (work.Sweeps && size > 1);
  const double ends =
      pass * busy *
      (FirstTouchPasses * (work.Work.Held + 2) + (merges ? MergePasses * work.Work.Merged : 0)) /
      std::min(cores, busy * size * threads);
  // The step, the next one as it is stored, and what the work holds.
  const double bytes =
      work.Streams ? static_cast<double>(machine.Budget)
                   : work.StepBytes *
                         (2 + work.Work.Held + work.Work.Merged * (merges ? 1 / busy : 0)) / size;
  return {asked,
          compartments,
          overlapped + ends,
          read,
          compute + ends,
          bytes,
          bytes <= static_cast<double>(machine.Budget)};
}

std::vector<Forecast> PredictSizes(const Workload& work, const Machine& machine,
                                   const Profile& profile) {
  std::vector<Forecast> forecasts;
  for (int size = 1; size <= machine.Ranks; ++size)
    if (size <= 64 || machine.Ranks / (machine.Ranks / size) == size)
      forecasts.push_back(Predict(work, machine, profile, size));
  return forecasts;
}

const Forecast& Best(const std::vector<Forecast>& forecasts) {
  const Forecast* best = &forecasts.back();
  for (const Forecast& each : forecasts)
    if (each.Fits && (!best->Fits || each.Seconds <= best->Seconds))
      best = &each;
  return *best;
}

} // namespace sluice
