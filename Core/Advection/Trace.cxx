#include "Core/Advection/Trace.h"

#include "Core/Advection/Seeds.h"
#include "Core/Base/Error.h"
#include "Core/Base/EventLog.h"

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
  default:
    return "ended_out_of_time";
  }
}

void CountEndings(const Communicator& ranks, const TraceJob& job, const std::vector<Line>& lines,
                  Report& report) {
  std::map<Reason, double> ended;
  std::array<std::int64_t, 2> unused{};
  for (const Line& line : lines)
    if (line.Path.Size() > 0)
      ++ended[line.Why];
    else if (job.Settings.Way != Direction::Both || line.Id % 2 == 0)
      ++unused[line.Why == Reason::OutOfDomain ? 0 : 1];
  for (const auto& [why, count] : ended)
    report.Add(FigureFor(why), count);
  report.Add("seeds_outside", static_cast<double>(unused[0]));
  report.Add("seeds_invalid", static_cast<double>(unused[1]));
  if (ranks.Size() > 1)
    MPI_Allreduce(MPI_IN_PLACE, unused.data(), 2, MPI_INT64_T, MPI_SUM, ranks.Handle());
  if (ranks.Rank() == 0 && unused[0] + unused[1] > 0)
    report.Warn(Text(unused[0] + unused[1], " of ", job.Seeds.size(), " seeds gave no line: ",
                     unused[0], " outside the domain, ", unused[1], " on invalid values."));
}

} // namespace

Polylines TraceStreamlines(const Communicator& ranks, TraceJob job, Report& report) {
  const Span span("trace");
  const Precision type = job.Blocks.GetPrecision();
  const Problem problem(job.Where, job.Settings, type);
  const RecordLayout layout{type, job.Where.Components(), job.Where.Components() + job.SampleCount,
                            job.Settings.Vorticity};
  std::optional<Scheduler> scheduler;
  ranks.Together([&] {
    job.Settings.Validate();
    if (problem.Adaptive && job.Settings.InitialStep > problem.LargestStep)
      report.Warn(Text("InitialStepLength is ", job.Settings.InitialStep,
                       " and MaximumStepLength only ", problem.LargestStep,
                       ", so all later steps are shorter. Raise that too."));
    for (Vector3& seed : job.Seeds)
      seed = job.Where.Admit(seed);
    scheduler.emplace(
        problem, layout, job.Blocks, job.Seeds,
        ShareOfSeeds(job.Seeds, job.Settings.Way, job.Where, ranks.Rank(), ranks.Size()),
        job.Threads, report);
  });
  const auto total =
      static_cast<Index>(job.Seeds.size()) * (job.Settings.Way == Direction::Both ? 2 : 1);
  ShareWork(ranks, *scheduler, total, job.Progress);
  Harvest harvest = scheduler->Collect();
  report.Add("threads", job.Threads);
  CountEndings(ranks, job, harvest.Lines, report);
  std::optional<Polylines> lines;
  ranks.Together([&] {
    lines.emplace(std::move(harvest), job.Where, layout, job.Settings.Record, job.Threads);
  });
  return std::move(*lines);
}

} // namespace sluice
