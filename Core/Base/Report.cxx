#include "Core/Base/Report.h"

#include "Core/Base/Strings.h"

#include <nlohmann/json.hpp>

#include <utility>

namespace sluice {
namespace {

using Json = nlohmann::json;

Json Present(Figures figures) {
  for (const char* name : {"source_fetches", "source_requests", "source_bytes", "source_seconds",
                           "disk_fetches", "disk_bytes", "disk_stores", "memory_hits",
                           "memory_bytes", "steps", "compute_seconds", "idle_seconds", "seconds"})
    figures.try_emplace(name, 0);
  const double fetches = figures["source_fetches"] + figures["disk_fetches"];
  // These belong to runs through time compartments.
  Json json{{"compartment_size", nullptr},
            {"predicted_seconds", nullptr},
            {"one_compartment_because", nullptr}};
  json["accelerated_percent"] = fetches > 0 ? 100 * figures["disk_fetches"] / fetches : 0.0;
  for (const auto& [name, value] : figures)
    if (const std::size_t end = name.find('='); end != std::string::npos)
      json[name.substr(0, end)] = name.substr(end + 1);
    else
      json[name] = EndsWith(name, "seconds") ? Json(value) : Json(static_cast<std::int64_t>(value));
  return json;
}

} // namespace

void Report::Add(const char* name, double amount) {
  const std::lock_guard lock(Lock);
  Values[name] += amount;
  Ever[name] += amount;
}

void Report::Add(const Figures& figures) {
  for (const auto& [name, amount] : figures)
    Add(name.c_str(), amount);
}

void Report::Set(const char* name, double value) {
  const std::lock_guard lock(Lock);
  Values[name] = value;
}

void Report::SetText(const char* name, const std::string& text) {
  Set((name + ('=' + text)).c_str(), 1);
}

void Report::Peak(const char* name, double value) {
  const std::lock_guard lock(Lock);
  Values[name] = std::max(Values[name], value);
}

void Report::Warn(const std::string& message) {
  const std::lock_guard lock(Lock);
  if (std::find(Warnings.begin(), Warnings.end(), message) == Warnings.end())
    Warnings.push_back(message);
}

void Report::Absorb(Report& other) {
  for (const auto& [name, value] : other.TakeFigures())
    StartsWith(name, "peak_") ? Peak(name.c_str(), value) : Add(name.c_str(), value);
  for (const std::string& warning : other.TakeWarnings())
    Warn(warning);
}

Figures Report::Peek() const {
  const std::lock_guard lock(Lock);
  return Values;
}

Figures Report::Totals() const {
  const std::lock_guard lock(Lock);
  return Ever;
}

Figures Report::TakeFigures() {
  const std::lock_guard lock(Lock);
  return std::exchange(Values, {});
}

std::vector<std::string> Report::TakeWarnings() {
  const std::lock_guard lock(Lock);
  return std::exchange(Warnings, {});
}

std::string TextIn(const Figures& figures, const std::string& name) {
  const auto found = figures.lower_bound(name + '=');
  return found != figures.end() && StartsWith(found->first, name + '=')
             ? found->first.substr(name.size() + 1)
             : "";
}

void AddRank(const Figures& rank, Figures& total) {
  for (const auto& [name, value] : rank) {
    const bool adds =
        !IsOneOf(name, {"seconds", "threads", "compartment_size", "predicted_seconds"}) &&
        !StartsWith(name, "peak_");
    total[name] = adds ? total[name] + value : std::max(total[name], value);
  }
}

std::string SummarizeRanks(const Figures& total, const std::vector<Figures>& ranks) {
  Json each = Json::array();
  for (const Figures& figures : ranks)
    each.push_back(Present(figures));
  Json summary = Present(total);
  summary["ranks"] = each;
  return summary.dump();
}

} // namespace sluice
