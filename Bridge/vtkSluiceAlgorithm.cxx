#include "vtkSluiceAlgorithm.h"

#include "Bridge/Boundary.h"
#include "Bridge/FailedOutputs.h"
#include "Bridge/OnDemand.h"
#include "Bridge/Pieces.h"
#include "Bridge/RunRecord.h"
#include "Bridge/StandIn.h"
#include "Core/Base/Abort.h"
#include "Core/Base/Error.h"
#include "Core/Parallel/Values.h"

#include <vtkInformation.h>

#include <climits>

using namespace sluice;

namespace {

/// Collective: shows each distinct warning once, writes the event log if one is asked for, and
/// gives the JSON of `sluice.report`, with the own figures of the first `listed` ranks.
std::string PublishRun(vtkAlgorithm* algorithm, const Communicator& ranks, const Figures& figures,
                       const std::vector<std::string>& mine, int listed) {
  std::vector<std::string> warnings = DistinctOnFirstRank(ranks, mine);
  const std::string path = EventLogPath();
  const std::vector<std::string> events =
      ranks.Agree(path.empty()) ? std::vector<std::string>()
                                : ranks.Gather(path.empty() ? "" : SerializeEvents(ranks.Rank()));
  try {
    if (ranks.Rank() == 0 && !path.empty())
      WriteEventLog(path, events);
  } catch (const IoError& error) {
    warnings.push_back(Text("SLUICE_TRACE: ", error.what()));
  }
  ShowWarnings(algorithm, warnings);
  std::pair all{figures, std::vector<Figures>(ranks.Rank() < listed ? 1 : 0, figures)};
  AllReduceValue(ranks, all, [](auto& own, const auto& theirs) {
    AddRank(theirs.first, own.first);
    own.second.insert(own.second.end(), theirs.second.begin(), theirs.second.end());
  });
  return SummarizeRanks(all.first, all.second);
}

} // namespace

vtkSluiceAlgorithm::vtkSluiceAlgorithm(const char* outputClass)
    : Substitute(std::make_shared<StandIn>(this)), OutputClass(outputClass) {}

vtkSluiceAlgorithm* vtkSluiceAlgorithm::Before(vtkAlgorithm* filter) {
  return filter->GetNumberOfInputPorts() > 0 && filter->GetNumberOfInputConnections(0) > 0
             ? SafeDownCast(SkipPostFilters(filter->GetInputAlgorithm(0, 0)))
             : nullptr;
}

std::shared_ptr<GridSource> vtkSluiceAlgorithm::GridBefore(vtkAlgorithm* filter) {
  vtkSluiceAlgorithm* input = Before(filter);
  return input ? input->GetGrid() : nullptr;
}

std::shared_ptr<GridSource> vtkSluiceAlgorithm::RequireGridBefore(vtkAlgorithm* filter,
                                                                  const char* advice) {
  std::shared_ptr<GridSource> grid = GridBefore(filter);
  if (!grid)
    throw InputError("The input must come straight from a Sluice Reader, or from its statistics or "
                     "anomalies.",
                     advice);
  return grid;
}

void vtkSluiceAlgorithm::CollectReport() {
  Guard(this, [&] { Json = PublishRun(this, GlobalRanks(), LastRun, {}, INT_MAX); });
}

int vtkSluiceAlgorithm::ComputePipelineMTime(vtkInformation* request, vtkInformationVector** inputs,
                                             vtkInformationVector* outputs, int port,
                                             vtkMTimeType* time) {
  WatchWriters(this);
  if (IsOnDemand()) {
    WatchOutline(this);
    Substitute->Renew();
  }
  return Superclass::ComputePipelineMTime(request, inputs, outputs, port, time);
}

int vtkSluiceAlgorithm::FillOutputPortInformation(int /*port*/, vtkInformation* information) {
  information->Set(vtkDataObject::DATA_TYPE_NAME(), OutputClass);
  return 1;
}

void vtkSluiceAlgorithm::SetOutputType(int dataType) {
  vtkInformation* information = GetOutputInformation(0);
  if (vtkDataObject* output = vtkDataObject::GetData(information);
      !output || output->GetDataObjectType() != dataType)
    information->Set(vtkDataObject::DATA_OBJECT(), NewGrid(dataType));
}

std::string vtkSluiceAlgorithm::GetArrayName() {
  const char* name = GetInputArrayInformation(0)->Get(vtkDataObject::FIELD_NAME());
  return name ? name : "";
}

bool vtkSluiceAlgorithm::Attempt(const std::function<void()>& work) {
  SinceShown.reset();
  const bool succeeded = Guard(this, work);
  NoteOutcome(this, succeeded);
  if (IsOnDemand())
    WatchOutline(this);
  return succeeded;
}

void vtkSluiceAlgorithm::ShowProgress(double share) {
  if (constexpr double intervalSeconds = 0.05;
      !SinceShown || SinceShown->Seconds() >= intervalSeconds) {
    SinceShown.emplace();
    UpdateProgress(share);
  }
  // VTK leaves the flag set, which would stop the next run too.
  if (AbortExecute.exchange(0) != 0 || AbortRequested())
    throw Aborted();
}

void vtkSluiceAlgorithm::Publish(Report& report, ActivityLog& clock, const Communicator* ranks) {
  report.Set("seconds", clock.Seconds());
  LastRun = report.TakeFigures();
  // A writer is gone by the time that the panel asks.
  const bool writes = GetNumberOfOutputPorts() == 0;
  KeepRecord(writes ? SkipPostFilters(GetInputAlgorithm(0, 0)) : this,
             {LastRun, clock.SoFar(), writes});
  if (ranks)
    Guard(this,
          [&] { Json = PublishRun(this, *ranks, LastRun, report.TakeWarnings(), RanksListed); });
  else
    ShowWarnings(this, report.TakeWarnings());
}
