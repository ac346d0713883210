#pragma once

#include "Core/Base/Ranges.h"

#include <mpi.h>

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace sluice {

struct Message {
  int From;
  int Tag;
  std::string Bytes;
};

/// MPI_Test: whether the request has completed, which also frees it.
bool IsComplete(MPI_Request& request);

/// Bytes by the rank that they go to, or have come from.
using Letters = std::map<int, std::string>;

/// A group of ranks. Only the main thread may use one: ParaView runs MPI single-threaded. Its
/// collectives take bytes of any size, in a number of messages that grows as log(ranks).
class Communicator {
public:
  /// The bytes of a letter that still shares messages with others.
  static constexpr std::size_t LongestShared = 32 << 10;

  /// This process alone. Calls no MPI, which the ParaView GUI does not initialize.
  Communicator() = default;
  /// Collective. Works on a duplicate of `comm`, so that our messages meet nobody else's.
  explicit Communicator(MPI_Comm comm);

  int Rank() const { return MyRank; }
  int Size() const { return RankCount; }
  /// Only for a group of more than one rank.
  MPI_Comm Handle() const { return *Comm; }

  /// Collective: the bytes of the rank `from`, on all ranks.
  std::string Broadcast(std::string mine, int from = 0) const;
  /// Collective: all ranks' bytes as one, on rank 0. `merge` gets those of some ranks and those of
  /// the next ones, in a binomial tree.
  std::string Merge(std::string mine,
                    const std::function<void(std::string&, const std::string&)>& merge) const;
  /// Collective: delivers each rank's letters, and gives those that have come for this one. Short
  /// ones share messages, as in Bruck et al., "Efficient Algorithms for All-to-All Communications
  /// in Multiport Message-Passing Systems". Long ones go directly.
  Letters Route(Letters mine) const;

  /// Collective: every rank's bytes on rank 0, and nothing elsewhere.
  std::vector<std::string> Gather(std::string mine) const;
  /// Collective: every rank's bytes, on all ranks. It grows with the job, so keep them few.
  std::vector<std::string> AllGather(const std::string& mine) const;

  /// A message of bytes that has come, if there is one. Needs more than one rank.
  std::optional<Message> TryReceive(int from = MPI_ANY_SOURCE, int tag = MPI_ANY_TAG) const;

  /// Collective.
  std::int64_t Sum(std::int64_t mine) const;
  void SumEach(std::vector<std::int64_t>& mine) const;
  /// The sums over the ranks before this one.
  std::int64_t SumBefore(std::int64_t mine) const { return SumEachBefore({mine})[0]; }
  std::vector<std::int64_t> SumEachBefore(const std::vector<std::int64_t>& mine) const;
  double Least(double mine) const;
  double Most(double mine) const { return -Least(-mine); }

  /// Collective: the ranks that give the same `colour`, in their order here.
  Communicator Split(int colour) const;
  /// Collective: likewise, the ranks that give the same `key`.
  Communicator SplitBy(const std::string& key) const;
  /// Collective: the ranks that share this one's memory.
  Communicator Node() const;

  /// Collective: whether `mine` is true on all ranks.
  bool Agree(bool mine) const { return Sum(mine ? 1 : 0) == RankCount; }

  /// Collective. Runs `work`; if it throws on any rank, throws the lowest such rank's error on all.
  void RunCollectively(const std::function<void()>& work) const;
  /// Collective. The same for work that only rank 0 does.
  void RunOnFirstRank(const std::function<void()>& work) const {
    RunCollectively(Rank() == 0 ? work : [] {});
  }

private:
  /// MPI_Allreduce in place. The wait for other ranks counts as idle time.
  void Reduce(void* values, int count, MPI_Datatype type, MPI_Op operation) const;
  /// Sends `bytes` to one rank while it receives from another. Either may be MPI_PROC_NULL.
  std::string Pass(const std::string& bytes, int to, int from) const;

  std::shared_ptr<MPI_Comm> Comm;
  int MyRank = 0;
  int RankCount = 1;
};

} // namespace sluice
