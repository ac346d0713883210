#include "Core/BlockIO/Rounds.h"

#include "Core/Base/Bytes.h"

namespace sluice {

Demand GatherDemand(const Communicator& ranks, const std::vector<Request>& requests,
                    Index bufferBytes, Index stripeBytes) {
  std::vector<Want> wants = WantsOf(requests, ranks.Rank());
  if (ranks.Size() == 1)
    return {wants, 1, bufferBytes, stripeBytes};
  Demand demand{{}, ranks.Size(), bufferBytes, stripeBytes};
  for (const std::string& theirs : ranks.AllGather(ToBytes(wants, bufferBytes, stripeBytes))) {
    FromBytes(theirs, wants, bufferBytes, stripeBytes);
    demand.Wants.insert(demand.Wants.end(), wants.begin(), wants.end());
    demand.BufferBytes = std::min(demand.BufferBytes, bufferBytes);
    demand.StripeBytes = std::max(demand.StripeBytes, stripeBytes);
  }
  return demand;
}

std::vector<Round> RoundsOf(const std::vector<Fetch>& plan, const Demand& demand, int rank) {
  std::vector<Round> rounds;
  for (const Fetch& fetch : plan) {
    rounds.resize(std::max<std::size_t>(rounds.size(), fetch.Round + 1));
    Round& round = rounds[fetch.Round];
    if (fetch.Aggregator == rank) {
      round.Fetches.push_back(&fetch);
      continue;
    }
    for (const Segment& segment : fetch.Segments)
      for (const std::size_t number : segment.Wants)
        if (const Want& want = demand.Wants[number]; want.Rank == rank)
          round.Pieces.push_back(
              {fetch.Aggregator, segment.Source, &want, Intersect(segment.Extent, want.Extent)});
  }
  return rounds;
}

} // namespace sluice
