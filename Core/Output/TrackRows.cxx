#include "Core/Output/TrackRows.h"

#include "Core/Parallel/Quantiles.h"
#include "Core/Parallel/Values.h"

namespace sluice {
namespace {

using Tracks = std::map<TrackKey, Track>;

/// Collective: `parts` by the ranks that are to number them.
std::map<int, Tracks> DealTracks(const Communicator& ranks, Tracks parts) {
  Quantiles<TrackKey> all;
  for (const auto& each : parts)
    all.Add(each.first, 1);
  all.Thin();
  AllReduceValue(ranks, all, [](auto& own, const auto& other) { own.Merge(other); });
  std::vector<Index> before{0};
  for (const auto& each : all.Keys)
    before.push_back(before.back() + each.second);
  std::map<int, Tracks> dealt;
  while (!parts.empty()) {
    auto part = parts.extract(parts.begin());
    Tracks& theirs =
        dealt[static_cast<int>(before[all.PlaceOf(part.key())] * ranks.Size() / before.back())];
    theirs.insert(theirs.end(), std::move(part));
  }
  return dealt;
}

} // namespace

TrackRows::TrackRows(const Communicator& ranks, std::map<TrackKey, Track> parts) {
  std::map<int, std::vector<std::pair<TrackKey, Index>>> answers;
  for (auto& [from, theirs] : RouteValues(ranks, DealTracks(ranks, std::move(parts))))
    while (!theirs.empty()) {
      auto part = theirs.extract(theirs.begin());
      answers[from].emplace_back(part.key(), 0);
      Track& track = Own[part.key()];
      const Index length = track.Length + part.mapped().Length;
      if (part.mapped().Ending != 0)
        track = std::move(part.mapped());
      track.Length = length;
      Longest = std::max(Longest, length);
    }
  Count = ranks.Sum(static_cast<Index>(Own.size()));
  First = ranks.SumBefore(static_cast<Index>(Own.size()));
  Longest = static_cast<Index>(ranks.Most(static_cast<double>(Longest)));
  std::vector<TrackKey> keys;
  for (const auto& each : Own)
    keys.push_back(each.first);
  for (auto& each : answers)
    for (auto& [key, row] : each.second)
      row = First + (std::lower_bound(keys.begin(), keys.end(), key) - keys.begin());
  for (const auto& [from, rows] : RouteValues(ranks, std::move(answers)))
    OfParts.insert(OfParts.end(), rows.begin(), rows.end());
}

Index TrackRows::RowOf(const TrackKey& key) const {
  return std::partition_point(OfParts.begin(), OfParts.end(),
                              [&](const auto& each) { return each.first < key; })
      ->second;
}

const TrackKey* TrackRows::KeyFrom(Index row) const {
  const auto found = std::partition_point(OfParts.begin(), OfParts.end(),
                                          [&](const auto& each) { return each.second < row; });
  return found == OfParts.end() ? nullptr : &found->first;
}

} // namespace sluice
