#include "Core/BlockIO/Plan.h"

#include "Core/BlockIO/Records.h"
#include "Core/BlockIO/Segments.h"

#include <numeric>

namespace sluice {
namespace {

void PlaceInFile(Segment& segment) {
  const Slice& slice = *segment.Source;
  const Storage& stored = slice.Source->Stored;
  if (const std::optional<Packed>& packed = stored.InPack) {
    segment.Offset =
        slice.File->Pack->OffsetOf(*packed, packed->Along(slice.Start, 3), segment.Block);
    segment.Bytes = packed->RecordBytes();
    return;
  }
  std::vector<Index> index = slice.StoredIndex(segment.Extent.Lo);
  Index chunk = 0;
  for (std::size_t d = 0; d < stored.ChunkShape.size(); ++d) {
    chunk = chunk * slice.Source->ChunksAlong(d) + index[d] / stored.ChunkShape[d];
    index[d] %= stored.ChunkShape[d];
  }
  if (stored.InChunks()) {
    segment.Offset = chunk;
    segment.Bytes = ChunkBytes(slice);
    return;
  }
  const Index size = SizeOf(slice.Source->Type);
  const Index first =
      stored.PlainChunks
          ? std::inner_product(index.begin(), index.end(),
                               DenseStrides(stored.ChunkShape, size).begin(),
                               stored.Chunks.at(chunk).Offset)
          : std::inner_product(index.begin(), index.end(), stored.Strides.begin(), stored.Offset);
  const Index3 strides = ByteStrides(slice);
  const Index lead = Lead(segment.Extent, strides);
  segment.Offset = first - lead;
  segment.Bytes = lead + Lead(segment.Extent, Index3{} - strides) + size;
}

bool Joins(const Fetch& fetch, const Segment& segment, Index runBytes) {
  const Slice& slice = *segment.Source;
  if (fetch.First().File != slice.File || fetch.IsChunk() != slice.Source->Stored.InChunks())
    return false;
  if (fetch.IsChunk())
    return fetch.First().Source == slice.Source && fetch.Offset == segment.Offset;
  // Interleaved components overlap, and must not be read once each.
  const Index gap = segment.Offset - fetch.Offset - fetch.Bytes;
  // In a pack, what is at hand already leaves holes in a run.
  return gap <= (slice.File->Pack
                     ? static_cast<Index>(std::min<double>(slice.File->Pack->SeekBytes, MiB))
                     : SmallGap) &&
         segment.Offset + segment.Bytes - fetch.Offset <= (gap < 0 ? 2 : 1) * runBytes;
}

} // namespace

void Request::FillUncovered() const {
  for (const View& target : Targets) {
    Index covered = 0;
    for (const Slice& slice : Slices)
      covered += Intersect(slice.Extent, target.Extent).Count();
    if (covered < target.Extent.Count())
      Fill(target, std::numeric_limits<double>::quiet_NaN());
  }
}

std::vector<Want> WantsOf(const std::vector<Request>& requests, int rank) {
  std::vector<Want> wants;
  for (std::size_t request = 0; request < requests.size(); ++request)
    for (std::size_t target = 0; target < requests[request].Targets.size(); ++target)
      wants.push_back({request, target, requests[request].Targets[target].Extent, rank});
  return wants;
}

Index Fetch::Steps() const {
  return IsChunk() && First().TimeDimension >= 0
             ? First().Source->Stored.ChunkShape[First().TimeDimension]
             : 1;
}

Index Fetch::BufferBytes() const {
  return IsChunk() ? ChunkBufferBytes(First()) : Bytes;
}

Index LongestRun(Index bufferBytes) {
  return std::clamp<Index>(bufferBytes / 4, 4 * KiB, 4 * MiB);
}

WantedBoxes EncloseWants(const std::vector<Request>& requests, const std::vector<Want>& wants) {
  WantedBoxes boxes;
  for (const Request& request : requests)
    boxes.emplace_back(request.Slices.size());
  for (const Want& want : wants)
    for (std::size_t i = 0; i < boxes.at(want.Request).size(); ++i)
      boxes[want.Request][i] = Enclose(
          boxes[want.Request][i], Intersect(want.Extent, requests[want.Request].Slices[i].Extent));
  return boxes;
}

CellPlanner::CellPlanner(const std::vector<Request>& requests, WantedBoxes wanted, Index runBytes)
    : Requests(requests), Wanted(std::move(wanted)), RunBytes(runBytes) {
  for (const Request& request : requests)
    for (const Slice& slice : request.Slices)
      Files.try_emplace(slice.File.get(), Files.size());
}

std::vector<WantedCell> CellPlanner::Cut(const std::vector<Want>& wants) const {
  std::vector<WantedCell> cells;
  std::map<std::pair<std::size_t, std::size_t>, Lattice> lattices;
  for (const Want& want : wants)
    for (std::size_t i = 0; i < Wanted[want.Request].size(); ++i) {
      const Slice& slice = Requests[want.Request].Slices[i];
      const Box box = Intersect(want.Extent, slice.Extent);
      if (box.Empty())
        continue;
      const auto add = [&](const Box& cell, BlockId block) {
        cells.push_back(
            {{want.Request, want.Target, Intersect(cell, box), want.Rank}, i, cell, block});
      };
      if (slice.Source->Stored.InPack) {
        for (const auto& [block, part] : RecordsOver(slice, box))
          add(part, block);
        continue;
      }
      const auto [lattice, isNew] = lattices.try_emplace({want.Request, i});
      if (isNew)
        lattice->second = SegmentLattice(slice, Wanted[want.Request][i], RunBytes);
      for (const Box& cell : lattice->second.CellsOver(box))
        add(cell, 0);
    }
  return cells;
}

std::vector<WantedCell> CellPlanner::ShareOfAll(int part, int parts, int rank) const {
  std::vector<WantedCell> cells;
  Index next = part;
  for (std::size_t request = 0; request < Requests.size(); ++request)
    for (std::size_t i = 0; i < Wanted[request].size(); ++i) {
      if (Wanted[request][i].Empty())
        continue;
      const Lattice lattice =
          SegmentLattice(Requests[request].Slices[i], Wanted[request][i], RunBytes);
      for (; next < lattice.Places().Count(); next += parts) {
        const Box cell = lattice.CellAt(lattice.Places().IndexAt(next));
        cells.push_back({{request, 0, cell, rank}, i, cell, 0});
      }
      next -= lattice.Places().Count();
    }
  return cells;
}

Segment CellPlanner::SegmentOf(const WantedCell& cell) const {
  Segment segment{
      &Requests[cell.Wanted.Request].Slices[cell.Slice], cell.Cell, {}, 0, 0, cell.Block};
  PlaceInFile(segment);
  return segment;
}

std::array<Index, 2> CellPlanner::SourceOf(const Slice& slice) const {
  return {Files.at(slice.File.get()),
          slice.Source->Stored.InChunks() ? slice.Source - slice.File->Variables.data() : -1};
}

FetchPlan CellPlanner::Join(const std::vector<WantedCell>& cells) const {
  FetchPlan plan;
  std::map<std::tuple<std::size_t, std::size_t, Index3>, Segment> byCell;
  for (const auto& [want, number, cell, block] : cells) {
    const Slice& slice = Requests[want.Request].Slices[number];
    Segment& segment = byCell
                           .try_emplace({want.Request, number,
                                         slice.Source->Stored.InPack ? Index3{block} : cell.Lo},
                                        Segment{&slice, {}, {}, 0, 0, block})
                           .first->second;
    segment.Extent = Enclose(segment.Extent, want.Extent);
    segment.Wants.push_back(plan.Wants.size());
    plan.Wants.push_back(want);
  }
  std::vector<Segment> segments;
  std::vector<std::tuple<std::array<Index, 2>, Index, std::size_t>> order;
  for (auto& [key, segment] : byCell) {
    PlaceInFile(segment);
    order.emplace_back(SourceOf(*segment.Source), segment.Offset, segments.size());
    segments.push_back(std::move(segment));
  }
  std::sort(order.begin(), order.end());
  for (const auto& place : order) {
    Segment& segment = segments[std::get<2>(place)];
    if (plan.Fetches.empty() || !Joins(plan.Fetches.back(), segment, RunBytes))
      plan.Fetches.push_back({{}, segment.Offset, 0});
    Fetch& fetch = plan.Fetches.back();
    fetch.Bytes = std::max(fetch.Bytes, segment.Offset + segment.Bytes - fetch.Offset);
    fetch.Segments.push_back(std::move(segment));
  }
  return plan;
}

FetchPlan PlanFetches(const std::vector<Request>& requests, Index runBytes) {
  const std::vector<Want> wants = WantsOf(requests, 0);
  const CellPlanner planner(requests, EncloseWants(requests, wants), runBytes);
  return planner.Join(planner.Cut(wants));
}

} // namespace sluice
