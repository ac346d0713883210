#pragma once

#include <map>
#include <mutex>
#include <string>
#include <vector>

namespace sluice {

/// What one rank did in one run, by the names that `sluice.report` shows.
using Figures = std::map<std::string, double>;

/// Figures and warnings that any thread may add to.
class Report {
public:
  void Add(const char* name, double amount = 1);
  /// Keeps the larger of the old value and this one. `name` must start with "peak_".
  void Peak(const char* name, double value);
  /// Replaces the old value.
  void Set(const char* name, double value);
  /// A figure that is a text, as the name of a filter. It is kept under the key "name=text".
  void SetText(const char* name, const std::string& text);
  /// Adds all of another report's figures, which must hold no peak.
  void Add(const Figures& figures);
  /// Keeps each distinct message once.
  void Warn(const std::string& message);

  /// Takes over what has gathered in another.
  void Absorb(Report& other);

  Figures Peek() const;
  /// All that was ever added, whether taken or not.
  Figures Totals() const;
  /// Both give what has gathered since they were last called.
  Figures TakeFigures();
  std::vector<std::string> TakeWarnings();

private:
  mutable std::mutex Lock;
  Figures Values;
  Figures Ever;
  std::vector<std::string> Warnings;
};

/// What SetText was given for `name`, or else nothing.
std::string TextIn(const Figures& figures, const std::string& name);

/// Most figures add up over the ranks; of the others the largest counts.
void AddRank(const Figures& rank, Figures& total);

/// The JSON behind `sluice.report`: the totals over all ranks, and some ranks' own figures.
std::string SummarizeRanks(const Figures& total, const std::vector<Figures>& ranks);

} // namespace sluice
