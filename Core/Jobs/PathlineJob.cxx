#include "Core/Jobs/PathlineJob.h"

#include "Core/Advection/Seeds.h"
#include "Core/Base/Error.h"
#include "Core/Model/Units.h"

#include <iomanip>

namespace sluice {
namespace {

/// The second flow's steps through the span of the first's.
AddedSeries ScheduleAdded(const Communicator& ranks, const FieldSource& first,
                          const TimeSchedule& span, FieldSource& added, const std::string& unit) {
  const auto refuse = [&](const auto&... why) { return InputError(added.Name, ": ", why...); };
  const TimeAxis& from = first.Clock;
  const TimeAxis& to = added.Clock;
  const bool steady = to.Times.size() <= 1;
  if (!steady &&
      (from.Dates.has_value() != to.Dates.has_value() ||
       (from.Dates && !CountDaysAlike(from.Dates->GetCalendar(), to.Dates->GetCalendar()))))
    throw refuse("the times of the AddedFlow cannot be matched to those of ", first.Name,
                 ". Both must be dates of one calendar, or neither.");
  const auto valueAt = [&](double elapsed) {
    const double value = span.ValueAt(elapsed);
    if (steady)
      return span.Backward ? -elapsed : elapsed;
    return from.Dates ? to.Dates->ValueOf(from.Dates->InstantOf(value).value())
                      : value * UnitFactor(from.PlainUnit, to.PlainUnit).value_or(1);
  };
  const TimeSettings times{valueAt(0), valueAt(span.Duration),
                           steady       ? "s"
                           : from.Dates ? ""
                                        : unit};
  const auto [least, most] = std::minmax(times.Start, times.End);
  const auto dateOf = [&](double value) {
    return to.Dates ? to.Dates->DateOf(value) : Text(value);
  };
  if (const double slack = 1e-7 * (most - least);
      !steady && (least < to.Times.front() - slack || most > to.Times.back() + slack))
    throw refuse("the AddedFlow runs from ", dateOf(to.Times.front()), " to ",
                 dateOf(to.Times.back()), ", and particles move from ", dateOf(times.Start), " to ",
                 dateOf(times.End), ". Set StartTime and EndTime within it.");
  added.Request.IsAdded = true;
  TimeSchedule schedule = ScheduleSteps(ranks, added, times);
  const FlowDomain& own = *added.Domain;
  const FlowDomain& main = *first.Domain;
  if (own.Geographic ? !main.IsOnEarth() || !own.IsOnEarth() : main.IsOnEarth())
    throw refuse("only one of the AddedFlow and ", first.Name,
                 " has longitudes and latitudes, so their places cannot be matched.");
  if (own.Geographic && !own.Converges)
    throw refuse("the AddedFlow is no speed.");
  const Axis& z = own.Vertical;
  if (z.Size() > 1 &&
      (own.Heights || z.Parametric || main.Vertical.Parametric || main.Axes[2].IsFlat() ||
       (own.Axes[2].UnitLength == 0 ? z.Units != main.Vertical.Units
                                    : main.Axes[2].UnitLength == 0)))
    throw refuse("the levels of the AddedFlow cannot be matched to the particles' z. Give its "
                 "reader one level, with Bounds or Indices.");
  return {own, std::move(schedule)};
}

} // namespace

double TimeOfSeeds(const FieldSource& field, const TimeSettings& times) {
  const std::vector<double>& steps = field.Clock.Times;
  if (steps.empty() || field.UsableSteps.empty())
    return NAN;
  return std::abs(times.Start) < EndOfData
             ? times.Start
             : steps[times.Start < 0 ? field.UsableSteps.front() : field.UsableSteps.back()];
}

PathlineJob::PathlineJob(const Communicator& ranks, FieldSource& field, FieldSource* added,
                         TimeSettings times, PathSettings settings, SeedTable seeds,
                         SeedCoordinates coordinates)
    : Field(field), Added(added), Seeds(std::move(seeds)), Record(settings.Trace.Record) {
  const int threads = ThreadsOf(ranks);
  std::vector<double> starts;
  ranks.RunCollectively([&] { starts = Seeds.TimesOn(field.Clock); });
  Range span{INFINITY, -INFINITY};
  for (const double start : starts)
    span = {std::fmin(span[0], start), std::fmax(span[1], start)};
  span = {ranks.Least(span[0]), ranks.Most(span[1])};
  const bool allTimed =
      ranks.Agree(AllOf(starts, [](double time) { return std::isfinite(time); })) &&
      span[0] <= span[1];
  const std::vector<double>& steps = field.Clock.Times;
  if (times.Start <= -EndOfData && allTimed) {
    const double first = times.End <= span[0] ? span[1] : span[0];
    const std::vector<Index>& usable = field.UsableSteps;
    const bool inside = steps.size() < 2 || usable.empty() ||
                        (first >= steps[usable.front()] && first <= steps[usable.back()]);
    times.Start = inside ? first : times.End <= span[0] ? EndOfData : times.Start;
  }
  DriftSettings& drift = settings.Drift;
  drift.HasMixingArray = !field.Request.Mixing.empty();
  drift.HasAddedFlow = added != nullptr;
  field.Request.MixesVertically = drift.MixesVertically();
  TimeSchedule schedule = ScheduleSteps(ranks, field, times);
  std::optional<AddedSeries> second;
  if (added)
    second = ScheduleAdded(ranks, field, schedule, *added, times.Unit);

  Report& report = field.GetReport();
  const auto isUntimely = [&](double time) { return !std::isnan(time) && !schedule.Covers(time); };
  if (const Index untimely = ranks.Sum(std::count_if(starts.begin(), starts.end(), isUntimely));
      untimely > 0 && ranks.Rank() == 0) {
    const auto dateAt = [&](double elapsed) {
      const double value = schedule.ValueAt(elapsed);
      return field.Clock.Dates ? field.Clock.Dates->DateOf(value)
                               : Text(std::setprecision(15), value);
    };
    report.Add("seeds_untimely", static_cast<double>(untimely));
    report.Warn(Text(untimely, " of ", Seeds.Total,
                     " seeds gave no line, since they start outside "
                     "the time that is traced: from ",
                     dateAt(0), " to ", dateAt(schedule.Duration), "."));
  }
  OwnSeeds own{{}, std::move(starts), Seeds.First, Seeds.Total};
  ranks.RunCollectively([&] {
    own.Places = Seeds.PlacesIn(*field.Domain, coordinates, field.Name, report);
    if (settings.Trace.SeedsMayMiss && field.Domain->Sphere)
      DropOntoGlobe(own.Places, *field.Domain);
    for (double& time : own.Times)
      time = std::isnan(time) ? 0 : isUntimely(time) ? NAN : schedule.ElapsedAt(time);
  });
  Seeds.Points = std::vector<Vector3>();
  ParticleList mine = ShareOfSeeds(ranks, std::move(own), *field.Domain);
  Paths.emplace(Call(ranks), *field.Domain, std::move(schedule), settings,
                static_cast<int>(field.Request.Samples.size()), std::move(mine), Seeds.Total,
                threads, std::move(second));
}

PathCall PathlineJob::Call(const Communicator& ranks) const {
  PathCall call = CallOf(ranks, Field);
  call.AddedSteps = Added ? &Added->Steps() : nullptr;
  return call;
}

Piece PathlineJob::Finish(const Communicator& ranks, const LineOutlet& outlet) {
  PathCall call = Call(ranks);
  if (outlet && Record != Recording::EndPoints) {
    call.Outlet = [&](AdvectionResult part) { outlet(ranks, PieceOf(ranks, std::move(part))); };
    call.OutletBytes = std::min(Field.Budget() / 8, 128 * MiB);
  }
  return PieceOf(ranks, Paths->Finish(call));
}

Piece PathlineJob::ParticlesAt(const Communicator& ranks, double elapsed) {
  return PieceOf(ranks, Paths->PositionsAt(Call(ranks), elapsed));
}

Piece PathlineJob::PieceOf(const Communicator& ranks, AdvectionResult advected) const {
  Piece piece;
  const LineFormat format{Record, Field.Request.Vector, Field.Request.Samples, &GetSchedule(),
                          Paths->ReleasesPerSeed()};
  ranks.RunCollectively([&] {
    piece = LineWriter(Paths->GetDomain(), Paths->GetLayout(), format).Finish(std::move(advected));
  });
  Seeds.CopyTo(ranks, piece);
  return piece;
}

} // namespace sluice
