#include "Core/Base/EventLog.h"

#include "Core/Base/DraftFile.h"
#include "Core/Base/Error.h"

#include <nlohmann/json.hpp>

#include <atomic>
#include <cstdlib>
#include <deque>
#include <mutex>

namespace sluice {
namespace {

struct Event {
  const char* Name;
  int Thread;
  std::int64_t StartUs;
  std::int64_t DurationUs;
};

/// A week-long job keeps its latest events rather than running out of memory.
constexpr std::size_t MostEvents = 500'000;

std::mutex EventsLock;
std::deque<Event> Events;

} // namespace

std::string EventLogPath() {
  const char* path = std::getenv("SLUICE_TRACE");
  return path ? path : "";
}

Span::~Span() {
  if (EventLogPath().empty())
    return;
  static std::atomic<int> threads{0};
  thread_local const int thread = threads++;
  // The wall clock is the only one that nodes share.
  const auto now =
      std::chrono::system_clock::now().time_since_epoch() / std::chrono::microseconds(1);
  const auto duration = static_cast<std::int64_t>(Seconds() * 1e6);
  const std::lock_guard lock(EventsLock);
  if (Events.size() == MostEvents)
    Events.pop_front();
  Events.push_back({Name, thread, now - duration, duration});
}

std::string SerializeEvents(int rank) {
  using Json = nlohmann::json;
  std::string text = Json{{"name", "process_name"},
                          {"ph", "M"},
                          {"pid", rank},
                          {"tid", 0},
                          {"args", {{"name", Text("rank ", rank)}}}}
                         .dump();
  const std::lock_guard lock(EventsLock);
  for (const Event& event : Events)
    text += ",\n" + Json{{"name", event.Name},  {"ph", "X"},           {"pid", rank},
                         {"tid", event.Thread}, {"ts", event.StartUs}, {"dur", event.DurationUs}}
                        .dump();
  return text;
}

void WriteEventLog(const std::string& path, const std::vector<std::string>& ranks) {
  WriteWhole(path, "{\"traceEvents\":[\n" + Join(ranks, ",\n") + "\n]}\n");
}

} // namespace sluice
