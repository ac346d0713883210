#include "Cli/Commands.h"
#include "Core/Base/Buffer.h"
#include "Core/Storage/Store.h"

#include <nlohmann/json.hpp>

#include <filesystem>
#include <iostream>

namespace sluice {

void RunCache(const std::string& directory, bool clear, bool asJson) {
  const auto action = clear ? &Store::Clear : &Store::Status;
  const std::string folder = Store::FolderFor(directory);
  const StoreStatus status =
      std::filesystem::exists(folder) ? (Store(directory, 0).*action)() : StoreStatus();
  if (asJson)
    PrintJson({{"directory", folder}, {"entries", status.Entries}, {"bytes", status.Bytes}});
  else
    std::cout << folder << ": " << (clear ? "removed " : "") << status.Entries << " entries, "
              << CeilMiB(status.Bytes) << " MiB\n";
}

} // namespace sluice
