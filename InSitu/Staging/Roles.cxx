#include "InSitu/Staging/Roles.h"

#include "Core/Parallel/Values.h"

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

std::vector<int> NodesOf(const Communicator& job) {
  int first = job.Rank();
  if (job.Size() > 1) {
    MPI_Comm node = MPI_COMM_NULL;
    MPI_Comm_split_type(job.Handle(), MPI_COMM_TYPE_SHARED, job.Rank(), MPI_INFO_NULL, &node);
    MPI_Bcast(&first, 1, MPI_INT, 0, node);
    MPI_Comm_free(&node);
  }
  return AllGatherValues(job, first);
}

} // namespace sluice::insitu
