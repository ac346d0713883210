#include "Core/Parallel/Compartments.h"

#include "Core/Parallel/Values.h"

#include <algorithm>

namespace sluice {

std::vector<std::vector<int>> GroupRanks(const std::vector<int>& nodes, int size,
                                         Leftover leftover) {
  const auto wanted = static_cast<std::ptrdiff_t>(std::clamp<std::size_t>(size, 1, nodes.size()));
  std::map<int, std::vector<int>> byNode;
  for (std::size_t rank = 0; rank < nodes.size(); ++rank)
    byNode[nodes[rank]].push_back(static_cast<int>(rank));
  std::vector<std::vector<int>> groups;
  std::vector<int> spare;
  const auto takeGroups = [&](const std::vector<int>& ranks) {
    auto next = ranks.begin();
    for (; ranks.end() - next >= wanted; next += wanted)
      groups.emplace_back(next, next + wanted);
    return std::vector<int>(next, ranks.end());
  };
  for (const auto& node : byNode)
    for (const int rank : takeGroups(node.second))
      spare.push_back(rank);
  std::sort(spare.begin(), spare.end());
  // Rank 0 reports progress, so it must not be the one that rests.
  if (!groups.empty() && !spare.empty() && spare[0] == 0 &&
      spare.size() < static_cast<std::size_t>(wanted))
    std::swap(spare[0], groups[0][0]);
  spare = takeGroups(spare);
  for (std::size_t i = 0; leftover == Leftover::Join && i < spare.size(); ++i)
    groups[groups.size() - 1 - i % groups.size()].push_back(spare[i]);
  for (std::vector<int>& group : groups)
    std::sort(group.begin(), group.end());
  std::sort(groups.begin(), groups.end());
  return groups;
}

std::vector<int> NodesOf(const Communicator& ranks) {
  return AllGatherValues(ranks, static_cast<int>(ranks.Node().Least(ranks.Rank())));
}

Compartments::Compartments(Communicator all, std::vector<int> nodes, int size, Leftover leftover)
    : All(std::move(all)), Nodes(std::move(nodes)), Members(GroupRanks(Nodes, size, leftover)) {
  for (int number = 0; number < Count(); ++number)
    if (std::binary_search(Members[number].begin(), Members[number].end(), All.Rank()))
      Number = number;
  Mine = All.Split(Rests() ? Count() + All.Rank() : Number);
}

} // namespace sluice
