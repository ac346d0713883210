#include "Core/Parallel/Table.h"

#include "Core/Base/Buffer.h"
#include "Core/Base/Error.h"
#include "Core/Base/SharedMemory.h"
#include "Core/Parallel/DeferredFailure.h"
#include "Core/Parallel/Values.h"

#include <sys/mman.h>

namespace sluice {
namespace {

constexpr std::size_t SmallestShared = 64 * KiB;

/// What a node's first rank has tabulated.
struct Tabulations {
  bool Leads = false;
  /// Each name with its results, and the next that another rank is to take.
  std::vector<std::pair<std::string, std::string>> Results;
  std::size_t Next = 0;
  /// Open until all ranks have mapped it.
  std::vector<File> Memory;
};

/// Null outside OncePerNode, and while a table is filled.
thread_local Tabulations* Ongoing = nullptr;

std::shared_ptr<void> SetOngoing(Tabulations* tabulations) {
  return {nullptr, [before = std::exchange(Ongoing, tabulations)](void*) { Ongoing = before; }};
}

std::shared_ptr<void> MapPrivately(const File& memory, std::size_t size) {
  void* data = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE,
                    memory.Descriptor(), 0);
  if (data == MAP_FAILED)
    throw std::bad_alloc();
  return {data, [size](void* mapped) { munmap(mapped, size); }};
}

/// Collective: not so where each rank has a container of its own.
bool CanShareMemory(const Communicator& node) {
  const File probe = NewSharedMemory("");
  MemoryAddress address = MemoryAddress::Of(probe);
  BroadcastValues(node, address);
  return node.Agree(address.Open().IsOpen());
}

} // namespace

void TableBytes::save(cereal::BinaryOutputArchive& archive) const {
  archive(Size);
  if (Size < SmallestShared) {
    archive(cereal::binary_data(Data.get(), Size));
    return;
  }
  const File& memory = Ongoing->Memory.emplace_back(NewSharedMemory("the grid's shared memory"));
  memory.Write(0, Data.get(), Size);
  Data = MapPrivately(memory, Size);
  archive(MemoryAddress::Of(memory));
}

void TableBytes::load(cereal::BinaryInputArchive& archive) {
  archive(Size);
  if (Size < SmallestShared) {
    const auto owner = std::make_shared<Buffer>(Size);
    Data = {owner, owner->Data()};
    archive(cereal::binary_data(Data.get(), Size));
    return;
  }
  MemoryAddress address;
  archive(address);
  Data = MapPrivately(address.Open(), Size);
}

void TabulateBytes(const std::string& name, const std::function<void()>& fill,
                   const std::function<std::string()>& save,
                   const std::function<void(const std::string&)>& load) {
  Tabulations* all = Ongoing;
  if (all && !all->Leads && all->Next < all->Results.size() &&
      all->Results[all->Next].first == name)
    return load(all->Results[all->Next++].second);
  {
    const auto alone = SetOngoing(nullptr);
    fill();
  }
  if (all && all->Leads)
    all->Results.emplace_back(name, save());
  else if (all)
    all->Results.clear();
}

void OncePerNode(const Communicator& ranks, const std::function<void()>& work) {
  const Communicator node = ranks.Node();
  if (node.Size() == 1 || !CanShareMemory(node))
    return work();
  Tabulations tabulations{node.Rank() == 0};
  const auto ongoing = SetOngoing(&tabulations);
  DeferredFailure failure;
  if (tabulations.Leads)
    failure.Guard(work);
  BroadcastValues(node, tabulations.Results);
  if (!tabulations.Leads)
    failure.Guard(work);
  node.Agree(true);
  failure.Rethrow();
}

} // namespace sluice
