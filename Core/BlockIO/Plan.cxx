#include "Core/BlockIO/Plan.h"

#include "Core/BlockIO/Records.h"
#include "Core/BlockIO/Segments.h"

#include <numeric>
#include <unordered_map>

namespace sluice {
namespace {

void PlaceInFile(Segment& segment) {
  const Slice& slice = *segment.Source;
  const Storage& stored = slice.Source->Stored;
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

void AddRecords(const Slice& slice, const std::vector<Want>& wants,
                const std::vector<std::size_t>& mine, std::vector<Segment>& segments) {
  const Packed& packed = slice.Source->Stored.InPack.value();
  std::map<BlockId, Segment> byBlock;
  for (const std::size_t want : mine)
    if (const Box box = Intersect(wants[want].Extent, slice.Extent); !box.Empty())
      for (const auto& [block, part] : RecordsOver(slice, box)) {
        Segment& segment =
            byBlock.try_emplace(block, Segment{&slice, {}, {}, 0, packed.RecordBytes(), block})
                .first->second;
        segment.Extent = Enclose(segment.Extent, part);
        segment.Wants.push_back(want);
      }
  for (auto& [block, segment] : byBlock) {
    segment.Offset = slice.File->Pack->OffsetOf(packed, packed.Along(slice.Start, 3), block);
    segments.push_back(std::move(segment));
  }
}

void AddSegments(const Slice& slice, const std::vector<Want>& wants,
                 const std::vector<std::size_t>& mine, Index runBytes,
                 std::vector<Segment>& segments) {
  if (slice.Source->Stored.InPack)
    return AddRecords(slice, wants, mine, segments);
  Box wanted;
  for (const std::size_t want : mine)
    wanted = Enclose(wanted, Intersect(wants[want].Extent, slice.Extent));
  if (wanted.Empty())
    return;
  const Lattice lattice = SegmentLattice(slice, wanted, runBytes);
  std::map<Index3, Segment> byCell;
  for (const std::size_t want : mine)
    if (const Box box = Intersect(wants[want].Extent, slice.Extent); !box.Empty())
      for (const Box& cell : lattice.CellsOver(box)) {
        Segment& segment = byCell.try_emplace(cell.Lo, Segment{&slice, {}, {}, 0, 0}).first->second;
        segment.Extent = Enclose(segment.Extent, Intersect(cell, box));
        segment.Wants.push_back(want);
      }
  for (auto& each : byCell)
    PlaceInFile(segments.emplace_back(std::move(each.second)));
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

/// Fetches that one aggregator must take together: runs that start in one stripe, or small chunks.
std::vector<std::size_t> StartsOfGroups(const std::vector<Fetch>& fetches, Index stripe) {
  std::vector<std::size_t> starts;
  Index bytes = 0;
  for (std::size_t i = 0; i < fetches.size(); ++i) {
    const Fetch& fetch = fetches[i];
    if (i == 0 || fetch.First().File != fetches[i - 1].First().File ||
        (fetch.IsChunk() ? bytes >= stripe
                         : fetch.Offset / stripe != fetches[i - 1].Offset / stripe)) {
      starts.push_back(i);
      bytes = 0;
    }
    bytes += fetch.Bytes;
  }
  starts.push_back(fetches.size());
  return starts;
}

void AssignAggregators(std::vector<Fetch>& fetches, const Demand& demand, Index stripe) {
  const std::vector<std::size_t> starts = StartsOfGroups(fetches, stripe);
  const std::size_t groups = starts.size() - 1;
  // A request costs as much as a good many bytes do.
  std::vector<double> costBefore{0};
  for (const Fetch& fetch : fetches)
    costBefore.push_back(costBefore.back() + static_cast<double>(fetch.Bytes + CheapGap));
  const auto aggregators = static_cast<Index>(std::min<std::size_t>(groups, demand.Ranks));
  int last = -1;
  Index round = 0;
  Index used = 0;
  for (std::size_t group = 0; group < groups; ++group) {
    const double middle =
        (costBefore[starts[group]] + costBefore[starts[group + 1]]) / 2 / costBefore.back();
    const auto share = static_cast<Index>(aggregators == static_cast<Index>(groups)
                                              ? static_cast<double>(group)
                                              : middle * static_cast<double>(aggregators));
    // Spread over the ranks, and so over the nodes.
    const auto rank = static_cast<int>(share * demand.Ranks / aggregators);
    if (std::exchange(last, rank) != rank)
      round = used = 0;
    for (std::size_t i = starts[group]; i < starts[group + 1]; ++i) {
      if (used > 0 && used + fetches[i].BufferBytes() > demand.BufferBytes / 2) {
        ++round;
        used = 0;
      }
      used += fetches[i].BufferBytes();
      fetches[i].Aggregator = rank;
      fetches[i].Round = round;
    }
  }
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

std::vector<Fetch> PlanFetches(const std::vector<Request>& requests, const std::vector<Want>& wants,
                               Index runBytes) {
  std::vector<std::vector<std::size_t>> wantsOf(requests.size());
  for (std::size_t want = 0; want < wants.size(); ++want)
    wantsOf.at(wants[want].Request).push_back(want);
  std::vector<Segment> segments;
  // By first use, since addresses differ from rank to rank.
  std::unordered_map<const FileHeader*, std::size_t> files;
  std::vector<std::tuple<std::size_t, Index, Index, std::size_t>> order;
  for (std::size_t request = 0; request < requests.size(); ++request)
    for (const Slice& slice : requests[request].Slices) {
      AddSegments(slice, wants, wantsOf[request], runBytes, segments);
      const std::size_t file = files.try_emplace(slice.File.get(), files.size()).first->second;
      const Index variable =
          !slice.Source->Stored.InChunks() ? -1 : slice.Source - slice.File->Variables.data();
      for (std::size_t i = order.size(); i < segments.size(); ++i)
        order.emplace_back(file, variable, segments[i].Offset, i);
    }
  std::sort(order.begin(), order.end());
  std::vector<Fetch> fetches;
  for (const auto& place : order) {
    Segment& segment = segments[std::get<3>(place)];
    if (fetches.empty() || !Joins(fetches.back(), segment, runBytes))
      fetches.push_back({{}, segment.Offset, 0});
    Fetch& fetch = fetches.back();
    fetch.Bytes = std::max(fetch.Bytes, segment.Offset + segment.Bytes - fetch.Offset);
    fetch.Segments.push_back(std::move(segment));
  }
  return fetches;
}

std::vector<Fetch> PlanCollective(const std::vector<Request>& requests, const Demand& demand) {
  Index stripe = demand.StripeBytes;
  double bytes = 0;
  for (const Want& want : demand.Wants)
    if (const std::vector<Slice>& slices = requests.at(want.Request).Slices; !slices.empty()) {
      bytes += static_cast<double>(want.Extent.Count() * SizeOf(slices[0].Source->Type));
      if (demand.StripeBytes == 0)
        stripe = std::max<Index>({stripe, MiB, slices[0].File->PreferredBytes});
    }
  // Short enough that each rank gets one, and no shorter than a stripe.
  const auto share = static_cast<Index>(std::min(1e18, bytes / demand.Ranks));
  std::vector<Fetch> fetches = PlanFetches(
      requests, demand.Wants, std::min(LongestRun(demand.BufferBytes), std::max(share, stripe)));
  AssignAggregators(fetches, demand, stripe);
  return fetches;
}

} // namespace sluice
