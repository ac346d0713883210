#pragma once

#include <future>

namespace sluice {

/// One piece of work at a time on another thread; or in Wait, if the system refuses a thread.
class BackgroundTask {
public:
  /// Waits for the one before.
  template <typename Work>
  void Start(const Work& work) {
    Wait();
    Running = std::async(std::launch::async | std::launch::deferred, work);
  }

  /// Throws what the work has thrown.
  void Wait() {
    if (Running.valid())
      Running.get();
  }

private:
  std::future<void> Running;
};

} // namespace sluice
