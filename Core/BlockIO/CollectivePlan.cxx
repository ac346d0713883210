#include "Core/BlockIO/CollectivePlan.h"

#include "Core/Base/EventLog.h"
#include "Core/BlockIO/Segments.h"
#include "Core/Parallel/Values.h"

#include <set>

namespace sluice {
namespace {

/// Short enough that each rank gets one, and no shorter than a stripe.
Index RunBytesFor(const Demand& all, int ranks) {
  const auto share = static_cast<Index>(std::min(1e18, all.Bytes / ranks));
  return std::min(LongestRun(all.BufferBytes), std::max(share, all.StripeBytes));
}

WantedBoxes WholeSlices(const std::vector<Request>& requests) {
  WantedBoxes boxes;
  for (const Request& request : requests) {
    std::vector<Box>& own = boxes.emplace_back();
    for (const Slice& slice : request.Slices)
      own.push_back(slice.Extent);
  }
  return boxes;
}

} // namespace

Demand::Demand(const std::vector<Request>& requests, const std::vector<Want>& wants,
               Index bufferBytes, Index stripeBytes)
    : Boxes(EncloseWants(requests, wants)), BufferBytes(bufferBytes),
      StripeBytes(stripeBytes > 0 ? stripeBytes : Index{MiB}) {
  for (const Want& want : wants)
    if (const std::vector<Slice>& slices = requests[want.Request].Slices; !slices.empty()) {
      Bytes += static_cast<double>(want.Extent.Count() * SizeOf(slices[0].Source->Type));
      if (stripeBytes == 0)
        StripeBytes = std::max(StripeBytes, slices[0].File->PreferredBytes);
    }
}

void Demand::Merge(const Demand& other) {
  for (std::size_t request = 0; request < Boxes.size(); ++request)
    for (std::size_t i = 0; i < Boxes[request].size(); ++i)
      Boxes[request][i] = Enclose(Boxes[request][i], other.Boxes.at(request).at(i));
  Bytes += other.Bytes;
  BufferBytes = std::min(BufferBytes, other.BufferBytes);
  StripeBytes = std::max(StripeBytes, other.StripeBytes);
}

RankPlanner::RankPlanner(const std::vector<Request>& requests, const std::vector<Want>& wants,
                         const Demand& all, int rank, int ranks, bool coversAll)
    : Requests(requests),
      Cells(requests, coversAll ? WholeSlices(requests) : all.Boxes, RunBytesFor(all, ranks)),
      BufferBytes(all.BufferBytes), Rank(rank), Ranks(ranks) {
  std::vector<WantedCell> cells = Cells.Cut(wants);
  if (coversAll)
    for (const WantedCell& cell : Cells.ShareOfAll(rank, ranks, Nobody))
      cells.push_back(cell);
  std::set<Index3> counted;
  for (const WantedCell& cell : cells) {
    const Segment whole = Cells.SegmentOf(cell);
    const auto [file, variable] = Cells.SourceOf(*whole.Source);
    const Index perStripe = variable < 0 ? all.StripeBytes : CeilDiv(all.StripeBytes, whole.Bytes);
    StripeNeeds& needs = Needs[{file, variable, whole.Offset / perStripe}];
    // A request costs as much as a good many bytes do.
    needs.Cost += needs.Cells.empty() ? CheapGap : 0;
    needs.Cost += counted.insert({file, variable, whole.Offset}).second ? whole.Bytes : 0;
    needs.Cells.push_back(cell);
  }
}

Quantiles<RankPlanner::Stripe> RankPlanner::Stripes() const {
  Quantiles<Stripe> stripes;
  for (const auto& [stripe, needs] : Needs)
    stripes.Add(stripe, needs.Cost);
  stripes.Thin();
  return stripes;
}

std::vector<Index> RankPlanner::CostsAmong(const Quantiles<Stripe>& all) const {
  std::vector<Index> costs(all.Keys.size());
  for (const auto& [stripe, needs] : Needs)
    costs[all.PlaceOf(stripe)] += needs.Cost;
  return costs;
}

std::map<int, std::vector<WantedCell>> RankPlanner::Deal(const Quantiles<Stripe>& all) {
  std::vector<double> before{0};
  for (const auto& [stripe, cost] : all.Keys)
    before.push_back(before.back() + static_cast<double>(cost));
  const auto count = static_cast<Index>(all.Keys.size());
  std::map<int, std::vector<WantedCell>> cells;
  for (const auto& [stripe, needs] : std::exchange(Needs, {})) {
    const std::size_t place = all.PlaceOf(stripe);
    const double cost = before[place + 1] - before[place];
    // Stripes between two splitters may be the work of several ranks. The golden ratio spreads
    // them evenly.
    const bool isShared = !all.IsExact && cost * Ranks > before.back() / 4;
    const double turns =
        0.6180339887498949 * static_cast<double>(stripe[0] + stripe[1] + stripe[2]);
    // Not fmod: a variable's number may be -1.
    const double within = isShared ? turns - std::floor(turns) : 0.5;
    // Where they are few, spread over the ranks, and so over the nodes.
    const auto rank =
        all.IsExact && count <= Ranks
            ? static_cast<Index>(place) * Ranks / count
            : static_cast<Index>((before[place] + within * cost) / before.back() * Ranks);
    std::vector<WantedCell>& theirs = cells[std::min(static_cast<int>(rank), Ranks - 1)];
    theirs.insert(theirs.end(), needs.Cells.begin(), needs.Cells.end());
  }
  return cells;
}

std::map<int, std::vector<RankPlanner::Notice>>
RankPlanner::Aggregate(const std::map<int, std::vector<WantedCell>>& cells) {
  std::vector<WantedCell> all;
  for (const auto& [from, theirs] : cells)
    all.insert(all.end(), theirs.begin(), theirs.end());
  static_cast<FetchPlan&>(Plan) = FetchesFor(all);
  std::map<int, std::vector<Notice>> notices;
  Index used = 0;
  for (const Fetch& fetch : Plan.Fetches) {
    if (Plan.Rounds.empty() || used + fetch.BufferBytes() > BufferBytes / 2) {
      Plan.Rounds.emplace_back();
      used = 0;
    }
    used += fetch.BufferBytes();
    Plan.Rounds.back().Fetches.push_back(&fetch);
    for (const Segment& segment : fetch.Segments)
      for (const std::size_t number : segment.Wants)
        if (const Want& want = Plan.Wants[number]; want.Rank != Rank && want.Rank != Nobody)
          notices[want.Rank].push_back({Plan.Rounds.size() - 1, all[number].Slice, want});
  }
  return notices;
}

CollectivePlan RankPlanner::Finish(const std::map<int, std::vector<Notice>>& notices) {
  for (const auto& [aggregator, theirs] : notices)
    for (const auto& [round, slice, want] : theirs) {
      Plan.Rounds.resize(std::max(Plan.Rounds.size(), round + 1));
      Plan.Rounds[round].Pieces.push_back(
          {aggregator, &Requests[want.Request].Slices[slice], want});
    }
  return std::move(Plan);
}

CollectivePlan PlanCollectively(const Communicator& ranks, const std::vector<Request>& requests,
                                const std::vector<Want>& wants, Index bufferBytes,
                                Index stripeBytes, bool coversAll) {
  const Span span("plan");
  const auto merge = [](auto& own, const auto& other) { own.Merge(other); };
  Demand demand(requests, wants, bufferBytes, stripeBytes);
  AllReduceValue(ranks, demand, merge);
  std::optional<RankPlanner> planner;
  ranks.RunCollectively(
      [&] { planner.emplace(requests, wants, demand, ranks.Rank(), ranks.Size(), coversAll); });
  Quantiles<RankPlanner::Stripe> stripes = planner->Stripes();
  AllReduceValue(ranks, stripes, merge);
  if (!stripes.IsExact) {
    std::vector<Index> costs = planner->CostsAmong(stripes);
    ranks.SumEach(costs);
    for (std::size_t i = 0; i < costs.size(); ++i)
      stripes.Keys[i].second = costs[i];
  }
  const auto cells = RouteValues(ranks, planner->Deal(stripes));
  std::map<int, std::vector<RankPlanner::Notice>> notices;
  ranks.RunCollectively([&] { notices = planner->Aggregate(cells); });
  CollectivePlan plan = planner->Finish(RouteValues(ranks, std::move(notices)));
  // Among fewer ranks, sharing saves no messages.
  constexpr int fewestSharing = 8;
  plan.HasSmallPieces =
      ranks.Size() >= fewestSharing &&
      demand.Bytes <= static_cast<double>(std::min<Index>(
                          demand.BufferBytes, ranks.Size() * Index{Communicator::LongestShared}));
  return plan;
}

} // namespace sluice
