#include "Executive/Upstream.h"

#include "Core/Base/Error.h"
#include "Core/Cache/BlockCache.h"
#include "Core/Parallel/Dealer.h"
#include "Executive/vtkSluiceCompartmentPipeline.h"
#include "Readers/vtkSluiceReader.h"

#include <vtkClientServerInterpreter.h>
#include <vtkClientServerInterpreterInitializer.h>
#include <vtkClientServerStream.h>
#include <vtkInformation.h>
#include <vtkMultiProcessController.h>

namespace sluice {
namespace {

vtkSluiceCompartmentPipeline* LoopOf(vtkAlgorithm* algorithm) {
  return vtkSluiceCompartmentPipeline::SafeDownCast(algorithm->GetExecutive());
}

/// ParaView's own would treat a missing method as fatal. It is never freed: ParaView would take a
/// new one at the same address for this one, and teach it no class.
vtkClientServerInterpreter& PrivateInterpreter() {
  static auto* const interpreter =
      vtkClientServerInterpreterInitializer::GetInitializer()->NewInterpreter();
  return *interpreter;
}

/// Calls a method by name. Null if the object has no such method.
template <typename... Arguments>
const vtkClientServerStream* Call(vtkObjectBase* object, const char* method,
                                  Arguments... arguments) {
  vtkClientServerStream call;
  ((call << vtkClientServerStream::Invoke << object << method) << ... << arguments)
      << vtkClientServerStream::End;
  return PrivateInterpreter().ProcessStream(call) ? &PrivateInterpreter().GetLastResult() : nullptr;
}

Lineage LineageOfReader(const vtkSluiceReader& reader, bool withOrigins) {
  Lineage lineage;
  const std::shared_ptr<BlockCache> cache = reader.GetCache();
  if (!cache)
    return lineage;
  lineage.Source = cache->SharedData();
  static_cast<TimeAxis&>(lineage) = *lineage.Source;
  lineage.Direct = lineage.OnSourceClock = true;
  for (Index step = 0; withOrigins && step < std::max<Index>(1, lineage.Times.size()); ++step)
    lineage.Origins.push_back(OriginOf(*lineage.Source, step));
  return lineage;
}

/// What still holds of `head` for steps at `times`, some way downstream.
Lineage Carry(const Lineage& head, const std::vector<double>& times) {
  if (times == head.Times)
    return head;
  Lineage lineage;
  lineage.Source = head.Source;
  lineage.InSourceSpace = head.InSourceSpace;
  lineage.Times = times;
  if (head.Climatology ||
      !std::includes(head.Times.begin(), head.Times.end(), times.begin(), times.end()) ||
      times.empty())
    return lineage;
  lineage.Dates = head.Dates;
  lineage.PlainUnit = head.PlainUnit;
  lineage.OnSourceClock = head.OnSourceClock;
  for (const double time : times) {
    lineage.TimeBounds.push_back(head.TimeBounds.at(head.StepAt(time)));
    if (!head.Origins.empty())
      lineage.Origins.push_back(head.Origins[head.StepAt(time)]);
  }
  return lineage;
}

} // namespace

Upstream::Upstream(vtkAlgorithm* last) {
  Visit(last, false);
}

void Upstream::Visit(vtkAlgorithm* algorithm, bool nested) {
  const auto known = std::find_if(All.begin(), All.end(),
                                  [&](const Stage& stage) { return stage.Algorithm == algorithm; });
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
  return std::any_of(All.begin(), All.end(),
                     [](const Stage& stage) { return LoopOf(stage.Algorithm) != nullptr; });
}

bool Upstream::HasResidentData() const {
  return std::any_of(All.begin(), All.end(),
                     [](const Stage& stage) { return stage.Algorithm->IsA("vtkTrivialProducer"); });
}

void Upstream::RequireWholeSteps() const {
  for (const Stage& stage : All)
    if (auto* reader = vtkSluiceReader::SafeDownCast(stage.Algorithm))
      reader->RequireValid();
  for (const Stage& stage : All) {
    vtkAlgorithm* consumer = stage.Algorithm;
    if (consumer->GetNumberOfInputPorts() == 0 || consumer->GetNumberOfInputConnections(0) == 0 ||
        consumer->IsA("vtkPVPostFilter") || consumer->IsA("vtkSluiceContour") ||
        consumer->IsA("vtkSluiceTracer") || consumer->IsA("vtkSluiceFractalDimension"))
      continue;
    if (const auto* reader = vtkSluiceReader::Feeding(consumer); reader && reader->IsOnDemand())
      throw BudgetError(
          reader->GetCache()->Data().Name, ": the reader loads on demand, so ",
          consumer->GetClassName(),
          " would get only an outline, and it needs whole steps. Set Loading to Full; to make a "
          "step fit, select fewer PointArrays, set Bounds, raise MemoryBudget or use more ranks.");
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
  return CutLots(static_cast<Index>(times.size()), compartments, [&](Index step) {
    return !data || !data->ShareChunks(data->FieldsOf(data->Selected),
                                       data->StepAt(times[step - 1]), data->StepAt(times[step]));
  });
}

std::vector<vtkObjectBase*> Upstream::Strangers() const {
  std::vector<vtkObjectBase*> strangers;
  for (const Stage& stage : All) {
    vtkObjectBase* object = stage.Algorithm;
    if (object->IsA("vtkPVPostFilter") || StartsWith(object->GetClassName(), "vtkSluice"))
      continue;
    while (object && std::count(strangers.begin(), strangers.end(), object) == 0) {
      const vtkClientServerStream* inner = Call(strangers.emplace_back(object), "GetReader");
      if (!inner || !inner->GetArgument(0, 0, &object))
        break;
    }
  }
  return strangers;
}

std::vector<std::string> Upstream::FilesOfStrangers() const {
  std::vector<std::string> files;
  const auto add = [&](const vtkClientServerStream* result) {
    if (const char* name = nullptr; result && result->GetArgument(0, 0, &name) && name && *name)
      files.emplace_back(name);
  };
  for (vtkObjectBase* object : Strangers()) {
    unsigned count = 0;
    if (const vtkClientServerStream* result = Call(object, "GetNumberOfFileNames"))
      result->GetArgument(0, 0, &count);
    for (unsigned i = 0; i < count; ++i)
      add(Call(object, "GetFileName", i));
    if (count == 0)
      add(Call(object, "GetFileName"));
  }
  return files;
}

std::vector<std::string> Upstream::Files(const DataSet* except) const {
  std::vector<std::string> files = FilesOfStrangers();
  for (const vtkSluiceReader* reader : Readers(true))
    if (&reader->GetCache()->Data() != except)
      for (const std::string& path : reader->GetFiles())
        files.push_back(path);
  std::sort(files.begin(), files.end());
  files.erase(std::unique(files.begin(), files.end()), files.end());
  return files;
}

std::string Upstream::Version() const {
  std::string version = Text(OriginOf(FilesOfStrangers()));
  for (const vtkSluiceReader* reader : Readers(true))
    version += reader->GetSignature();
  return version;
}

void Upstream::ReplaceController(vtkMultiProcessController* from,
                                 vtkMultiProcessController* to) const {
  for (vtkObjectBase* object : Strangers()) {
    vtkObjectBase* held = from;
    if (const vtkClientServerStream* result = Call(object, "GetController"))
      result->GetArgument(0, 0, &held);
    if (held == from)
      Call(object, "SetController", static_cast<vtkObjectBase*>(to));
  }
}

Lineage LineageOf(vtkAlgorithm* producer, int port, bool withOrigins) {
  using Pipeline = vtkStreamingDemandDrivenPipeline;
  vtkInformation* information = producer->GetOutputInformation(port);
  const double* steps = information->Get(Pipeline::TIME_STEPS());
  const std::vector<double> times(
      steps, steps + (steps ? information->Length(Pipeline::TIME_STEPS()) : 0));
  bool direct = true;
  vtkAlgorithm* head = producer;
  for (; !LoopOf(head) && head->GetNumberOfInputPorts() > 0 &&
         head->GetNumberOfInputConnections(0) > 0;
       head = head->GetInputAlgorithm(0, 0))
    direct = direct && head->IsA("vtkPVPostFilter");
  const auto* reader = vtkSluiceReader::SafeDownCast(head);
  Lineage lineage =
      Carry(reader                                   ? LineageOfReader(*reader, withOrigins)
            : LoopOf(head) && LoopOf(head)->Describe ? LoopOf(head)->Describe(withOrigins)
                                                     : Lineage(),
            times);
  lineage.Direct = lineage.Direct && direct;
  lineage.InSourceSpace = lineage.InSourceSpace && direct;
  if (withOrigins) {
    // What cannot be told step by step counts for all steps.
    const std::uint64_t rest = OriginOf(
        Upstream(producer).Files(lineage.Origins.empty() ? nullptr : lineage.Source.get()));
    lineage.Origins.resize(std::max<std::size_t>(1, times.size()));
    for (std::uint64_t& origin : lineage.Origins)
      origin += rest;
  }
  return lineage;
}

} // namespace sluice
