#include "InSitu/Staging/Roles.h"

#include <map>

namespace sluice::insitu {

Roles::Roles(std::vector<int> nodes, const StagingSettings& settings)
    : Nodes(std::move(nodes)), Stagers(Nodes.size()) {
  const bool perNode = settings.Ranks == 0;
  const Index stagers = perNode ? settings.RanksPerNode : settings.Ranks;
  std::map<int, std::vector<int>> pools;
  for (std::size_t rank = 0; rank < Nodes.size(); ++rank)
    pools[perNode ? Nodes[rank] : 0].push_back(static_cast<int>(rank));
  for (const auto& [node, ranks] : pools) {
    const Index simulating = static_cast<Index>(ranks.size()) - stagers;
    if (simulating < 1)
      throw InputError(settings.Place, " is ", stagers, ", and ",
                       perNode ? Text("the node of rank ", node) : "the job", " has ", ranks.size(),
                       ranks.size() == 1 ? " rank" : " ranks",
                       ", which leaves none to simulate. Start more, or use the mode \"inline\".");
    for (Index i = 0; i < simulating + stagers; ++i)
      Stagers[ranks[i]] = ranks[i < simulating ? simulating + i * stagers / simulating : i];
  }
}

} // namespace sluice::insitu
