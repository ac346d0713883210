#include "Cli/Commands.h"
#include "Cli/Launch.h"
#include "Core/Base/Buffer.h"
#include "Core/Base/DraftFile.h"
#include "Core/Base/Error.h"
#include "Core/Base/EventLog.h"
#include "Core/Catalog/Catalog.h"
#include "Core/Catalog/Heights.h"
#include "Core/Catalog/Scan.h"
#include "Core/Formats/Formats.h"
#include "Core/Layout/Packer.h"
#include "Core/Parallel/Resources.h"

#include <nlohmann/json.hpp>
#include <unistd.h>

#include <climits>
#include <csignal>
#include <filesystem>
#include <iomanip>
#include <iostream>

namespace sluice {
namespace {

void RemoveOnSignal(const std::string& draft) {
  static std::array<char, PATH_MAX> path{};
  draft.copy(path.data(), path.size() - 1);
  for (const int number : {SIGINT, SIGTERM, SIGHUP})
    if (std::signal(number, [](int caught) {
          unlink(path.data());
          std::signal(caught, SIG_DFL);
          std::raise(caught);
        }) == SIG_IGN)
      std::signal(number, SIG_IGN);
  // A limit on the size of files is then an error like any other.
  std::signal(SIGXFSZ, SIG_IGN);
}

/// A terminal gets one line that changes, and a log a line for each tenth.
class ProgressLine {
public:
  void operator()(const char* what, double share) {
    const int percent = static_cast<int>(100 * share) / Grain * Grain;
    const std::string line = Text(what, ": ", percent, '%');
    if (std::exchange(Last, line) != line)
      std::cerr << line + (Grain == 1 && percent < 100 ? '\r' : '\n');
  }

private:
  int Grain = isatty(STDERR_FILENO) != 0 ? 1 : 10;
  std::string Last;
};

void RequireSafeOutput(const std::string& output, const HeaderList& sources) {
  std::error_code error;
  for (const HeaderRef& source : sources)
    if (std::filesystem::equivalent(output, source->Path, error) ||
        std::filesystem::equivalent(output, source->Name, error))
      throw InputError(output, ": this is one of the files to pack. Name another output.");
  if (output.empty() || std::filesystem::is_directory(output, error))
    throw InputError("The output \"", output, "\" is no file's name. Give one, as in OUT.sluice.");
  if (Identify(output).Size > 0 && !EndsWith(Lower(output), ".sluice") &&
      ScanFile(output).FormatName != PackFormat)
    throw InputError(output, ": this exists and is no pack. Name another output.");
}

DataSet SelectForPack(const HeaderList& files, const PackOptions& options) {
  const Catalog catalog(files, options.Indices, options.Vector);
  Selection selection;
  selection.LandMask = options.LandMask;
  selection.System = CoordinateSystem::Cartesian;
  if (!options.Arrays.empty())
    selection.Arrays = options.Arrays;
  DataSet data = catalog.Select(selection);
  // The vector is packed whole, or not at all.
  const std::vector<const Field*> named = data.FieldsOf(data.Selected);
  const auto isNamed = [&](const Field* field) { return IsIn(field, named); };
  if (data.HasVector() && (data.Selected.empty() || data.Selected.back() != VectorName))
    if (const std::vector<const Field*> vector = data.FieldsOf({VectorName});
        !options.Vector.empty() || AllOf(vector, isNamed)) {
      selection.Arrays->emplace_back(VectorName);
      data = catalog.Select(selection);
    }
  const std::vector<const Field*> packed = data.FieldsOf(data.Selected);
  std::vector<std::string> others;
  for (const SeriesRef& series : catalog.Arrays())
    if (options.Arrays.empty() && !IsLonLat(*series) && series->Name != PackedHeights &&
        !AnyOf(packed, [&](const Field* field) { return field->Stored.Of->Name == series->Name; }))
      others.push_back(series->Name);
  if (!others.empty())
    data.Warnings.push_back(Text("Left out, as on another grid: ", Join(others),
                                 ". --arrays packs those of one grid."));
  for (const std::string& cut : options.Indices.empty() ? data.Indices : std::vector<std::string>())
    data.Warnings.push_back(
        Text(data.Name, ": only ", cut, " is packed. --indices picks another."));
  return data;
}

void PrintSummary(const PackJob& job, const PackSummary& summary, double seconds, bool asJson) {
  const Index3 counts = summary.Blocks.Counts();
  if (asJson)
    return PrintJson({{"pack", job.Path},
                      {"layout", job.Layout},
                      {"arrays", job.Data->Selected},
                      {"blocks", counts},
                      {"block_cells", summary.Blocks.Edge},
                      {"bytes", summary.Bytes},
                      {"seconds", seconds},
                      {"predicted_seek_seconds", summary.Costs}});
  std::cout << job.Path << ": " << Join(job.Data->Selected) << " in " << Join(counts, " x ")
            << " blocks, " << job.Layout << " order, " << CeilMiB(summary.Bytes) << " MiB\n";
  if (!summary.Costs.empty())
    std::cout << "Predicted cost, in ms of seeking for each block that a line enters:\n";
  for (const auto& [layout, cost] : summary.Costs)
    std::cout << "  " << std::left << std::setw(9) << layout << std::setprecision(3) << 1e3 * cost
              << '\n';
}

void Pack(const Communicator& ranks, const PackOptions& options, bool asJson) {
  const Stopwatch clock;
  constexpr std::size_t enoughBudget = 512 * MiB;
  const HeaderList files = ScanSeries(options.Files, ranks, nullptr);
  PackJob job;
  job.Path = options.Output;
  job.Draft = ranks.Broadcast(DraftNameFor(options.Output));
  job.Layout = options.Layout;
  job.BlockSize = options.BlockSize;
  job.Progress = [](const char*, double) {};
  ranks.RunCollectively([&] {
    RequireSafeOutput(options.Output, files);
    job.Data = std::make_shared<const DataSet>(SelectForPack(files, options));
    if (job.Data->Selected.empty())
      throw InputError(job.Data->Name, ": there is no array to pack.");
    const std::string folder = std::filesystem::absolute(options.Output).parent_path();
    job.Storage = options.Profile.empty() ? Profile::Find(folder).value_or(Profile())
                                          : Profile::Read(options.Profile);
    job.MemoryBudget = options.BudgetMiB > 0 ? options.BudgetMiB * MiB
                                             : std::min(DefaultMemoryBudget(), enoughBudget);
  });
  // All ranks must cut the grid alike.
  job.MemoryBudget = std::stoull(ranks.Broadcast(Text(job.MemoryBudget)));
  if (ranks.Rank() == 0 && !options.Quiet)
    job.Progress = ProgressLine();
  RemoveOnSignal(job.Draft);
  const PackSummary summary = WritePack(ranks, job);
  if (ranks.Rank() > 0)
    return;
  for (const std::vector<std::string>* warnings : {&job.Data->Warnings, &summary.Warnings})
    for (const std::string& warning : *warnings)
      std::cerr << "sluice: warning: " << warning << '\n';
  PrintSummary(job, summary, clock.Seconds(), asJson);
}

} // namespace

void RunPack(const PackOptions& options, bool asJson) {
  RunOnAllRanks([&](const Communicator& ranks) { Pack(ranks, options, asJson); });
}

} // namespace sluice
