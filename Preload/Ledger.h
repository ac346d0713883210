#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <string>

namespace sluice::preload {

/// Counts the writes that were deferred, and those that were not with the reason, for the report at
/// the end of the run. Thread-safe.
class Ledger {
public:
  /// A key may be a prefix and a reason: for files left alone, bytes written at once, or waits.
  using Totals = std::map<std::string, double>;
  static constexpr const char* Passed = "passed_files/";
  static constexpr const char* Direct = "direct_bytes/";
  static constexpr const char* Waits = "waits/";

  void Add(const std::string& name, double amount = 1);
  /// Prints the message now, and makes the job fail.
  void Fail(const std::string& message);
  bool HasFailed() const { return Failed; }

  /// What has gathered since the last call. If `everywhere`, it is collective over all ranks, and
  /// gives their sums on the first.
  Totals Take(bool everywhere);
  static void Print(const Totals& totals);

private:
  std::mutex Lock;
  Totals Counts;
  std::atomic<bool> Failed = false;
};

} // namespace sluice::preload
