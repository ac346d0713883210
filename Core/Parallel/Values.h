#pragma once

// Collectives for any values that cereal can serialize.

#include "Core/Base/Bytes.h"
#include "Core/Parallel/Communicator.h"

namespace sluice {

/// Every rank's value, on all ranks.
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

/// On rank 0, each distinct text of any rank once, in the order of the ranks. Elsewhere, none.
inline std::vector<std::string> DistinctOnFirstRank(const Communicator& ranks,
                                                    const std::vector<std::string>& mine) {
  std::vector<std::string> all;
  for (const std::string& bytes : ranks.Gather(ToBytes(mine))) {
    std::vector<std::string> theirs;
    FromBytes(bytes, theirs);
    for (const std::string& text : theirs)
      if (!IsIn(text, all))
        all.push_back(text);
  }
  return all;
}

} // namespace sluice
