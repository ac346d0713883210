#pragma once

#include "Core/Parallel/SendQueue.h"

#include <condition_variable>
#include <list>
#include <mutex>
#include <optional>

namespace sluice {

/// Lets any thread send a request to another rank and wait for the reply. Only the main thread may
/// call MPI, so it sends and receives for the others whenever it calls Poll.
class RequestQueue {
public:
  using Answerer = std::function<std::string(const std::string&)>;

  /// Collective. `answer` is called on the main thread. If it throws, the asker gets an Error.
  RequestQueue(const Communicator& ranks, Answerer answer);

  /// Waits for the answer, which must not be empty. Not for the main thread. Throws Error, and
  /// Aborted unless the queue is open.
  std::string Ask(int rank, std::string question);

  void Open();
  /// Tells whether there was anything to do.
  bool Poll();
  /// Collective: returns when no rank's question is left.
  void Close();

private:
  struct Question {
    int Rank;
    std::string Text;
    bool Sent = false;
    std::optional<std::string> Answer;
  };

  bool Receive();

  const Communicator Ranks;
  const Answerer Answer;
  SendQueue Outbox;

  std::mutex Lock;
  std::condition_variable Answered;
  /// Those without an answer, oldest first. A rank answers in the order in which it is asked.
  std::list<Question*> Pending;
  bool IsOpen = false;
};

} // namespace sluice
