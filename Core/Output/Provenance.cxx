#include "Core/Output/Provenance.h"

#include "Core/Base/Error.h"
#include "Core/Formats/Formats.h"

#include <filesystem>
#include <random>

namespace sluice {
namespace {

/// With the change time: a copy may keep the size and the modification time of other values.
std::string Version(const std::string& path, const FileIdentity& identity) {
  return Text(path, '\0', identity.Size, ' ', identity.ModifiedNs, ' ', identity.ChangedNs, ' ');
}

/// Of a file; or of a Zarr store, whose chunks may change with no trace in its metadata.
std::string Version(const std::string& path) {
  if (IsUrl(path))
    return Text(std::random_device()());
  if (!IsZarrFolder(path))
    return Version(path, Identify(path));
  std::uint64_t sum = 0;
  std::error_code error;
  for (std::filesystem::recursive_directory_iterator next(path, error), end; !error && next != end;
       next.increment(error))
    sum += StoreKey::Of(Version(next->path(), Identify(next->path()))).Low;
  return Text(path, '\0', sum);
}

/// `stores` has the versions that took a walk through a folder.
std::uint64_t OriginOf(const DataSet& data, Index step,
                       std::map<std::string, std::string>& stores) {
  std::string versions;
  for (const HeaderRef& file : data.FilesOf(step)) {
    versions += Version(file->Name, file->NameIdentity) + Version(file->Path, file->Identity);
    for (const auto& [path, identity] : file->Linked)
      versions += Version(path, identity);
    if (StartsWith(file->FormatName, ZarrFiles.Name) && !IsUrl(file->Path))
      versions += stores.count(file->Path) > 0 ? stores[file->Path]
                                               : stores[file->Path] = Version(file->Path);
  }
  return StoreKey::Of(versions).Low;
}

} // namespace

std::vector<WeightedStep> Provenance::SourceStepsOf(Index step) const {
  if (!OnSourceClock)
    return {};
  if (Pooled.empty())
    return {{Source->StepAt(Times.at(step))}};
  std::vector<WeightedStep> steps = Pooled.at(step);
  double total = 0;
  for (const WeightedStep& each : steps)
    total += each.Weight;
  for (WeightedStep& each : steps)
    each.Weight /= total;
  return steps;
}

Provenance ProvenanceOf(const std::shared_ptr<const DataSet>& data, bool withOrigins) {
  Provenance provenance{*data, data, true, true};
  std::map<std::string, std::string> stores;
  for (Index step = 0; withOrigins && step < std::max<Index>(1, data->Times.size()); ++step)
    provenance.Origins.push_back(OriginOf(*data, step, stores));
  return provenance;
}

std::uint64_t OriginOf(const std::vector<std::string>& paths) {
  std::string versions;
  for (const std::string& path : paths)
    versions += Version(path);
  return StoreKey::Of(versions).Low;
}

} // namespace sluice
