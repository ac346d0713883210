#include "Core/BlockIO/CollectiveWrite.h"

#include "Core/Base/EventLog.h"
#include "Core/BlockIO/Decode.h"
#include "Core/BlockIO/Segments.h"
#include "Core/BlockIO/SharedWrite.h"
#include "Core/Parallel/BoxType.h"
#include "Core/Parallel/DeferredFailure.h"

#include <fcntl.h>

namespace sluice {
namespace {

void FillUnwritten(const Slice& slice, std::byte* data, Index bytes) {
  VisitType(slice.Source->Type, [&](auto value) {
    using Value = decltype(value);
    value = std::numeric_limits<Value>::quiet_NaN();
    if (!slice.Decode.Marks.empty()) {
      // A double cannot hold NetCDF's 64-bit fill values, which lie next to the limits.
      const double mark = slice.Decode.Marks[0];
      const bool rounded = std::is_integral_v<Value> && std::abs(mark) >= 0x1p63;
      value = !rounded   ? static_cast<Value>(mark)
              : mark < 0 ? std::numeric_limits<Value>::lowest() + 2
                         : std::numeric_limits<Value>::max() - 1;
    }
    for (Index at = 0; at < bytes; at += sizeof value)
      std::memcpy(data + at, &value, sizeof value);
  });
}

class TwoPhaseWrite {
public:
  TwoPhaseWrite(const Communicator& ranks, IoPool& threads, const std::vector<Request>& requests,
                const CollectivePlan& plan)
      : Ranks(ranks), Threads(threads), Requests(requests), Plan(plan) {}

  std::set<std::string> Run() {
    Ranks.RunCollectively([&] { Prepare(); });
    DeferredFailure failure;
    for (const Round& round : Plan.Rounds) {
      std::vector<std::byte*> places{Runs.Data()};
      for (const Fetch* fetch : round.Fetches)
        places.push_back(places.back() + fetch->Bytes);
      Exchange(round, places);
      if (!failure)
        failure.Guard([&] {
          Threads.ForEach(round.Fetches.size(),
                          [&](std::size_t i) { Store(*round.Fetches[i], places[i]); });
        });
    }
    Ranks.RunCollectively([&] { failure.Rethrow(); });
    return Written;
  }

private:
  void Prepare() {
    Index largest = 0;
    for (const Round& round : Plan.Rounds) {
      Index bytes = 0;
      for (const Fetch* fetch : round.Fetches) {
        bytes += fetch->Bytes;
        Written.insert(fetch->First().File->Path);
      }
      largest = std::max(largest, bytes);
    }
    Runs = Buffer(largest);
  }

  const View& TargetOf(const Want& want) const {
    return Requests[want.Request].Targets[want.Target];
  }

  void Exchange(const Round& round, const std::vector<std::byte*>& places) {
    const Span span("exchange");
    std::vector<MPI_Request> sends;
    for (const Round::Piece& piece : round.Pieces) {
      const View& from = TargetOf(piece.Wanted);
      const BoxType type(piece.Wanted.Extent, from.Strides, {0, 1, 2},
                         SizeOf(piece.Source->Source->Type));
      MPI_Isend(from.At(piece.Wanted.Extent.Lo), 1, type, piece.Aggregator, 0, Ranks.Handle(),
                &sends.emplace_back());
    }
    for (std::size_t i = 0; i < round.Fetches.size(); ++i)
      for (const Segment& segment : round.Fetches[i]->Segments)
        Assemble(segment, places[i] + segment.Offset - round.Fetches[i]->Offset);
    if (!sends.empty())
      MPI_Waitall(static_cast<int>(sends.size()), sends.data(), MPI_STATUSES_IGNORE);
  }

  void Assemble(const Segment& segment, std::byte* data) {
    const Slice& slice = *segment.Source;
    FillUnwritten(slice, data, segment.Bytes);
    const View run{segment.Extent, data, NumberType::Other, ByteStrides(slice)};
    for (const std::size_t number : segment.Wants)
      if (const Want& want = Plan.Wants[number]; want.Rank == Ranks.Rank()) {
        const View& own = TargetOf(want);
        CopyStored({own.Extent, own.Data, own.Strides, HostIsBigEndian}, slice.Source->Type, run);
      } else if (want.Rank != Nobody) {
        const Box& box = want.Extent;
        MPI_Recv(run.At(box.Lo), 1,
                 BoxType(box, run.Strides, {0, 1, 2}, SizeOf(slice.Source->Type)), want.Rank, 0,
                 Ranks.Handle(), MPI_STATUS_IGNORE);
      }
  }

  static void Store(const Fetch& fetch, std::byte* data) {
    const Span span("write");
    const File file(fetch.First().File->Path, O_WRONLY);
    Index start = fetch.Offset;
    for (auto segment = fetch.Segments.begin(); segment != fetch.Segments.end(); ++segment) {
      const Slice& slice = *segment->Source;
      const View run{segment->Extent, data + segment->Offset - fetch.Offset, NumberType::Other,
                     ByteStrides(slice)};
      if (slice.Source->Stored.BigEndian != HostIsBigEndian)
        CopyStored({run.Extent, run.Data, run.Strides, !HostIsBigEndian}, slice.Source->Type, run);
      // What lies between segments is the format's own.
      const Index end = segment->Offset + segment->Bytes;
      const bool last = segment + 1 == fetch.Segments.end();
      if (last || segment[1].Offset != end) {
        WriteShared(file, start, data + start - fetch.Offset, end - start);
        start = last ? end : segment[1].Offset;
      }
    }
    file.StartSync(fetch.Offset, fetch.Bytes);
  }

  const Communicator& Ranks;
  IoPool& Threads;
  const std::vector<Request>& Requests;
  const CollectivePlan& Plan;
  std::set<std::string> Written;
  Buffer Runs;
};

} // namespace

std::set<std::string> WriteCollectively(const Communicator& ranks, IoPool& threads,
                                        const std::vector<Request>& requests, Index bufferBytes,
                                        Index stripeBytes) {
  const CollectivePlan plan = PlanCollectively(ranks, requests, WantsOf(requests, ranks.Rank()),
                                               bufferBytes, stripeBytes, true);
  return TwoPhaseWrite(ranks, threads, requests, plan).Run();
}

void SyncCollectively(const Communicator& ranks, IoPool& threads,
                      const std::set<std::string>& paths) {
  const Span span("sync");
  const std::vector<std::string> each(paths.begin(), paths.end());
  ranks.RunCollectively([&] {
    threads.ForEach(each.size(), [&](std::size_t i) { File(each[i], O_WRONLY).Sync(); });
  });
}

} // namespace sluice
