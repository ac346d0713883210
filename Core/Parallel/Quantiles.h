#pragma once

// Ranks deal out things in the order of their keys without any rank seeing all: they agree on a
// bounded number of splitters, as in a sample sort.

#include "Core/Base/Box.h"

#include <algorithm>
#include <utility>
#include <vector>

namespace sluice {

/// Weighted keys in rising order. Once there are too many, each stands for those up to the next.
template <typename Key>
struct Quantiles {
  static constexpr std::size_t MostKept = 2048;

  std::vector<std::pair<Key, Index>> Keys;
  /// It has every key.
  bool IsExact = true;

  /// For keys that are added in rising order. A key that comes again adds to its weight.
  void Add(const Key& key, Index weight) {
    if (Keys.empty() || Keys.back().first < key)
      Keys.emplace_back(key, 0);
    Keys.back().second += weight;
  }

  /// A key that both have in full counts once, with the larger weight.
  void Merge(const Quantiles& other) {
    std::vector<std::pair<Key, Index>> both;
    std::merge(Keys.begin(), Keys.end(), other.Keys.begin(), other.Keys.end(),
               std::back_inserter(both));
    Keys.clear();
    IsExact = IsExact && other.IsExact;
    for (const auto& [key, weight] : both)
      if (IsExact && !Keys.empty() && !(Keys.back().first < key))
        Keys.back().second = weight;
      else
        Add(key, weight);
    Thin();
  }

  void Thin() {
    if (Keys.size() <= MostKept)
      return;
    IsExact = false;
    Index total = 0;
    for (const auto& each : Keys)
      total += each.second;
    const Index share = total / Index{MostKept} + 1;
    Index before = 0;
    Index last = -1;
    for (const auto& [key, weight] : std::exchange(Keys, {})) {
      if (std::exchange(last, before / share) != before / share)
        Keys.emplace_back(key, 0);
      Keys.back().second += weight;
      before += weight;
    }
  }

  /// The place of the last key that is not above `key`, or else of the first.
  std::size_t PlaceOf(const Key& key) const {
    return std::partition_point(Keys.begin() + 1, Keys.end(),
                                [&](const auto& each) { return !(key < each.first); }) -
           Keys.begin() - 1;
  }

  SLUICE_SERIALIZE(Keys, IsExact);
};

} // namespace sluice
