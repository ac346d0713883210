#include "Core/Parallel/WorkSharing.h"

#include "Core/Parallel/DeferredFailure.h"
#include "Core/Parallel/SendQueue.h"

#include <array>
#include <deque>
#include <random>

namespace sluice {
namespace {

using namespace std::chrono_literals;

using Clock = std::chrono::steady_clock;

enum Tag { AskTag = 1, AnswerTag };
/// How long a busy rank keeps the others from knowing its progress.
constexpr auto LongestSilence = 250ms;

class WorkStealing {
public:
  WorkStealing(const Communicator& ranks, SharedWork& work)
      : Ranks(ranks), Work(work), Random(ranks.Rank() + 1) {}

  void Run(std::int64_t total, const std::function<void(double)>& progress) {
    // A running sum over all ranks ends the job: each sees the same sums in the same order.
    for (std::array<std::int64_t, 2> sums{}; sums[0] < total && sums[1] == 0;) {
      Failure.Guard([&] { progress(static_cast<double>(sums[0]) / static_cast<double>(total)); });
      for (const auto until = Clock::now() + LongestSilence;
           !Failure && !Work.IsIdle() && Clock::now() < until;)
        Poll();
      sums = {Work.Finished(), Failure ? 1 : 0};
      MPI_Request sum = MPI_REQUEST_NULL;
      MPI_Iallreduce(MPI_IN_PLACE, sums.data(), 2, MPI_INT64_T, MPI_SUM, Ranks.Handle(), &sum);
      do
        Poll();
      while (!IsComplete(sum));
    }
    // No message may be left in flight: have our question answered, and answer until all have.
    Closing = true;
    while (Asking)
      Poll();
    MPI_Request barrier = MPI_REQUEST_NULL;
    MPI_Ibarrier(Ranks.Handle(), &barrier);
    while (!IsComplete(barrier) || !Outbox.Empty())
      Poll();
    Ranks.RunCollectively([&] { Failure.Rethrow(); });
  }

private:
  void Receive() {
    while (const std::optional<Message> message = Ranks.TryReceive()) {
      if (message->Tag == AskTag) {
        Thieves.push_back(message->From);
        continue;
      }
      Asking = false;
      // Else the ranks that are done would flood those that are not.
      Pause = message->Bytes.empty() ? std::min<Clock::duration>(2 * Pause + 100us, LongestSilence)
                                     : Clock::duration();
      NextQuestion = Clock::now() + Pause;
      if (!message->Bytes.empty())
        Failure.Guard([&] { Work.Take(message->Bytes); });
    }
  }

  void Answer() {
    while (!Thieves.empty()) {
      std::optional<std::string> tasks = "";
      if (!Closing && !Failure)
        Failure.Guard([&] { tasks = Work.Give(); });
      if (!tasks)
        return;
      Outbox.Send(Ranks, Thieves.front(), AnswerTag, std::move(*tasks));
      Thieves.pop_front();
    }
  }

  void Ask() {
    if (Asking || Closing || Failure || !Work.WantsMore() || Clock::now() < NextQuestion)
      return;
    const auto other = static_cast<int>(Random() % (Ranks.Size() - 1));
    Outbox.Send(Ranks, other < Ranks.Rank() ? other : other + 1, AskTag, "");
    Asking = true;
  }

  void Poll() {
    Receive();
    Answer();
    Ask();
    Outbox.DropCompleted();
    const bool urgent = Closing || Asking || !Thieves.empty() || !Outbox.Empty();
    Failure.Guard([&] { Work.Wait(urgent ? 100us : 500us); });
  }

  const Communicator& Ranks;
  SharedWork& Work;
  std::minstd_rand Random;
  SendQueue Outbox;
  std::deque<int> Thieves;
  DeferredFailure Failure;
  Clock::duration Pause{};
  Clock::time_point NextQuestion;
  bool Asking = false;
  bool Closing = false;
};

} // namespace

void ShareWork(const Communicator& ranks, SharedWork& work, std::int64_t total,
               const std::function<void(double)>& progress) {
  if (ranks.Size() > 1)
    return WorkStealing(ranks, work).Run(total, progress);
  while (work.Finished() < total) {
    progress(static_cast<double>(work.Finished()) / static_cast<double>(total));
    work.Wait(20ms);
  }
}

} // namespace sluice
