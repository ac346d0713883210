#include "Core/Catalog/Scan.h"

#include "Core/Base/Bytes.h"
#include "Core/Base/Error.h"
#include "Core/Base/EventLog.h"
#include "Core/Catalog/Conventions/Conventions.h"
#include "Core/Catalog/Heights.h"
#include "Core/Formats/FileList.h"
#include "Core/Formats/Formats.h"
#include "Core/Parallel/Threads.h"
#include "Core/Parallel/Values.h"

#include <filesystem>
#include <set>

namespace sluice {
namespace {

/// A scan mostly waits for storage.
constexpr std::size_t ScanThreads = 8;
/// So many headers are in memory at once.
constexpr std::size_t ScanBatch = 128;

StoreKey KeyOf(const std::string& path, const FileIdentity& identity) {
  return StoreKey::Of(Text("index ", IndexVersion, ' ', identity.Size, ' ', identity.ModifiedNs,
                           ' ', identity.ChangedNs, ' ', path));
}

void Interpret(FileHeader& header) {
  ApplyConventions(header);
  header.LevelsHash = HashOfLevels(header);
  // Histories run to many KiB, and differ from file to file.
  for (const char* name :
       {"history", "history_of_appended_files", "comment", "references", "license"})
    header.Attrs.Items.erase(name);
  for (const Member& member : header.Members)
    if (member.Header)
      Interpret(*member.Header);
}

FileHeader CachedHeaderOf(const std::string& path, const Store* index) {
  FileHeader header;
  const DownloadCache downloads =
      index ? DownloadCache{true, index->Directory(), index->GivenCapacity()} : DownloadCache();
  const FileIdentity identity = index ? IdentifyForIndex(path) : FileIdentity();
  if (const auto kept = identity.Size >= 0 ? index->Get(KeyOf(path, identity)) : std::nullopt) {
    FromBytes(*kept, header);
    header.Downloads = downloads;
    if ((header.Path == path && header.Linked.empty()) || header.IsCurrent())
      return header;
  }
  header = ScanFile(path, downloads);
  Interpret(header);
  if (identity.Size >= 0)
    index->Put(KeyOf(path, header.NameIdentity), ToBytes(header));
  return header;
}

HeaderList ShareScans(const std::vector<std::string>& paths, const Communicator& ranks,
                      const std::function<FileHeader(const std::string&)>& scan) {
  const Span span("scan");
  const std::size_t first = paths.size() * ranks.Rank() / ranks.Size();
  const std::size_t end = paths.size() * (ranks.Rank() + 1) / ranks.Size();
  HeaderList files;
  ranks.RunCollectively([&] {
    IoPool threads(static_cast<int>(std::clamp<std::size_t>(end - first, 1, ScanThreads)));
    for (std::size_t next = first; next < end; next += ScanBatch) {
      std::vector<FileHeader> batch(std::min(ScanBatch, end - next));
      threads.ForEach(batch.size(), [&](std::size_t i) { batch[i] = scan(paths[next + i]); });
      for (const FileHeader& header : batch)
        files.Add(header);
    }
  });
  AllReduceValue(ranks, files, [](HeaderList& own, const HeaderList& later) { own.Append(later); });
  return files;
}

/// Throws InputError if any other is of an unknown format, or if none is left.
HeaderList WithoutUnknown(const HeaderList& files, const std::vector<bool>& optional) {
  HeaderList known;
  for (const HeaderRef& file : files)
    if (!file->FormatName.empty())
      known.Add(*file);
    else if (!optional[file->Number])
      throw InputError(file->Notes.at(0));
  if (known.empty())
    throw InputError(files[0]->Notes.at(0));
  return known;
}

bool LinksPieces(const FileHeader& file) {
  return !file.Linked.empty() &&
         (file.FormatName == VtkXmlFiles.Name || file.FormatName == XdmfFiles.Name);
}

/// Puts the members of each collection in its place. A file that one lists is not read beside it.
HeaderList WithMembers(const HeaderList& files, const Communicator& ranks, const Store* index) {
  std::set<std::string> distinct;
  std::set<std::filesystem::path> listed;
  const auto note = [&](const FileHeader& file) {
    if (LinksPieces(file))
      for (const auto& linked : file.Linked)
        listed.insert(std::filesystem::path(linked.first).lexically_normal());
  };
  for (const HeaderRef& file : files) {
    note(*file);
    for (const Member& member : file->Members)
      if (!member.Header)
        distinct.insert(member.Path);
  }
  const std::vector<std::string> paths(distinct.begin(), distinct.end());
  const HeaderList members = ShareScans(
      paths, ranks, [&](const std::string& path) { return CachedHeaderOf(path, index); });
  for (const HeaderRef& member : members) {
    listed.insert(std::filesystem::path(paths[member->Number]).lexically_normal());
    note(*member);
  }
  HeaderList all;
  for (const HeaderRef& file : files) {
    if (file->Members.empty() &&
        listed.count(std::filesystem::path(file->Name).lexically_normal()) == 0)
      all.Add(*file);
    for (const Member& member : file->Members) {
      FileHeader own =
          member.Header
              ? *member.Header
              : *members[std::lower_bound(paths.begin(), paths.end(), member.Path) - paths.begin()];
      if (own.FormatName.empty() || !own.Members.empty())
        throw InputError(own.FormatName.empty()
                             ? own.Notes.at(0)
                             : file->Name + ": it lists another collection, " + own.Name + ".");
      if (member.Time)
        own.Attrs.Set("time", std::vector{*member.Time});
      if (own.Name != file->Name)
        own.Linked[file->Name] = file->NameIdentity;
      all.Add(own);
    }
  }
  if (all.empty())
    throw InputError(files[0]->Name, ": it lists itself.");
  return all;
}

HeaderList WithGribJoined(const HeaderList& files) {
  HeaderList all;
  std::vector<FileHeader> grib;
  for (const HeaderRef& file : files)
    if (file->Inventory.empty())
      all.Add(*file);
    else
      grib.push_back(*file);
  JoinGribFiles(grib);
  std::vector<std::string> notes;
  for (const FileHeader& file : grib)
    if (file.Variables.empty())
      notes.insert(notes.end(), file.Notes.begin(), file.Notes.end());
  for (FileHeader& file : grib)
    if (!file.Variables.empty()) {
      Interpret(file);
      file.Notes.insert(file.Notes.end(), notes.begin(), notes.end());
      notes.clear();
      all.Add(file);
    }
  return all;
}

/// What must be done to some files before they can be cataloged. Most need nothing.
struct Needs {
  explicit Needs(const HeaderList& files) {
    for (const HeaderRef& file : files) {
      Unknown = Unknown || file->FormatName.empty();
      Lists = Lists || !file->Members.empty() || LinksPieces(*file);
      Partitioned = Partitioned || file->Attrs.Find("partition");
      GribFiles += file->Inventory.empty() ? 0 : 1;
    }
  }

