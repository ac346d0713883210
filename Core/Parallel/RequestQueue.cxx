#include "Core/Parallel/RequestQueue.h"

#include "Core/Base/Error.h"

#include <thread>
#include <utility>

namespace sluice {
namespace {
enum RequestTag { QuestionTag = 1, ReplyTag };
}

RequestQueue::RequestQueue(const Communicator& ranks, Answerer answer)
    : Ranks(ranks.Size() > 1 ? Communicator(ranks.Handle()) : Communicator()),
      Answer(std::move(answer)) {}

std::string RequestQueue::Ask(int rank, std::string question) {
  Question own{rank, std::move(question), false, {}};
  std::unique_lock lock(Lock);
  if (!IsOpen)
    throw Aborted();
  Pending.push_back(&own);
  Answered.wait(lock, [&] { return own.Answer.has_value(); });
  if (own.Answer->empty())
    throw Error("Rank ", rank, " could not send its values; it may be out of memory.");
  return std::move(*own.Answer);
}

void RequestQueue::Open() {
  const std::lock_guard lock(Lock);
  IsOpen = true;
}

bool RequestQueue::Receive() {
  std::optional<Message> message = Ranks.TryReceive();
  if (message && message->Tag == QuestionTag) {
    try {
      Outbox.Send(Ranks, message->From, ReplyTag, Answer(message->Bytes));
    } catch (const std::exception&) {
      Outbox.Send(Ranks, message->From, ReplyTag, "");
    }
  } else if (message) {
    const std::lock_guard lock(Lock);
    const auto asked =
        FindIf(Pending, [&](const Question* each) { return each->Rank == message->From; });
    (*asked)->Answer = std::move(message->Bytes);
    Pending.erase(asked);
    Answered.notify_all();
  }
  return message.has_value();
}

bool RequestQueue::Poll() {
  if (Ranks.Size() == 1)
    return false;
  bool busy = false;
  {
    const std::lock_guard lock(Lock);
    for (Question* question : Pending)
      if (!std::exchange(question->Sent, true)) {
        Outbox.Send(Ranks, question->Rank, QuestionTag, std::move(question->Text));
        busy = true;
      }
  }
  while (Receive())
    busy = true;
  Outbox.DropCompleted();
  return busy || !Outbox.Empty();
}

void RequestQueue::Close() {
  const auto isAsking = [&] {
    const std::lock_guard lock(Lock);
    IsOpen = false;
    return !Pending.empty();
  };
  while (isAsking())
    Poll();
  if (Ranks.Size() == 1)
    return;
  MPI_Request barrier = MPI_REQUEST_NULL;
  MPI_Ibarrier(Ranks.Handle(), &barrier);
  while (!IsComplete(barrier) || !Outbox.Empty())
    if (!Poll())
      std::this_thread::yield();
}

} // namespace sluice
