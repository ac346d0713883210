#include "Core/BlockIO/CollectiveRead.h"

#include "Core/Base/EventLog.h"
#include "Core/BlockIO/Segments.h"
#include "Core/Parallel/BoxType.h"
#include "Core/Parallel/DeferredFailure.h"

namespace sluice {
namespace {

class TwoPhaseRead {
public:
  TwoPhaseRead(const Communicator& ranks, SourceReader& source,
               const std::vector<Request>& requests, const CollectivePlan& plan)
      : Ranks(ranks), Source(source), Requests(requests), Plan(plan), Rounds(plan.Rounds) {}

  void Run(const std::function<void()>& whenRead) {
    Ranks.RunCollectively([&] { Prepare(); });
    const auto last = std::find_if(Rounds.rbegin(), Rounds.rend(),
                                   [](const Round& round) { return !round.Fetches.empty(); });
    for (const Round& round : Rounds) {
      std::vector<Fetched> held(round.Fetches.size());
      if (!Failure)
        Failure.Guard([&] {
          const std::vector<std::vector<std::size_t>> groups = GroupByTargets(round);
          Source.Threads().ForEach(groups.size(),
                                   [&](std::size_t i) { Make(round, groups[i], held); });
          if (last != Rounds.rend() && &round == &*last)
            whenRead();
        });
      if (Ranks.Size() > 1)
        Exchange(round, held);
    }
    if (last == Rounds.rend())
      Failure.Guard(whenRead);
    Ranks.RunCollectively([&] { Failure.Rethrow(); });
    if (!Plan.HasSmallPieces)
      return;
    Packed = Ranks.Route(std::move(Packed));
    for (const Round& round : Rounds)
      for (const Round::Piece& piece : round.Pieces)
        Receive(piece);
  }

private:
  void Prepare() {
    Steps = Source.StepsToKeep(Plan.Fetches);
    Index largest = 0;
    for (const Round& round : Rounds)
      for (const Round::Piece& piece : round.Pieces)
        largest =
            std::max(largest, piece.Wanted.Extent.Count() * SizeOf(piece.Source->Source->Type));
    Inbox = Buffer(largest);
    for (const Request& request : Requests)
      request.FillUncovered();
  }

  const View& TargetOf(const Want& want) const {
    return Requests[want.Request].Targets[want.Target];
  }

  /// The round's fetches, with those together that fill the components of the same tuples. Decoded
  /// apart, each would bring all of those through the cache.
  std::vector<std::vector<std::size_t>> GroupByTargets(const Round& round) const {
    std::vector<std::vector<std::size_t>> groups;
    // Each group by the address of its first value.
    std::map<const std::byte*, std::size_t> starts;
    for (std::size_t i = 0; i < round.Fetches.size(); ++i) {
      const Want& want = Plan.Wants[round.Fetches[i]->Segments[0].Wants[0]];
      std::size_t group = groups.size();
      if (want.Rank == Ranks.Rank()) {
        const View& target = TargetOf(want);
        const std::byte* first = target.At(want.Extent.Lo);
        const Index tuple = std::abs(target.Strides[0]);
        const auto near = starts.upper_bound(first - tuple);
        group = near != starts.end() && near->first < first + tuple ? near->second
                                                                    : (starts[first] = group);
      }
      groups.resize(std::max(groups.size(), group + 1));
      groups[group].push_back(i);
    }
    return groups;
  }

  /// Makes some fetches, and decodes what this rank wants of them. Their bytes stay in `held` only
  /// if another rank wants some.
  void Make(const Round& round, const std::vector<std::size_t>& group, std::vector<Fetched>& held) {
    Source.Threads().ForEach(group.size(), [&](std::size_t i) {
      held[group[i]] = Source.Load(*round.Fetches[group[i]], Steps);
    });
    std::vector<std::tuple<const StoredBox*, const Slice*, View>> parts;
    std::vector<std::size_t> unshared;
    for (const std::size_t number : group) {
      const std::vector<Segment>& segments = round.Fetches[number]->Segments;
      bool isShared = false;
      for (std::size_t s = 0; s < segments.size(); ++s)
        for (const std::size_t each : segments[s].Wants) {
          const Want& want = Plan.Wants[each];
          isShared = isShared || want.Rank != Ranks.Rank();
          if (want.Rank != Ranks.Rank())
            continue;
          Index3 edge = want.Extent.Shape();
          const Index cachedTuples = std::clamp<Index>(edge[0] * edge[1], 1 << 10, 1 << 14);
          for (int axis = 2; axis > 0 && group.size() > 1; --axis)
            edge[axis] =
                std::clamp<Index>(cachedTuples * edge[axis] / Box{{}, edge}.Count(), 1, edge[axis]);
          for (const Box& part : Tile(want.Extent, edge))
            parts.emplace_back(&held[number].Segments[s], segments[s].Source,
                               TargetOf(want).Cut(part));
        }
      if (!isShared)
        unshared.push_back(number);
    }
    // Layer by layer through all targets: the short rows of one block are slow to fetch.
    const auto placeOf = [](const auto& part) {
      const View& target = std::get<View>(part);
      return std::tuple(target.Extent.Lo[2], target.Extent.Lo[1], target.Extent.Lo[0], target.Data);
    };
    std::sort(parts.begin(), parts.end(),
              [&](const auto& a, const auto& b) { return placeOf(a) < placeOf(b); });
    for (const auto& [stored, slice, target] : parts)
      Decode(*stored, slice->Decode, target);
    for (const std::size_t number : unshared)
      held[number] = {};
  }