  bool Unknown = false;
  bool Lists = false;
  bool Partitioned = false;
  std::size_t GribFiles = 0;
};

} // namespace

HeaderList ScanFiles(const std::vector<std::string>& paths, const Communicator& ranks) {
  return ShareScans(paths, ranks, [](const std::string& path) { return ScanFile(path); });
}

HeaderList ScanSeries(const std::vector<std::string>& names, const Communicator& ranks,
                      const Store* index) {
  std::vector<std::string> paths;
  std::vector<bool> optional;
  ranks.RunOnFirstRank([&] {
    for (const ListedFile& file : ListFiles(names)) {
      paths.push_back(file.Path);
      optional.push_back(file.Optional);
    }
  });
  BroadcastValues(ranks, paths, optional);
  HeaderList files = ShareScans(
      paths, ranks, [&](const std::string& path) { return CachedHeaderOf(path, index); });
  Needs needs(files);
  if (needs.Unknown)
    files = WithoutUnknown(files, optional);
  if (needs.Lists)
    needs = Needs(files = WithMembers(files, ranks, index));
  if (needs.GribFiles > 1)
    files = WithGribJoined(files);
  if (needs.Partitioned)
    PlaceRomsTiles(files);
  return files;
}

std::optional<Store> OpenIndex(const std::string& directory, Index capacity) {
  try {
    return Store(directory, capacity);
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

} // namespace sluice
