#pragma once

#include "Core/Base/Ranges.h"

#include <mpi.h>

#include <cstdint>
#include <functional>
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

/// A group of ranks. Only the main thread may use one: ParaView runs MPI single-threaded.
class Communicator {
public:
  /// This process alone. Calls no MPI, which the ParaView GUI does not initialize.
  Communicator() = default;
  /// Collective. Works on a duplicate of `comm`, so that our messages meet nobody else's.
  explicit Communicator(MPI_Comm comm);

  int Rank() const { return MyRank; }
  int Size() const { return RankCount; }
  /// Only for a group of more than one rank.
  MPI_Comm Handle() const { return *Comm; }

  /// Collective: every rank's bytes, on all ranks.
  std::vector<std::string> AllGather(const std::string& mine) const { return Collect(mine, true); }
  /// Collective: every rank's bytes on rank 0, and nothing elsewhere.
  std::vector<std::string> Gather(const std::string& mine) const { return Collect(mine, false); }

  /// Collective: the bytes of the rank `from`, on all ranks.
  std::string Broadcast(const std::string& mine, int from = 0) const {
    return AllGather(MyRank == from ? mine : "")[from];
  }

  /// Collective: sends each rank its own bytes, of any size, and gives what each has sent.
  std::vector<std::string> AllToAll(const std::vector<std::string>& theirs) const;

  /// A message of bytes that has come, if there is one. Needs more than one rank.
  std::optional<Message> TryReceive(int from = MPI_ANY_SOURCE, int tag = MPI_ANY_TAG) const;

  /// Collective.
  std::int64_t Sum(std::int64_t mine) const;
  void SumEach(std::vector<std::int64_t>& mine) const;
  double Least(double mine) const;

  /// Collective: the ranks that give the same `colour`, in their order here.
  Communicator Split(int colour) const;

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
  std::vector<std::string> Collect(const std::string& mine, bool everywhere) const;
  std::vector<std::string> CollectOneByOne(const std::string& mine,
                                           const std::vector<std::uint64_t>& sizes,
                                           bool everywhere) const;

  std::shared_ptr<MPI_Comm> Comm;
  int MyRank = 0;
  int RankCount = 1;
};

} // namespace sluice
