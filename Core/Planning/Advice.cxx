#include "Core/Planning/Advice.h"

#include "Core/Base/Error.h"

#include <cmath>

namespace sluice {

std::string Advise(RunFacts run) {
  Figures& did = run.Totals;
  if (const std::string cause = TextIn(did, "one_compartment_because"); !cause.empty())
    return Text("All ranks worked on one step at a time, since ", cause,
                " is not known to work in a compartment.");
  if (const double size = did["advised_compartment_size"]; size > 0)
    return Text("The cost model expects compartments of ", size,
                " to be faster. Set Compartment Size to 0.");

  if (const double batches = did["batches"]; batches > 1)
    return Text("The particles did not fit in memory at once, so they went in ", batches,
                " batches, each of which read the data for itself. Raise Memory Budget.");
  if (run.TracedOnDemand && did["overviews"] > 0)
    return "The reader read the whole step for its overview. Hide the reader, or untick Show "
           "Overview, to read only what the lines reach.";
  if (const double passes = did["source_bytes"] / run.StepBytes; run.ReadsPart && passes > 3)
    return Text(
        "The reader read ", std::round(passes),
        " times as much as Bounds and Stride select, since compressed chunks and short rows "
        "are read whole, and the next step is read ahead. Save a copy of this part if you use it "
        "often.");

  // Each node needs the step once at most.
  if (const double passes = did["source_bytes"] / (run.StepBytes * run.Nodes);
      run.TracedOnDemand && passes > 1.5)
    return Text("The step was read ", std::round(10 * passes) / 10, " times over. ",
                did["disk_stores"] > 0 ? "Raise Cache Size or Memory Budget."
                : run.Disk == DiskMode::Off || run.Disk == DiskMode::Auto
                    ? "Raise Memory Budget, or set Disk Cache to On."
                    : "Raise Memory Budget, or choose a Cache Directory with room.");

  // The rest goes by the clock, which tells little of a short run.
  constexpr double longEnough = 2;
  const double seconds = did["seconds"];
  if (seconds < longEnough)
    return "";
  const auto percent = [](double share) { return Text(std::round(100 * share), "% of the time"); };
  if (run.TracedOnDemand && !run.FromPack && run.ReadShare > 0.5 &&
      did["source_fetches"] > did["disk_fetches"])
    return Text("The tracer waited for the files ", percent(run.ReadShare),
                ". If you trace them often, make a pack with `sluice pack`.");
  if (const double predicted = did["predicted_seconds"];
      predicted > 0 && !run.Calibrated && run.ReadShare > 0.5 && seconds > 2 * predicted)
    return "The storage is slower than the cost model assumes. Measure it with `sluice calibrate`.";
  if (run.Ranks > 1 && run.IdleShare > 0.6)
    return Text("The ranks were idle ", percent(run.IdleShare), ". Fewer would do for this job.");
  return "";
}

std::vector<std::string> ExplainEndings(const RunFacts& run) {
  const std::map<std::string, const char*> causes{
      {"ended_out_of_domain", "left the domain"},
      {"ended_at_top_or_bottom", "left by the top or the bottom"},
      {"ended_invalid", "met land or invalid values (see Invalid Values)"},
      {"ended_out_of_length", "reached Maximum Streamline Length"},
      {"ended_out_of_steps", "reached Maximum Steps (advanced)"},
      {"ended_stagnant", "slowed to Terminal Speed (advanced)"},
      {"ended_out_of_time", run.Pathlines ? "reached End Time" : "reached Maximum Time"},
      {"ended_out_of_age", "reached Maximum Age"},
      {"ended_out_of_punctures", "reached Maximum Punctures"}};
  std::multimap<double, const char*, std::greater<>> counts;
  for (const auto& [figure, count] : run.Totals)
    if (const auto cause = causes.find(figure); cause != causes.end() && count > 0)
      counts.emplace(count, cause->second);
  std::vector<std::string> lines;
  for (const auto& [count, cause] : counts)
    lines.push_back(Text(std::llround(count), count == 1 ? " line " : " lines ", cause));
  return lines;
}

} // namespace sluice
