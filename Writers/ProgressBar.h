#pragma once

#include "Core/Base/EventLog.h"
#include "Executive/LoopJob.h"

#include <unistd.h>

#include <iostream>

namespace sluice {

/// Shows a job's progress on standard error: in place on a terminal, and in a log as a line now
/// and then.
class ProgressBar {
public:
  explicit ProgressBar(std::string title) : Title(std::move(title)) {}
  ProgressBar(const ProgressBar&) = delete;
  ~ProgressBar() {
    if (Terminal && Next > 0)
      std::cerr << '\n';
  }

  void Show(double share, double secondsLeft) {
    if (Terminal ? Clock.Seconds() < Next && share < 1 : Clock.Seconds() < Next || secondsLeft < 1)
      return;
    Next = Clock.Seconds() + (Terminal ? 0.2 : 10);
    constexpr int width = 30;
    const int filled = static_cast<int>(share * width);
    std::cerr << (Terminal ? "\r" : "") + Title + " [" + std::string(filled, '#') +
                     std::string(width - filled, '.') + "] " +
                     std::to_string(static_cast<int>(100 * share)) + "%, " +
                     ClockText(secondsLeft) + (Terminal ? " left  " : " left\n");
  }

private:
  const std::string Title;
  const bool Terminal = isatty(STDERR_FILENO) != 0;
  const Stopwatch Clock;
  double Next = 0;
};

} // namespace sluice
