#include "Core/Jobs/FileSource.h"

#include "Core/Base/Bytes.h"
#include "Core/Base/Error.h"
#include "Core/Catalog/Formulas.h"
#include "Core/Catalog/MeshFiles.h"
#include "Core/Catalog/Scan.h"

namespace sluice {

void FileSource::Forget() {
  Headers = {};
  AllPaths.clear();
  Files = nullptr;
  Catalogs.reset();
  Blocks.reset();
  Offered.clear();
}

bool FileSource::IsCurrent(std::size_t part, std::size_t parts) const {
  for (std::size_t i = part; i < Headers.size(); i += parts)
    if (!Headers[i]->IsCurrent())
      return false;
  return true;
}

std::vector<std::string> FileSource::GridNames() const {
  std::vector<std::string> names;
  for (std::size_t i = 0; Files && i < Files->Grids().size(); ++i)
    names.push_back(Files->Grids()[i].Name);
  return names;
}

std::array<int, 4> FileSource::Traits() const {
  if (!Files)
    return {};
  std::array<int, 4> traits{Files->Grids().size() > 1};
  for (const ArrayGrid& grid : Files->Grids()) {
    traits[1] |= grid.Axes[2].Size() > 1;
    traits[2] |= Geometry{grid.Axes}.IsGeographic();
  }
  for (const SeriesRef& array : Files->Arrays()) {
    traits[2] |= array->First.LonLat[0] != nullptr;
    traits[3] |= array->Times().size() > 1;
  }
  return traits;
}

std::shared_ptr<const DataSet> FileSource::Whole(const ReaderSettings& settings) const {
  Selection choice = ChoiceOf(settings);
  choice.Bounds = Selection().Bounds;
  choice.TimeRange = Selection().TimeRange;
  choice.Stride = {1, 1, 1};
  try {
    return Files ? std::make_shared<const DataSet>(Catalogs->Select(choice)) : nullptr;
  } catch (const InputError&) {
    // The reader says why when it runs.
    return nullptr;
  }
}

Selection FileSource::ChoiceOf(const ReaderSettings& settings) const {
  Selection choice = settings.Choice;
  choice.Arrays = WantedArrays(settings);
  if (AnyOf(settings.VectorComponents,
            [&](const std::string& name) { return IsIn(name, Formulas); }))
    choice.DerivedVector = settings.VectorComponents;
  if (choice.DerivedVector.size() > 3)
    throw InputError("VectorComponents has ", choice.DerivedVector.size(),
                     " names. Give two or three.");
  return choice;
}

std::optional<std::vector<std::string>>
FileSource::WantedArrays(const ReaderSettings& settings) const {
  std::vector<std::string> wanted;
  bool stale = false;
  for (const auto& [given, selected] : settings.ArrayStatus) {
    const std::string name = given.substr(given.rfind('/', 0) + 1);
    // ParaView keeps the selection when the files change; what is left of it is no mistake.
    if (!IsIn(name, Offered) && EverOffered.count(name) > 0)
      stale = stale || selected;
    else if (selected)
      wanted.push_back(name);
  }
  if (settings.ArrayStatus.empty() ||
      (stale && (wanted.empty() || wanted == std::vector<std::string>{VectorName})))
    return std::nullopt;
  // Who adds a formula wants to see it, even if the selection was made before. One that stands
  // before a selected one is a step on the way.
  for (auto name = Formulas.rbegin(); name != Formulas.rend() && !IsIn(*name, wanted); ++name)
    if (settings.ArrayStatus.count(*name) == 0)
      wanted.push_back(*name);
  if (!settings.VectorComponents.empty() && settings.ArrayStatus.count(VectorName) == 0)
    wanted.emplace_back(VectorName);
  return wanted;
}

std::vector<std::string> FileSource::TakeWarnings() {
  constexpr std::size_t most = 10;
  std::vector<std::string> fresh;
  for (const std::string& warning : std::exchange(Warnings, {}))
    if (WarningsGiven.insert(warning).second)
      fresh.push_back(warning);
  if (const std::size_t count = fresh.size(); count > most) {
    fresh.resize(most);
    fresh.push_back(
        Text("There are ", count - most, " more warnings; `sluice info` lists them all."));
  }
  return fresh;
}

void FileSource::Scan(const ReaderSettings& settings, const Communicator& ranks) {
  const CacheSettings& cache = settings.Cache;
  const std::optional<Store> index =
      cache.Disk == DiskMode::Off ? std::nullopt : OpenIndex(cache.Directory, cache.DiskCapacity);
  Headers = ScanSeries(FileNames, ranks, index ? &*index : nullptr);
  std::string identities;
  AllPaths.clear();
  for (const HeaderRef& file : Headers) {
    AllPaths.push_back(file->Path);
    if (file->Name != file->Path)
      AllPaths.push_back(file->Name);
    for (const auto& [path, identity] : file->Linked) {
      AllPaths.push_back(path);
      identities += Text(identity.ChangedNs, ' ');
    }
    identities += Text(file->Name, ' ', file->Identity.Size, ' ', file->Identity.ChangedNs, ' ',
                       file->NameIdentity.ChangedNs, ' ');
  }
  HeadersHash = StoreKey::Of(identities).Low;
}

void FileSource::Update(const ReaderSettings& settings, double time) {
  const bool current =
      Holds > 0 || (Blocks ? Blocks->Data().IsCurrent(Blocks->Data().StepAt(time)) : IsCurrent());
  // Headers say where downloads are kept.
  const std::string disk =
      ToBytes(settings.Cache.Disk, settings.Cache.Directory, settings.Cache.DiskCapacity);
  const bool moved = std::exchange(DiskRecipe, disk) != disk && AnyOf(FileNames, IsUrl);
  if (settings.FileNames != FileNames || !current || moved)
    Forget();
  std::shared_ptr<BlockCache> blocks = std::move(Blocks);
  FileNames = settings.FileNames;
  const Communicator ranks = Headers.empty() ? Scanners(ToBytes(FileNames)) : Communicator();
  if (Headers.empty())
    Scan(settings, ranks);
  const bool sharesMesh = ranks.Size() > 1 && AnyOf(Headers, Meshes::AreAnyIn);
  OncePerNode(sharesMesh ? ranks : Communicator(), [&] { Select(settings, std::move(blocks)); });
}

void FileSource::Select(const ReaderSettings& settings, std::shared_ptr<BlockCache> blocks) {
  Formulas = NamesOfFormulas(settings.Choice.Formulas);
  const Selection named = ChoiceOf({{}, {}, settings.VectorComponents, {}, settings.Choice});
  const auto stored =
      named.DerivedVector.empty() ? settings.VectorComponents : std::vector<std::string>();
  if (const std::string recipe = ToBytes(HeadersHash, settings.Indices, stored);
      !Files || recipe != FilesRecipe) {
    Catalogs = std::make_unique<Members>(Headers, settings.Indices, stored);
    Files = &Catalogs->First();
    FilesRecipe = recipe;
  }
  Offered = Files->ArrayNames(named);
  EverOffered.insert(Offered.begin(), Offered.end());
  const Selection choice = ChoiceOf(settings);
  const CacheSettings& cache = settings.Cache;
  const std::string recipe = ToBytes(
      FilesRecipe, choice.Arrays, choice.Grid, choice.VectorBasis, choice.Bounds, choice.TimeRange,
      choice.Stride, choice.VerticalScale, choice.Spherical, choice.ClosesSeam, choice.LandMask,
      choice.Heights, choice.System, choice.Formulas, choice.DerivedVector, cache.MemoryBudget,
      cache.Disk, cache.DiskCapacity, cache.BlockSize, cache.Directory);
  if (!blocks || recipe != Recipe) {
    // The old blocks go first, so that the two never share the memory.
    blocks.reset();
    const auto data = std::make_shared<DataSet>(Catalogs->Select(choice));
    data->IndexFields();
    blocks = std::make_shared<BlockCache>(data, cache);
    Warnings = blocks->Data().Warnings;
  }
  Blocks = std::move(blocks);
  Recipe = recipe;
}

} // namespace sluice
