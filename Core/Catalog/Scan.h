#pragma once

#include "Core/Catalog/HeaderList.h"
#include "Core/Parallel/Communicator.h"
#include "Core/Storage/Store.h"

namespace sluice {

/// Collective: the headers of `paths`, which are absolute and the same on all ranks, as ScanFile
/// gives them. The ranks share the work, on threads. Throws the same Error on all ranks.
HeaderList ScanFiles(const std::vector<std::string>& paths, const Communicator& ranks);

/// Collective: likewise for the data files that rank 0's `names` stand for, as ListFiles has it,
/// with their headers in CF's terms. A header that `index` has for the file as it is now costs no
/// open; `index` may be null.
HeaderList ScanSeries(const std::vector<std::string>& names, const Communicator& ranks,
                      const Store* index);

/// The store for the index, or nothing if there can be none: it only saves time.
std::optional<Store> OpenIndex(const std::string& directory, Index capacity);

} // namespace sluice
