#include "Core/Advection/Scheduling/Scheduler.h"

#include "Core/Advection/Scheduling/ParticleMessage.h"
#include "Core/Base/Error.h"
#include "Core/Base/EventLog.h"
#include "Core/Parallel/Threads.h"

namespace sluice {
namespace {

/// Fewer particles than this do not fill two vectors, so a second thread gains nothing.
constexpr int WorthSplitting = 16;
constexpr int FetcherCount = 4;
constexpr int SweepsPerLookAhead = 16;
constexpr std::size_t MostGuesses = 256;
constexpr std::size_t LargestParcel = 256 * MiB;

} // namespace

Scheduler::Scheduler(const IntegrationContext& context, const RecordLayout& layout,
                     BlockSource& source, ParticleList mine, const SchedulingRules& rules,
                     AdvectionResult& result, Report& report)
    : Trace(context), Layout(layout), Source(source), Rules(rules), WorkerCount(result.Threads()),
      Counts(report), Unstarted(std::move(mine)), Result(result) {
  for (std::size_t i = 0; Rules.Writer && i < Unstarted.Size(); ++i)
    ++Pending[Result.ShelfOf(Unstarted[i].Id)];
  Publish();
  try {
    for (int i = 0; i < WorkerCount; ++i)
      Launch([this, i] { Work(Result.Arenas[i]); });
    for (int i = 0; i < FetcherCount; ++i)
      Launch([this] { Fetch(); });
  } catch (...) {
    Stop();
    throw;
  }
}

void Scheduler::Launch(const std::function<void()>& body) {
  Threads.emplace_back() = NewThread([this, body] {
    try {
      body();
    } catch (...) {
      const std::lock_guard lock(Lock);
      Failure = Failure ? Failure : std::current_exception();
      Stopping = true;
      Publish();
      RanDry.notify_all();
    }
  });
}

void Scheduler::Stop() {
  {
    const std::lock_guard lock(Lock);
    Stopping = true;
    // A fetcher may be waiting for the room that these hold.
    Ready.clear();
    Publish();
  }
  for (std::thread& thread : Threads)
    if (thread.joinable())
      thread.join();
  Threads.clear();
}

bool Scheduler::CanStart() const {
  return !Unstarted.Empty() && Live < Rules.MostLive;
}

bool Scheduler::HasFinishedShelf() const {
  return Rules.Writer && NextShelf < Arena::ShelfCount && Pending[NextShelf] == 0;
}

void Scheduler::WriteFinishedShelves() {
  Rules.Writer->WriteShelves(
      [this]() -> std::optional<Shelf> {
        const std::lock_guard lock(Lock);
        if (Stopping || !HasFinishedShelf())
          return std::nullopt;
        return Result.TakeShelf(NextShelf++);
      },
      *Result.Spares);
}

void Scheduler::Publish() {
  const bool hasWork = Request == 0 && (!Ready.empty() || CanStart());
  HasWork.store(hasWork, std::memory_order_relaxed);
  HasIdleWorker.store(IdleWorkers > 0 && !hasWork, std::memory_order_relaxed);
  IsUrgent.store(Stopping || Request != 0, std::memory_order_relaxed);
  if (Stopping || (hasWork && IdleWorkers > 0))
    WorkArrived.notify_all();
  if (Stopping)
    DemandArrived.notify_all();
  else if (Waiting.HasUnclaimed() || !Guesses.empty())
    DemandArrived.notify_one();
}

void Scheduler::Work(Arena& arena) {
  const Span span("advect", Activity::Compute);
  Worker worker{Stepper(Trace, Layout, Source, arena)};
  Stepper& stepper = worker.Lanes;
  const auto now = [](const std::atomic<bool>& flag) {
    return flag.load(std::memory_order_relaxed);
  };

  for (Index sweeps = 1;; ++sweeps) {
    const bool isNeeded =
        now(IsUrgent) || (now(HasIdleWorker) && stepper.Count() >= WorthSplitting);
    const bool hasRoom = stepper.Count() == 0 || (stepper.Count() < LaneCount && now(HasWork));
    if ((stepper.HasNews() || isNeeded || hasRoom) && !Exchange(worker))
      break;
    stepper.Sweep();
    if (sweeps % SweepsPerLookAhead == 0 && !Rules.Writer)
      stepper.LookAhead();
  }
  Counts.Add("steps", static_cast<double>(stepper.Steps));
  Counts.Add("compute_seconds", (span.Seconds() - worker.IdleSeconds) / WorkerCount);
  Counts.Add("idle_seconds", worker.IdleSeconds / WorkerCount);
}

bool Scheduler::Exchange(Worker& worker) {
  Stepper& stepper = worker.Lanes;
  std::unique_lock lock(Lock);
  HandIn(stepper);
  // The last are left for the caller, who may be waiting to stop the threads.
  if (HasFinishedShelf() && Unfinished() > 0) {
    Publish();
    lock.unlock();
    WriteFinishedShelves();
    lock.lock();
  }
  if (Request != 0 && std::exchange(worker.Request, Request) != Request)
    Shed(stepper, (stepper.Count() + 1) / 2);
  else if (IdleWorkers == 0)
    Refill(stepper);
  else if (Ready.empty() && !CanStart() && stepper.Count() >= WorthSplitting)
    Shed(stepper, stepper.Count() / 2);

  while (!Stopping && stepper.Count() == 0) {
    Refill(stepper);
    if (stepper.Count() > 0)
      break;
    const Span idle("idle", Activity::Idle);
    ++IdleWorkers;
    Publish();
    WorkArrived.wait(lock);
    --IdleWorkers;
    worker.IdleSeconds += idle.Seconds();
  }
  Publish();
  return !Stopping;
}

void Scheduler::HandIn(Stepper& stepper) {
  for (auto& [id, particle] : stepper.Blocked)
    Waiting.Add(id, std::move(particle));
  for (const Line& line : stepper.Finished) {
    Result.Add(line);
    --Pending[Result.ShelfOf(line.Id)];
  }
  for (const ParticleState& state : stepper.Paused)
    Result.Paused.Add(state);
  const auto done = static_cast<Index>(stepper.Finished.size() + stepper.Paused.size());
  Live -= done;
  Done += done;
  if (done > 0 && Unfinished() == 0)
    RanDry.notify_all();
  Guesses.insert(Guesses.end(), stepper.Guesses.begin(), stepper.Guesses.end());
  while (Guesses.size() > MostGuesses)
    Guesses.pop_front();
  stepper.Blocked.clear();
  stepper.Finished.clear();
  stepper.Paused.clear();
  stepper.Guesses.clear();
}

void Scheduler::Shed(Stepper& stepper, int count) {
  std::vector<ParticlePtr> particles(count);
  for (ParticlePtr& particle : particles)
    particle = stepper.RemoveLast();
  MakeRunnable(nullptr, std::move(particles));
}

void Scheduler::MakeRunnable(BlockRef block, std::vector<ParticlePtr> particles) {
  if (particles.empty() || Stopping)
    return;
  ReadyCount += static_cast<Index>(particles.size());
  Ready.push_back({std::move(block), std::move(particles)});
}

ParticlePtr Scheduler::TakeRunnable() {
  std::vector<ParticlePtr>& particles = Ready.front().Particles;
  ParticlePtr particle = std::move(particles.back());
  particles.pop_back();
  if (particles.empty())
    Ready.pop_front();
  --ReadyCount;
  return particle;
}

void Scheduler::Refill(Stepper& stepper) {
  while (Request == 0 && stepper.Count() < LaneCount && !Ready.empty()) {
    BlockRef block = Ready.front().Block;
    stepper.Add(TakeRunnable(), std::move(block));
  }
  for (; Request == 0 && stepper.Count() < LaneCount && CanStart(); ++Live) {
    auto particle = std::make_unique<Particle>();
    static_cast<ParticleState&>(*particle) = Unstarted.TakeFirst();
    stepper.Add(std::move(particle), nullptr);
  }
}

void Scheduler::Fetch() {
  const BlockSource::Demand wanted = [this](BlockId id) {
    const std::lock_guard lock(Lock);
    return Waiting.Headings(id);
  };
  for (;;) {
    std::unique_lock lock(Lock);
    DemandArrived.wait(lock,
                       [&] { return Stopping || Waiting.HasUnclaimed() || !Guesses.empty(); });
    if (Stopping)
      return;
    const bool needed = Waiting.HasUnclaimed();
    const BlockId id = needed ? Waiting.Claim() : Guesses.back();
    if (!needed)
      Guesses.pop_back();
    Publish();
    lock.unlock();
    if (!needed) {
      try {
        Source.Prefetch(id);
      } catch (const Error&) {
        // If the block is needed after all, its fetch will fail in the same way.
        Counts.Add("failed_prefetches");
      }
      continue;
    }
    const std::vector<BlockRef> blocks = Source.Fetch(id, wanted);
    lock.lock();
    for (const BlockRef& block : blocks)
      MakeRunnable(block, Waiting.Release(block->Id));
    Publish();
  }
}

std::int64_t Scheduler::Finished() {
  const std::lock_guard lock(Lock);
  return Done;
}

bool Scheduler::IsIdle() {
  const std::lock_guard lock(Lock);
  return Unfinished() == 0;
}

void Scheduler::Wait(std::chrono::microseconds time) {
  if (Source.Serve())
    time = {};
  std::unique_lock lock(Lock);
  // On a lone rank that has just finished there is nothing to wait for, but the caller cannot know.
  if (std::exchange(SeenFinished, Done) == Done || Unfinished() > 0)
    RanDry.wait_for(lock, time);
  if (Failure)
    std::rethrow_exception(Failure);
}

std::optional<std::string> Scheduler::Give() {
  ParticleMessage message;
  {
    const std::lock_guard lock(Lock);
    Index wanted = Stopping || !Rules.Shares ? 0 : Unfinished() / 2;
    const Index atHand = static_cast<Index>(Unstarted.Size()) + ReadyCount + Waiting.Count();
    if (2 * atHand < wanted) {
      Request = Request != 0 ? Request : ++Requests;
      Publish();
      return std::nullopt;
    }
    std::size_t bytes = 0;
    for (; wanted > 0 && !Unstarted.Empty(); --wanted) {
      const ParticleState last = Unstarted[Unstarted.Size() - 1];
      bytes += sizeof last + last.Path.Size() * Layout.Size();
      if (bytes > LargestParcel)
        break;
      message.Unstarted.Add(Unstarted.TakeLast());
    }
    for (; wanted > 0 && bytes < LargestParcel && ReadyCount + Waiting.Count() > 0; --wanted) {
      ParticlePtr particle = Waiting.Count() > 0 ? Waiting.TakeOne() : TakeRunnable();
      const std::size_t size = particle->Path.Size() * Layout.Size();
      bytes += size;
      if (size > LargestParcel) {
        std::vector<ParticlePtr> tooLong(1);
        tooLong[0] = std::move(particle);
        MakeRunnable(nullptr, std::move(tooLong));
      } else {
        message.Started.push_back(std::move(particle));
        --Live;
      }
    }
    Request = 0;
    Publish();
  }
  return message.Unstarted.Empty() && message.Started.empty() ? "" : message.Pack(Layout.Size());
}

void Scheduler::Take(const std::string& tasks) {
  const Span span("steal");
  const std::lock_guard lock(Lock);
  ParticleMessage message = ParticleMessage::Unpack(tasks, Layout.Size(), Result.Arenas.back());
  Counts.Add("stolen_seeds",
             static_cast<double>(message.Unstarted.Size() + message.Started.size()));
  while (!message.Unstarted.Empty())
    Unstarted.Add(message.Unstarted.TakeLast());
  Live += static_cast<Index>(message.Started.size());
  MakeRunnable(nullptr, std::move(message.Started));
  Publish();
}

} // namespace sluice
