#include "Bridge/Consumers.h"

#include <vtkAlgorithm.h>
#include <vtkCommand.h>
#include <vtkExecutive.h>
#include <vtkInformation.h>
#include <vtkInformationExecutivePortVectorKey.h>
#include <vtkInformationObjectBaseKey.h>
#include <vtkNew.h>
#include <vtkWeakPointer.h>

#include <algorithm>

namespace sluice {
namespace {

/// Observes an algorithm's outputs. VTK announces only the first entry of its list, so each entry
/// is moved here as it comes.
class ConsumerList : public vtkCommand {
public:
  static ConsumerList* New() { return new ConsumerList; }

  static ConsumerList& Of(vtkAlgorithm* producer) {
    // VTK owns all keys.
    static auto* const key = vtkInformationObjectBaseKey::MakeKey("CONSUMERS", "Sluice");
    if (!producer->GetInformation()->Has(key))
      producer->GetInformation()->Set(key, vtkNew<ConsumerList>());
    return *static_cast<ConsumerList*>(producer->GetInformation()->Get(key));
  }

  void Execute(vtkObject* output, unsigned long /*event*/, void* key) override {
    if (key == vtkExecutive::CONSUMERS())
      TakeFrom(vtkInformation::SafeDownCast(output), true);
  }

  void TakeFrom(vtkInformation* output, bool allExist) {
    const int count = vtkExecutive::CONSUMERS()->Length(output);
    if (count == 0)
      return;
    vtkExecutive** const first = vtkExecutive::CONSUMERS()->GetExecutives(output);
    const std::vector<vtkExecutive*> taken(first, first + (allExist ? count : 0));
    vtkExecutive::CONSUMERS()->Remove(output);
    Entries.erase(std::remove(Entries.begin(), Entries.end(), nullptr), Entries.end());
    for (vtkExecutive* executive : taken)
      if (vtkAlgorithm* consumer = executive->GetAlgorithm();
          consumer && std::find(Entries.begin(), Entries.end(), consumer) == Entries.end()) {
        Entries.emplace_back(consumer);
        FollowConsumers(consumer);
      }
  }

  std::vector<vtkWeakPointer<vtkAlgorithm>> Entries;
};

bool Takes(vtkAlgorithm* consumer, vtkAlgorithm* producer) {
  for (int port = 0; port < consumer->GetNumberOfInputPorts(); ++port)
    for (int i = 0; i < consumer->GetNumberOfInputConnections(port); ++i)
      if (consumer->GetInputAlgorithm(port, i) == producer)
        return true;
  return false;
}

} // namespace

void FollowConsumers(vtkAlgorithm* producer) {
  ConsumerList& list = ConsumerList::Of(producer);
  for (int port = 0; port < producer->GetNumberOfOutputPorts(); ++port)
    if (vtkInformation* output = producer->GetOutputInformation(port);
        !output->HasObserver(vtkCommand::ModifiedEvent, &list)) {
      output->AddObserver(vtkCommand::ModifiedEvent, &list);
      // The producer holds it, and so does each consumer that still exists.
      list.TakeFrom(output,
                    output->GetReferenceCount() == 1 + vtkExecutive::CONSUMERS()->Length(output));
    }
}

std::vector<vtkAlgorithm*> ConsumersOf(vtkAlgorithm* producer) {
  FollowConsumers(producer);
  std::vector<vtkAlgorithm*> consumers;
  for (vtkAlgorithm* consumer : ConsumerList::Of(producer).Entries)
    if (consumer && Takes(consumer, producer))
      consumers.push_back(consumer);
  return consumers;
}

} // namespace sluice
