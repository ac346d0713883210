#include "Core/Cache/ReadAhead.h"

#include "Core/Base/Error.h"
#include "Core/Base/EventLog.h"

namespace sluice {

ReadAhead::ReadAhead(SourceReader& source, Index step, std::vector<Request> requests,
                     std::vector<Fetch> fetches)
    : Source(source), Expected(step), Requests(std::move(requests)), Plan(std::move(fetches)),
      StepsKept(Source.StepsToKeep(Plan)) {
  // It may share the tier with the one before.
  auto room = static_cast<Index>(Source.Kept().Capacity() / 3);
  try {
    for (auto fetch = Plan.begin(); fetch != Plan.end() && fetch->Bytes <= room; ++fetch)
      if (const auto place = Source.PlanPreload(*fetch, StepsKept)) {
        Work.emplace_back(&*fetch, *place);
        room -= fetch->Bytes;
      }
    Keys.resize(Work.size());
    if (!Work.empty())
      Background = NewThread([this] { Run(); });
  } catch (const Error&) {
    // If that step is asked for, it is read then, and any error is reported.
    Work.clear();
  }
}

ReadAhead::~ReadAhead() {
  Finish(-1);
  for (const auto& key : Keys)
    if (key)
      Source.Kept().Drop(*key);
}

void ReadAhead::Run() {
  const Span span("read ahead", Activity::Read);
  try {
    Source.Threads().ForEach(Work.size(), [&](std::size_t i) {
      if (!Stopped)
        Keys[i] = Source.Preload(*Work[i].first, Work[i].second, StepsKept, Counts);
    });
  } catch (const std::exception&) {
    Counts.Add("failed_prefetches");
  }
}

Figures ReadAhead::Finish(Index step) {
  Stopped = step != Expected;
  if (Background.joinable())
    Background.join();
  Figures figures = Counts.TakeFigures();
  if (step == Expected && figures.count("source_bytes") > 0)
    figures["read_ahead_bytes"] = figures["source_bytes"];
  return figures;
}

} // namespace sluice
