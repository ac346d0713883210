// A two-phase commit in a tree. Each rank is the host of a few guests, and once those are bound,
// a guest of its own host. A guest says Here, and later exactly one of Leave (it has waited long
// enough) and Stay (the host has asked it to). Only a guest that said Stay waits without limit, and
// then the host is known to be present and to owe it the verdict. Messages that were not awaited
// are told by their attempt's number and dropped at a later meeting.

#include "Core/Parallel/Rendezvous.h"

#include "Core/Base/EventLog.h"

#include <algorithm>
#include <list>
#include <optional>
#include <thread>

namespace sluice {
namespace {

/// Duplicating the communicator would be collective, so tags must keep our messages apart. They are
/// below the least upper limit that MPI allows.
constexpr int ToHostTag = 21'324;
constexpr int ToGuestTag = 21'325;
constexpr int GuestsPerHost = 2;

enum SignalKind : std::uint64_t { Here, Leave, Stay, Ask, Go, Differ, Cancel };

struct RendezvousSignal {
  SignalKind Kind;
  std::uint64_t Attempt;
  std::uint64_t Purpose;
  /// All below the sender have that purpose too.
  std::uint64_t Agreed;
};

class RendezvousProtocol {
public:
  RendezvousProtocol(MPI_Comm comm, std::uint64_t purpose, double patience)
      : Comm(comm), Purpose(purpose), Patience(patience) {
    int size = 0;
    MPI_Comm_rank(comm, &Rank);
    MPI_Comm_size(comm, &size);
    Guests.resize(std::clamp(size - RankOf(0), 0, GuestsPerHost));
  }

  SignalKind Run() {
    bool bound = true;
    do
      bound = Gather();
    while (bound && !Confirm());
    Agreed = bound && AllOf(Guests, [&](const auto& guest) {
               return guest->Purpose == Purpose && guest->Agreed != 0;
             });
    const SignalKind verdict = !bound ? Cancel : Rank > 0 ? Visit() : Agreed ? Go : Differ;
    for (std::size_t guest = 0; guest < Guests.size(); ++guest)
      if (Guests[guest])
        Send(RankOf(guest), verdict, Guests[guest]->Attempt);
    return verdict;
  }

private:
  int RankOf(std::size_t guest) const { return Rank * GuestsPerHost + 1 + static_cast<int>(guest); }

  SignalKind Visit() {
    static std::uint64_t attempts = 0;
    const std::uint64_t attempt = ++attempts;
    const int host = (Rank - 1) / GuestsPerHost;
    Send(host, Here, attempt);
    for (bool staying = false;;) {
      const auto heard = Listen(host, ToGuestTag, !staying);
      if (heard && heard->second.Attempt != attempt)
        continue;
      const SignalKind word = heard ? heard->second.Kind : Cancel;
      if (word == Cancel && !staying)
        Send(host, Leave, attempt);
      if (word != Ask)
        return word;
      Send(host, Stay, attempt);
      staying = true;
    }
  }

  void Send(int rank, SignalKind word, std::uint64_t attempt) {
    // The other side may never receive it, so nothing waits for a send, and its bytes live on.
    static std::list<std::pair<RendezvousSignal, MPI_Request>> outbox;
    for (int done = 1; done && !outbox.empty();)
      if (MPI_Test(&outbox.front().second, &done, MPI_STATUS_IGNORE); done)
        outbox.pop_front();
    auto& [kept, request] =
        outbox.emplace_back(RendezvousSignal{word, attempt, Purpose, Agreed}, MPI_REQUEST_NULL);
    MPI_Isend(&kept, sizeof kept, MPI_BYTE, rank, rank < Rank ? ToHostTag : ToGuestTag, Comm,
              &request);
  }

  std::optional<std::pair<int, RendezvousSignal>> Listen(int from, int tag, bool mayGiveUp) {
    for (const Stopwatch silence;;) {
      int found = 0;
      MPI_Status status;
      MPI_Iprobe(from, tag, Comm, &found, &status);
      if (found) {
        RendezvousSignal note{};
        MPI_Recv(&note, sizeof note, MPI_BYTE, status.MPI_SOURCE, tag, Comm, MPI_STATUS_IGNORE);
        return std::pair(status.MPI_SOURCE, note);
      }
      if (mayGiveUp && Waited.Seconds() > Patience && silence.Seconds() > 1e-3)
        return std::nullopt;
      if (silence.Seconds() > 1e-3)
        std::this_thread::sleep_for(std::chrono::microseconds(100));
    }
  }

  /// Waits until each guest's latest word is Here, or patience runs out.
  bool Gather() {
    while (IsIn(std::nullopt, Guests)) {
      const auto heard = Listen(MPI_ANY_SOURCE, ToHostTag, true);
      if (!heard)
        return false;
      Guests[heard->first - RankOf(0)] =
          heard->second.Kind == Here ? std::optional(heard->second) : std::nullopt;
    }
    return true;
  }

  /// Asks all to stay. False if one had left; the rest stay bound, and the host goes on waiting.
  bool Confirm() {
    for (std::size_t guest = 0; guest < Guests.size(); ++guest)
      if (Guests[guest]->Kind == Here)
        Send(RankOf(guest), Ask, Guests[guest]->Attempt);
    for (std::size_t guest = 0; guest < Guests.size(); ++guest)
      if (Guests[guest]->Kind == Here) {
        const RendezvousSignal answer = Listen(RankOf(guest), ToHostTag, false).value().second;
        Guests[guest] = answer.Kind == Stay ? std::optional(answer) : std::nullopt;
      }
    return !IsIn(std::nullopt, Guests);
  }

  MPI_Comm Comm;
  int Rank = 0;
  std::uint64_t Purpose;
  bool Agreed = false;
  double Patience;
  Span Waited{"meet", Activity::Idle};
  std::vector<std::optional<RendezvousSignal>> Guests;
};

} // namespace

Meeting Rendezvous(MPI_Comm comm, std::uint64_t purpose, double patienceSeconds) {
  const SignalKind verdict = RendezvousProtocol(comm, purpose, patienceSeconds).Run();
  return verdict == Go       ? Meeting::Met
         : verdict == Differ ? Meeting::OtherPurposes
                             : Meeting::SomeAbsent;
}

} // namespace sluice
