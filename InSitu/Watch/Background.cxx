#include "InSitu/Watch/Background.h"

#include "Core/Parallel/Threads.h"
#include "InSitu/Api/QuietFloats.h"
#include "InSitu/Data/Packing.h"

namespace sluice::insitu {

Background::Background(const Communicator& ranks, const Settings& settings, Index capacity)
    : Ranks(ranks), Skips(settings.Staging.SkipsWhenFull), Capacity(capacity),
      Workers(ranks.Split(0), settings.Tasks, true) {
  bool started = true;
  try {
    Thread = NewThread([this] { Serve(); });
  } catch (const BudgetError&) {
    started = false;
  }
  Threaded = ranks.Agree(started);
}

bool Background::Give(const Snapshot& data, const std::vector<std::size_t>& due) {
  if (!Threaded) {
    Lost = !Workers.Run(data, due).empty() || Lost;
    return true;
  }
  const Packing packing(data);
  const auto hasRoom = [&] { return Steps.empty() || Bytes + packing.Bytes() <= Capacity; };
  std::unique_lock lock(Lock);
  const bool fits = hasRoom();
  if (!Skips)
    Changed.wait(lock, hasRoom);
  lock.unlock();
  if (Skips && !Ranks.Agree(fits))
    return false;
  Buffer copy;
  Ranks.RunCollectively([&] { copy = packing.ToBuffer(); });
  lock.lock();
  Bytes += packing.Bytes();
  Steps.emplace_back(std::move(copy), due);
  Changed.notify_all();
  return true;
}

void Background::Serve() {
  const QuietFloats quiet;
  std::unique_lock lock(Lock);
  while (Changed.wait(lock, [&] { return Ended || !Steps.empty(); }), !Steps.empty()) {
    const auto& [copy, due] = Steps.front();
    lock.unlock();
    Lost = !Workers.Run(Unpack(copy.Data()), due).empty() || Lost;
    lock.lock();
    Bytes -= static_cast<Index>(copy.Size());
    Steps.pop_front();
    Changed.notify_all();
  }
}

bool Background::Finish() {
  std::unique_lock lock(Lock);
  if (std::exchange(Ended, true))
    return !Lost;
  Changed.notify_all();
  lock.unlock();
  if (Thread.joinable())
    Thread.join();
  Lost = !Workers.Finish().empty() || Lost;
  return !Lost;
}

} // namespace sluice::insitu
