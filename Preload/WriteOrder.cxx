#include "Preload/WriteOrder.h"

#include "Preload/Queue.h"

#include <array>
#include <map>

namespace sluice::preload {
namespace {

enum OrderTag { QuestionTag, AnswerTag, GrantTag };
enum Question : Offset { Claiming, Releasing, Sizing, Leaving };
/// A question, and a run or a count.
using OrderMessage = std::array<Offset, 3>;

void SendMessage(MPI_Comm comm, int rank, OrderTag tag, const OrderMessage& message) {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Isend(message.data(), 3, MPI_INT64_T, rank, tag, comm, &request);
  SleepOn(request);
}

OrderMessage ReceiveMessage(MPI_Comm comm, int rank, OrderTag tag, int* sender = nullptr) {
  OrderMessage message{};
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Status status;
  MPI_Irecv(message.data(), 3, MPI_INT64_T, rank, tag, comm, &request);
  PollUntil([&] {
    int done = 0;
    MPI_Test(&request, &done, &status);
    return done != 0;
  });
  if (sender)
    *sender = status.MPI_SOURCE;
  return message;
}

class OrderServer {
public:
  explicit OrderServer(MPI_Comm comm) : Comm(comm) {}

  void Serve(int ranks) {
    for (int rank = 0; ranks > 0;) {
      const auto [what, first, second] = ReceiveMessage(Comm, MPI_ANY_SOURCE, QuestionTag, &rank);
      if (what == Claiming)
        SendMessage(Comm, rank, AnswerTag, {Claim(rank, {first, second})});
      else if (what == Sizing)
        SendMessage(Comm, rank, AnswerTag, {End()});
      else if (what == Releasing)
        Release(rank, first);
      else
        --ranks;
    }
  }

private:
  /// For each rank that has some, how many claims it must have released.
  using Conditions = std::vector<std::pair<int, Offset>>;

  struct Claimant {
    std::deque<Run> Claims;
    Offset Released = 0;
    /// Around all its claims, which spares most searches.
    Offset First = 0;
    Offset End = 0;
    std::deque<Conditions> Waiting;
  };

  bool Claim(int rank, Run bytes) {
    Conditions conditions;
    for (const auto& [other, theirs] : All) {
      if (other == rank || bytes.End() <= theirs.First || theirs.End <= bytes.Start)
        continue;
      const auto last = std::find_if(theirs.Claims.rbegin(), theirs.Claims.rend(), [&](Run run) {
        return run.Start < bytes.End() && bytes.Start < run.End();
      });
      if (last != theirs.Claims.rend())
        conditions.emplace_back(other, theirs.Released + (theirs.Claims.rend() - last));
    }
    Claimant& mine = All[rank];
    mine.First = mine.Claims.empty() ? bytes.Start : std::min(mine.First, bytes.Start);
    mine.End = mine.Claims.empty() ? bytes.End() : std::max(mine.End, bytes.End());
    mine.Claims.push_back(bytes);
    if (!conditions.empty())
      mine.Waiting.push_back(conditions);
    return !conditions.empty();
  }

  void Release(int rank, Offset count) {
    Claimant& mine = All[rank];
    mine.Claims.erase(mine.Claims.begin(), mine.Claims.begin() + count);
    mine.Released += count;
    const auto holds = [&](const auto& each) { return All[each.first].Released >= each.second; };
    for (auto& [other, theirs] : All)
      for (auto& waiting = theirs.Waiting;
           !waiting.empty() && std::all_of(waiting[0].begin(), waiting[0].end(), holds);
           waiting.pop_front())
        SendMessage(Comm, other, GrantTag, {});
  }

  Offset End() const {
    Offset end = 0;
    for (const auto& each : All)
      for (const Run& run : each.second.Claims)
        // One on the whole file only waits.
        end = run.Start < 0 ? end : std::max(end, run.End());
    return end;
  }

  MPI_Comm Comm;
  std::map<int, Claimant> All;
};

} // namespace

WriteOrder::WriteOrder(MPI_Comm ranks) {
  MPI_Comm_dup(ranks, &Comm);
}

bool WriteOrder::Start() {
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(Comm, &rank);
  MPI_Comm_size(Comm, &size);
  const auto stopped = std::make_shared<std::promise<void>>();
  int started = rank == 0 && StartThread([comm = Comm, size, stopped] {
                  OrderServer(comm).Serve(size);
                  stopped->set_value();
                });
  if (started != 0)
    Stopped = stopped->get_future();
  MPI_Bcast(&started, 1, MPI_INT, 0, Comm);
  return Started = started != 0;
}

WriteOrder::~WriteOrder() {
  if (Started)
    SendMessage(Comm, 0, QuestionTag, {Leaving});
  if (Stopped.valid())
    Stopped.wait();
  MPI_Comm_free(&Comm);
}

Offset WriteOrder::Ask(Offset what, Run bytes) {
  const std::lock_guard lock(Asking);
  SendMessage(Comm, 0, QuestionTag, {what, bytes.Start, bytes.Bytes});
  return ReceiveMessage(Comm, 0, AnswerTag)[0];
}

bool WriteOrder::Claim(Run bytes) {
  return Ask(Claiming, bytes) != 0;
}

Offset WriteOrder::End() {
  return Ask(Sizing, {});
}

void WriteOrder::Await() {
  ReceiveMessage(Comm, 0, GrantTag);
}

void WriteOrder::Release(Offset count) {
  if (count > 0)
    SendMessage(Comm, 0, QuestionTag, {Releasing, count});
}

} // namespace sluice::preload
