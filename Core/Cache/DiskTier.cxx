#include "Core/Cache/DiskTier.h"

#include "Core/Base/Error.h"
#include "Core/Base/EventLog.h"
#include "Core/BlockIO/Segments.h"

#include <sys/stat.h>

#include <filesystem>
#include <thread>

namespace sluice {
namespace {

/// Long enough to hide a seek. Not a function of the budget, so that all jobs share entries.
constexpr Index EntryRunBytes = MiB;

/// How long to wait for another process's fetch before taking it for suspended.
constexpr double PatienceSeconds = 60;

bool OnOneDevice(const std::string& a, const std::string& b) {
  struct stat first {};
  struct stat second {};
  return stat(a.c_str(), &first) == 0 && stat(b.c_str(), &second) == 0 &&
         first.st_dev == second.st_dev;
}

} // namespace

DiskTier::DiskTier(CacheSettings settings, const Blocking& blocking, std::size_t bufferBytes,
                   SourceReader& source, IoPool& threads, Report& report)
    : Settings(std::move(settings)), Blocks(blocking), Source(source), Threads(threads),
      Counts(report), EntryBuffers(bufferBytes / 8 * 7), PieceBuffers(bufferBytes / 8) {}

std::size_t DiskTier::LeastBufferBytes(const Slice& slice) {
  return Box{{}, NaturalLattice(slice, EntryRunBytes).LargestShape()}.Count() *
         SizeOf(slice.Decode.Result);
}

void DiskTier::Release() {
  EntryBuffers.FreeIdle();
  PieceBuffers.FreeIdle();
  Failed = false;
}

bool DiskTier::OpenStore() {
  try {
    if (!Entries)
      Entries.emplace(Settings.Directory, Settings.DiskCapacity);
  } catch (const std::runtime_error& error) {
    Failed = true;
    Counts.Warn(
        Text(error.what(),
             " Going on without the disk tier; set CacheDirectory to a folder on local disk."));
  }
  return Entries.has_value();
}

bool DiskTier::IsWorthCaching(const Slice& slice) {
  if (slice.Source->Stored.Compressed)
    return true;
  const std::string& path = slice.File->Path;
  if (SharesDevice.count(path) == 0)
    SharesDevice[path] = OnOneDevice(path, Entries->Folder());
  constexpr Index enoughToJudge = 16 * MiB;
  return !SharesDevice[path] && (KeptBytes < enoughToJudge || FetchSeconds > KeepSeconds);
}

bool DiskTier::AreLocal(const std::vector<Request>& requests) const {
  const std::string disk =
      std::filesystem::path(Store::FolderFor(Settings.Directory)).parent_path();
  return AllOf(requests, [&](const Request& request) {
    return AllOf(request.Slices, [&](const Slice& slice) {
      return !slice.Source->Stored.Compressed && OnOneDevice(slice.File->Path, disk);
    });
  });
}

bool DiskTier::Serves(const std::vector<Request>& requests) {
  const std::lock_guard lock(Lock);
  if (Settings.Disk == DiskMode::Off || Failed || !OpenStore())
    return false;
  bool pays = Settings.Disk != DiskMode::Auto;
  for (const Request& request : requests)
    for (const Slice& slice : request.Slices) {
      // The many short runs of a gathered variable would each be an entry.
      if (const Storage& stored = slice.Source->Stored;
          (stored.Elsewhere && stored.Encoding.empty()) ||
          EndsWith(slice.Source->Name, GatheredSuffix))
        return false;
      pays = pays || IsWorthCaching(slice);
    }
  return pays;
}

DiskTier::Task DiskTier::MakeTask(const Slice& slice, const Box& extent) const {
  // The file's identity covers the attributes that decoding follows.
  const FileIdentity& identity = slice.File->Identity;
  const FileIdentity& named = slice.File->NameIdentity;
  std::vector<Index> numbers = slice.StoredIndex(extent.Lo);
  for (const Index3& each : {extent.Lo, extent.Hi, slice.Step, Blocks.Edge, Blocks.GridShape,
                             Index3{slice.Dimension[0], slice.Dimension[1], slice.Dimension[2]},
                             Index3{identity.Size, identity.ModifiedNs, identity.ChangedNs},
                             Index3{named.Size, named.ModifiedNs, named.ChangedNs}})
    numbers.insert(numbers.end(), each.begin(), each.end());
  numbers.push_back(SizeOf(slice.Decode.Result));
  std::string description = slice.File->Path + '\0' + slice.Source->Name + '\0' +
                            slice.Source->Stored.Encoding + Source.VersionOf(slice, extent) + '\0';
  numbers.push_back(slice.Source->Stored.Offset);
  description += slice.Source->DatasetPath() + '\0';
  // These also depend on the units of the series, and on how a file that contradicts itself is
  // read.
  const std::array packing{slice.Decode.Scale, slice.Decode.Offset, slice.Decode.Lowest,
                           slice.Decode.Highest, static_cast<double>(slice.Decode.Type)};
  description.append(reinterpret_cast<const char*>(packing.data()), sizeof packing);
  const auto key = [&] {
    return StoreKey::Of(description + std::string(reinterpret_cast<const char*>(numbers.data()),
                                                  numbers.size() * sizeof(Index)));
  };
  const StoreKey own = key();
  const Storage& stored = slice.Source->Stored;
  const int time = slice.TimeDimension;
  const Index stepInChunk =
      stored.InChunks() && time >= 0 ? numbers[time] % stored.ChunkShape[time] : 0;
  if (stepInChunk == 0)
    return {&slice, extent, own, own, {}};
  numbers[time] -= stepInChunk;
  return {&slice, extent, own, key(), {}};
}

bool DiskTier::Read(const std::vector<Request>& requests) {
  const Doing reading(Activity::Read);
  std::vector<Task> tasks;
  for (const Request& request : requests) {
    request.FillUncovered();
    for (const Slice& slice : request.Slices) {
      const Lattice lattice = NaturalLattice(slice, EntryRunBytes);
      std::map<Index3, std::size_t> taskAt;
      for (const View& target : request.Targets)
        for (const Box& extent : lattice.CellsOver(target.Extent)) {
          const auto [place, isNew] = taskAt.try_emplace(extent.Lo, tasks.size());
          if (isNew)
            tasks.push_back(MakeTask(slice, extent));
          tasks[place->second].Targets.push_back(target);
        }
    }
  }
  std::vector<const Task*> missing;
  {
    const Span span("read disk tier");
    for (const Task& task : tasks)
      if (!TryLoad(task))
        missing.push_back(&task);
  }
  return FetchAll(missing);
}

bool DiskTier::TryLoad(const Task& task) {
  const auto entry = Entries->Find(task.Key);
  if (!entry)
    return false;
  const Precision type = task.Source->Decode.Result;
  const Pieces pieces(task.Extent, Blocks, type);
  const auto buffer = PieceBuffers.Borrow(pieces.LargestPieceBytes() + Store::ChecksumSize);
  double bytes = 0;
  for (const View& target : task.Targets)
    for (const Pieces::Piece& piece : pieces.Covering(target.Extent)) {
      if (!entry->Read(piece.Offset, buffer->Data(), piece.Bytes)) {
        Counts.Add("disk_damaged");
        return false;
      }
      Copy(View::Dense(piece.Extent, buffer->Data(), type), target);
      bytes += static_cast<double>(piece.Bytes);
    }
  Counts.Add("disk_bytes", bytes);
  return true;
}

bool DiskTier::FetchAll(const std::vector<const Task*>& tasks) {
  std::atomic<bool> fetched{false};
  std::vector<std::vector<const Task*>> groups;
  std::map<std::uint64_t, std::size_t> places;
  for (const Task* task : tasks) {
    const auto [place, isNew] = places.try_emplace(task->Claim.Low, groups.size());
    (isNew ? groups.emplace_back() : groups[place->second]).push_back(task);
  }
  std::vector<char> done(groups.size());
  // Ranks often miss the same entries: first fetch those that nobody else is fetching.
  for (const double patience : {0.0, PatienceSeconds}) {
    Threads.ForEach(groups.size(), [&](std::size_t i) {
      if (done[i])
        return;
      const Stopwatch waited;
      std::optional<File> claim;
      while (!(claim = Entries->TryClaim(groups[i][0]->Claim)) && waited.Seconds() < patience)
        std::this_thread::sleep_for(std::chrono::microseconds(500));
      if (!claim && patience == 0)
        return;
      done[i] = 1;
      for (const Task* task : groups[i])
        if (!TryLoad(*task)) {
          FetchEntry(*task);
          fetched = true;
        }
    });
    if (!IsIn(0, done))
      break;
  }
  return fetched;
}

void DiskTier::FetchEntry(const Task& task) {
  const Precision type = task.Source->Decode.Result;
  const Index bytes = task.Extent.Count() * SizeOf(type);
  const auto buffer = EntryBuffers.Borrow(
      bytes + Pieces(task.Extent, Blocks, type).LargestPieceBytes() + Store::ChecksumSize);
  const View values = View::Dense(task.Extent, buffer->Data(), type);
  const Stopwatch fetching;
  Source.Read({{{*task.Source}, {values}}});
  const double fetchSeconds = fetching.Seconds();
  // Served from memory, so that the answer never depends on the disk.
  for (const View& target : task.Targets)
    Copy(values, target);

  const Span keeping("write disk tier");
  if (Failed || !Keep(task, values, buffer->Data() + bytes)) {
    Failed = true;
    Counts.Warn(Text(
        Entries->Folder(),
        ": the disk tier cannot keep more, so the rest comes straight from the source. "
        "Unless it was just cleared, free some space, raise CacheSize, or change CacheDirectory."));
    return;
  }
  Counts.Add("disk_stores");
  const std::lock_guard lock(Lock);
  FetchSeconds += fetchSeconds;
  KeepSeconds += keeping.Seconds();
  KeptBytes += bytes;
}

bool DiskTier::Keep(const Task& task, const View& values, std::byte* piece) {
  const Pieces pieces(task.Extent, Blocks, PrecisionFor(values.Type));
  auto draft = Entries->Begin(task.Key, pieces.EntryBytes());
  if (!draft)
    return false;
  for (const Pieces::Piece& each : pieces.All()) {
    Copy(values, View::Dense(each.Extent, piece, values.Type));
    draft->Append(piece, each.Bytes);
  }
  return draft->Commit();
}

void DiskTier::StageAll(const std::vector<Slice>& slices,
                        const std::function<void(double)>& progress) {
  std::vector<Task> tasks;
  Index bytes = 0;
  for (const Slice& slice : slices)
    for (const Box& extent : NaturalLattice(slice, EntryRunBytes).CellsOver(slice.Extent)) {
      bytes += Pieces(extent, Blocks, slice.Decode.Result).EntryBytes();
      if (bytes < Entries->Capacity())
        tasks.push_back(MakeTask(slice, extent));
    }
  if (bytes >= Entries->Capacity())
    Counts.Warn(Text("Staging all needs ", CeilMiB(bytes), " MiB and the disk tier holds ",
                     Entries->Capacity() / MiB,
                     ", so the rest is fetched on demand. Raise CacheSize."));
  constexpr std::size_t perRound = 64;
  for (std::size_t first = 0; first < tasks.size() && !Failed; first += perRound) {
    progress(static_cast<double>(first) / static_cast<double>(tasks.size()));
    std::vector<const Task*> round;
    for (std::size_t i = first; i < std::min(first + perRound, tasks.size()); ++i)
      round.push_back(&tasks[i]);
    FetchAll(round);
  }
}

} // namespace sluice
