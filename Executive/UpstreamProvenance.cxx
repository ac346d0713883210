// What the pipeline before a port tells of its steps: their dates, arrays and files.

#include "Bridge/CallByName.h"
#include "Core/Base/Bytes.h"
#include "Core/Storage/Store.h"
#include "Executive/KnownAlgorithms.h"
#include "Executive/Upstream.h"
#include "Readers/vtkSluiceReader.h"

#include <vtkInformation.h>

namespace sluice {
namespace {

std::vector<double> TimesOf(vtkAlgorithm* producer, int port) {
  vtkInformationDoubleVectorKey* key = vtkStreamingDemandDrivenPipeline::TIME_STEPS();
  vtkInformation* information = producer->GetOutputInformation(port);
  const double* steps = information->Get(key);
  return {steps, steps + (steps ? information->Length(key) : 0)};
}

/// Of the steps that the reader or the loop at the head of a pipeline puts out.
Provenance ProvenanceOfHead(vtkAlgorithm* head, bool withOrigins) {
  if (const auto* loop = LoopOf(head); loop && loop->Describe)
    return loop->Describe(withOrigins);
  const auto* reader = vtkSluiceReader::SafeDownCast(head);
  return reader && reader->GetCache() ? ProvenanceOf(reader->GetCache()->SharedData(), withOrigins)
                                      : Provenance();
}

/// What still holds of `head` for steps at `times`, some way downstream.
Provenance Carry(const Provenance& head, const std::vector<double>& times) {
  if (times == head.Times)
    return head;
  Provenance provenance;
  provenance.Source = head.Source;
  provenance.InSourceSpace = head.InSourceSpace;
  provenance.Changes = head.Changes;
  provenance.Described = head.Described;
  provenance.Reductions = head.Reductions;
  provenance.Reduced = head.Reduced;
  for (Reduction& reduction : provenance.Reductions)
    reduction.Pools = false;
  provenance.Times = times;
  if (head.Climatology ||
      !std::includes(head.Times.begin(), head.Times.end(), times.begin(), times.end()) ||
      times.empty())
    return provenance;
  provenance.Dates = head.Dates;
  provenance.PlainUnit = head.PlainUnit;
  provenance.OnSourceClock = head.OnSourceClock;
  for (const double time : times) {
    provenance.TimeBounds.push_back(head.TimeBounds.at(head.StepAt(time)));
    if (!head.Pooled.empty())
      provenance.Pooled.push_back(head.Pooled.at(head.StepAt(time)));
  }
  return provenance;
}

void AddChanges(vtkAlgorithm* filter, ArrayChanges& changes) {
  const AlgorithmTraits traits = TraitsOf(filter);
  changes.Any = changes.Any || !traits.Has(AlgorithmTraits::KeepsArrays);
  if (traits.Has(AlgorithmTraits::ChangesVectors))
    changes.Names.insert(VectorName);
  for (const char* getter : traits.ResultNames)
    if (const std::optional<std::string> name = TextByName(filter, getter))
      changes.Names.insert(*name);
    else
      changes.Any = true;
}

/// Provenance::Origins. A step has an origin of its own only where we know all its ways from the
/// files.
std::vector<std::uint64_t> OriginsOf(vtkAlgorithm* producer, int port) {
  const std::vector<double> times = TimesOf(producer, port);
  std::vector<std::uint64_t> origins(std::max<std::size_t>(1, times.size()));
  if (Provenance head = ProvenanceOfHead(producer, true); head.Origins.size() == origins.size())
    return std::move(head.Origins);
  if (!TraitsOf(producer).Has(AlgorithmTraits::PerStep)) {
    origins.assign(origins.size(), OriginOf(Upstream(producer).Files()));
    return origins;
  }
  for (int input = 0; input < producer->GetNumberOfInputPorts(); ++input)
    for (int i = 0; i < producer->GetNumberOfInputConnections(input); ++i) {
      int from = 0;
      vtkAlgorithm* before = producer->GetInputAlgorithm(input, i, from);
      const std::vector<double> theirTimes = TimesOf(before, from);
      const std::vector<std::uint64_t> theirs = OriginsOf(before, from);
      const std::uint64_t all = StoreKey::Of(ToBytes(theirs)).Low;
      for (std::size_t step = 0; step < origins.size(); ++step) {
        const auto [first, end] =
            std::equal_range(theirTimes.begin(), theirTimes.end(), times.empty() ? 0 : times[step]);
        origins[step] = 1'000'003 * origins[step] +
                        (times.empty() || first == end ? all : theirs[first - theirTimes.begin()]);
      }
    }
  return origins;
}

} // namespace

Provenance ProvenanceOf(vtkAlgorithm* producer, int port, bool withOrigins) {
  std::vector<vtkAlgorithm*> filters;
  vtkAlgorithm* head = producer;
  for (; !LoopOf(head) && head->GetNumberOfInputPorts() > 0 &&
         head->GetNumberOfInputConnections(0) > 0;
       head = head->GetInputAlgorithm(0, 0))
    if (!head->IsA("vtkPVPostFilter"))
      filters.push_back(head);
  Provenance provenance = Carry(ProvenanceOfHead(head, false), TimesOf(producer, port));
  provenance.Direct = provenance.Direct && filters.empty();
  provenance.InSourceSpace = provenance.InSourceSpace && filters.empty();
  for (vtkAlgorithm* filter : filters)
    AddChanges(filter, provenance.Changes);
  if (withOrigins)
    provenance.Origins = OriginsOf(producer, port);
  return provenance;
}

} // namespace sluice
