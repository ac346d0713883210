#include "Readers/OpenData.h"

#include "Core/Base/Error.h"

namespace sluice {
namespace {

std::string RecipeOf(const DataSet& data, const ReaderSettings& settings) {
  const CacheSettings& cache = settings.Cache;
  return Text(data.Fields.front().Name, '\n', Join(data.Vector, "\n"), '\n', std::hexfloat,
              settings.Choice.VerticalScale, ' ', cache.MemoryBudget, ' ',
              static_cast<int>(cache.Disk), ' ', cache.DiskCapacity, ' ', cache.BlockSize, ' ',
              cache.Directory);
}

} // namespace

void OpenData::Forget() {
  Files.reset();
  Blocks.reset();
  Offered.clear();
}

std::optional<std::vector<std::string>>
OpenData::WantedArrays(const ReaderSettings& settings) const {
  std::vector<std::string> wanted;
  bool stale = false;
  for (const auto& status : settings.ArrayStatus) {
    const bool offered = std::any_of(Offered.begin(), Offered.end(),
                                     [&](const auto& array) { return array.Name == status.first; });
    // ParaView keeps the selection when the files change; what is left of it is no mistake.
    if (!offered && EverOffered.count(status.first) > 0)
      stale = true;
    else if (status.second)
      wanted.push_back(status.first);
  }
  std::stable_partition(wanted.begin(), wanted.end(),
                        [](const std::string& name) { return name != VectorName; });
  if (settings.ArrayStatus.empty() || (stale && wanted.empty()))
    return std::nullopt;
  if (!settings.Choice.VectorComponents.empty() && settings.ArrayStatus.count(VectorName) == 0)
    wanted.emplace_back(VectorName);
  return wanted;
}

void OpenData::Update(const ReaderSettings& settings) {
  if (settings.FileNames != FileNames || (Files && !Files->IsCurrent()))
    Forget();
  std::shared_ptr<BlockCache> blocks = std::move(Blocks);
  FileNames = settings.FileNames;
  if (!Files)
    Files = std::make_unique<Catalog>(FileNames);
  Offered = Files->Arrays(settings.Choice.VectorComponents);
  for (const Catalog::ArrayInfo& array : Offered)
    EverOffered.insert(array.Name);

  Selection choice = settings.Choice;
  choice.Arrays = WantedArrays(settings);
  auto data = std::make_shared<const DataSet>(Files->Select(choice));
  Chosen = data->Selected;
  if (data->Warnings != WarningsGiven)
    Warnings = WarningsGiven = data->Warnings;
  const std::string recipe = RecipeOf(*data, settings);
  if (!blocks || recipe != Recipe) {
    // The old blocks go first, so that the two never share the memory.
    blocks.reset();
    blocks = std::make_shared<BlockCache>(std::move(data), settings.Cache);
  }
  Blocks = std::move(blocks);
  Recipe = recipe;
}

} // namespace sluice
