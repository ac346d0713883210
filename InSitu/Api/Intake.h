#pragma once

#include "Core/Parallel/Communicator.h"
#include "InSitu/Data/Snapshot.h"
#include "sluice.h"

#include <map>

namespace sluice::insitu {

/// Checks what sluice_add_block, _cells and _field get, and builds a Snapshot. Throws InputError.
class Intake {
public:
  Intake(Index step, double time) : Step(step), Time(time) {}

  /// Each gives the part's number.
  int Add(const sluice_block& block);
  int Add(const sluice_block& block, const sluice_field& places);
  int Add(const sluice_cells& cells);
  void Add(int part, const sluice_field& field);

  /// Collective: the step, with the same form on all ranks and no empty part. It works once.
  /// Throws the same error on all ranks.
  Snapshot Finish(const Communicator& ranks);

  const Index Step;
  double Time;
  /// Of the parts that are added next.
  std::string Channel;
  NamedNumbers Parameters;

private:
  struct Entry {
    std::string Channel;
    MeshForm Form;
    Part Content;
    std::map<std::string, std::pair<ArrayDescriptor, Array>> Fields;
  };

  /// Gives a part the fields of `form`.
  static void Conform(Entry& entry, const MeshForm& form);

  Snapshot FinishChannel(const Communicator& ranks, const std::string& channel);

  std::vector<Entry> Entries;
};

} // namespace sluice::insitu
