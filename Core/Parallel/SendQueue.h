#pragma once

#include "Core/Parallel/Communicator.h"

#include <list>

namespace sluice {

/// Non-blocking sends, whose bytes it keeps until they have completed.
class SendQueue {
public:
  void Send(const Communicator& ranks, int to, int tag, std::string bytes) {
    auto& [kept, request] = Sends.emplace_back(std::move(bytes), MPI_REQUEST_NULL);
    MPI_Isend(kept.data(), static_cast<int>(kept.size()), MPI_BYTE, to, tag, ranks.Handle(),
              &request);
  }
  void DropCompleted() {
    Sends.remove_if([](auto& send) { return IsComplete(send.second); });
  }
  bool Empty() const { return Sends.empty(); }

private:
  std::list<std::pair<std::string, MPI_Request>> Sends;
};

} // namespace sluice
