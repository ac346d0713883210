#pragma once

// How steps get from a simulation to its stagers, after Vishwanath et al., "Toward Simulation-Time
// Data Analysis and I/O Acceleration on Leadership-Class Systems" (GLEAN).
//
// Each rank copies a step into its own shared buffer. The ranks of one node that have the same
// stager are a group, and only its first rank talks to that stager. A stager on the same node reads
// the buffers in place. To any other, the first rank sends all of them as one run of bytes.

#include "InSitu/Analyses/AnalysisGroup.h"
#include "InSitu/Staging/Roles.h"
#include "InSitu/Staging/SharedBuffer.h"

#include <list>

namespace sluice::insitu {

struct Group {
  std::vector<int> Members;
  int Stager;
  /// The stager reads the buffers itself.
  bool InPlace;
  /// On the rank that reads them, by member.
  std::vector<File> Buffers;
};

/// Collective: the groups that this rank is in, or is the stager of. `mine` is its buffer, if it
/// simulates.
std::vector<Group> FormGroups(const Communicator& job, const Roles& roles, bool alwaysSends,
                              const MemoryAddress& mine);

enum Tag { NoticeTag, DataTag, ReceiptTag };

/// From a group to its stager, before each step. One with no slot says that the last has come.
struct Notice {
  std::vector<Slot> Slots;
  std::vector<std::size_t> Due;
  /// Where the simulation has started or gone back to since the last notice.
  std::optional<StepTime> Start;
  SLUICE_SERIALIZE(Slots, Due, Start);
};

/// The answer to each notice, once the stager is done with it.
struct Receipt {
  /// Why output was lost, if any was.
  std::string Failure;
  /// In the last.
  Records Done;
  SLUICE_SERIALIZE(Failure, Done);
};

/// A set of nonblocking sends and receives. It keeps the strings that it sends alive.
class Post {
public:
  explicit Post(const Communicator& job) : Job(job) {}

  void Send(int rank, Tag tag, std::string bytes);
  /// The memory must stay until Wait returns.
  void Send(int rank, const std::byte* data, Index bytes);
  void Receive(int rank, std::byte* data, Index bytes);
  /// Receives them at once, and keeps nothing.
  void Discard(int rank, Index bytes);
  /// Tests each message once.
  bool IsDone();
  void Wait();

private:
  const Communicator& Job;
  std::list<std::string> Kept;
  std::vector<MPI_Request> Requests;
};

/// Whether a long message reaches a stager while its sender is not in MPI, as with RDMA or within a
/// node, and not over TCP. The stager must call AnswerProbe.
bool ProbeProgress(const Communicator& job, int stager);
void AnswerProbe(const Communicator& job, int sender);

/// Sleeps between tries, since MPI's own waiting would take a core from the simulation.
void SleepUntil(const std::function<bool()>& done);

} // namespace sluice::insitu
