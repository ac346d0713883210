#include "Core/Cache/NodeCaches.h"

#include "Core/Base/Error.h"
#include "Core/Storage/Store.h"

#include <nlohmann/json.hpp>

#include <filesystem>

namespace sluice {
namespace {

/// Collective.
void OnEachNode(const Communicator& ranks, const CacheSettings& settings,
                const std::function<void(const Store&)>& use) {
  const bool leads = ranks.Node().Rank() == 0;
  ranks.RunCollectively([&] {
    if (leads && std::filesystem::exists(Store::FolderFor(settings.Directory)))
      use(Store(settings.Directory, settings.DiskCapacity));
  });
}

} // namespace

std::string SummarizeCaches(const Communicator& ranks, const CacheSettings& settings) {
  nlohmann::json caches{{"folder", Store::FolderFor(settings.Directory)}};
  std::vector<Index> sums(3);
  try {
    OnEachNode(ranks, settings, [&](const Store& store) {
      sums = {store.Used(), store.Capacity(), 1};
    });
  } catch (const Error& error) {
    caches["problem"] = error.what();
  }
  ranks.SumEach(sums);
  caches.update({{"bytes", sums[0]}, {"capacity", sums[1]}, {"nodes", sums[2]}});
  return caches.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

void ClearCaches(const Communicator& ranks, const CacheSettings& settings) {
  OnEachNode(ranks, settings, [](const Store& store) { store.Clear(); });
}

} // namespace sluice
