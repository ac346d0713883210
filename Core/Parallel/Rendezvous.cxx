// A two-phase commit with rank 0 as host. A guest says Here, and later exactly one of Leave (it
// has waited long enough) and Stay (the host has asked it to). Only a guest that said Stay waits
// without limit, and then the host is known to be present and to owe it the verdict. Messages that
// were not awaited are told by their attempt's number and dropped at a later meeting.

#include "Core/Parallel/Rendezvous.h"

#include "Core/Base/EventLog.h"

#include <algorithm>
#include <list>
#include <optional>
#include <thread>

namespace sluice {
namespace {

/// Duplicating the communicator would be collective, so a tag must keep our messages apart. It is
/// below the least upper limit that MPI allows.
constexpr int RendezvousTag = 21'324;

enum SignalKind : std::uint64_t { Here, Leave, Stay, Ask, Go, Cancel };

struct RendezvousSignal {
  SignalKind Kind;
  std::uint64_t Attempt;
  std::uint64_t Purpose;
};

class RendezvousProtocol {
public:
  RendezvousProtocol(MPI_Comm comm, std::uint64_t purpose, double patience)
      : Comm(comm), Purpose(purpose), Patience(patience) {}

  bool Visit() {
    static std::uint64_t attempts = 0;
    const std::uint64_t attempt = ++attempts;
    Send(0, {Here, attempt, Purpose});
    for (bool staying = false;;) {
      const auto heard = Listen(0, !staying);
      if (!heard) {
        Send(0, {Leave, attempt, Purpose});
        return false;
      }
      const RendezvousSignal& note = heard->second;
      if (note.Attempt != attempt)
        continue;
      if (note.Kind == Cancel && !staying)
        Send(0, {Leave, attempt, Purpose});
      if (note.Kind != Ask)
        return note.Kind == Go;
      Send(0, {Stay, attempt, Purpose});
      staying = true;
    }
  }

  bool Host(int size) {
    Guests.assign(size, std::nullopt);
    bool agreed = true;
    do
      agreed = Gather();
    while (agreed && !Confirm());
    agreed = agreed && std::all_of(Guests.begin() + 1, Guests.end(),
                                   [&](const auto& guest) { return guest->Purpose == Purpose; });
    Tell(agreed ? Go : Cancel);
    return agreed;
  }

private:
  void Send(int rank, const RendezvousSignal& note) {
    // The other side may never receive it, so nothing waits for a send, and its bytes live on.
    static std::list<std::pair<RendezvousSignal, MPI_Request>> outbox;
    for (int done = 1; done && !outbox.empty();)
      if (MPI_Test(&outbox.front().second, &done, MPI_STATUS_IGNORE); done)
        outbox.pop_front();
    auto& [kept, request] = outbox.emplace_back(note, MPI_REQUEST_NULL);
    MPI_Isend(&kept, sizeof kept, MPI_BYTE, rank, RendezvousTag, Comm, &request);
  }

  void Tell(SignalKind word) {
    for (std::size_t rank = 1; rank < Guests.size(); ++rank)
      if (Guests[rank])
        Send(static_cast<int>(rank), {word, Guests[rank]->Attempt, Purpose});
  }

  std::optional<std::pair<int, RendezvousSignal>> Listen(int from, bool mayGiveUp) {
    for (const Stopwatch silence;;) {
      int found = 0;
      MPI_Status status;
      MPI_Iprobe(from, RendezvousTag, Comm, &found, &status);
      if (found) {
        RendezvousSignal note{};
        MPI_Recv(&note, sizeof note, MPI_BYTE, status.MPI_SOURCE, RendezvousTag, Comm,
                 MPI_STATUS_IGNORE);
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
    for (auto absent = std::count(Guests.begin() + 1, Guests.end(), std::nullopt); absent > 0;) {
      const auto heard = Listen(MPI_ANY_SOURCE, true);
      if (!heard)
        return false;
      std::optional<RendezvousSignal>& guest = Guests[heard->first];
      absent += guest ? 1 : 0;
      guest = heard->second.Kind == Here ? std::optional(heard->second) : std::nullopt;
      absent -= guest ? 1 : 0;
    }
    return true;
  }

  /// Asks all to stay. False if one had left; the rest stay bound, and the host goes on waiting.
  bool Confirm() {
    for (std::size_t rank = 1; rank < Guests.size(); ++rank)
      if (Guests[rank]->Kind == Here)
        Send(static_cast<int>(rank), {Ask, Guests[rank]->Attempt, Purpose});
    bool all = true;
    for (std::size_t rank = 1; rank < Guests.size(); ++rank)
      if (Guests[rank]->Kind == Here) {
        const RendezvousSignal answer = Listen(static_cast<int>(rank), false).value().second;
        Guests[rank] = answer.Kind == Stay ? std::optional(answer) : std::nullopt;
        all = all && Guests[rank];
      }
    return all;
  }

  MPI_Comm Comm;
  std::uint64_t Purpose;
  double Patience;
  Span Waited{"meet", Activity::Idle};
  std::vector<std::optional<RendezvousSignal>> Guests;
};

} // namespace

bool Rendezvous(MPI_Comm comm, std::uint64_t purpose, double patienceSeconds) {
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(comm, &rank);
  MPI_Comm_size(comm, &size);
  RendezvousProtocol protocol(comm, purpose, patienceSeconds);
  return rank == 0 ? protocol.Host(size) : protocol.Visit();
}

} // namespace sluice
