#include "Core/Catalog/Scan.h"

#include "Core/Base/Bytes.h"
#include "Core/Base/Error.h"
#include "Core/Base/EventLog.h"
#include "Core/Catalog/Conventions/Conventions.h"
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

StoreKey KeyOf(const std::string& path, const FileIdentity& identity) {
  return StoreKey::Of(Text("index ", IndexVersion, ' ', identity.Size, ' ', identity.ModifiedNs,
                           ' ', identity.ChangedNs, ' ', path));
}

void Interpret(FileHeader& header) {
  ApplyConventions(header);
  // Histories run to many KiB, in every file, and every rank holds every header.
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

std::vector<HeaderRef> ShareScans(const std::vector<std::string>& paths, const Communicator& ranks,
                                  const std::function<FileHeader(const std::string&)>& scan) {
  const Span span("scan");
  const std::size_t first = paths.size() * ranks.Rank() / ranks.Size();
  std::vector<FileHeader> headers(paths.size() * (ranks.Rank() + 1) / ranks.Size() - first);
  ranks.RunCollectively([&] {
    IoPool threads(static_cast<int>(std::clamp<std::size_t>(headers.size(), 1, ScanThreads)));
    threads.ForEach(headers.size(), [&](std::size_t i) { headers[i] = scan(paths[first + i]); });
  });
  std::vector<HeaderRef> all;
  for (const std::string& theirs : ranks.AllGather(ranks.Size() > 1 ? ToBytes(headers) : "")) {
    if (ranks.Size() > 1)
      FromBytes(theirs, headers);
    for (FileHeader& header : headers)
      all.push_back(std::make_shared<const FileHeader>(std::move(header)));
    headers.clear();
  }
  return all;
}

/// Puts the members of each collection in its place. A file that one lists is not read beside it.
std::vector<HeaderRef> WithMembers(const std::vector<HeaderRef>& files, const Communicator& ranks,
                                   const Store* index) {
  std::map<std::string, HeaderRef> members;
  for (const HeaderRef& file : files)
    for (const Member& member : file->Members)
      if (!member.Header)
        members[member.Path];
  std::vector<std::string> paths;
  for (const auto& each : members)
    paths.push_back(each.first);
  if (!paths.empty())
    for (const HeaderRef& member : ShareScans(
             paths, ranks, [&](const std::string& path) { return CachedHeaderOf(path, index); }))
      members[member->Name] = member;
  std::set<std::filesystem::path> listed;
  const auto note = [&](const FileHeader& file) {
    if (file.FormatName == VtkXmlFiles.Name || file.FormatName == XdmfFiles.Name)
      for (const auto& linked : file.Linked)
        listed.insert(std::filesystem::path(linked.first).lexically_normal());
  };
  for (const auto& [path, member] : members) {
    listed.insert(std::filesystem::path(path).lexically_normal());
    note(*member);
  }
  for (const HeaderRef& file : files)
    note(*file);
  std::vector<HeaderRef> all;
  for (const HeaderRef& file : files) {
    if (file->Members.empty() &&
        listed.count(std::filesystem::path(file->Name).lexically_normal()) == 0)
      all.push_back(file);
    for (const Member& member : file->Members) {
      FileHeader own = member.Header ? *member.Header : *members[member.Path];
      if (own.FormatName.empty() || !own.Members.empty())
        throw InputError(own.FormatName.empty()
                             ? own.Notes.at(0)
                             : file->Name + ": it lists another collection, " + own.Name + ".");
      if (member.Time)
        own.Attrs.Set("time", std::vector{*member.Time});
      if (own.Name != file->Name)
        own.Linked[file->Name] = file->NameIdentity;
      all.push_back(std::make_shared<const FileHeader>(std::move(own)));
    }
  }
  if (all.empty())
    throw InputError(files[0]->Name, ": it lists itself.");
  return all;
}

void JoinGrib(std::vector<HeaderRef>& files) {
  const auto first = std::stable_partition(
      files.begin(), files.end(), [](const HeaderRef& file) { return file->Inventory.empty(); });
  if (files.end() - first < 2)
    return;
  std::vector<FileHeader> grib;
  std::transform(first, files.end(), std::back_inserter(grib),
                 [](const HeaderRef& file) { return *file; });
  files.erase(first, files.end());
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
      files.push_back(std::make_shared<const FileHeader>(std::move(file)));
    }
}

} // namespace

std::vector<HeaderRef> ScanFiles(const std::vector<std::string>& paths, const Communicator& ranks) {
  return ShareScans(paths, ranks, [](const std::string& path) { return ScanFile(path); });
}

std::vector<HeaderRef> ScanSeries(const std::vector<std::string>& names, const Communicator& ranks,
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
  const std::vector<HeaderRef> all = ShareScans(
      paths, ranks, [&](const std::string& path) { return CachedHeaderOf(path, index); });
  std::vector<HeaderRef> known;
  for (std::size_t i = 0; i < all.size(); ++i)
    if (!all[i]->FormatName.empty())
      known.push_back(all[i]);
    else if (!optional[i])
      throw InputError(all[i]->Notes.at(0));
  if (known.empty())
    throw InputError(all[0]->Notes.at(0));
  known = WithMembers(known, ranks, index);
  JoinGrib(known);
  PlaceRomsTiles(known);
  return known;
}

std::optional<Store> OpenIndex(const std::string& directory, Index capacity) {
  try {
    return Store(directory, capacity);
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

} // namespace sluice
