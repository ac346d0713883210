#include "Core/Advection/Pathlines.h"

#include "Core/Advection/Scheduling/Legs.h"
#include "Core/Advection/Seeds.h"
#include "Core/Base/Error.h"
#include "Core/Base/EventLog.h"

namespace sluice {
namespace {

constexpr double NoLimit = std::numeric_limits<double>::infinity();

PathSettings Completed(PathSettings settings) {
  TraceSettings& trace = settings.Trace;
  trace.Unit = StepUnit::Time;
  trace.MaximumSteps = std::numeric_limits<Index>::max();
  trace.MaximumLength = NoLimit;
  return settings;
}

/// Those in flight, or waiting for a block, take more room than the rest.
Index MostLiveWithin(std::size_t bytes) {
  return std::clamp<Index>(static_cast<Index>(bytes / 3 / sizeof(Particle)), 1024,
                           SchedulingRules().MostLive);
}

} // namespace

Index ParticlesWithin(std::size_t bytes) {
  const auto live = static_cast<double>(MostLiveWithin(bytes) * sizeof(Particle));
  return static_cast<Index>(
      std::clamp((static_cast<double>(bytes) - live) / PathlineBytes, 1024.0, 1e15));
}

Pathlines::Pathlines(const PathCall& call, FlowDomain domain, TimeSchedule schedule,
                     const PathSettings& settings, int sampleCount, ParticleList seeds,
                     Index seedCount, int threads, std::optional<AddedSeries> added)
    : Domain(std::move(domain)), Schedule(std::move(schedule)), Settings(Completed(settings)),
      Added(std::move(added)), Seeds(std::move(seeds)),
      Traced(2 * seedCount * ReleasesPerSeed(), threads) {
  Settings.Drift.Validate(Domain, Settings.Trace, Schedule.Duration);
  Settings.Trace.Validate();
  if (!(Settings.TimeStep >= 0 && std::isfinite(Settings.TimeStep)))
    throw InputError(
        "TimeStep is ", Settings.TimeStep,
        ". Make it positive, or 0 for adaptive steps; to go backward, make EndTime the "
        "earlier time.");
  if (Settings.TimeStep > 0 && Schedule.Duration / Settings.TimeStep > 1e10)
    throw InputError("TimeStep is ", Settings.TimeStep, " and the span lasts ", Schedule.Duration,
                     ", which takes over ten billion steps. Make it larger.");
  if (Settings.ReleaseEvery < 0)
    throw InputError("ReleaseEvery is ", Settings.ReleaseEvery, ". Make it 0 or more.");
  if (Settings.Reading < Fetching::Auto || Settings.Reading > Fetching::OnDemand)
    throw InputError("Fetching is ", static_cast<int>(Settings.Reading),
                     ". Make it one of its listed values.");
  const std::shared_ptr<BlockSource> first = call.Steps.Open(call.Ranks, Schedule.Steps[0]);
  Layout = {first->GetPrecision(), Domain.Components(), Domain.Components() + sampleCount, false};
  Moving.emplace(Domain, first->GetBlocking(), Traced, Layout.Size());
  call.Ranks.RunCollectively([&] {
    RequireRoomFor(static_cast<double>(Traced.Particles) / 2, call.Ranks.Size());
    FindHomes(Seeds, Domain, threads);
  });
}

void Pathlines::Begin(const PathCall& call, std::size_t count) {
  Leg = 0;
  call.Ranks.RunCollectively([&] {
    ParticleList seeds;
    while (seeds.Size() < count && !Seeds.Empty())
      seeds.Add(Seeds.TakeFirst());
    ParticleState model;
    model.StepSize = Settings.Trace.InitialStep;
    model.Fresh = Settings.Trace.Record != Recording::Punctures;
    model.Keeps = true;
    Starts.emplace(std::move(seeds), Schedule, Settings.ReleaseEvery, Settings.TimeStep, model);
    Starts->Add(0, StartOf(0), Traced.Paused);
    Starts->Forget(StartOf(0));
  });
}

double Pathlines::StartOf(Index leg) const {
  // Those at the very start are there before any leg, and those at the very end are in the last.
  return leg == 0                ? std::nextafter(0.0, 1.0)
         : leg < Schedule.Legs() ? Schedule.Times[leg]
                                 : NoLimit;
}

std::shared_ptr<BlockSource> Pathlines::StepAt(const PathCall& call, Index place) {
  std::shared_ptr<BlockSource>& step = Open[place];
  return step ? step : step = call.Steps.Open(call.Ranks, Schedule.Steps[place]);
}

void Pathlines::Close(Index place) {
  Held.erase(Held.begin(), Held.lower_bound(place));
  Open.erase(Open.begin(), Open.lower_bound(place));
}

Pathlines::Window Pathlines::Plan(const PathCall& call, Index first, Index stop) {
  if (!call.Steps.IsStored())
    return {first, 1, false, {}};
  const std::shared_ptr<BlockSource> step = StepAt(call, Leg);
  const Blocking& blocking = step->GetBlocking();
  const Index room = call.Steps.Room(*step);
  // Longer windows would delay the start, blur the forecast, and leave ranks unevenly loaded for
  // longer.
  constexpr Index mostLegs = 64;
  Index longest = std::clamp<Index>(Schedule.Legs() / 8, 1, std::min(mostLegs, stop - first));
  const ParticleList seeds =
      Starts->SeedsOf(StartOf(Leg), StartOf(std::min(first + longest + 1, stop)));
  if (call.Outlet)
    longest = BytesPerLeg < 0 ? 1
                              : static_cast<Index>(std::clamp(
                                    static_cast<double>(call.OutletBytes) / (BytesPerLeg + 1), 1.0,
                                    static_cast<double>(longest)));
  const std::vector<BlockId> occupied = Moving->Foresee(std::nullopt, seeds);
  const auto count = static_cast<Index>(occupied.size());

  // Two windows must fit, with room for the particles to spread.
  // To pause a particle and sort it costs as much as some KiB of fresh memory.
  const auto enoughBytes = static_cast<Index>(std::max(64 * MiB, 4 * KiB * Traced.Paused.Size()));
  const Index blockBytes = blocking.PointsOf(0).Count() *
                           (Domain.FirstSample + Layout.Components - Layout.VectorComponents) *
                           SizeOf(Layout.Type);
  const Index fitting = std::min(room / 4, enoughBytes / blockBytes) / std::max<Index>(1, count);
  const double legs = call.Ranks.Least(static_cast<double>(std::clamp<Index>(fitting, 1, longest)));
  Window window{first, static_cast<Index>(legs), false, {}};

  const Index blocks = call.Ranks.Sum(count);
  const Index particles = call.Ranks.Sum(static_cast<Index>(Traced.Paused.Size() + seeds.Size()));
  const bool many = particles >= 16 * blocks || 4 * blocks > blocking.Count();
  window.Collective =
      Settings.Reading == Fetching::Auto
          ? many || call.Steps.AreJoined(Schedule.Steps[first], Schedule.Steps[first + 1])
          : Settings.Reading == Fetching::Collective;
  // Its last step starts the next window too.
  const double horizon = Schedule.Times[std::min(first + window.Legs + 1, Schedule.Legs())];
  if (window.Collective)
    for (const std::vector<BlockId>& wanted : {Moving->Foresee(horizon, seeds), occupied})
      if (window.Blocks.empty() &&
          (2 * window.Legs + 1) * static_cast<Index>(wanted.size()) <= room)
        window.Blocks = wanted;
  window.Collective = window.Collective && !call.Ranks.Agree(window.Blocks.empty());
  return window;
}

void Pathlines::Load(const PathCall& call, const Window& window, Index firstPlace) {
  if (!window.Collective)
    return;
  const Span span("load window", Activity::Read);
  Index room = call.Steps.Room(*StepAt(call, firstPlace));
  for (const auto& [place, blocks] : Held)
    room -= static_cast<Index>(blocks.size());
  std::vector<StepSource::Order> orders;
  for (Index place = firstPlace; place <= window.First + window.Legs; ++place) {
    room -= static_cast<Index>(window.Blocks.size());
    orders.push_back(
        {StepAt(call, place).get(), room >= 0 ? window.Blocks : std::vector<BlockId>()});
  }
  for (std::vector<BlockRef>& blocks : call.Steps.Load(call.Ranks, orders))
    Held[firstPlace++] = std::move(blocks);
}

void Pathlines::Run(const PathCall& call, const Window& window, double limit,
                    AdvectionResult& advected, const std::function<void()>& meanwhile) {
  const Index end = window.First + window.Legs;
  std::vector<std::shared_ptr<BlockSource>> steps;
  for (Index place = window.First; place <= end; ++place)
    steps.push_back(StepAt(call, place));
  std::optional<LegBlocks> blocks;
  call.Ranks.RunCollectively([&] { blocks.emplace(std::move(steps)); });
  std::optional<LegBlocks> addedBlocks;
  std::optional<AddedWindow> added;
  if (Added) {
    const std::vector<double>& times = Added->Schedule.Times;
    const auto from =
        std::upper_bound(times.begin() + 1, times.end() - 1, Schedule.Times[window.First]) - 1;
    const auto to =
        std::lower_bound(from + 1, times.end() - 1, std::min(limit, Schedule.Times[end])) + 1;
    steps.clear();
    for (auto time = from; time != to; ++time)
      steps.push_back(
          call.AddedSteps->Open(call.Ranks, Added->Schedule.Steps[time - times.begin()]));
    call.Ranks.RunCollectively([&] { addedBlocks.emplace(std::move(steps)); });
    added.emplace(AddedWindow{Added->Domain, {from, to}, *addedBlocks});
  }
  const IntegrationContext context(
      Domain, Settings.Trace, Layout.Type,
      {{Schedule.Times.begin() + window.First, Schedule.Times.begin() + end + 1},
       limit,
       Settings.TimeStep,
       Settings.Drift,
       added ? &*added : nullptr});
  const auto progress = [&](double share) {
    const auto done =
        static_cast<double>(window.First - FirstLeg) + share * static_cast<double>(window.Legs);
    call.Progress(
        std::clamp(done / static_cast<double>(std::max<Index>(1, StopLeg - FirstLeg)), 0.0, 1.0));
  };
  // Before the last window, ParticleBalancer evens out the load, and a thief would have to fetch on
  // its own.
  const bool shares = !window.Collective && Schedule.Times[end] >= limit;
  Advect(call.Ranks,
         {context,
          Layout,
          *blocks,
          {shares, nullptr, MostLiveWithin(call.ParticleBytes)},
          meanwhile,
          progress},
         std::exchange(advected.Paused, {}), advected, call.Counts);
}

void Pathlines::Drain(const PathCall& call, Index before, Index legs) {
  const auto size = static_cast<double>(Layout.Size());
  const Index records = Traced.Records();
  BytesPerLeg = std::max(BytesPerLeg,
                         static_cast<double>(records - before) * size / static_cast<double>(legs));
  const auto last = static_cast<Index>(Traced.Paused.Size());
  if (call.Ranks.Agree(static_cast<double>(records - last) * size <
                       static_cast<double>(call.OutletBytes)))
    return;
  std::optional<AdvectionResult> taken;
  call.Ranks.RunCollectively([&] { taken.emplace(Traced.TakeRecords(Layout.Size())); });
  call.Outlet(std::move(*taken));
}

void Pathlines::Travel(const PathCall& call, Index stop, double limit) {
  FirstLeg = Leg;
  StopLeg = stop;
  for (std::optional<Window> next; Leg < stop;) {
    Held.erase(Held.begin(), Held.lower_bound(Leg));
    for (auto step = Open.begin(); step != Open.lower_bound(Leg); ++step)
      call.Steps.Pass(*step->second);
    Close(Leg);
    if (Moving->Arrange(call.Ranks) || !next) {
      Held.clear();
      next = Plan(call, Leg, stop);
      Load(call, *next, Leg);
    }
    const Window window = *std::exchange(next, std::nullopt);
    const Index end = Leg + window.Legs;
    if (end < stop)
      next = Plan(call, end, stop);
    call.Ranks.RunCollectively([&] { Starts->Add(StartOf(Leg), StartOf(end), Traced.Paused); });
    const Index before = call.Outlet ? Traced.Records() : 0;
    Run(call, window, limit, Traced, [&] {
      if (next)
        Load(call, *next, end + 1);
    });
    call.Counts.Add("windows", call.Ranks.Rank() == 0 ? 1 : 0);
    if (call.Outlet && (end < stop || !call.Ranks.Agree(Seeds.Empty())))
      Drain(call, before, window.Legs);
    Leg = call.Ranks.Agree(Traced.Paused.Empty() && !Starts->HasFrom(StartOf(end))) ? stop : end;
  }
}

AdvectionResult Pathlines::Finish(const PathCall& call) {
  const Index most = std::max<Index>(1, ParticlesWithin(call.ParticleBytes) / ReleasesPerSeed());
  // A source that is not stored may not go back in time.
  const Index needed = call.Steps.IsStored() ? CeilDiv(static_cast<Index>(Seeds.Size()), most) : 1;
  const auto batches =
      static_cast<Index>(call.Ranks.Most(std::max(1.0, static_cast<double>(needed))));
  for (Index batch = 0; batch < batches; ++batch) {
    const auto closing = CloseAtExit();
    PathCall own = call;
    own.Progress = [&](double share) {
      call.Progress((static_cast<double>(batch) + share) / static_cast<double>(batches));
    };
    Begin(own, CeilDiv(static_cast<Index>(Seeds.Size()), batches - batch));
    Travel(own, Schedule.Legs(), Schedule.Duration);
    call.Counts.Add("batches", call.Ranks.Rank() == 0 ? 1 : 0);
  }
  CountEndings(call.Ranks, Traced.Ended, Domain,
               Settings.WarnsOfSeeds ? SeedWarningFor(Settings.Trace) : SeedWarning::Never, false,
               call.Counts);
  const auto count = [&](Reason why) {
    const auto found = Traced.Ended.Begun.find(why);
    return call.Ranks.Sum(found == Traced.Ended.Begun.end() ? 0 : found->second);
  };
  // As when a whole step of the data is invalid.
  if (const Index beached = count(Reason::InvalidValue);
      count(Reason::OutOfTime) + count(Reason::OutOfAge) == 0 && beached > 1 &&
      Settings.Drift.SettlingVelocity == 0 && Settings.WarnsOfSeeds)
    call.Counts.Warn(Text("No particle lasts until EndTime: ", beached,
                          " meet invalid values. InvalidValues=\"Zero\" lets them go on."));
  return std::move(Traced);
}

Index Pathlines::LegAt(double elapsed) const {
  return std::upper_bound(Schedule.Times.begin() + 1, Schedule.Times.end(), elapsed) -
         Schedule.Times.begin() - 1;
}

bool Pathlines::CanReach(double elapsed) const {
  return elapsed < 0 || LegAt(std::min(elapsed, Schedule.Duration)) >= Leg;
}

AdvectionResult Pathlines::PositionsAt(const PathCall& call, double elapsed) {
  const auto closing = CloseAtExit();
  AdvectionResult now(Traced.Particles, Traced.Threads());
  if (elapsed < 0)
    return now;
  elapsed = std::min(elapsed, Schedule.Duration);
  if (!Starts)
    Begin(call, Seeds.Size());
  Travel(call, LegAt(elapsed), NoLimit);

  // On a step of the data, the leg before has all that is needed, and is at hand.
  const Index leg = Leg > 0 && Schedule.Times[Leg] == elapsed ? Leg - 1 : Leg;
  Close(leg);
  Moving->Arrange(call.Ranks);
  Held.clear();
  const Window window = Plan(call, leg, leg + 1);
  Load(call, window, leg);
  call.Ranks.RunCollectively([&] {
    for (std::size_t i = 0; i < Traced.Paused.Size(); ++i)
      now.Paused.Add(Traced.Paused[i]);
    Starts->Add(StartOf(Leg), std::nextafter(elapsed, NoLimit), now.Paused);
    now.Paused.Change(1, [](ParticleState& state) {
      state.Fresh = true;
      state.Skip = 0;
      state.Path = {};
    });
  });
  Run(call, window, elapsed, now, [] {});

  now.Ended.Add(Traced.Ended);
  // Seeds that gave nothing are told of once, and not with each frame.
  CountEndings(call.Ranks, now.Ended, Domain,
               std::exchange(HasTold, true) ? SeedWarning::Never : SeedWarningFor(Settings.Trace),
               false, call.Counts);
  for (LineList& lines : now.Lines)
    lines.erase(std::remove_if(lines.begin(), lines.end(),
                               [](const Line& line) { return line.Why != Reason::OutOfTime; }),
                lines.end());
  return now;
}

} // namespace sluice