  /// All sends start before any receive, so no order of arrival can block.
  void Exchange(const Round& round, const std::vector<Fetched>& held) {
    const Span span("exchange");
    std::vector<MPI_Request> sends;
    for (std::size_t f = 0; f < held.size(); ++f)
      for (std::size_t s = 0; s < round.Fetches[f]->Segments.size(); ++s)
        Send(round.Fetches[f]->Segments[s], Failure ? nullptr : &held[f], s, sends);
    if (Plan.HasSmallPieces)
      return;
    for (const Round::Piece& piece : round.Pieces)
      Receive(piece);
    MPI_Waitall(static_cast<int>(sends.size()), sends.data(), MPI_STATUSES_IGNORE);
  }

  /// After a failure the messages are empty.
  void Send(const Segment& segment, const Fetched* fetched, std::size_t place,
            std::vector<MPI_Request>& sends) {
    for (const std::size_t number : segment.Wants) {
      const Want& want = Plan.Wants[number];
      if (want.Rank == Ranks.Rank())
        continue;
      if (!fetched) {
        if (!Plan.HasSmallPieces)
          MPI_Isend(nullptr, 0, MPI_BYTE, want.Rank, 0, Ranks.Handle(), &sends.emplace_back());
        continue;
      }
      const StoredBox& stored = fetched->Segments[place];
      const Box& box = want.Extent;
      const BoxType type(box, stored.Strides, segment.Source->AxesByStride(),
                         SizeOf(segment.Source->Source->Type));
      const std::byte* first =
          stored.Data + Dot(box.Lo - stored.Extent.Lo, stored.Strides) - Lead(box, stored.Strides);
      if (Plan.HasSmallPieces)
        Pack(first, type, Packed[want.Rank]);
      else
        MPI_Isend(first, 1, type, want.Rank, 0, Ranks.Handle(), &sends.emplace_back());
    }
  }

  void Pack(const std::byte* first, const BoxType& type, std::string& letter) const {
    int size = 0;
    auto end = static_cast<int>(letter.size());
    MPI_Pack_size(1, type, Ranks.Handle(), &size);
    letter.resize(letter.size() + size);
    MPI_Pack(first, 1, type, letter.data(), static_cast<int>(letter.size()), &end, Ranks.Handle());
    letter.resize(end);
  }

  void Receive(const Round::Piece& piece) {
    const Slice& slice = *piece.Source;
    Index3 strides{};
    Index size = SizeOf(slice.Source->Type);
    for (const int axis : slice.AxesByStride()) {
      strides[axis] = slice.Step[axis] < 0 ? -size : size;
      size *= piece.Wanted.Extent.Size(axis);
    }
    const BoxType type(piece.Wanted.Extent, strides, slice.AxesByStride(),
                       SizeOf(slice.Source->Type));
    int count = 1;
    if (Plan.HasSmallPieces) {
      const std::string& letter = Packed.at(piece.Aggregator);
      MPI_Unpack(letter.data(), static_cast<int>(letter.size()), &Unpacked[piece.Aggregator],
                 Inbox.Data(), 1, type, Ranks.Handle());
    } else {
      MPI_Status status;
      MPI_Recv(Inbox.Data(), 1, type, piece.Aggregator, 0, Ranks.Handle(), &status);
      MPI_Get_count(&status, type, &count);
    }
    if (count == 1)
      Decode({piece.Wanted.Extent, Inbox.Data() + Lead(piece.Wanted.Extent, strides), strides,
              slice.Source->Stored.BigEndian},
             slice.Decode, TargetOf(piece.Wanted));
  }

  const Communicator& Ranks;
  SourceReader& Source;
  const std::vector<Request>& Requests;
  const CollectivePlan& Plan;
  const std::vector<Round>& Rounds;
  Index Steps = 1;
  Buffer Inbox;
  /// Small pieces, which travel after the last round; and how far each letter has been read.
  Letters Packed;
  std::map<int, int> Unpacked;
  DeferredFailure Failure;
};

} // namespace

void ReadCollectively(const Communicator& ranks, SourceReader& source,
                      const std::vector<Request>& requests, const CollectivePlan& plan,
                      const std::function<void()>& whenRead) {
  TwoPhaseRead(ranks, source, requests, plan).Run(whenRead);
}

void ReadCollectively(const Communicator& ranks, SourceReader& source,
                      const std::vector<Request>& requests, Index stripeBytes) {
  ReadCollectively(ranks, source, requests,
                   PlanCollectively(ranks, requests, WantsOf(requests, ranks.Rank()),
                                    source.BufferBytes(), stripeBytes));
}

} // namespace sluice
