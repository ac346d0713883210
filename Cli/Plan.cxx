#include "Cli/Commands.h"
#include "Core/Base/Buffer.h"
#include "Core/Base/DraftFile.h"
#include "Core/Base/Error.h"
#include "Core/Cache/Sweep.h"
#include "Core/Catalog/Catalog.h"
#include "Core/Catalog/Scan.h"
#include "Core/Parallel/Resources.h"
#include "Core/Parallel/StepScheduler.h"
#include "Core/Planning/CostModel.h"

#include <nlohmann/json.hpp>

#include <csignal>
#include <iomanip>
#include <iostream>

namespace sluice {
namespace {

void PrintForecasts(const std::vector<Forecast>& forecasts, const Machine& machine) {
  std::cout << "size  compartments   seconds   reading  computing  MiB per rank\n" << std::fixed;
  for (const Forecast& each : forecasts)
    std::cout << std::setw(4) << each.Size << std::setw(14) << each.Compartments
              << std::setprecision(2) << std::setw(10) << each.Seconds << std::setw(10)
              << each.ReadSeconds << std::setw(11) << each.ComputeSeconds << std::setw(14)
              << CeilMiB(static_cast<std::size_t>(each.Bytes))
              << (each.Fits ? "\n" : "  over the budget\n");
  const Forecast& best = Best(forecasts);
  std::cout << "Best compartment size: " << best.Size << ", with a budget of "
            << machine.Budget / MiB << " MiB per rank"
            << (best.Fits ? ".\n"
                          : ", which holds a whole step at no size. The job may still run, in "
                            "tiles and more slowly.\n");
}

} // namespace

void RunCalibration(const std::string& folder, const std::string& output, bool asJson) {
  // A limit on the size of files is then an error like any other.
  std::signal(SIGXFSZ, SIG_IGN);
  if (Identify(output).Size > 0) {
    try {
      Profile::Read(output);
    } catch (const Error&) {
      if (!EndsWith(Lower(output), ".json") && !EndsWith(Lower(output), "profile"))
        throw InputError(output, ": this exists and is no profile. Name another output.");
    }
  }
  const Profile profile = Calibrate(folder);
  if (!output.empty())
    WriteWhole(output, profile.ToJson());
  profile.Keep(folder);
  if (asJson)
    std::cout << profile.ToJson();
  else
    std::cout << std::setprecision(3) << folder << ": " << std::lround(profile.RankBandwidth / 1e6)
              << " MB/s to one rank and " << std::lround(profile.NodeBandwidth / 1e6)
              << " MB/s to this node; " << 1e3 * profile.OpenSeconds << " ms per open and "
              << 1e3 * profile.SeekSeconds << " ms per seek\n";
}

void ShowPlan(const PlanOptions& options, bool asJson) {
  const std::optional<Store> index = OpenIndex("", 0);
  const HeaderList files = ScanSeries(options.Files, Communicator(), index ? &*index : nullptr);
  Selection selection;
  if (!options.Arrays.empty())
    selection.Arrays = options.Arrays;
  const DataSet data = Catalog(files).Select(selection);
  for (const std::string& array : options.Arrays)
    data.ComponentsOf(array);
  const std::optional<Profile> profile =
      options.Profile.empty() ? Profile::Find(files[0]->Path) : Profile::Read(options.Profile);

  Machine machine{options.Ranks,
                  options.RanksPerNode > 0 ? std::min(options.RanksPerNode, options.Ranks)
                                           : options.Ranks,
                  options.CoresPerNode > 0 ? options.CoresPerNode : CoresOnNode()};
  machine.Budget = options.BudgetMiB > 0 ? options.BudgetMiB * MiB
                                         : DefaultMemoryBudget() / machine.RanksPerNode;
  const Index steps = std::max<Index>(1, static_cast<Index>(data.Times.size()));
  const auto lots = CutLots(steps, machine.Ranks, [&](Index step) {
    return !data.ShareChunks(data.FieldsOf(data.Selected), step - 1, step);
  });
  Workload work{&data,
                0,
                StepBytesOf(data),
                steps,
                static_cast<Index>(lots.size()) - 1,
                options.Job == "statistics" ? StatisticsWorkload
                : options.Job == "contour"  ? ContourWorkload + SurfaceWritingWorkload
                                            : GridWritingWorkload};
  work.Sweeps = options.Job == "statistics" && Sweep::Suits(data);
  work.Rests = options.Job == "statistics" && !work.Sweeps;
  work.Work = work.Sweeps ? SweepWorkload : work.Work;
  const std::vector<Forecast> forecasts = PredictSizes(work, machine, profile.value_or(Profile()));
  if (!asJson) {
    PrintForecasts(forecasts, machine);
    if (!profile)
      std::cout
          << "This storage has no profile, so its speed is a guess. Run `sluice calibrate`.\n";
    return;
  }
  nlohmann::json sizes = nlohmann::json::array();
  for (const Forecast& each : forecasts)
    sizes.push_back({{"compartment_size", each.Size},
                     {"compartments", each.Compartments},
                     {"predicted_seconds", each.Seconds},
                     {"read_seconds", each.ReadSeconds},
                     {"compute_seconds", each.ComputeSeconds},
                     {"bytes_per_rank", static_cast<Index>(each.Bytes)},
                     {"fits", each.Fits}});
  PrintJson({{"job", options.Job},
             {"steps", steps},
             {"ranks", machine.Ranks},
             {"budget_bytes", machine.Budget},
             {"calibrated", profile.has_value()},
             {"sizes", sizes},
             {"best", Best(forecasts).Size}});
}

} // namespace sluice
