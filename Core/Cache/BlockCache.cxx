#include "Core/Cache/BlockCache.h"

#include "Core/Base/Activity.h"
#include "Core/Base/Bytes.h"
#include "Core/Base/Error.h"
#include "Core/BlockIO/CollectiveRead.h"
#include "Core/BlockIO/Segments.h"
#include "Core/Cache/CachedBlocks.h"
#include "Core/Cache/LoadedField.h"
#include "Core/Parallel/Resources.h"
#include "Core/Parallel/Values.h"

namespace sluice {
namespace {

/// A chunk is inflated whole, and ordinary files must read under small budgets, so one chunk and
/// one entry of the disk tier may overdraw their shares by this much.
constexpr std::size_t ChunkOverdraft = 32 * MiB;
constexpr std::size_t EntryOverdraft = 16 * MiB;

/// Blocks are large enough that the shared layers add only a tenth, unless fewer than this would
/// fit.
constexpr Index WantedBlocks = 16;

std::vector<const Field*> DistinctFields(const std::vector<FieldView>& targets) {
  std::vector<const Field*> fields;
  std::set<const Field*> seen;
  for (const FieldView& target : targets)
    if (seen.insert(target.Of).second)
      fields.push_back(target.Of);
  return fields;
}

CacheSettings Resolve(CacheSettings settings) {
  if (settings.MemoryBudget == 0)
    settings.MemoryBudget = DefaultMemoryBudget();
  return settings;
}

/// A server is slow to start each reply, so many requests must be on their way.
int IoThreadsFor(const DataSet& data) {
  constexpr int forServers = 32;
  const bool remote =
      AnyOf(data.FilesOf(0), [](const HeaderRef& file) { return IsUrl(file->Path); });
  return std::max(IoThreadsPerRank(), remote ? forServers : 0);
}

Blocking ChooseBlocking(const DataSet& data, Index edge, std::size_t capacity) {
  const auto cut = [&](Index cells) { return Blocking{data.Grid.Shape(), {cells, cells, cells}}; };
  if (edge > 0)
    return cut(edge);
  if (const std::optional<Packed>& packed =
          data.Fields.at(0).Stored.Of->First.Source->Stored.InPack)
    return {data.Grid.Shape(), packed->Blocks.Edge};
  constexpr Index vectorBytes = 3 * sizeof(float);
  const Index3 shape = data.Grid.Shape();
  edge = IsIn(1, shape) ? 128 : 32;
  while (edge > 4 &&
         cut(edge).PointsOf(0).Count() * vectorBytes * WantedBlocks > static_cast<Index>(capacity))
    edge /= 2;
  return cut(edge);
}

} // namespace

BlockCache::Shares BlockCache::Divide(const DataSet& data, std::size_t budget) {
  std::size_t chunk = 0;
  std::size_t entry = 0;
  for (const Field& field : data.Fields)
    for (const Slice& slice :
         field.Stored.Of->Problems.empty() ? data.SlicesOf(field, 0) : std::vector<Slice>()) {
      chunk = std::max(chunk, static_cast<std::size_t>(ChunkBufferBytes(slice)));
      entry = std::max(entry, DiskTier::LeastBufferBytes(slice));
    }
  const std::size_t usual = std::min(budget / 8, 256 * MiB);
  const std::size_t reading = std::clamp(chunk, usual, budget / 2);
  const std::size_t staging = std::clamp(entry, usual, budget / 4);
  return {reading, staging, budget - reading - staging};
}

BlockCache::BlockCache(std::shared_ptr<const DataSet> data, CacheSettings settings)
    : Set(std::move(data)), Settings(Resolve(std::move(settings))), Share(Divide(*Set, Budget())),
      Blocks(ChooseBlocking(*Set, Settings.BlockSize, Share.Blocks)), Threads(IoThreadsFor(*Set)),
      Memory(Share.Blocks), Source(Share.Reading, Memory, Threads, Counts),
      Disk(Settings, Blocks, Share.Staging, Source, Threads, Counts) {}

FieldReads BlockCache::ReadsFor(const std::vector<const Field*>& fields, Index step,
                                const std::optional<Box>& within) const {
  FieldReads reads(*Set, fields, step, within);
  for (const Request& request : reads.Requests())
    for (const Slice& slice : request.Slices)
      if (const std::size_t need = static_cast<std::size_t>(ChunkBufferBytes(slice));
          need > Share.Reading + ChunkOverdraft)
        throw BudgetError(slice.File->Path, ": one chunk of ", slice.Source->Name, " has ",
                          CeilMiB(ChunkBytes(slice)), " MiB, too much for a MemoryBudget of ",
                          Budget() / MiB, " MiB. Raise that to ", CeilMiB(2 * need),
                          ", or make the chunks smaller, as with `nccopy -c`.");
  return reads;
}

FieldReads BlockCache::ReadsInto(const std::vector<FieldView>& targets, Index step,
                                 const std::optional<Box>& within) const {
  const std::vector<const Field*> fields = DistinctFields(targets);
  FieldReads reads = ReadsFor(fields, step, within);
  std::map<const Field*, std::size_t> numbers;
  for (const Field* field : fields)
    numbers.emplace(field, numbers.size());
  for (const FieldView& target : targets)
    reads.Add(numbers.at(target.Of), target.Values);
  return reads;
}

bool BlockCache::CanStage(const std::vector<Request>& requests) const {
  for (const Request& request : requests)
    for (const Slice& slice : request.Slices)
      if (DiskTier::LeastBufferBytes(slice) > Share.Staging + EntryOverdraft)
        return false;
  return true;
}

bool BlockCache::Keeps(const std::vector<Request>& requests) {
  // A whole step is usually read once, so Auto does not keep it.
  return Settings.Disk != DiskMode::Auto && CanStage(requests) && Disk.Serves(requests);
}

bool BlockCache::ReadAside(const std::vector<Request>& requests, const Communicator& ranks) {
  const bool wantsNothing =
      AllOf(requests, [](const Request& request) { return request.Targets.empty(); });
  if (ranks.Agree(wantsNothing))
    return false;
  bool fromSource = true;
  if (ranks.Agree(Keeps(requests))) {
    ranks.RunCollectively([&] { fromSource = Disk.Read(requests); });
  } else {
    ReadCollectively(ranks, Source, requests);
    Counts.Add("collective_reads", ranks.Size() > 1 ? 1 : 0);
  }
  return fromSource;
}

std::shared_ptr<ScratchFile> BlockCache::OpenScratch(double bytes) const {
  const auto inMemory = static_cast<Index>(Budget() / 4);
  return Settings.Disk == DiskMode::Off || bytes <= static_cast<double>(inMemory)
             ? std::make_shared<ScratchFile>(inMemory)
             : std::make_shared<ScratchFile>(Settings.Directory, Settings.DiskCapacity, inMemory);
}

void BlockCache::ReadTile(const std::vector<Index>& steps,
                          const std::vector<std::vector<FieldView>>& targets, bool again) {
  const Doing reading(Activity::Read);
  std::vector<FieldReads> reads;
  std::vector<Request> requests;
  for (std::size_t i = 0; i < steps.size() && !targets[i].empty(); ++i) {
    const std::vector<Request>& own =
        reads.emplace_back(ReadsInto(targets[i], steps[i], targets[i][0].Values.Extent)).Requests();
    requests.insert(requests.end(), own.begin(), own.end());
  }
  bool fromSource = true;
  Source.Spool = &Chunks;
  const std::shared_ptr<void> atEnd(nullptr, [this](void*) { Source.Spool = nullptr; });
  if (again ? CanStage(requests) && Disk.Serves(requests) : Keeps(requests))
    fromSource = Disk.Read(requests);
  else
    Source.Read(requests);
  const Doing computing(Activity::Compute);
  ParallelForEach(ThreadsPerRank(), reads.size(), [&](std::size_t i) { reads[i].Finish(); });
  Counts.Add(fromSource ? "source_fetches" : "disk_fetches", static_cast<double>(requests.size()));
}

void BlockCache::ReadScattered(Index step, const std::vector<FieldView>& targets, bool again,
                               const Communicator& ranks) {
  std::optional<FieldReads> reads;
  ranks.RunCollectively([&] { reads = ReadsInto(targets, step); });
  const std::vector<Request>& requests = reads->Requests();
  bool fromSource = true;
  if (ranks.Size() > 1)
    fromSource = ReadAside(requests, ranks);
  else if (again ? CanStage(requests) && Disk.Serves(requests) : Keeps(requests))
    fromSource = Disk.Read(requests);
  else
    Source.Read(requests);
  ranks.RunCollectively([&] { reads->Finish(ThreadsPerRank()); });
  Counts.Add(fromSource ? "source_fetches" : "disk_fetches", static_cast<double>(requests.size()));
}

std::vector<std::vector<double>> BlockCache::ReadFields(const std::vector<const Field*>& fields,
                                                        Index step, const Box& box,
                                                        const Communicator& ranks) {
  std::vector<std::vector<double>> values(fields.size());
  std::optional<FieldReads> reads;
  ranks.RunCollectively([&] {
    reads = ReadsFor(fields, step);
    for (std::size_t i = 0; i < fields.size(); ++i) {
      const Box own = fields[i]->Flat ? ColumnsOf(box) : box;
      values[i].resize(own.Count());
      reads->Add(i, View::Dense(own, values[i].data(), Precision::Double));
    }
  });
  ReadAside(reads->Requests(), ranks);
  reads->Finish();
  return values;
}

std::array<Table<double>, 2> BlockCache::ReadLonLat(Index step, const Communicator& ranks) {
  if (Set->LonLat.empty())
    return {};
  auto read = ReadFields({&Set->LonLat[0], &Set->LonLat[1]}, step, Set->Grid.Extent(), ranks);
  std::array lonLat{std::move(read[0]), std::move(read[1])};
  Set->TidyLonLat(ColumnsOf(Set->Grid.Extent()), lonLat);
  return {std::move(lonLat[0]), std::move(lonLat[1])};
}

std::vector<Vector3> BlockCache::ReadPoints(Index step, const Box& box, const Communicator& ranks) {
  const auto stored = ReadFields(Set->Coordinates(), step, box, ranks);
  std::vector<Vector3> points;
  ranks.RunCollectively([&] { points.resize(box.Count()); });
  for (std::size_t axis = 0, field = 0; axis < 3; ++axis) {
    const Axis& along = Set->Grid.Axes[axis];
    const std::vector<double>* own = Set->Points[axis] ? &stored[field++] : nullptr;
    for (Index i = 0; i < box.Count(); ++i)
      points[i][axis] =
          own ? along.Scale * (*own)[i % own->size()] : along.Points[box.IndexAt(i)[axis]];
  }
  return points;
}

Range BlockCache::RangeOfHeights(Index step, const Communicator& ranks) {
  Range range{NAN, NAN};
  const Index3 shape = Set->Grid.Shape();
  // In strips, since some heights take whole columns to compute.
  const Index rows = std::max<Index>(1, Index{MiB} / (shape[0] * shape[2]));
  std::vector<Box> strips;
  for (const Index k : {Index{0}, shape[2]})
    for (const Box& strip : Tile({{0, 0, k}, {shape[0], shape[1], k + 1}}, {shape[0], rows, 1}))
      strips.push_back(strip);
  // On a mesh, the floor may be at any level.
  if (const FaceMesh* mesh = Set->Grid.Mesh.get())
    strips = Tile({{}, {mesh->CountOf(Set->Heights->OnCells), 1, shape[2] + 1}},
                  {CeilDiv(Index{MiB}, shape[2]), 1, shape[2] + 1});
  for (const Box& strip : strips) {
    const auto heights = ReadFields({&*Set->FaceHeights}, step, strip, ranks);
    for (const double z : heights[0])
      Widen(range, z);
  }
  return range;
}

void BlockCache::Read(Index step, const std::vector<FieldView>& targets,
                      const Communicator& ranks) {
  const Doing reading(Activity::Read);
  const std::vector<const Field*> fields = DistinctFields(targets);
  std::optional<FieldReads> reads;
  bool staged = false;
  ranks.RunCollectively([&] {
    reads = ReadsInto(targets, step);
    staged = Keeps(reads->Requests());
  });
  bool fromSource = true;
  if (ranks.Agree(staged))
    ranks.RunCollectively([&] { fromSource = Disk.Read(reads->Requests()); });
  else
    ReadSource(fields, step, reads->Requests(), ranks);
  reads->Finish();
  Counts.Add(fromSource ? "source_fetches" : "disk_fetches", static_cast<double>(fields.size()));
}

void BlockCache::ReadOnly(Index step, const std::vector<FieldView>& targets) {
  Expect(std::nullopt);
  if (!targets.empty())
    Read(step, targets);
  GuessAgain();
}

void BlockCache::ReadSource(const std::vector<const Field*>& fields, Index step,
                            const std::vector<Request>& requests, const Communicator& ranks) {
  Pace = LastStep && step != *LastStep ? step - *LastStep : Pace;
  LastStep = step;
  const std::vector<Want> wants = WantsOf(requests, ranks.Rank());
  // What it has read must stay until this step has used it.
  const std::unique_ptr<ReadAhead> before = std::move(Ahead);
  const CollectivePlan plan = PlanCollectively(ranks, requests, wants, Source.BufferBytes());
  Index next = Promise.value_or(step + Pace);
  BroadcastValues(ranks, next);
  std::vector<Request> later;
  std::optional<CollectivePlan> laterPlan;
  if (next >= 0 && next < static_cast<Index>(Set->Times.size()))
    ranks.RunCollectively([&] { later = FieldReads(*Set, fields, next).Requests(); });
  if (later.size() == requests.size() && !later.empty())
    laterPlan = PlanCollectively(ranks, later, wants, Source.BufferBytes());
  const auto goOn = [&] {
    if (!Ahead && laterPlan)
      Ahead = std::make_unique<ReadAhead>(Source, next, std::move(later),
                                          std::move(laterPlan->Fetches));
  };
  ranks.RunCollectively([&] {
    // Storage need not rest while a step that is on its way is inflated and handed out.
    if (before && before->Step() == step && !before->ServesOtherSteps())
      goOn();
    if (before)
      Counts.Add(before->Finish(step));
  });
  ReadCollectively(ranks, Source, requests, plan, goOn);
}

void BlockCache::Stage(const std::vector<const Field*>& fields, Index step,
                       const std::function<void(double)>& progress) {
  const std::vector<Request> requests = ReadsFor(fields, step).Requests();
  if (Settings.Disk != DiskMode::StageAll || !CanStage(requests) || !Disk.Serves(requests))
    return;
  std::vector<Slice> slices;
  for (const Request& request : requests)
    slices.insert(slices.end(), request.Slices.begin(), request.Slices.end());
  Disk.StageAll(slices, progress);
}

Blocking BlockCache::ColumnBlocking(const Index3& shape, Index pointBytes) const {
  const auto cut = [&](Index edge) { return Blocking{shape, {edge, edge, shape[2]}}; };
  if (Settings.BlockSize > 0)
    return cut(Settings.BlockSize);
  Index edge = shape[2] < 4 ? 128 : 32;
  while (edge > 2 && cut(edge).PointsOf(0).Count() * pointBytes * WantedBlocks >
                         static_cast<Index>(Share.Blocks))
    edge /= 2;
  return cut(edge);
}

std::unique_ptr<BlockSource> BlockCache::Open(const std::vector<const Field*>& fields, Index step,
                                              const Blocking& blocks,
                                              const std::vector<FieldView>& loaded) {
  CachedBlocks::Content content{0, blocks, CommonPrecision(fields), ReadsFor(fields, step), {}};
  std::string name = ToBytes(step, blocks);
  for (const Field* field : fields) {
    name += '\0' + field->Name;
    // The last, since the assembled vector follows its components.
    const auto found = std::find_if(loaded.rbegin(), loaded.rend(),
                                    [&](const FieldView& view) { return view.Of == field; });
    if (found != loaded.rend())
      content.Loaded.push_back(found->Values);
  }
  if (content.Loaded.size() < fields.size())
    content.Loaded.clear();
  if (Settings.BlockSize == 0 && blocks.Wraps == Flags3{} &&
      LoadedField::IsOneBlock(content.Loaded, Set->Grid.Extent()))
    return std::make_unique<LoadedField>(content.Loaded, Counts);
  content.Number = NumberOf(name);
  if (const std::size_t need = MemoryTier::Cost(content.BytesOf(0)); need > Memory.Capacity())
    throw BudgetError(Set->Name, ": a MemoryBudget of ", Budget() / MiB,
                      " MiB is too small for one step: a block of ", blocks.Edge[0],
                      " cells per edge needs ", CeilMiB(need),
                      " MiB beside the I/O buffers. Raise MemoryBudget to ", CeilMiB(4 * need),
                      ", or lower BlockSize.");
  return std::make_unique<CachedBlocks>(*this, std::move(content));
}

void BlockCache::EndRun() {
  Source.CloseFiles();
  if (!Ahead)
    Source.FreeBuffers();
  Disk.Release();
  Counts.Peak("peak_block_bytes", static_cast<double>(Memory.PeakBytes()));
}

} // namespace sluice
