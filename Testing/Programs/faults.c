// Preloaded, it counts the requests that all processes of a job make under one folder, and makes
// something go wrong at one of them. Testing/faults.py steers it through a shared file.
#undef _FORTIFY_SOURCE
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static struct {
  _Atomic int64_t Count;
  // The requests from First up to End fail with Error, unless that is 0.
  int64_t First;
  int64_t End;
  int64_t Error;
  // Before the first of them: a signal for the process, and a shell command.
  int64_t Signal;
  char Command[2048];
  char Folder[2048];
} * Plan;

#define REAL(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

__attribute__((constructor)) static void MapPlan(void) {
  const char* path = getenv("SLUICE_TEST_FAULTS");
  const int file = path ? REAL(open)(path, O_RDWR | O_CREAT, 0600) : -1;
  if (file < 0 || REAL(ftruncate)(file, sizeof *Plan) != 0)
    return;
  Plan = mmap(NULL, sizeof *Plan, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  close(file);
}

static int PathFails(const char* path) {
  if (!Plan || !Plan->Folder[0] || strncmp(path, Plan->Folder, strlen(Plan->Folder)) != 0)
    return 0;
  const int64_t number = Plan->Count++;
  if (number == Plan->First && Plan->Signal)
    raise((int)Plan->Signal);
  if (number == Plan->First && Plan->Command[0] && system(Plan->Command) == -1)
    abort();
  if (number < Plan->First || number >= Plan->End || !Plan->Error)
    return 0;
  errno = (int)Plan->Error;
  return 1;
}

static int FileFails(int file) {
  char link[32];
  char path[4096] = "";
  if (!Plan || !Plan->Folder[0])
    return 0;
  snprintf(link, sizeof link, "/proc/self/fd/%d", file);
  return readlink(link, path, sizeof path - 1) > 0 && PathFails(path);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, bugprone-macro-parentheses)
#define ON_FILE(type, name, parameters, arguments)                                                 \
  type name parameters {                                                                           \
    return FileFails(file) ? -1 : REAL(name) arguments;                                            \
  }

#define OPEN(name)                                                                                 \
  int name(const char* path, int flags, ...) {                                                     \
    va_list rest;                                                                                  \
    va_start(rest, flags);                                                                         \
    const unsigned mode = va_arg(rest, unsigned);                                                  \
    va_end(rest);                                                                                  \
    return PathFails(path) ? -1 : REAL(name)(path, flags, mode);                                   \
  }

// clang-format off
OPEN(open)
OPEN(open64)
ON_FILE(ssize_t, read, (int file, void* data, size_t size), (file, data, size))
ON_FILE(ssize_t, write, (int file, const void* data, size_t size), (file, data, size))
ON_FILE(ssize_t, pread, (int file, void* data, size_t size, off_t at), (file, data, size, at))
ON_FILE(ssize_t, pread64, (int file, void* data, size_t size, off_t at), (file, data, size, at))
ON_FILE(ssize_t, pwrite, (int file, const void* data, size_t size, off_t at), (file, data, size, at))
ON_FILE(ssize_t, pwrite64, (int file, const void* data, size_t size, off_t at), (file, data, size, at))
ON_FILE(int, ftruncate, (int file, off_t size), (file, size))
ON_FILE(int, ftruncate64, (int file, off_t size), (file, size))
ON_FILE(int, fsync, (int file), (file))
// clang-format on

int rename(const char* from, const char* to) {
  return PathFails(to) ? -1 : REAL(rename)(from, to);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name, bugprone-macro-parentheses)
