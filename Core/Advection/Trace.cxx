#include "Core/Advection/Trace.h"

#include "Core/Base/Error.h"
#include "Core/Base/EventLog.h"
#include "Core/Parallel/DeferredFailure.h"

namespace sluice {
namespace {

const char* FigureFor(Reason why) {
  switch (why) {
  case Reason::OutOfDomain:
    return "ended_out_of_domain";
  case Reason::OutOfLength:
    return "ended_out_of_length";
  case Reason::OutOfSteps:
    return "ended_out_of_steps";
  case Reason::Stagnation:
    return "ended_stagnant";
  case Reason::InvalidValue:
    return "ended_invalid";
  case Reason::OutOfColumn:
    return "ended_at_top_or_bottom";
  case Reason::OutOfAge:
    return "ended_out_of_age";
  case Reason::OutOfPunctures:
    return "ended_out_of_punctures";
  default:
    return "ended_out_of_time";
  }
}

bool IsAllResident(const BlockSource& blocks) {
  for (BlockId id = 0; id < blocks.GetBlocking().Count(); ++id)
    if (!blocks.IsResident(id))
      return false;
  return true;
}

/// Where seeds may lie.
std::string DescribeBounds(const FlowDomain& domain) {
  std::vector<std::string> ranges;
  for (int a = 0; a < 3; ++a) {
    const bool degrees = a < 2 && domain.Geographic;
    Range range = domain.Bounds[a];
    if (a == 2 && !domain.Heights && !domain.Mesh && !domain.Layers)
      range = domain.Axes[2].Reach;
    if (!domain.Axes[a].IsFlat())
      ranges.push_back(
          Text(degrees ? (a == 0 ? "longitude" : "latitude") : std::string(1, "xyz"[a]), " from ",
               range[0], " to ", range[1]));
  }
  return Text(" The domain has ", Join(ranges),
              domain.Vertical.Units.empty() || domain.Axes[2].IsFlat() || domain.Vertical.Scale != 1
                  ? ""
                  : " " + domain.Vertical.Units,
              domain.Layers    ? "; its mesh fills a part of that."
              : domain.Heights ? "; each column has a part of that."
              : domain.Mesh    ? "; its cells fill a part of that."
                               : ".");
}

} // namespace

void CountEndings(const Communicator& ranks, const Endings& ended, const FlowDomain& domain,
                  SeedWarning warning, bool twice, Report& report) {
  const Index seeds = ranks.Sum(ended.Total) / (twice ? 2 : 1);
  std::array<Index, 2> unused = ended.Unused[0];
  for (const int cause : {0, 1})
    unused[cause] += twice ? 0 : ended.Unused[1][cause];
  for (const auto& [why, count] : ended.Begun)
    report.Add(FigureFor(why), static_cast<double>(count));
  report.Add("stalled", static_cast<double>(ended.Stalled));
  report.Add("seeds_outside", static_cast<double>(unused[0]));
  report.Add("seeds_invalid", static_cast<double>(unused[1]));
  for (Index& count : unused)
    count = ranks.Sum(count);
  if (ranks.Rank() == 0 && seeds > 0 && warning != SeedWarning::Never &&
      unused[0] + unused[1] >= (warning == SeedWarning::IfAllMiss ? seeds : 1))
    report.Warn(Text(unused[0] + unused[1], " of ", seeds, " seeds gave no line: ", unused[0],
                     " outside the domain, ", unused[1], " on invalid values",
                     domain.IsOnEarth() ? ", such as land." : ".",
                     unused[0] > 0 ? DescribeBounds(domain) : ""));
}

void Advect(const Communicator& ranks, const Advection& run, ParticleList mine,
            AdvectionResult& advected, Report& report) {
  const Span span("trace");
  const Index total = ranks.Sum(static_cast<Index>(mine.Size()));
  std::optional<Scheduler> scheduler;
  DeferredFailure failure;
  run.Blocks.Connect();
  failure.Guard([&] {
    ranks.RunCollectively([&] {
      scheduler.emplace(run.Trace, run.Layout, run.Blocks, std::move(mine), run.Rules, advected,
                        report);
    });
    run.Meanwhile();
    ShareWork(ranks, *scheduler, total, run.Progress);
  });
  // First, since the scheduler's threads may be waiting for other ranks.
  run.Blocks.Disconnect();
  scheduler.reset();
  failure.Rethrow();
  report.Set("threads", advected.Threads());
}

Piece TraceStreamlines(const Communicator& ranks, TraceJob job, Report& report) {
  const TraceSettings& settings = job.Settings;
  const Precision type = job.Blocks.GetPrecision();
  const IntegrationContext context(job.Domain, settings, type);
  const RecordLayout layout{type, job.Domain.Components(),
                            job.Domain.Components() + static_cast<int>(job.Format.Samples.size()),
                            settings.Vorticity};
  const Index seeds = job.Seeds.Total;
  ranks.RunCollectively([&] {
    settings.Validate();
    if (context.Adaptive && settings.InitialStep > context.LargestStep)
      report.Warn(Text("InitialStepLength is ", settings.InitialStep,
                       " and MaximumStepLength only ", context.LargestStep,
                       ", so all later steps are shorter. Raise that too."));
    if (settings.Way == Direction::Both)
      RequireRoomFor(2 * static_cast<double>(seeds), ranks.Size(), StreamlineBytes);
  });
  ParticleList share = ShareOfSeeds(ranks, std::move(job.Seeds), job.Domain);
  AdvectionResult advected(2 * seeds, job.Threads);
  // Where no block must be loaded, the order of the particles matters little. In that of the
  // output, lines can be written while they are in the cache, and the trails' memory used again.
  // Not so on several ranks: a stolen line may belong before those that are written.
  const bool inOrder = ranks.Size() == 1 && IsAllResident(job.Blocks);
  ParticleList mine;
  ranks.RunCollectively([&] {
    if (job.Domain.Fluxes)
      FindHomes(share, job.Domain, job.Threads);
    if (inOrder)
      share.SortBy([&](const ParticleState& seed) { return advected.ShelfOf(2 * seed.Id); });
    while (!share.Empty()) {
      ParticleState state = share.TakeFirst();
      state.StepSize = settings.InitialStep;
      state.Fresh = settings.Record != Recording::Punctures;
      state.Id *= 2;
      if (settings.Way != Direction::Backward)
        mine.Add(state);
      ++state.Id;
      if (settings.Way != Direction::Forward)
        mine.Add(state);
    }
  });
  LineWriter writer(job.Domain, layout, job.Format);
  Advect(ranks,
         {context, layout, job.Blocks, {true, inOrder ? &writer : nullptr}, [] {}, job.Progress},
         std::move(mine), advected, report);
  CountEndings(ranks, advected.Ended, job.Domain, SeedWarningFor(settings),
               settings.Way == Direction::Both, report);
  Piece lines;
  ranks.RunCollectively([&] { lines = writer.Finish(std::move(advected)); });
  return lines;
}

} // namespace sluice
