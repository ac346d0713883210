#include "Core/BlockIO/SourceReader.h"

#include "Core/Base/Error.h"
#include "Core/Base/EventLog.h"
#include "Core/BlockIO/Records.h"
#include "Core/BlockIO/Segments.h"
#include "Core/Storage/Codec.h"

#include <cstring>
#include <numeric>
#include <set>

namespace sluice {
namespace {

void Count(Index bytes, const Span& span, Report& report) {
  report.Add("source_requests");
  report.Add("source_bytes", static_cast<double>(bytes));
  report.Add("source_seconds", span.Seconds());
}

template <typename Read>
void Transfer(Index bytes, Report& report, Read read) {
  const Span span("read source", Activity::Read);
  read();
  Count(bytes, span, report);
}

/// A fetch's bytes in memory: a run, or a chunk's values at some of its steps.
struct FetchLayout {
  FetchLayout(const Fetch& fetch, Index steps) : Whole(fetch), Bytes(fetch.Bytes) {
    const Slice& slice = fetch.First();
    Key = {-1 - 64 * slice.SourceId(), fetch.Offset};
    if (!fetch.IsChunk())
      return;
    Shape = slice.Source->Stored.ChunkShape;
    Origin = slice.StoredIndex(fetch.Segments[0].Extent.Lo);
    const Index all = fetch.Steps();
    const Index step = all > 1 ? Origin[slice.TimeDimension] % all : 0;
    for (std::size_t d = 0; d < Shape.size(); ++d)
      Origin[d] -= Origin[d] % Shape[d];
    // A window of steps may be wanted at once.
    for (const Segment& segment : fetch.Segments)
      while (steps < all &&
             segment.Source->Start[slice.TimeDimension] % all / steps != step / steps)
        steps *= 2;
    if (steps >= all)
      return;
    FirstStep = step / steps * steps;
    Origin[slice.TimeDimension] += FirstStep;
    Shape[slice.TimeDimension] = std::min(steps, all - FirstStep);
    Bytes = fetch.Bytes / all * Shape[slice.TimeDimension];
    // `steps` is a power of two, whose logarithm fits between the keys of two variables.
    Key = {Key.first - 1 - __builtin_ctzll(steps), fetch.Offset * all + FirstStep};
  }

  /// Calls `copy` with the offset in the chunk, the offset here, and the size of each run.
  template <typename Copy>
  void ForEachRun(Copy copy) const {
    const int time = Bytes < Whole.Bytes ? Whole.First().TimeDimension : 0;
    const Index runs =
        std::accumulate(Shape.begin(), Shape.begin() + time, Index{1}, std::multiplies<>());
    for (Index run = 0; run < runs; ++run)
      copy(run * (Whole.Bytes / runs) + FirstStep * (Bytes / runs / Shape[time]),
           run * (Bytes / runs), Bytes / runs);
  }

  void CopyFrom(const std::byte* chunk, std::byte* to) const {
    ForEachRun([&](Index from, Index at, Index size) { std::memcpy(to + at, chunk + from, size); });
  }

  Fetched Expose(std::shared_ptr<const void> owner, const std::byte* data) const {
    Fetched fetched{std::move(owner), {}};
    for (const Segment& segment : Whole.Segments) {
      const Slice& slice = *segment.Source;
      const Storage& stored = slice.Source->Stored;
      if (stored.InPack) {
        const Index within =
            stored.InPack->Within(segment.Block, slice.StoredIndex(segment.Extent.Lo));
        fetched.Segments.push_back({segment.Extent, data + (segment.Offset - Whole.Offset) + within,
                                    RecordStrides(slice), HostIsBigEndian});
        continue;
      }
      if (!Whole.IsChunk()) {
        const Index3 strides = ByteStrides(slice);
        fetched.Segments.push_back(
            {segment.Extent, data + (segment.Offset - Whole.Offset) + Lead(segment.Extent, strides),
             strides, stored.BigEndian});
        continue;
      }
      const std::vector<Index> along = DenseStrides(Shape, SizeOf(slice.Source->Type));
      const std::vector<Index> index = slice.StoredIndex(segment.Extent.Lo);
      Index at = 0;
      for (std::size_t d = 0; d < index.size(); ++d)
        at += (index[d] - Origin[d]) * along[d];
      fetched.Segments.push_back(
          {segment.Extent, data + at, ByteStrides(slice, along), stored.BigEndian});
    }
    return fetched;
  }

