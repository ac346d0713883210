#pragma once

// Collectives for any values that cereal can serialize.

#include "Core/Base/Bytes.h"
#include "Core/Parallel/Communicator.h"

namespace sluice {

/// Every rank's value, on all ranks. It grows with the job, so it is for a few numbers each.
template <typename Value>
std::vector<Value> AllGatherValues(const Communicator& ranks, const Value& mine) {
  std::vector<Value> all;
  for (const std::string& bytes : ranks.AllGather(ToBytes(mine))) {
    Value value{};
    FromBytes(bytes, value);
    all.push_back(std::move(value));
  }
  return all;
}

/// Gives all ranks the values that rank 0 has.
template <typename... Values>
void BroadcastValues(const Communicator& ranks, Values&... values) {
  if (ranks.Size() > 1)
    FromBytes(ranks.Broadcast(ranks.Rank() == 0 ? ToBytes(values...) : ""), values...);
}

/// Makes all ranks' values one, on rank 0; the others' are left empty. `merge(value, later)` takes
/// in that of later ranks.
template <typename Value, typename Merge>
void ReduceValue(const Communicator& ranks, Value& value, Merge merge) {
  if (ranks.Size() == 1)
    return;
  const std::string all = ranks.Merge(ToBytes(std::exchange(value, {})),
                                      [&](std::string& own, const std::string& next) {
                                        std::array<Value, 2> both{};
                                        FromBytes(own, both[0]);
                                        FromBytes(next, both[1]);
                                        merge(both[0], both[1]);
                                        own = ToBytes(both[0]);
                                      });
  if (ranks.Rank() == 0)
    FromBytes(all, value);
}

/// The same, with the result on all ranks.
template <typename Value, typename Merge>
void AllReduceValue(const Communicator& ranks, Value& value, Merge merge) {
  ReduceValue(ranks, value, merge);
  BroadcastValues(ranks, value);
}

/// Sends each value to the rank that it is listed under, and gives those that come, by sender.
template <typename Value>
std::map<int, Value> RouteValues(const Communicator& ranks, std::map<int, Value> mine) {
  std::map<int, Value> came;
  if (auto own = mine.extract(ranks.Rank()))
    came.insert(std::move(own));
  Letters letters;
  ranks.RunCollectively([&] {
    for (auto& [to, value] : mine)
      letters[to] = ToBytes(std::exchange(value, {}));
  });
  for (auto& [from, bytes] : ranks.Route(std::move(letters)))
    FromBytes(std::exchange(bytes, {}), came[from]);
  return came;
}

/// Adds those of `more` that `values` lacks.
template <typename Value>
void AddDistinct(std::vector<Value>& values, const std::vector<Value>& more) {
  for (const Value& each : more)
    if (!IsIn(each, values))
      values.push_back(each);
}

/// On rank 0, each distinct text of any rank once, in the order of the ranks. Elsewhere, none.
inline std::vector<std::string> DistinctOnFirstRank(const Communicator& ranks,
                                                    const std::vector<std::string>& mine) {
  std::vector<std::string> all;
  AddDistinct(all, mine);
  ReduceValue(ranks, all, AddDistinct<std::string>);
  return all;
}

} // namespace sluice
