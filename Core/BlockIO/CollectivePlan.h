#pragma once

// Plans two-phase I/O: which rank (the aggregator) reads or writes which bytes, and in which round.
// After Kendall et al., "Towards a General I/O Layer for Parallel Visualization Applications".
//
// No rank sees the whole plan. Each cuts its own wants into cells, all agree on where the files are
// split among the aggregators, and each aggregator plans its fetches from the cells that it is
// sent. An aggregator gets one stretch of the files, so that different files are read at the same
// time and each in order. No two have cells that start in one stripe, and fewer ranks read if there
// are fewer stripes than ranks.

#include "Core/BlockIO/Plan.h"
#include "Core/Parallel/Communicator.h"
#include "Core/Parallel/Quantiles.h"

namespace sluice {

/// What some ranks want, as far as all must know it.
struct Demand {
  Demand() = default;
  /// `stripeBytes` may be 0 for what the file system says, and at least 1 MiB.
  Demand(const std::vector<Request>& requests, const std::vector<Want>& wants, Index bufferBytes,
         Index stripeBytes);

  void Merge(const Demand& other);

  WantedBoxes Boxes;
  double Bytes = 0;
  /// Of the rank that has least.
  Index BufferBytes = 0;
  Index StripeBytes = 0;
  SLUICE_SERIALIZE(Boxes, Bytes, BufferBytes, StripeBytes);
};

/// One rank's part in one round of two-phase I/O: what it reads or writes, and what it exchanges.
struct Round {
  /// What one target shares with one segment.
  struct Piece {
    int Aggregator;
    const Slice* Source;
    Want Wanted;
  };

  /// Those for which this rank is the aggregator. They take half of the buffers at most, unless
  /// there is only one.
  std::vector<const Fetch*> Fetches;
  /// This rank's pieces of other ranks' fetches, in the order in which those come to them.
  std::vector<Piece> Pieces;
};

/// One rank's part of a collective read or write. It may be moved, and not copied.
struct CollectivePlan : FetchPlan {
  std::vector<Round> Rounds;
  /// Many ranks each want so little that their pieces had better share messages.
  bool HasSmallPieces = false;
};

/// The rank of a want that only makes the plan cover a cell.
constexpr int Nobody = -1;

/// The stages of one rank's planning, with no messages, so that one process can play any number of
/// ranks. PlanCollectively shows what passes between them.
class RankPlanner {
public:
  /// A stripe of a file, or a few small chunks: the numbers of the file, the variable and itself.
  using Stripe = Index3;
  /// Tells a rank in which round an aggregator has a piece for it.
  struct Notice {
    std::size_t Round;
    std::size_t Slice;
    Want Wanted;
    SLUICE_SERIALIZE(Round, Slice, Wanted);
  };

  /// `all` is the demand of all ranks. If it `coversAll`, cells that no rank wants are planned too.
  RankPlanner(const std::vector<Request>& requests, const std::vector<Want>& wants,
              const Demand& all, int rank, int ranks, bool coversAll = false);

  /// The stripes that this rank needs, with their costs.
  Quantiles<Stripe> Stripes() const;
  /// Its costs between those of all ranks, for where these are not exact.
  std::vector<Index> CostsAmong(const Quantiles<Stripe>& all) const;
  /// Its cells by their aggregators.
  std::map<int, std::vector<WantedCell>> Deal(const Quantiles<Stripe>& all);
  FetchPlan FetchesFor(const std::vector<WantedCell>& cells) const { return Cells.Join(cells); }
  /// Plans its fetches for the cells that it is sent, and gives the notices for other ranks.
  std::map<int, std::vector<Notice>> Aggregate(const std::map<int, std::vector<WantedCell>>& cells);
  /// With the notices of the aggregators.
  CollectivePlan Finish(const std::map<int, std::vector<Notice>>& notices);

private:
  struct StripeNeeds {
    Index Cost = 0;
    std::vector<WantedCell> Cells;
  };

  const std::vector<Request>& Requests;
  const CellPlanner Cells;
  const Index BufferBytes;
  const int Rank;
  const int Ranks;
  std::map<Stripe, StripeNeeds> Needs;
  CollectivePlan Plan;
};

/// Collective. `requests` are the same on all ranks, but for their targets, and must outlive the
/// result. Throws the same Error on all ranks.
CollectivePlan PlanCollectively(const Communicator& ranks, const std::vector<Request>& requests,
                                const std::vector<Want>& wants, Index bufferBytes,
                                Index stripeBytes = 0, bool coversAll = false);

} // namespace sluice
