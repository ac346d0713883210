#include "Core/Output/Sink.h"

#include "Core/Base/Error.h"
#include "Core/BlockIO/NewFiles.h"
#include "Core/Output/ZarrDraft.h"

namespace sluice {

bool SeriesPlan::Covers(const TimeAxis& steps, double time) {
  const auto covers = [&](std::size_t step) {
    return (step < steps.Times.size() && IsSameTime(steps.Times[step], time)) ||
           (step < steps.TimeBounds.size() && steps.TimeBounds[step][0] < time &&
            time < steps.TimeBounds[step][1]);
  };
  return steps.Times.empty() ? time == 0
                             : covers(steps.StepAt(time)) || covers(steps.StepAt(time) + 1);
}

std::string SeriesPlan::TimeUnitsName() const {
  return Steps.Dates ? Steps.Dates->Name() : "";
}

double SeriesPlan::FromSaved(double time, const std::string& units) const {
  if (!Steps.Dates || units == Steps.Dates->Name())
    return time;
  const std::optional<TimeUnits> saved = TimeUnits::Parse(units, Steps.Dates->GetCalendar());
  const std::optional<Instant> instant = saved ? saved->InstantOf(time) : std::nullopt;
  return instant ? Steps.Dates->ValueOf(*instant) : time;
}

void SeriesPlan::RefuseToDrop(std::size_t count) const {
  throw InputError(Path, ": it has ", count,
                   " finished steps at times that the input now lacks, and to resume would delete "
                   "them. Give the reader all files, name another output, or turn resume off.");
}

std::unique_ptr<Sink> MakeSink(const SeriesPlan& plan) {
  const bool isNetCdf = IsNetCdfName(plan.Path) || IsHdf5Name(plan.Path);
  const bool isZarr = IsZarrName(plan.Path);
  if (plan.Compression < 0 || plan.Compression > 9)
    throw InputError(plan.Path, ": CompressionLevel is ", plan.Compression,
                     ". Make it 0 for none, or 1 to 9.");
  if (plan.Compression > 0 && (!(isNetCdf || isZarr) || plan.Steps.HasTracks))
    throw InputError(
        plan.Path, ": only grids in .nc, .h5 and .zarr are compressed. Set CompressionLevel to 0.");
  if (EndsWith(Lower(plan.Path), ".csv"))
    return MakeCsvSink(plan);
  if (IsPvdName(plan.Path))
    return MakePvdSink(plan);
  if (isZarr && plan.Steps.HasTracks)
    throw InputError(plan.Path, ": a .zarr takes grids, and these are lines. Write a .nc.");
  if (isNetCdf || isZarr)
    return plan.Steps.HasTracks ? MakeTrajectorySink(plan) : MakeGridSink(plan);
  throw InputError("\"", plan.Path,
                   "\": cannot tell the format. End the name in .pvd, .nc, .h5, .zarr or .csv.");
}

} // namespace sluice
