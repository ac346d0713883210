#pragma once

#include <functional>

namespace sluice::preload {

/// If SIGTERM would end this process at once, it now first waits for `drain`. Python ends the
/// workers of a pool so, and batch systems a job, after they have closed their files.
void DrainOnTermination(std::function<void()> drain);

/// In a child of fork, which lacks the thread that waits.
void ForgetTermination();

} // namespace sluice::preload
