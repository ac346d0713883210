#include "Cli/Commands.h"
#include "Cli/JobCommand.h"
#include "Cli/Launch.h"

#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include <iostream>

void sluice::PrintJson(const nlohmann::json& json) {
  // Paths and attributes need not be UTF-8.
  std::cout << json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) << '\n';
}

namespace {

int Run(int argc, char** argv) {
  CLI::App app("Tools of Sluice, the ParaView plugins for data too big or too slow to read.",
               "sluice");
  app.set_version_flag("--version", SLUICE_VERSION);
  app.require_subcommand(1);
  bool json = false;

  CLI::App* env = app.add_subcommand(
      "env", "Print the shell exports that make ParaView load Sluice: eval \"$(sluice env)\"");
  env->callback([&] { sluice::PrintEnvironment(json); });

  std::vector<std::string> files;
  CLI::App* info =
      app.add_subcommand("info", "Show how files are understood: variables, grids, time, chunks, "
                                 "and any gap, duplicate time or other grid");
  info->add_option("files", files, "Files, folders or glob patterns")->required();
  info->callback([&] { sluice::ShowInfo(files, json); });

  const auto series = sluice::AddSeriesCommands(app);
  const auto tracing = sluice::AddTracingCommands(app);

  std::string action = "status";
  std::string directory;
  CLI::App* cache = app.add_subcommand("cache", "Show or empty the disk tier");
  cache->add_option("action", action, "What to do [status]")
      ->check(CLI::IsMember({"status", "clear"}));
  cache->add_option("-d,--directory", directory,
                    "The reader's CacheDirectory [$SLUICE_CACHE_DIR, else /var/tmp]");
  cache->callback([&] { sluice::RunCache(directory, action == "clear", json); });

  std::string output;
  CLI::App* calibrate = app.add_subcommand(
      "calibrate", "Measure the bandwidth, open and seek costs of the storage under a folder");
  calibrate->add_option("folder", directory, "A folder with data, or one that can be written to")
      ->required();
  calibrate->add_option("-o,--output", output, "Write the profile to this file too");
  calibrate->callback([&] { sluice::RunCalibration(directory, output, json); });

  sluice::PlanOptions options;
  const CLI::Range count(1, 1 << 24);
  CLI::App* plan = app.add_subcommand(
      "plan", "Predict time and memory for each compartment size, and show the best");
  plan->add_option("files", options.Files, "Files, folders or glob patterns")->required();
  plan->add_option("--ranks", options.Ranks, "The ranks of the job")->required()->check(count);
  plan->add_option("--ranks-per-node", options.RanksPerNode, "[all on one node]")->check(count);
  plan->add_option("--cores-per-node", options.CoresPerNode, "[this machine's]")->check(count);
  plan->add_option("--memory-budget", options.BudgetMiB,
                   "MiB per rank [a quarter of this machine's memory, shared out]")
      ->check(count);
  plan->add_option(
      "--profile", options.Profile,
      "From `sluice calibrate` [$SLUICE_PROFILE, else the last one made for this storage]");
  plan->add_option("--job", options.Job,
                   "statistics, a contour that is written, or a copy of the grid [statistics]")
      ->check(CLI::IsMember({"statistics", "contour", "copy"}));
  plan->add_option("--arrays,--variables", options.Arrays,
                   "The arrays that are read [all on the main grid]");
  plan->callback([&] { sluice::ShowPlan(options, json); });

  sluice::PackOptions packing;
  CLI::App* pack = app.add_subcommand(
      "pack",
      "Write a copy whose blocks lie in the order in which tracing reads them; also under mpirun");
  pack->add_option("files", packing.Files, "Files, folders or glob patterns")->required();
  pack->add_option("-o,--output", packing.Output, "The pack, as OUT.sluice")->required();
  pack->add_option("--layout", packing.Layout, "The order of the blocks [flow]")
      ->check(CLI::IsMember({"flow", "hilbert", "serial"}));
  pack->add_option("--block-size", packing.BlockSize, "Cells per block edge [16]")
      ->check(CLI::Range(1, 4096));
  pack->add_option("--profile", packing.Profile,
                   "From `sluice calibrate` [$SLUICE_PROFILE, else the last one made for the "
                   "output's storage, else a spinning disk]");
  pack->add_option("--arrays,--variables", packing.Arrays,
                   "The arrays to pack [all on the main grid]");
  pack->add_option("--vector", packing.Vector, "The vector's components [found by their names]")
      ->expected(2, 3);
  pack->add_option("--land-mask", packing.LandMask, "Auto, None, or a variable that is 0 on land");
  pack->add_option("--indices", packing.Indices, "Where to cut other dimensions, as member=3");
  pack->add_option("--memory-budget", packing.BudgetMiB,
                   "MiB per rank [512, or a quarter of the memory if that is less]")
      ->check(count);
  pack->add_flag("-q,--quiet", packing.Quiet, "Show no progress");
  pack->callback([&] { sluice::RunPack(packing, json); });

  std::string config;
  std::vector<std::string> program;
  CLI::App* run = app.add_subcommand(
      "run", "Run a PnetCDF or HDF5 program with in situ analysis and asynchronous output, as in: "
             "mpirun -np 64 sluice run --config insitu.toml -- ./simulation");
  run->add_option("-c,--config", config, "The in situ settings")->required();
  run->add_option("program", program, "The program and its arguments, after --")->required();
  run->positionals_at_end();
  run->callback([&] { sluice::RunProgram(config, program); });

  for (CLI::App* command : {env, info, cache, calibrate, plan, pack})
    command->add_flag("--json", json, "Print JSON");
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    if (!sluice::IsFirstRankOfLaunch())
      return 0;
    const bool unknown = argc > 1 && app.get_subcommands().empty();
    throw std::runtime_error(
        (unknown ? std::string("unknown command ") + argv[1] : error.what()) + ". See `sluice " +
        (app.get_subcommands().empty() ? "" : app.get_subcommands()[0]->get_name() + " ") +
        "--help`.");
  }
  if (!std::cout.flush())
    throw std::runtime_error("cannot write the output.");
  return 0;
}

} // namespace

int main(int argc, char** argv) {
  try {
    return Run(argc, argv);
  } catch (const std::exception& error) {
    // In one piece, since ranks share the stream.
    std::cerr << "sluice: " + std::string(error.what()) + '\n';
    return 2;
  }
}
