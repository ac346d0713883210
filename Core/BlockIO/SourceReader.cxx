#include "Core/BlockIO/SourceReader.h"

#include "Core/Base/Error.h"
#include "Core/Base/EventLog.h"
#include "Core/BlockIO/Segments.h"

#include <numeric>

namespace sluice {
namespace {

/// Room for a chunk as stored, which deflate may have made slightly larger.
Index StoredChunkRoom(const Slice& slice) {
  return ChunkBytes(slice) + ChunkBytes(slice) / 256 + Index{KiB};
}

struct Job {
  const Slice* Source;
  Box Extent;
  std::vector<const View*> Targets;
};

void AddJobs(const Slice& slice, const std::vector<View>& targets, Index runBytes,
             std::vector<Job>& jobs) {
  Box wanted;
  for (const View& target : targets)
    wanted = Enclose(wanted, Intersect(target.Extent, slice.Extent));
  if (wanted.Empty())
    return;
  const std::size_t first = jobs.size();
  for (const Box& segment : PlanSegments(slice, wanted, runBytes)) {
    Job job{&slice, {}, {}};
    for (const View& target : targets)
      if (const Box part = Intersect(segment, target.Extent); !part.Empty()) {
        job.Extent = Enclose(job.Extent, part);
        job.Targets.push_back(&target);
      }
    if (!job.Targets.empty())
      jobs.push_back(std::move(job));
  }
  std::sort(jobs.begin() + static_cast<Index>(first), jobs.end(), [&](const Job& a, const Job& b) {
    return slice.StoredIndex(a.Extent.Lo) < slice.StoredIndex(b.Extent.Lo);
  });
}

/// How far the first byte of `box` lies before that of its point `Lo`.
Index Lead(const Box& box, const Index3& strides) {
  Index lead = 0;
  for (int axis = 0; axis < 3; ++axis)
    lead += (box.Size(axis) - 1) * std::max<Index>(0, -strides[axis]);
  return lead;
}

} // namespace

void ReadRequest::FillUncovered() const {
  for (const View& target : Targets) {
    Index covered = 0;
    for (const Slice& slice : Slices)
      covered += Intersect(slice.Extent, target.Extent).Count();
    if (covered < target.Extent.Count())
      Fill(target, std::numeric_limits<double>::quiet_NaN());
  }
}

SourceReader::SourceReader(std::size_t bufferBytes, IoPool& threads, Report& report)
    : BufferBytes(bufferBytes), Threads(threads), Counts(report), Buffers(bufferBytes) {}

std::size_t SourceReader::LeastBufferBytes(const Slice& slice) {
  return ChunkBytes(slice) == 0 ? 0 : ChunkBytes(slice) + StoredChunkRoom(slice);
}

void SourceReader::Read(const std::vector<ReadRequest>& requests) {
  const auto runBytes = static_cast<Index>(std::clamp(BufferBytes / 2, 16 * KiB, 4 * MiB));
  std::vector<Job> jobs;
  for (const ReadRequest& request : requests) {
    request.FillUncovered();
    for (const Slice& slice : request.Slices)
      AddJobs(slice, request.Targets, runBytes, jobs);
  }
  Threads.ForEach(jobs.size(), [&](std::size_t i) {
    const Job& job = jobs[i];
    ReadSegment(*job.Source, job.Extent, [&](const StoredBox& stored) {
      for (const View* target : job.Targets)
        Decode(stored, job.Source->Decode, *target);
    });
  });
}

void SourceReader::Transfer(Index bytes, const std::function<void()>& read) {
  const Span span("read source");
  read();
  Counts.Add("source_requests");
  Counts.Add("source_bytes", static_cast<double>(bytes));
  Counts.Add("source_seconds", span.Seconds());
}

void SourceReader::ReadSegment(const Slice& slice, const Box& box, const Consumer& use) {
  const Storage::Kind how = slice.Source->Stored.How;
  if (how == Storage::Kind::Strided)
    ReadRun(slice, box, use);
  else if (how == Storage::Kind::Library || !ReadChunk(slice, box, use))
    ReadByLibrary(slice, box, use);
}

void SourceReader::ReadRun(const Slice& slice, const Box& box, const Consumer& use) {
  const Storage& stored = slice.Source->Stored;
  const Index3 strides = ByteStrides(slice);
  const std::vector<Index> index = slice.StoredIndex(box.Lo);
  const Index offset =
      std::inner_product(index.begin(), index.end(), stored.Strides.begin(), stored.Offset);
  const Index lead = Lead(box, strides);
  const Index size = lead + Lead(box, Index3{} - strides) + SizeOf(slice.Source->Type);
  const auto buffer = Buffers.Borrow(size);
  Transfer(size, [&] { Files.Read(*slice.File, offset - lead, buffer.Data(), size); });
  use({box, buffer.Data() + lead, strides, stored.BigEndian});
}

bool SourceReader::ReadChunk(const Slice& slice, const Box& box, const Consumer& use) {
  const Variable& variable = *slice.Source;
  const Storage& stored = variable.Stored;
  std::vector<Index> origin = slice.StoredIndex(box.Lo);
  Index within = 0;
  for (std::size_t d = 0; d < origin.size(); ++d) {
    within = within * stored.ChunkShape[d] + origin[d] % stored.ChunkShape[d];
    origin[d] -= origin[d] % stored.ChunkShape[d];
  }
  ChunkPlace place = Library.Locate(slice, origin);
  if (place.Size == 0 || place.Size > StoredChunkRoom(slice))
    return false;

  const auto buffer = Buffers.Borrow(LeastBufferBytes(slice));
  std::byte* bytes = buffer.Data();
  std::byte* spare = bytes + StoredChunkRoom(slice);
  Transfer(place.Size, [&] {
    if (place.Offset >= 0)
      Files.Read(*slice.File, place.Offset, bytes, place.Size);
    else
      Library.ReadChunk(slice, origin, place, bytes);
  });
  const Index size = ChunkBytes(slice);
  const Index valueSize = SizeOf(variable.Type);
  const bool deflated = stored.Compressed && (place.Skipped & (stored.Shuffled ? 2U : 1U)) == 0;
  if (deflated) {
    const Span span("inflate");
    Counts.Add("chunks_inflated");
    place.Size = Inflate(bytes, place.Size, spare, size) ? size : 0;
    std::swap(bytes, spare);
  }
  if (place.Size != size)
    throw InputError(slice.File->Path, ": the chunk of ", variable.Name, " at (", Join(origin),
                     ") is damaged. Copy or write the file again.");
  if (stored.Shuffled && (place.Skipped & 1U) == 0) {
    Unshuffle(bytes, spare, size / valueSize, valueSize);
    std::swap(bytes, spare);
  }
  use({box, bytes + within * valueSize, ByteStrides(slice), stored.BigEndian});
  return true;
}

void SourceReader::ReadByLibrary(const Slice& slice, const Box& box, const Consumer& use) {
  Index3 strides{};
  Index size = SizeOf(slice.Source->Type);
  for (const int axis : slice.AxesByStride()) {
    strides[axis] = slice.Step[axis] < 0 ? -size : size;
    size *= box.Size(axis);
  }
  const auto buffer = Buffers.Borrow(size);
  Transfer(size, [&] { Library.ReadBox(slice, box, buffer.Data()); });
  use({box, buffer.Data() + Lead(box, strides), strides, HostIsBigEndian});
}

void SourceReader::Release() {
  Files.CloseAll();
  Library.CloseAll();
  Buffers.Reset(BufferBytes);
}

} // namespace sluice
