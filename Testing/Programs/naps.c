// Tests run more ranks than there are cores, and a rank that waits in MPI yields again and again,
// which takes as much of a core as working does. Preloaded, this makes a long wait a sleep.
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static double Now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

int sched_yield(void) {
  static _Thread_local double waitBegan;
  static _Thread_local double lastReturned;
  const double now = Now();
  if (now - lastReturned > 30e-6)
    waitBegan = now;
  const double nap = (now - waitBegan) / 8;
  const int result =
      nap < 20e-6 ? (int)syscall(SYS_sched_yield) : usleep(nap < 1e-3 ? 1e6 * nap : 1000);
  lastReturned = Now();
  return result;
}
