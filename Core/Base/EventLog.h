#pragma once

#include "Core/Base/Activity.h"

#include <chrono>
#include <optional>
#include <string>
#include <vector>

namespace sluice {

class Stopwatch {
public:
  double Seconds() const { return std::chrono::duration<double>(Clock::now() - Start).count(); }

private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point Start = Clock::now();
};

/// Times its own life, and logs it if SLUICE_TRACE is set. `name` must be a literal.
class Span : public Stopwatch {
public:
  explicit Span(const char* name) : Name(name) {}
  /// It is also what this thread is doing.
  Span(const char* name, Activity what) : Name(name), What(what) {}
  Span(const Span&) = delete;
  ~Span();

private:
  const char* Name;
  std::optional<Doing> What;
};

/// The file that SLUICE_TRACE names; empty if there is none.
std::string EventLogPath();

/// This process's events so far, as Chrome trace events of process `rank`.
std::string SerializeEvents(int rank);

/// Writes the serialized events of all ranks as one trace. Throws IoError.
void WriteEventLog(const std::string& path, const std::vector<std::string>& ranks);

} // namespace sluice
