#include "vtkSluiceMonitor.h"

#include "Bridge/Boundary.h"
#include "Bridge/RunRecord.h"
#include "Core/Base/Error.h"
#include "Core/Base/Strings.h"
#include "Core/Cache/BlockCache.h"
#include "Core/Cache/NodeCaches.h"
#include "Core/Planning/Profile.h"
#include "Executive/Upstream.h"
#include "Readers/vtkSluiceReader.h"

#include <vtkObjectFactory.h>

using namespace sluice;

namespace {

const vtkSluiceReader* ReaderBefore(vtkAlgorithm* source) {
  const std::vector<vtkSluiceReader*> readers =
      source ? Upstream(source).Readers(true) : std::vector<vtkSluiceReader*>();
  return readers.empty() ? nullptr : readers[0];
}

CacheSettings CacheSettingsOf(vtkAlgorithm* source) {
  const vtkSluiceReader* reader = ReaderBefore(source);
  return reader ? reader->GetCache()->GetSettings() : CacheSettings();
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

RunSetting SettingOf(vtkAlgorithm* algorithm, const RunRecord& run) {
  const vtkSluiceReader* reader = ReaderBefore(algorithm);
  RunSetting setting;
  setting.Pathlines = algorithm->IsA("vtkSluiceTimeTracer") != 0;
  if (!reader)
    return setting;
  const BlockCache& cache = *reader->GetCache();
  const std::string file = reader->GetFiles().at(0);
  setting.TracedOnDemand =
      algorithm->IsA("vtkSluiceStreamTracer") && reader->IsOnDemand() && !run.Saved;
  setting.StepBytes = StepBytesOf(cache.Data());
  setting.Disk = cache.GetSettings().Disk;
  setting.FromPack = EndsWith(file, ".sluice");
  setting.Calibrated = run.Did.count("predicted_seconds") > 0 && Profile::Find(file);
  const std::shared_ptr<const DataSet> whole = reader->GetWhole();
  setting.ReadsPart = algorithm == reader && !run.Saved && whole &&
                      whole->Grid.Shape() != cache.Data().Grid.Shape();
  return setting;
}

/// Collective.
std::string RunOf(const Communicator& ranks, vtkAlgorithm* algorithm) {
  const RunRecord mine = RecordOf(algorithm) ? *RecordOf(algorithm) : RunRecord();
  RunSetting setting;
  ranks.RunOnFirstRank([&] { setting = SettingOf(algorithm, mine); });
  return SummarizeRun(ranks, mine, setting);
}

} // namespace

vtkStandardNewMacro(vtkSluiceMonitor);

void vtkSluiceMonitor::Collect() {
  Findings = "{}";
  Guard(this, [&] {
    const Communicator ranks = GlobalRanks();
    const std::string caches = SummarizeCaches(ranks, CacheSettingsOf(Source));
    vtkAlgorithm* algorithm = LastToRun(ranks, Source);
    Findings =
        Text(R"({"cache":)", caches, R"(,"upstream":)", algorithm != Source ? "true" : "false",
             R"(,"run":)", algorithm ? RunOf(ranks, algorithm) : "{}", '}');
  });
}

void vtkSluiceMonitor::ClearCache() {
  Guard(this, [&] { ClearCaches(GlobalRanks(), CacheSettingsOf(Source)); });
}
