#pragma once

#include "Core/BlockIO/SourceReader.h"

#include <atomic>
#include <thread>

namespace sluice {

/// Prefetches this rank's share of a collective read on a background thread, which calls neither
/// MPI nor HDF5. The bytes stay in the RAM tier for as long as this object lives.
class ReadAhead {
public:
  /// `fetches` point into `requests`.
  ReadAhead(SourceReader& source, Index step, std::vector<Request> requests,
            std::vector<Fetch> fetches);
  ReadAhead(const ReadAhead&) = delete;
  ReadAhead& operator=(const ReadAhead&) = delete;
  ~ReadAhead();

  /// Waits for the thread if `step` is the prefetched one, and else stops it. Gives its counters.
  Figures Finish(Index step);
  Index Step() const { return Expected; }
  /// Whether it reads chunks that other steps need too.
  bool ServesOtherSteps() const {
    return AnyOf(Work, [](const auto& item) { return item.first->Steps() > 1; });
  }

private:
  void Run();

  SourceReader& Source;
  const Index Expected;
  const std::vector<Request> Requests;
  const std::vector<Fetch> Plan;
  Index StepsKept = 1;
  std::vector<std::pair<const Fetch*, ChunkPlace>> Work;
  std::vector<std::optional<MemoryTier::Key>> Keys;
  Report Counts;
  std::atomic<bool> Stopped{false};
  std::thread Background;
};

} // namespace sluice
