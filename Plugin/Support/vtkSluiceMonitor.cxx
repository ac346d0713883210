#include "vtkSluiceMonitor.h"

#include "Core/Base/Bytes.h"
#include "Core/Base/Strings.h"
#include "Core/Cache/Advice.h"
#include "Core/Cache/BlockCache.h"
#include "Core/Cache/CostModel.h"
#include "Core/Parallel/Compartments.h"
#include "Core/Store/Store.h"
#include "Executive/Upstream.h"
#include "Plugin/Support/RunSummary.h"
#include "Readers/Boundary.h"
#include "Readers/vtkSluiceReader.h"

#include <cereal/types/map.hpp>
#include <nlohmann/json.hpp>
#include <vtkMultiProcessController.h>
#include <vtkObjectFactory.h>

#include <filesystem>

using namespace sluice;

namespace {

const vtkSluiceReader* ReaderBefore(vtkAlgorithm* source) {
  const std::vector<vtkSluiceReader*> readers =
      source ? Upstream(source).Readers(true) : std::vector<vtkSluiceReader*>();
  return readers.empty() ? nullptr : readers[0];
}

CacheSettings CacheSettingsOf(const vtkSluiceReader* reader) {
  return reader ? reader->GetCache()->GetSettings() : CacheSettings();
}

/// Collective. Calls `use` once per node that has the disk tier, and makes none where it is absent.
void OnEachNode(const Communicator& ranks, const std::vector<int>& nodes,
                const CacheSettings& settings, const std::function<void(const Store&)>& use) {
  ranks.Together([&] {
    if (nodes[ranks.Rank()] == ranks.Rank() &&
        std::filesystem::exists(Store::FolderFor(settings.Directory)))
      use(Store(settings.Directory, settings.DiskCapacity));
  });
}

int CountNodes(const std::vector<int>& nodes) {
  return static_cast<int>(std::set(nodes.begin(), nodes.end()).size());
}

/// Collective.
nlohmann::json DescribeCache(const Communicator& ranks, const std::vector<int>& nodes,
                             const CacheSettings& settings) {
  nlohmann::json cache{{"folder", Store::FolderFor(settings.Directory)},
                       {"nodes", CountNodes(nodes)}};
  std::vector<Index> sizes(2);
  try {
    OnEachNode(ranks, nodes, settings, [&](const Store& store) {
      sizes = {store.Used(), store.Capacity()};
    });
  } catch (const Error& error) {
    cache["problem"] = error.what();
  }
  ranks.SumEach(sizes);
  cache["bytes"] = sizes[0];
  cache["capacity"] = sizes[1];
  return cache;
}

/// Collective. Null if there is none.
vtkAlgorithm* LastToRun(const Communicator& ranks, vtkAlgorithm* algorithm) {
  const auto hasInput = [&] {
    return algorithm->GetNumberOfInputPorts() > 0 && algorithm->GetNumberOfInputConnections(0) > 0;
  };
  while (algorithm && ranks.Agree(!RecordOf(algorithm)))
    algorithm = hasInput() ? algorithm->GetInputAlgorithm(0, 0) : nullptr;
  return algorithm;
}

RunFacts FactsOf(vtkAlgorithm* algorithm, const std::vector<RunRecord>& ranks, int nodes) {
  RunFacts run{{}, static_cast<int>(ranks.size()), nodes};
  double seconds = 1e-9;
  for (const RunRecord& rank : ranks) {
    AddRank(rank.Did, run.Totals);
    seconds += rank.When.Seconds;
    run.ReadShare += rank.When.OnlyRead;
    run.IdleShare += rank.When.Idle;
  }
  run.ReadShare /= seconds;
  run.IdleShare /= seconds;
  if (const vtkSluiceReader* reader = ReaderBefore(algorithm)) {
    const std::string file = reader->GetFiles().at(0);
    run.TracedOnDemand =
        algorithm->IsA("vtkSluiceStreamTracer") && reader->IsOnDemand() && !ranks[0].Saved;
    run.StepBytes = StepBytesOf(reader->GetCache()->Data());
    run.Disk = CacheSettingsOf(reader).Disk;
    run.FromPack = EndsWith(file, ".sluice");
    run.Calibrated = run.Totals["predicted_seconds"] > 0 && Profile::Find(file);
  }
  return run;
}

/// Collective; null but on the first rank.
nlohmann::json DescribeRun(const Communicator& ranks, vtkAlgorithm* algorithm, int nodes) {
  const RunRecord* mine = RecordOf(algorithm);
  std::vector<RunRecord> records;
  for (const std::string& bytes : ranks.Gather(ToBytes(mine ? *mine : RunRecord())))
    FromBytes(bytes, records.emplace_back());
  if (records.empty())
    return {};
  const RunFacts facts = FactsOf(algorithm, records, nodes);
  nlohmann::json run = DescribeActivities(records);
  run["figures"] = facts.Totals;
  run["saved"] = records[0].Saved;
  run["advice"] = Advise(facts);
  return run;
}

} // namespace

vtkStandardNewMacro(vtkSluiceMonitor);

void vtkSluiceMonitor::Collect() {
  Findings = "{}";
  Guard(this, [&] {
    const Communicator ranks = RanksOf(vtkMultiProcessController::GetGlobalController());
    const std::vector<int> nodes = NodesOf(ranks);
    nlohmann::json found{
        {"cache", DescribeCache(ranks, nodes, CacheSettingsOf(ReaderBefore(Source)))}};
    if (vtkAlgorithm* algorithm = LastToRun(ranks, Source)) {
      found["run"] = DescribeRun(ranks, algorithm, CountNodes(nodes));
      found["upstream"] = algorithm != Source;
    }
    Findings = found.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  });
}

void vtkSluiceMonitor::ClearCache() {
  Guard(this, [&] {
    const Communicator ranks = RanksOf(vtkMultiProcessController::GetGlobalController());
    OnEachNode(ranks, NodesOf(ranks), CacheSettingsOf(ReaderBefore(Source)),
               [](const Store& store) { store.Clear(); });
  });
}
