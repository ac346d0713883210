#include "Executive/Upstream.h"

#include "Bridge/Boundary.h"
#include "Bridge/CallByName.h"
#include "Bridge/OnDemand.h"
#include "Core/Base/Error.h"
#include "Core/Cache/BlockCache.h"
#include "Core/Jobs/FileJob.h"
#include "Core/Parallel/StepScheduler.h"
#include "Executive/Declarations.h"
#include "Executive/KnownAlgorithms.h"
#include "Executive/ReferencedFiles.h"
#include "Executive/vtkSluiceCompartmentPipeline.h"
#include "Readers/vtkSluiceReader.h"

#include <vtkInformation.h>
#include <vtkMultiProcessController.h>

namespace sluice {

vtkSluiceCompartmentPipeline* LoopOf(vtkAlgorithm* algorithm) {
  return vtkSluiceCompartmentPipeline::SafeDownCast(algorithm->GetExecutive());
}

std::vector<vtkObjectBase*> WithInnerReaders(vtkAlgorithm* algorithm) {
  std::vector<vtkObjectBase*> objects;
  for (vtkObjectBase* object = algorithm; object && !IsIn(object, objects);) {
    const vtkClientServerStream* inner = CallByName(objects.emplace_back(object), "GetReader");
    if (!inner || !inner->GetArgument(0, 0, &object))
      break;
  }
  return objects;
}

Upstream::Upstream(vtkAlgorithm* last) {
  Visit(last, false);
}

void Upstream::Visit(vtkAlgorithm* algorithm, bool nested) {
  const auto known = FindIf(All, [&](const Stage& stage) { return stage.Algorithm == algorithm; });
  if (!algorithm || (known != All.end() && (nested || !known->Nested)))
    return;
  (known != All.end() ? *known : All.emplace_back()) = {algorithm, nested};
  for (int port = 0; port < algorithm->GetNumberOfInputPorts(); ++port)
    for (int i = 0; i < algorithm->GetNumberOfInputConnections(port); ++i)
      Visit(algorithm->GetInputAlgorithm(port, i), nested || LoopOf(algorithm));
}

std::vector<vtkSluiceReader*> Upstream::Readers(bool nested) const {
  std::vector<vtkSluiceReader*> readers;
  for (const Stage& stage : All)
    if (auto* reader = vtkSluiceReader::SafeDownCast(stage.Algorithm);
        reader && reader->GetCache() && (nested || !stage.Nested))
      readers.push_back(reader);
  return readers;
}

bool Upstream::HasLoop() const {
  return AnyOf(All, [](const Stage& stage) { return LoopOf(stage.Algorithm) != nullptr; });
}

vtkObjectBase* Upstream::Find(const std::function<bool(const AlgorithmTraits&)>& matches) const {
  for (const Stage& stage : All)
    for (vtkObjectBase* object : WithInnerReaders(stage.Algorithm))
      if (matches(TraitsOf(object)))
        return object;
  return nullptr;
}

vtkObjectBase* Upstream::Unsplittable(bool sizeIsGiven) const {
  vtkObjectBase* never =
      Find([](const auto& its) { return its.Has(AlgorithmTraits::NeverSplits); });
  return never || sizeIsGiven ? never : Find([](const auto& its) {
    return !its.Has(AlgorithmTraits::Splits) && !its.Has(AlgorithmTraits::NeedsWhole);
  });
}

vtkObjectBase* Upstream::NeedingWhole() const {
  return Find([](const auto& its) { return its.Has(AlgorithmTraits::NeedsWhole); });
}

bool Upstream::NeedsSecondUpdate() const {
  if (Find([](const auto& its) { return its.Has(AlgorithmTraits::StaleAtFirst); }))
    return true;
  // ParaView's Temporal Statistics runs once, and leaves the reader at its last step. A filter that
  // joins the two would take that for the step that is wanted.
  const auto hasTime = [](vtkInformation* port) {
    return port && port->Has(vtkStreamingDemandDrivenPipeline::TIME_STEPS());
  };
  bool joins = false;
  bool sums = false;
  for (const auto& [algorithm, nested] : All) {
    if (nested || LoopOf(algorithm) || algorithm->GetTotalNumberOfInputConnections() == 0)
      continue;
    joins = joins || algorithm->GetTotalNumberOfInputConnections() > 1;
    sums = sums || (algorithm->GetNumberOfInputConnections(0) > 0 &&
                    hasTime(algorithm->GetInputInformation(0, 0)) &&
                    !hasTime(algorithm->GetOutputInformation(0)));
  }
  return joins && sums;
}

int Upstream::GhostLevels() const {
  return static_cast<int>(std::count_if(All.begin(), All.end(), [](const Stage& stage) {
    return !stage.Nested && TraitsOf(stage.Algorithm).Has(AlgorithmTraits::NeedsGhosts);
  }));
}

void Upstream::RequireWholeSteps() const {
  for (const Stage& stage : All)
    if (auto* reader = vtkSluiceReader::SafeDownCast(stage.Algorithm))
      reader->RequireValid();
  for (const Stage& stage : All) {
    vtkAlgorithm* consumer = stage.Algorithm;
    for (int port = 0; port < consumer->GetNumberOfInputPorts(); ++port)
      for (int i = 0; !consumer->IsA("vtkPVPostFilter") && !TakesBlocks(consumer, port) &&
                      i < consumer->GetNumberOfInputConnections(port);
           ++i)
        if (auto* producer = vtkSluiceAlgorithm::SafeDownCast(
                SkipPostFilters(consumer->GetInputAlgorithm(port, i)));
            producer && producer->IsOnDemand())
          throw BudgetError(OutlineRefusal(producer, consumer));
  }
}

void Upstream::Expect(double now, std::optional<double> next) const {
  for (vtkSluiceReader* reader : Readers(false)) {
    BlockCache& cache = *reader->GetCache();
    const DataSet& data = cache.Data();
    // Else some filter between changes the times.
    if (std::binary_search(data.Times.begin(), data.Times.end(), now))
      cache.Expect(next ? std::optional(data.StepAt(*next)) : std::nullopt);
    else
      cache.GuessAgain();
  }
  for (const Stage& stage : All)
    if (auto* loop = LoopOf(stage.Algorithm); loop && !stage.Nested)
      loop->NextTime = next;
}

void Upstream::GuessAgain() const {
  Expect(std::numeric_limits<double>::quiet_NaN(), std::nullopt);
  for (vtkSluiceReader* reader : Readers(false))
    reader->GetCache()->GuessAgain();
}

std::vector<Index> Upstream::LotsOf(const std::vector<double>& times, int compartments) const {
  const std::vector<vtkSluiceReader*> readers = Readers(false);
  const DataSet* data = readers.empty() ? nullptr : &readers[0]->GetCache()->Data();
  std::vector<Index> steps;
  for (const double time : times)
    steps.push_back(data ? data->StepAt(time) : 0);
  return data ? LotsOfSteps(*data, steps, compartments)
              : OneLotEach(static_cast<Index>(times.size()));
}

std::vector<vtkObjectBase*> Upstream::ForeignAlgorithms() const {
  std::vector<vtkObjectBase*> foreign;
  for (const Stage& stage : All)
    if (!stage.Algorithm->IsA("vtkPVPostFilter") &&
        !StartsWith(stage.Algorithm->GetClassName(), "vtkSluice"))
      for (vtkObjectBase* object : WithInnerReaders(stage.Algorithm))
        foreign.push_back(object);
  return foreign;
}

std::vector<std::string> Upstream::ForeignFiles() const {
  std::vector<std::string> files;
  const auto add = [&](const std::optional<std::string>& name) {
    if (name && !name->empty())
      files.push_back(*name);
  };
  for (vtkObjectBase* object : ForeignAlgorithms()) {
    unsigned count = 0;
    if (const vtkClientServerStream* result = CallByName(object, "GetNumberOfFileNames"))
      result->GetArgument(0, 0, &count);
    for (unsigned i = 0; i < count; ++i)
      add(TextByName(object, "GetFileName", i));
    if (count == 0)
      add(TextByName(object, "GetFileName"));
  }
  return WithReferencedFiles(files);
}

std::vector<std::string> Upstream::Files() const {
  std::vector<std::string> files = ForeignFiles();
  for (const vtkSluiceReader* reader : Readers(true))
    for (const std::string& path : reader->GetFiles())
      files.push_back(path);
  std::sort(files.begin(), files.end());
  files.erase(std::unique(files.begin(), files.end()), files.end());
  return files;
}

std::string Upstream::Version() const {
  std::string version = Text(OriginOf(ForeignFiles()));
  for (const vtkSluiceReader* reader : Readers(true))
    version += reader->GetSignature();
  return version;
}

void Upstream::ReplaceController(vtkMultiProcessController* from,
                                 vtkMultiProcessController* to) const {
  for (vtkObjectBase* object : ForeignAlgorithms()) {
    vtkObjectBase* held = from;
    if (const vtkClientServerStream* result = CallByName(object, "GetController"))
      result->GetArgument(0, 0, &held);
    if (held == from)
      CallByName(object, "SetController", static_cast<vtkObjectBase*>(to));
  }
}

} // namespace sluice