  const Fetch& Whole;
  Index Bytes;
  MemoryTier::Key Key;
  std::vector<Index> Shape;
  std::vector<Index> Origin;
  Index FirstStep = 0;
};

constexpr Index AllSteps = Index{1} << 62;

} // namespace

SourceReader::SourceReader(std::size_t bufferBytes, MemoryTier& kept, IoPool& threads,
                           Report& report)
    : Capacity(bufferBytes), Memory(kept), Pool(threads), Counts(report), Buffers(bufferBytes) {}

void SourceReader::Read(const std::vector<Request>& requests) {
  const Doing reading(Activity::Read);
  for (const Request& request : requests)
    request.FillUncovered();
  const FetchPlan plan = PlanFetches(requests, LongestRun(BufferBytes()));
  Pool.ForEach(plan.Fetches.size(), [&](std::size_t i) {
    const std::vector<Segment>& segments = plan.Fetches[i].Segments;
    const Fetched fetched = Load(plan.Fetches[i], 1);
    for (std::size_t s = 0; s < segments.size(); ++s)
      for (const std::size_t number : segments[s].Wants)
        Decode(fetched.Segments[s], segments[s].Source->Decode,
               requests[plan.Wants[number].Request].Targets[plan.Wants[number].Target]);
  });
}

Index SourceReader::StepsToKeep(const std::vector<Fetch>& fetches) const {
  double perStep = 1;
  for (const Fetch& fetch : fetches)
    if (const Index steps = fetch.Steps(); steps > 1)
      perStep += static_cast<double>(fetch.Bytes) / static_cast<double>(steps);
  Index steps = 1;
  while (2 * static_cast<double>(steps) * perStep <
         0.9 * static_cast<double>(Memory.Capacity()) -
             static_cast<double>(fetches.size() * MemoryTier::Cost(0)))
    steps *= 2;
  return steps;
}

Fetched SourceReader::Load(const Fetch& fetch, Index steps) {
  const FetchLayout layout(fetch, steps);
  if (BlockRef kept = Memory.Find(layout.Key);
      kept && static_cast<Index>(kept->Values.Size()) >= layout.Bytes)
    return layout.Expose(kept, kept->Values.Data());
  const auto loan = Buffers.Borrow(fetch.BufferBytes());
  if (!fetch.IsChunk()) {
    ReadRun(fetch, loan->Data(), Counts);
    return layout.Expose(loan, loan->Data());
  }
  if (ChunkSpool* spool = Spool; spool && fetch.Steps() > 1)
    return LoadThrough(*spool, fetch, loan, loan->Data());
  const std::byte* chunk = ReadChunk(fetch, Locate(fetch), loan->Data(), Counts);
  if (std::min(steps, fetch.Steps()) > 1)
    if (auto slot = Memory.Book(layout.Bytes, MemoryTier::Effort::Evict)) {
      layout.CopyFrom(chunk, slot->Content.Values.Data());
      Memory.Publish(layout.Key, std::move(*slot));
    }
  return FetchLayout(fetch, AllSteps).Expose(loan, chunk);
}

Fetched SourceReader::LoadThrough(ChunkSpool& spool, const Fetch& fetch,
                                  const std::shared_ptr<const void>& owner, std::byte* buffer) {
  const FetchLayout whole(fetch, AllSteps);
  std::unique_lock claim(spool.LockOf(whole.Key));
  if (const std::optional<ChunkSpool::Place> place = spool.Find(whole.Key)) {
    claim.unlock();
    const FetchLayout wanted(fetch, 1);
    wanted.ForEachRun([&](Index from, Index at, Index size) {
      place->In->Read(place->Offset + from, buffer + at, size);
    });
    Counts.Add("disk_bytes", static_cast<double>(wanted.Bytes));
    return wanted.Expose(owner, buffer);
  }
  const std::byte* chunk = ReadChunk(fetch, Locate(fetch), buffer, Counts);
  const int time = fetch.First().TimeDimension;
  std::set<Index> steps;
  for (const Segment& segment : fetch.Segments)
    steps.insert(segment.Source->Start[time]);
  if (static_cast<Index>(steps.size()) <
      std::min(fetch.Steps(), fetch.First().Source->Shape[time] - whole.Origin[time]))
    spool.Keep(whole.Key, chunk, fetch.Bytes);
  return whole.Expose(owner, chunk);
}

std::optional<ChunkPlace> SourceReader::PlanPreload(const Fetch& fetch, Index steps) {
  if (Memory.Has(FetchLayout(fetch, steps).Key))
    return std::nullopt;
  const ChunkPlace place = fetch.IsChunk() ? Locate(fetch) : ChunkPlace{fetch.Offset, fetch.Bytes};
  return place.Offset >= 0 && place.Size > 0 ? std::optional(place) : std::nullopt;
}

std::optional<MemoryTier::Key> SourceReader::Preload(const Fetch& fetch, const ChunkPlace& place,
                                                     Index steps, Report& report) {
  const FetchLayout layout(fetch, steps);
  const bool lasting = std::min(steps, fetch.Steps()) > 1;
  // Chunks that are kept for their other steps may fill the tier, and this step may still need
  // them.
  auto slot =
      Memory.Book(layout.Bytes, lasting ? MemoryTier::Effort::FreeOnly : MemoryTier::Effort::Evict);
  if (!slot)
    return std::nullopt;
  std::byte* data = slot->Content.Values.Data();
  if (fetch.IsChunk() && layout.Bytes == fetch.Bytes)
    ReadChunk(fetch, place, Buffers.Borrow(fetch.BufferBytes())->Data(), report, data);
  else if (fetch.IsChunk())
    layout.CopyFrom(ReadChunk(fetch, place, Buffers.Borrow(fetch.BufferBytes())->Data(), report),
                    data);
  else
    ReadRun(fetch, data, report);
  Memory.Publish(layout.Key, std::move(*slot));
  return lasting ? std::nullopt : std::optional(layout.Key);
}

ByteReader SourceReader::ReaderOf(const FileHeader& file, Report& report) {
  return [&](Index offset, void* data, Index size) {
    Transfer(size, report, [&] { Files.Read(file, offset, static_cast<std::byte*>(data), size); });
  };
}

void SourceReader::OpenPack(const Slice& slice) {
  const Packed& packed = slice.Source->Stored.InPack.value();
  slice.File->Pack->Prepare(packed, packed.Along(slice.Start, 3), ReaderOf(*slice.File, Counts));
}

void SourceReader::ReadRun(const Fetch& fetch, std::byte* data, Report& report) {
  const FileHeader& file = *fetch.First().File;
  const ByteReader read = ReaderOf(file, report);
  read(fetch.Offset, data, fetch.Bytes);
  Index verified = -1;
  for (const Segment& segment : fetch.Segments)
    if (const Variable& variable = *segment.Source->Source;
        variable.Stored.InPack && std::exchange(verified, segment.Offset) != segment.Offset)
      file.Pack->Verify(*variable.Stored.InPack, variable.Name, segment.Offset,
                        data + (segment.Offset - fetch.Offset), read);
}

ChunkPlace SourceReader::Locate(const Fetch& fetch) {
  const Storage& stored = fetch.First().Source->Stored;
  if (!stored.Encoding.empty())
    return {fetch.Offset, fetch.Bytes};
  if (stored.NeedsLibrary)
    return {};
  const ChunkPlace place = stored.Chunks.empty()
                               ? Library.Locate(fetch.First(), FetchLayout(fetch, AllSteps).Origin)
                               : stored.Chunks.at(fetch.Offset);
  // The library must say what is wrong with a chunk that is larger than any should be.
  return place.Size > fetch.BufferBytes() - fetch.Bytes ? ChunkPlace() : place;
}

const std::byte* SourceReader::ReadChunk(const Fetch& fetch, ChunkPlace place, std::byte* buffer,
                                         Report& report, std::byte* home) {
  const Slice& slice = fetch.First();
  const Storage& stored = slice.Source->Stored;
  const std::vector<Index> origin = FetchLayout(fetch, AllSteps).Origin;
  const Index size = fetch.Bytes;
  if (!stored.Encoding.empty()) {
    const Span span("read source", Activity::Read);
    const Index bytes =
        Files.ChunksOf(slice.File)->Read(*slice.Source, origin, home ? home : buffer);
    Count(bytes, span, report);
    report.Add("chunks_inflated", bytes > 0 && stored.Compressed ? 1 : 0);
    return home ? home : buffer;
  }
  if (place.Size == 0) {
    Transfer(size, report, [&] { Library.ReadValues(slice, origin, home ? home : buffer); });
    report.Add("chunks_inflated", stored.NeedsLibrary && stored.Compressed ? 1 : 0);
    return home ? home : buffer;
  }
  std::byte* spare = buffer + fetch.BufferBytes() - size;
  Transfer(place.Size, report, [&] {
    if (place.Offset >= 0)
      Files.Read(*slice.File, place.Offset, buffer, place.Size);
    else
      Library.ReadChunk(slice, origin, place, buffer);
  });
  if (stored.Compressed && (place.Skipped & (stored.Shuffled ? 2U : 1U)) == 0) {
    const Span span("inflate", Activity::Read);
    report.Add("chunks_inflated");
    const Codec* codec = CodecNamed(stored.CodecName);
    place.Size = codec && codec->Decode(buffer, place.Size, spare, size) ? size : 0;
    std::swap(buffer, spare);
  }
  if (place.Size != size)
    throw InputError(slice.File->Path, ": the chunk of ", slice.Source->Name, " at (", Join(origin),
                     ") is damaged. Copy or write the file again.");
  if (!stored.Shuffled || (place.Skipped & 1U) != 0)
    return home ? static_cast<std::byte*>(std::memcpy(home, buffer, size)) : buffer;
  const Index valueSize = SizeOf(slice.Source->Type);
  home = home ? home : spare;
  Unshuffle(buffer, home, size / valueSize, valueSize);
  return home;
}

std::string SourceReader::VersionOf(const Slice& slice, const Box& box) {
  if (slice.Source->Stored.Encoding.empty())
    return "";
  Indices first = slice.StoredIndex(box.Lo);
  Indices last = slice.StoredIndex(box.Hi - Index3{1, 1, 1});
  for (std::size_t d = 0; d < first.size(); ++d)
    if (first[d] > last[d])
      std::swap(first[d], last[d]);
  return Files.ChunksOf(slice.File)->VersionOf(*slice.Source, first, last);
}

void SourceReader::CloseFiles() {
  Files.CloseAll();
  Library.CloseAll();
}

} // namespace sluice
